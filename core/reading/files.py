"""Bytes to text, and text to modules. A file reads the same, line for line, however it was saved."""

import codecs
import gzip
import io
import re
import sys
import zlib
from pathlib import Path
from typing import BinaryIO

import webencodings

from irlens.core.reading.tokens import STRING
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import format_bytes

MAX_TEXT_BYTES = 1 << 30  # of one IR file or one dump; a log as a whole has no limit
GZIP_MAGIC = b"\x1f\x8b"
STRAY_BYTES = "irlens-latin-1"  # a codec's error handler: a byte that is no UTF-8 stands for itself

BYTECODE_MAGIC = b"ML\xefR"
_SPLIT = re.compile(r"^[ \t]*// -----+[ \t]*$", re.MULTILINE)
_DIAGNOSTIC = re.compile(
    r"^(?!//)\S{1,999}:\d+:\d+: (?:error|warning|note): .*\n?(?:.*\n *\^.*\n?)?", re.MULTILINE
)
_CODE = re.compile(r"^[ \t]*+(?!//)\S", re.MULTILINE)
_LINE_END = re.compile(r"\r++\n|\r")
_COLOUR = re.compile(r"\x1b(?:\[[0-9;:?]*+[A-Za-z]|\(B)")
_CLOCK = r"(?>\d{4}-\d\d-\d\d[T ]|)\d\d:\d\d:\d\d(?>[.,]\d++|)(?>Z|[+-]\d\d:?\d\d|)"
# A time, after the job and step where `gh run view` adds those; or the prefix of `docker build` or CTest.
_STAMP = re.compile(
    rf"^\ufeff?(?:(?:[^\t\n]++\t[^\t\n]++\t)?(?:\[{_CLOCK}\]|{_CLOCK})|#\d++ \d++\.\d++|\d++:(?= |$))[ \t]?",
    re.MULTILINE,
)
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[^\n]*+", re.MULTILINE)
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_STRINGS = re.compile(f"({STRING})")


class BytecodeError(InputError):
    """The input is MLIR bytecode, which only a tool can turn into text."""

    data = b""


def read_text(name: str) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        if name == "-":
            return decode(_read_limited(sys.stdin.buffer, name), name)
        with Path(name).open("rb") as file:
            check_size(Path(name).stat().st_size, name)
            return decode(file.read() if Path(name).is_file() else _read_limited(file, name), name)
    except OSError as error:
        raise unreadable(error, name) from None


def unreadable(error: OSError, name: str) -> InputError:
    return InputError(f"cannot read it: {error.strerror or error}", file=name)


def decode(data: bytes, name: str = "") -> str:
    if data.startswith(GZIP_MAGIC):
        try:
            data = _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
        except (OSError, EOFError, zlib.error):
            raise InputError("this gzip file is damaged or cut off", file=name) from None
    if data.startswith(BYTECODE_MAGIC):
        error = BytecodeError("this is MLIR bytecode; print it as text with mlir-opt first", file=name)
        error.data = data
        raise error
    text, _ = webencodings.decode(data, "utf-8", STRAY_BYTES)
    text = text.removeprefix("\ufeff").rstrip("\0\x1a") if text.strip("\0") else text
    if "\0" in text:
        raise InputError(
            "this is a binary file, or text that is neither UTF-8 nor UTF-16 with a byte-order mark",
            file=name,
        )
    return _inside_fences(tidy(text))


def tidy(text: str) -> str:
    """Undoes what terminals, CI logs and web pages do to text. Strings keep their characters."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if _is_stamped(text):
        text = _STAMP.sub("", text)
    if not text.isascii() and (_ODD_SPACE.search(text) or _INVISIBLE.search(text)):
        pieces = _STRINGS.split(text)
        pieces[::2] = [_INVISIBLE.sub("", _ODD_SPACE.sub(" ", piece)) for piece in pieces[::2]]
        text = "".join(pieces)
    return text


def split_modules(text: str) -> list[str]:
    """The parts between `// -----` lines that hold code, each padded so that it keeps its line numbers."""
    if "// -----" not in text:
        return [text]
    modules, lines_before = [], 0
    for part in _SPLIT.split(text):
        if has_code(part):
            modules.append("\n" * lines_before + part)
        lines_before += part.count("\n")
    return modules or [text]


def has_code(text: str) -> bool:
    return bool(_CODE.search(text))


def only_an_error(text: str) -> str:
    """The first error of a text that holds nothing but a compiler's diagnostics and the lines they quote."""
    if not _DIAGNOSTIC.match(text) or _DIAGNOSTIC.sub("", text).strip():
        return ""
    return next((line for line in text.splitlines() if ": error: " in line), "")


def _is_stamped(text: str) -> bool:
    lines = [line[:200] for line in text[:2000].split("\n", 6)[:6] if line]
    return 2 * sum(bool(_STAMP.match(line)) for line in lines) >= len(lines) > 0


def _inside_fences(text: str) -> str:
    """Of Markdown, only the code; the rest becomes empty lines."""
    # One sign is found far sooner than three.
    if not any(fence[0] in text and fence in text for fence in ("```", "~~~")):
        return text
    pieces = _FENCE.split(text)
    if len(pieces) == 1 or not has_code("".join(pieces[1::2])):
        return "".join(pieces)
    pieces[::2] = ["\n" * piece.count("\n") for piece in pieces[::2]]
    return "".join(pieces)


def _read_limited(file: BinaryIO | gzip.GzipFile, name: str) -> bytes:
    chunks, size = [], 0
    while chunk := file.read(1 << 24):
        chunks.append(chunk)
        check_size(size := size + len(chunk), name)
    return b"".join(chunks)


def check_size(size: int, name: str) -> None:
    if size > MAX_TEXT_BYTES:
        advice = "print it with --mlir-elide-elementsattrs-if-larger=16"
        raise InputError(
            f"it is larger than {format_bytes(MAX_TEXT_BYTES)}, the limit for IR; {advice}", file=name
        )


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(STRAY_BYTES, _as_latin_1)
