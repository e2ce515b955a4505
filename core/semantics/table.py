"""Semantics attached to ops from outside, by name."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Generic, TypeVar

Entry = TypeVar("Entry")


class OpTable(Generic[Entry]):
    """One concern's entries. Those for `scf.for` are in `<package>.scf`, imported on first need."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[str, Entry] = {}
        self._tried_dialects: set[str] = set()

    def register(self, *names: str) -> Callable[[Entry], Entry]:
        def add(entry: Entry) -> Entry:
            self._entries.update(dict.fromkeys(names, entry))
            return entry

        return add

    def get(self, name: str) -> Entry | None:
        """The op's own entry, else the one registered for `<dialect>.*`."""
        dialect = name.partition(".")[0]
        if dialect not in self._tried_dialects:
            self._tried_dialects.add(dialect)
            module = f"{self._package}.{dialect}"
            if dialect.isidentifier() and find_spec(module):
                import_module(module)
        entry = self._entries.get(name)
        return self._entries.get(f"{dialect}.*") if entry is None else entry
