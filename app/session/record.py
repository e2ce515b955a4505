"""What a session holds."""

from __future__ import annotations

import atexit
import re
import shutil
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.app.pipeline import Entry
from irlens.core.reading.writing import temporary_folder, write_atomically
from irlens.core.records.arrays import Arrays
from irlens.core.records.steps import PassSpec
from irlens.passes.runner import Engine

if TYPE_CHECKING:
    from irlens.core.reading.logs.packed import PackedLog


@dataclass(frozen=True, slots=True)
class ViewState:
    """Where the user was looking. Names that this version does not know are passed over."""

    step: int | None = None
    graph: str | None = None
    result: str | None = None
    diff: bool = False
    pinned: int | None = None
    changes: bool = False
    line: int | None = None  # of the selected op
    column: int | None = None
    layer: str | None = None  # the path of the one that is drawn alone
    open_layers: tuple[str, ...] = ()  # the ids of their boxes
    closed_layers: tuple[str, ...] = ()
    figure: str | None = None
    selected_layer: str | None = None  # the id of a box, which is selected in place of the op


@dataclass(frozen=True, slots=True)
class StoredDevice:
    """One that ships, by name, or a user's own with its description."""

    name: str
    toml: str | None = None

    @classmethod
    def of(cls, name_or_path: str) -> StoredDevice:
        from irlens.core.reading.files import read_text
        from irlens.core.simulator.device import device_names, load_device

        if name_or_path in device_names():
            return cls(name_or_path)
        load_device(name_or_path)  # a broken description is refused now, and not on another machine
        return cls(re.sub(r"[^\w-]", "_", Path(name_or_path).stem)[:60] or "device", read_text(name_or_path))

    def choice(self) -> str:
        """What `--device` would be given."""
        return self.name if self.toml is None else _device_file(self.name, self.toml)


@dataclass(frozen=True, slots=True)
class Session:
    name: str  # of the input; it is shown, and never opened
    input: str | PackedLog
    passes: tuple[Entry, ...] = ()
    start: int | None = None  # the step of a log that the passes branch off from
    engine: Engine = Engine()  # noqa: RUF009 (it is frozen)
    device: StoredDevice | None = None
    module: int = 0
    function: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    notes: str = ""
    view: ViewState = ViewState()
    arrays: Arrays = Arrays()  # noqa: RUF009 (it is frozen)

    @property
    def enabled_passes(self) -> tuple[PassSpec, ...]:
        return tuple(entry.spec for entry in self.passes if entry.enabled)


@cache
def _device_file(name: str, toml: str) -> str:
    """Workers take a device by its path, so it is put in a private folder for as long as we run."""
    folder = temporary_folder()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_atomically(path := Path(folder) / f"{name}.toml", toml)
    return str(path)
