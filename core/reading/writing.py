"""Writing files so that a failure loses nothing."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from irlens.core.records.source import InputError


def temporary_folder() -> str:
    try:
        return tempfile.mkdtemp(prefix="irlens-")
    except OSError as error:
        raise InputError(f"cannot make a temporary folder: {error.strerror}") from None


def write_atomically(path: str | Path, data: str | bytes) -> None:
    """The file holds either what it held before or all of `data`, also when the disk is full."""
    content = data.encode() if isinstance(data, str) else data
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
            Path(path).write_bytes(content)
            return
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise InputError(f"cannot write it: {error.strerror}", file=str(path)) from None
