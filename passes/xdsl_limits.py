"""Programs whose results one of xDSL's passes would silently change."""

from collections.abc import Callable

from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation

from irlens.core.dialects.linalg.indexing import default_maps, indexing_maps
from irlens.core.engine.loader import Program
from irlens.core.records.source import InputError


def _unusual_matmul(op: Operation) -> str | None:
    if op.name != "linalg.matmul":
        return None
    if any(
        size < 0 for each in op.operand_types if isinstance(each, ShapedType) for size in each.get_shape()
    ):
        return "it needs static shapes"
    return None if indexing_maps(op) == default_maps(op) else "it ignores indexing maps"


def _allocation_in_loop(op: Operation) -> str | None:
    parent = op.parent_op()
    is_freed_in_loop = op.name == "memref.dealloc" and parent is not None and parent.name.startswith("scf.")
    return "it would move the allocation out of the loop and leave this behind" if is_freed_in_loop else None


_OBSTACLES: dict[str, Callable[[Operation], str | None]] = {
    "test-vectorize-matmul": _unusual_matmul,
    "dmp-to-mpi": _allocation_in_loop,
}


def check_limits(pass_name: str, program: Program) -> None:
    obstacle = _OBSTACLES.get(pass_name)
    for op in program.module.walk() if obstacle else ():
        if obstacle and (reason := obstacle(op)):
            raise InputError.at(program.site(op), f"'{pass_name}' cannot take this {op.name}: {reason}")
