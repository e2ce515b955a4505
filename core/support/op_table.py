"""What dialects say about their ops, looked up by op name."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Generic, TypeVar

Entry = TypeVar("Entry")

CORE = Path(__file__).parent.parent


@cache
def dialect_folders() -> dict[str, Path]:
    """Upstream dialects are in `core/dialects`, and a vendor's in `core/<subject>/dialects`."""
    found = (*CORE.glob("dialects/*/__init__.py"), *CORE.glob("*/dialects/*/__init__.py"))
    return {file.parent.name: file.parent for file in found}


@cache
def dialect_module(dialect: str, concern: str) -> ModuleType | None:
    """The dialect's `<concern>.py`, imported, if it has one."""
    folder = dialect_folders().get(dialect)
    if folder is None or not (folder / f"{concern}.py").exists():
        return None
    return import_module(".".join(("irlens.core", *folder.relative_to(CORE).parts, concern)))


class Registry(dict[str, Entry]):
    """Functions by name, for one dialect that fills it at once."""

    def register(self, *names: str) -> Callable[[Entry], Entry]:
        def add(entry: Entry) -> Entry:
            self.update(dict.fromkeys(names, entry))
            return entry

        return add


class OpTable(Generic[Entry]):
    """One concern's entries. Those for `scf.for` are in `scf/<concern>.py`, imported on first need."""

    def __init__(self, concern: str) -> None:
        self._concern = concern
        self._entries: dict[str, Entry] = {}
        self.get = cache(self._find)

    def register(self, *names: str) -> Callable[[Entry], Entry]:
        def add(entry: Entry) -> Entry:
            self._entries.update(dict.fromkeys(names, entry))
            self.get.cache_clear()
            return entry

        return add

    def _find(self, name: str) -> Entry | None:
        """The op's own entry, else the one registered for `<dialect>.*`."""
        if (entry := self._entries.get(name)) is not None:
            return entry
        dialect = name.partition(".")[0]
        dialect_module(dialect, self._concern)
        return self._entries.get(name, self._entries.get(f"{dialect}.*"))
