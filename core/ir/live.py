"""The modules that are alive in this process, by their text, so that a text is parsed at most once.

Analyses read a `shared` program. A pass gets one of its own, and `publish`es it under the text that it made.
"""

from dataclasses import dataclass, replace
from typing import Any

from cachetools import LRUCache

from irlens.core.ir.assembly.loader import left_out, load
from irlens.core.ir.program import Program
from irlens.core.ir.snapshot import Snapshot
from irlens.core.support.collector import collector_paused

_MOST_BYTES, _BYTES_PER_OP = 100_000_000, 2_500


@dataclass(slots=True)
class _Alive:
    program: Program
    size: int
    is_shared: bool  # someone may still be reading it


_alive = LRUCache[tuple[str, frozenset[int]], _Alive](_MOST_BYTES, lambda each: min(each.size, _MOST_BYTES))


def shared(text: str, function: str | None = None, *, kernels: bool = True) -> Program:
    """As `load`, but for reading only."""
    key = text, left_out(text, function, kernels)
    if key not in _alive:
        _keep(key, load(text, function, kernels=kernels))
    _alive[key].is_shared = True
    return _alive[key].program


def private(text: str, function: str | None = None) -> Program:
    """As `load`: a program to rewrite."""
    return _copy(shared(text, function))


def take(text: str) -> Program:
    """A program to rewrite, at no cost if it was published and nobody has read it since."""
    found = _alive.get(key := (text, frozenset[int]()))
    if found is None:
        return load(text)
    return _copy(found.program) if found.is_shared else _alive.pop(key).program


def publish(text: str, program: Program, *, is_ordered: bool = False) -> None:
    if not is_ordered:
        Snapshot(program.module).order_uses()
    _keep((text, frozenset()), program)


def _keep(key: tuple[str, frozenset[int]], program: Program) -> None:
    _alive[key] = _Alive(program, len(key[0]) + _BYTES_PER_OP * len(program.source.ops), is_shared=False)


def _copy(program: Program) -> Program:
    values: dict[Any, Any] = {}
    blocks: dict[Any, Any] = {}
    with collector_paused():
        module = program.module.clone(values, blocks, clone_name_hints=False)
        for old, new in (*values.items(), *blocks.items()):
            new._name = old._name  # the setter would drop a suffix such as `_0`
        Snapshot(module).order_uses()
        ops, source = dict(zip(program.module.walk(), module.walk(), strict=True)), program.source
        copied = replace(
            source,
            ops={index: ops[op] for index, op in source.ops.items() if op in ops},
            names={values[value]: name for value, name in source.names.items() if value in values},
            aliases=dict(source.aliases),
        )
    return Program(module, program.context, program.outline, copied)
