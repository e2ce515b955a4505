"""The options by which a fusion pass is told what to fuse, and where."""

from collections.abc import Sequence

from xdsl.ir import Operation

from irlens.core.fusion.verdicts import Level
from irlens.core.ir.program import Program
from irlens.core.records.source import InputError

NAMED_BY = "by its line, its %value or its op name"


def ops_named(program: Program, wanted: str | None, among: Sequence[Operation], role: str) -> list[Operation]:
    """All of the ops if none is asked for. A name that fits none is an error."""
    if wanted is None:
        return list(among)
    found = [op for op in among if is_named(program, op, wanted)]
    if not found:
        raise InputError(f"no {role} is '{wanted}'; name one {NAMED_BY}")
    return found


def is_named(program: Program, op: Operation, wanted: str) -> bool:
    site = program.site(op)
    values = [program.value_name(result).partition("#")[0] for result in op.results]
    places = [str(site.line), f"{site.line}:{site.column}"] if site else []
    return wanted in (op.name, op.name.partition(".")[2], *values, *places)


def check_level(level: int | None) -> None:
    if level is not None and level < 1:
        raise InputError("levels count from 1, the outermost")


def level_at(levels: Sequence[Level], number: int) -> Level:
    """That level, or the deepest where there are fewer."""
    return levels[min(number, len(levels)) - 1]
