"""What is remembered between runs, in one JSON file."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError

VERSION = 1
_MOST_RECENT = 10


def default_path() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
    return Path(folder) / "irlens" / "settings.json"


@dataclass
class Settings:
    theme: str = "system"
    recent: list[str] = field(default_factory=list)
    layout: dict[str, str] = field(default_factory=dict)  # Qt's own states, in base 64

    def __post_init__(self) -> None:
        self.opened: list[str] = []  # by this window, the latest first

    def add_recent(self, path: str) -> None:
        self.opened.insert(0, path)
        self.recent = list(dict.fromkeys([path, *self.recent]))[:_MOST_RECENT]


def load_settings(path: Path | None) -> Settings:
    """Whatever is missing, damaged or from a later version gives the default."""
    stored, settings = _stored(path), Settings()
    for name in (each.name for each in fields(Settings) if stored.get("version") == VERSION):
        value = stored.get(name)
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        if type(value) is type(getattr(settings, name)) and all(isinstance(item, str) for item in items):
            setattr(settings, name, value)
    return settings


def save_settings(settings: Settings, path: Path | None) -> None:
    """It leaves a later version's file alone. Settings that cannot be written are not worth a message."""
    version = _stored(path).get("version")
    # Another window may have opened files meanwhile.
    recent = dict.fromkeys([*settings.opened, *load_settings(path).recent, *settings.recent])
    settings.recent = list(recent)[:_MOST_RECENT]
    if path and not (isinstance(version, int) and version > VERSION):
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps({"version": VERSION, **asdict(settings)}, indent=2))


def _stored(path: Path | None) -> dict[str, object]:
    try:
        stored = json.loads(path.read_bytes()) if path else {}
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
