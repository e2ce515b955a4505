"""Bytes to text, and text to modules."""

import codecs
import re
import sys
from pathlib import Path

from irlens.core.records.source import InputError

_BYTECODE_MAGIC = b"ML\xefR"
_SPLIT = re.compile(r"^[ \t]*// -----+[ \t]*$", re.MULTILINE)
_CODE = re.compile(r"^[ \t]*+(?!//)\S", re.MULTILINE)


def read_text(name: str) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", file=name) from None
    return decode(data, name)


def decode(data: bytes, name: str = "") -> str:
    if data.startswith(_BYTECODE_MAGIC):
        raise InputError("this is MLIR bytecode; print it as text with mlir-opt first", file=name)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("latin-1")
    if "\0" in text:
        raise InputError("this is a binary file, not MLIR text", file=name)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_modules(text: str) -> list[str]:
    """The parts between `// -----` lines that hold code, each padded so that it keeps its line numbers."""
    if "// -----" not in text:
        return [text]
    modules, lines_before = [], 0
    for part in _SPLIT.split(text):
        if _CODE.search(part):
            modules.append("\n" * lines_before + part)
        lines_before += part.count("\n")
    return modules or [text]
