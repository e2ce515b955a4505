"""Weights that are kept on the disk, so that the steps of a pipeline, and what workers are sent, stay short.

A text that was `put_away` has a word for each long literal. All of irlens reads it as it would the whole.
Whatever leaves irlens, for a file, a tool or the clipboard, has to be made `whole` or `abridged` first.
"""

import atexit
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from irlens.core.reading.writing import temporary_folder
from irlens.core.records.source import InputError

STEM, DIGITS = "irlens_weights_", 38
WORD = re.compile(rf"({STEM}\d{{{DIGITS}}})")
PIECE = 1 << 18  # characters; a copy of this size stays in the processor's cache
_FOLDER = "IRLENS_WEIGHT_STORE"  # in the environment, which is how workers learn of it


def open_store() -> None:
    """For this process, as long as it runs, and for those that it starts. Without one, texts stay whole."""
    if not is_open():
        with suppress(InputError):
            os.environ[_FOLDER] = folder = temporary_folder()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)


def is_open() -> bool:
    return _FOLDER in os.environ


def keep(word: str, pieces: Iterable[str]) -> None:
    """Raises OSError, as when the disk is full."""
    if not (path := path_of(word)).exists():
        draft = path.with_suffix(f".{os.getpid()}")
        with draft.open("wb") as file:
            file.writelines(map(str.encode, pieces))
        draft.replace(path)


def length_of(word: str) -> int:
    try:
        return path_of(word).stat().st_size if is_open() else len(word)
    except OSError:
        raise _lost() from None


def pieces_of(word: str) -> Iterator[str]:
    try:
        with path_of(word).open(encoding="utf-8", newline="") as file:
            while piece := file.read(PIECE):
                yield piece
    except OSError:
        raise _lost() from None


def whole(text: str) -> str:
    if not is_open() or STEM not in text:
        return text
    parts = enumerate(WORD.split(text))
    return "".join([piece for n, part in parts for piece in (pieces_of(part) if n % 2 else (part,))])


def abridged(text: str) -> str:
    """For a person to read: each word gives way to as much of its literal, so that columns stay."""
    if not is_open() or STEM not in text:
        return text
    return WORD.sub(lambda word: next(pieces_of(word[0]))[: len(word[0]) - 1].replace("\n", " ") + "…", text)


def path_of(word: str) -> Path:
    """Only this user can read or write the folder."""
    return Path(os.environ[_FOLDER], word)


def _lost() -> InputError:
    return InputError(f"the weights that were kept in {os.environ[_FOLDER]} are gone; open the input again")
