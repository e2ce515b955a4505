"""The standard streams, made to take any text in any locale."""

import codecs
import io
import os
import sys

_IN_ASCII = {"×": "x", "→": "->", "←": "<-", "…": "...", "≠": "!=", "≈": "~", "≤": "<=", "≥": ">=", "·": "-"}


def prepare_streams() -> None:
    """Files and pipes get UTF-8, as MLIR does. A terminal keeps its encoding, and gets the nearest signs."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed, as by `2>&-`
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 (it stays open)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="irlens-nearest")


def drop_pending_output() -> None:
    """After a write has failed, so that Python does not try it again on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _nearest(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udc80" <= character <= "\udcff":  # a byte of a file's name, which goes out as it came in
        return character.encode("ascii", "surrogateescape"), error.start + 1
    return _IN_ASCII.get(character, character).encode("ascii", "backslashreplace"), error.start + 1


codecs.register_error("irlens-nearest", _nearest)
