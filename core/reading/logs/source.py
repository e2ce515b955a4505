"""A log's bytes, readable at any offset. What cannot be read so is first copied to a temporary file."""

import io
import re
import sys
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import webencodings

from irlens.core.reading.files import GZIP_MAGIC, STRAY_BYTES
from irlens.core.records.source import InputError

CHUNK = 1 << 20
_DUMP_FILE = re.compile(r"((?:\d+_)+).*\.mlir")


class Source:
    """UTF-8 bytes. `folders` has, for a dump folder, the folders that hold the file at each offset."""

    def __init__(self, stream: IO[bytes], name: str = "") -> None:
        self.name = name
        self.folders: dict[int, tuple[str, ...]] = {}
        self._lock = threading.Lock()
        self._stream = self._file = stream
        weakref.finalize(self, stream.close)
        self._head = stream.read(400)
        self._inflater = zlib.decompressobj(31) if self._head.startswith(GZIP_MAGIC) else None
        self._decoder = webencodings.IncrementalDecoder("utf-8", STRAY_BYTES)
        is_wide = webencodings.decode(self._head, "utf-8")[1].name != "utf-8"
        self._ends_lines_in_cr = (
            self._head.count(b"\r") > 2 and b"\n" not in self._head and b"\x1b" not in self._head
        )
        if self._inflater or self._ends_lines_in_cr or is_wide or not stream.seekable():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self.size = 0
        self.grow()

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(max(min(end, self.size) - start, 0))

    def grow(self) -> None:
        """Takes in what was written since the last call."""
        with self._lock:
            self._file.seek(0, io.SEEK_END)
            while self._file is not self._stream and (data := self._head + self._stream.read(CHUNK)):
                self._head = b""
                for piece in self._inflate(data):
                    self._file.write(self._narrow(piece))
            self.size = self._file.tell()

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        if self._inflater is None:
            yield data
            return
        while data:
            if self._inflater.eof:
                self._inflater = zlib.decompressobj(31)
            try:
                yield self._inflater.decompress(data, CHUNK)
            except zlib.error:
                if not self._file.tell():
                    raise InputError("this gzip file is damaged", file=self.name) from None
                return
            data = self._inflater.unused_data or self._inflater.unconsumed_tail

    def _narrow(self, data: bytes) -> bytes:
        data = self._decoder.decode(data).encode()
        return data.replace(b"\r", b"\n") if self._ends_lines_in_cr and not self._inflater else data


def open_source(name: str) -> Source:
    """A file, a pipe, a dump folder, or standard input for `-`."""
    if name == "-":
        return _copied(iter(lambda: sys.stdin.buffer.read(CHUNK), b""), name)
    if not Path(name).is_dir():
        return Source(Path(name).open("rb"), name)
    folders: dict[int, tuple[str, ...]] = {}

    def contents() -> Iterator[bytes]:
        offset = 0
        for path in dump_files(Path(name)):
            folders[offset] = path.relative_to(name).parts[:-1]
            yield (data := path.read_bytes() + b"\n")
            offset += len(data)

    source = _copied(contents(), name)
    source.folders = folders
    return source


def dump_files(folder: Path) -> list[Path]:
    """In an order in which one thread could have written them.

    A file's name counts the dumps of each op around it, outermost first.
    """
    ordered = []
    for path in folder.rglob("[0-9]*_*.mlir"):
        if (named := _DUMP_FILE.fullmatch(path.name)) and path.is_file():
            counts = [int(count) for count in named[1].split("_")[:-1]]
            ordered.append((list(zip(path.parent.parts[-len(counts) :], counts, strict=False)), path))
    return [path for _, path in sorted(ordered)]


def _copied(chunks: Iterator[bytes], name: str) -> Source:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the source closes it)
    file.writelines(chunks)
    file.seek(0)
    return Source(file, name)
