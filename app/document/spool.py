"""Temporary files for input that has none: pasted text, examples and pipes."""

import os
import tempfile
import threading
from contextlib import suppress

from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError

_CHUNK = 1 << 20


class Spool:
    """One temporary file. A pipe is copied as it fills, so a running compiler reads as a growing log."""

    def __init__(self) -> None:
        try:
            descriptor, self.path = tempfile.mkstemp(prefix="irlens-")
        except OSError as error:
            raise InputError(f"cannot make a temporary file: {error.strerror}") from None
        os.close(descriptor)

    def write(self, text: str) -> None:
        write_atomically(self.path, text)

    def follow(self, pipe: str) -> None:
        threading.Thread(target=self._copy, args=(pipe,), daemon=True).start()

    def remove(self) -> None:
        with suppress(OSError):
            os.unlink(self.path)

    def _copy(self, pipe: str) -> None:
        with (
            suppress(OSError),
            open(self.path, "r+b", buffering=0) as target,
            open(0 if pipe == "-" else pipe, "rb", buffering=0, closefd=pipe != "-") as source,
        ):
            while chunk := source.read(_CHUNK):
                target.write(chunk)
