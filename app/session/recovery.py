"""Unsaved work as it is kept against a crash: a session, and the user's own files that it came from."""

import json
from dataclasses import dataclass
from pathlib import Path

from irlens.app.session.format import session_data, session_of
from irlens.app.session.record import Session
from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError

Stamp = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Origin:
    """A file, and its stamp when it was last read or written here."""

    path: str
    stamp: Stamp | None


@dataclass(frozen=True, slots=True)
class Unsaved:
    """An input that has a file and no edits is left out of the session, and is read from that file again."""

    session: Session
    is_edited: bool = False
    typed_pipeline: str = ""
    input_file: Origin | None = None
    session_file: Origin | None = None


def write_unsaved(path: Path, work: Unsaved) -> None:
    files = {"input_file": work.input_file, "session_file": work.session_file}
    data = {name: origin and [origin.path, origin.stamp] for name, origin in files.items()}
    rest = {"is_edited": work.is_edited, "typed_pipeline": work.typed_pipeline}
    write_atomically(path, json.dumps({**data, **rest, "session": session_data(work.session)}))


def read_unsaved(path: Path) -> Unsaved | None:
    """None for a file that is damaged or from a later version."""
    try:
        data = json.loads(path.read_bytes())
        files = (data["input_file"], data["session_file"])
        origins = [each and Origin(str(each[0]), each[1] and tuple(each[1])) for each in files]
        return Unsaved(
            session_of(data["session"]), bool(data["is_edited"]), str(data["typed_pipeline"]), *origins
        )
    except (OSError, ValueError, LookupError, TypeError, InputError):
        return None
