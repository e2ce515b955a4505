import gzip
import json
import subprocess

import pytest

from irlens.core.reading import files
from irlens.core.reading.files import decode, read_text
from irlens.core.records.source import InputError
from support.tools import tool

CLEAN = '// café\nfunc.func @f() {\n\n  x.say "a\xa0b 12:00:00"\n  return\n}\n'


def each_line(prefix, suffix=""):
    return "".join(f"{prefix}{line}{suffix}\n" for line in CLEAN.splitlines()).encode()


FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "latin-1": CLEAN.encode("latin-1"),
    "latin-1 comment": CLEAN.encode().replace("é".encode(), b"\xe9"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "non-breaking spaces": CLEAN.replace("  ", "\xa0\xa0").replace("@f", "\u200b@f").encode(),
    "colours": each_line("\x1b[1;32m", "\x1b[0m"),
    "github": each_line("2031-02-03T04:05:06.1234567Z "),
    "gh": each_line("build\tRun tests\t2031-02-03T04:05:06.1234567Z "),
    "jenkins": each_line("[04:05:06] ", "\r"),
    "docker": each_line("#12 3.456 "),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16")},
    "utf-16-be": f"\ufeff{CLEAN}".encode("utf-16-be"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_one(form):
    assert decode(FORMS[form]) == CLEAN


def test_markdown_keeps_its_line_numbers():
    assert decode(f"It fails on:\n```mlir\n{CLEAN}```\nWhy?".encode()) == f"\n\n{CLEAN}\n"
    assert decode(f"{CLEAN}```".encode()) == CLEAN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x7fELF\2\1\1\0\0\0\0\0\3\0>", "binary"),
        (bytes(100), "binary"),
        (CLEAN.encode("utf-16-le"), "byte-order mark"),
        (CLEAN.encode("utf-32"), "neither UTF-8 nor UTF-16"),
        (b"ML\xefR\x0d", "bytecode"),
        (gzip.compress(b"module {}")[:15], "cut off"),
    ],
    ids=["program", "zeros", "unmarked", "utf-32", "bytecode", "gzip"],
)
def test_what_is_not_text_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data)


def test_the_size_limit_holds_after_unzipping(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 1024)
    for data in (b" " * 2000, gzip.compress(b" " * 2000)):
        (tmp_path / "big").write_bytes(data)
        with pytest.raises(InputError, match="larger than 1 KiB"):
            read_text(str(tmp_path / "big"))


def test_bytecode_is_converted_by_a_tool(tmp_path, irlens):
    path = tmp_path / "f.mlirbc"
    subprocess.run(
        [tool("mlir-opt-22"), "--emit-bytecode", "-o", path], input=b"func.func private @g()", check=True
    )
    assert "@g()" in json.loads(irlens("steps", path, "--show", 0, "--json").out)["ir"]
    path.write_bytes(path.read_bytes()[:20])
    assert "bytecode" in irlens("steps", path).err


def test_bytecode_is_named_where_there_is_no_tool(tmp_path, irlens, monkeypatch):
    monkeypatch.setattr("irlens.app.inputs.find_tools", list)
    (path := tmp_path / "f.mlirbc").write_bytes(b"ML\xefR\x0d\0")
    done = irlens("opt", path)
    assert (done.status, "this is MLIR bytecode" in done.err) == (1, True)


def test_an_empty_file_is_refused(tmp_path, irlens):
    (tmp_path / "f.mlir").write_text(" \n")
    done = irlens("opt", tmp_path / "f.mlir")
    assert (done.status, done.err) == (1, f"{tmp_path / 'f.mlir'}: error: it is empty\n")
