"""The dialects that the engine knows, each imported when a text first uses it.

The `ops.py` in a dialect's folder extends or defines it. Its `OPS` and `ATTRIBUTES`, both
optional, are added to xDSL's own and replace those with the same names. Its optional
`fallback_op(name)` may give a class for any other op.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect, Operation

from irlens.core.ir.shortcuts import install_shortcuts
from irlens.core.support.op_table import dialect_folders, dialect_module

install_shortcuts()  # before any op is in a set, since they change its hash

# MLIR defines these, and xDSL's spelling of them is not always MLIR's.
_COPIED_FROM_MLIR = frozenset(
    {"acc", "arm_neon", "complex", "dlti", "emitc", "gpu", "irdl", "llvm", "ml_program", "mpi", "omp", "pdl"}
    | {"pdl_interp", "ptr", "shard", "smt", "tosa", "transform", "vector", "wasmssa"}
)


def may_be_misspelled(name: str) -> bool:
    """Whether xDSL may print this op or attribute in a way that the tool it came from does not read."""
    return name.partition(".")[0] in _COPIED_FROM_MLIR


def new_context() -> Context:
    context = Context()
    for name in _factories().keys() | _extensions():
        context.register_dialect(name, partial(_dialect, name))
    context.load_registered_dialect("builtin")
    return context


def know_dialect(context: Context, name: str) -> bool:
    """Loads the dialect if anyone defines it. Plug-ins are searched last, since that is slow."""
    if name not in context.registered_dialect_names:
        if name not in _plug_ins():
            return False
        context.register_dialect(name, _plug_ins()[name])
    return context.get_optional_dialect(name) is not None


def find_op(context: Context, name: str) -> type[Operation] | None:
    """The op's own class, else the one that its dialect's `fallback_op` makes."""
    found, dialect = context.get_optional_op(name), name.partition(".")[0]
    if found is None and dialect in _extensions():
        fallback = getattr(dialect_module(dialect, "ops"), "fallback_op", None)
        found = fallback(name) if fallback else None
    return found


@cache
def adopt_all() -> None:
    """Parsing adopts only the dialects that a text uses, and a pass may build the ops of any."""
    for name in sorted(_extensions() & _factories().keys()):
        dialect_module(name, "ops")


@cache
def op_class(name: str) -> Any:
    """For making an op that is known to exist, without importing its dialect."""
    return new_context().get_op(name)


@cache
def _factories() -> dict[str, Callable[[], Dialect]]:
    return get_all_dialects()


@cache
def _extensions() -> frozenset[str]:
    return frozenset(name for name, folder in dialect_folders().items() if (folder / "ops.py").exists())


@cache
def _plug_ins() -> dict[str, Callable[[], Dialect]]:
    from importlib.metadata import entry_points  # slow to import

    points = [point for point in entry_points(group="xdsl.universe") if point.name != "xdsl"]
    return {name: make for point in points for name, make in point.load().all_dialects.items()}


@cache
def _dialect(name: str) -> Dialect:
    base = _factories()[name]() if name in _factories() else Dialect(name)
    if name not in _extensions():
        return base
    extension = dialect_module(name, "ops")
    ops = {op.name: op for op in (*base.operations, *getattr(extension, "OPS", ()))}
    added = getattr(extension, "ATTRIBUTES", ())
    kept = [each for each in base.attributes if all(each.name != new.name for new in added)]
    return Dialect(name, list(ops.values()), [*kept, *added], base._interfaces)
