"""One of xDSL's passes, kept from programs that it would spoil or never finish, and failing plainly."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from math import prod

from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from irlens.core.dialects.linalg.indexing import default_maps, indexing_maps
from irlens.core.ir.assembly.causes import root_of, stated_cause
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import children
from irlens.core.records.failures import is_internal, print_traceback_if_asked
from irlens.core.records.source import InputError
from irlens.passes.base import Notes, Pass
from irlens.passes.xdsl import linalg, loops  # noqa: F401 (they register their mends)
from irlens.passes.xdsl.mending import mended

_MOST_OPS_MADE = 200_000


@dataclass(frozen=True)
class XdslPass(Pass):
    inner: ModulePass

    def run(self, program: Program, notes: Notes) -> None:
        name = self.inner.name
        if name in _OBSTACLES:
            kind, obstacle = _OBSTACLES[name]
            for op in program.module.walk():
                if op.name == kind and (reason := obstacle(op)):
                    raise InputError.at(program.site(op), f"'{name}' cannot take this {op.name}: {reason}")
        try:
            with mended(self.inner, program, notes):
                self.inner.apply(program.context, program.module)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            if is_internal(root_of(error)):
                raise root_of(error) from None
            print_traceback_if_asked(error)
            culprit, cause = _op_being_rewritten(error, program), stated_cause(error)
            what = f"this {op_name(culprit)}" if culprit else "this IR"
            message = f"'{name}' failed: {cause}" if cause else f"'{name}' does not handle {what}"
            raise InputError.at(program.site(culprit) if culprit else None, message) from None


def _op_being_rewritten(error: Exception, program: Program) -> Operation | None:
    """xDSL's errors name no op, but its patterns and their driver all call theirs `op`."""
    frames = (frame for each in (error, root_of(error)) for frame, _ in traceback.walk_tb(each.__traceback__))
    ops = [op for frame in frames if isinstance(op := frame.f_locals.get("op"), Operation)]
    return next((op for op in reversed(ops) if op is not program.module and program.site(op)), None)


def _too_many(ops: int) -> str | None:
    return f"it would make {ops:,} ops, and the limit is {_MOST_OPS_MADE:,}" if ops > _MOST_OPS_MADE else None


def _unusual_matmul(op: Operation) -> str | None:
    shapes = [each.get_shape() for each in op.operand_types if isinstance(each, ShapedType)]
    if any(size < 0 for shape in shapes for size in shape):
        return "it needs static shapes"
    if indexing_maps(op) != default_maps(op):
        return "it ignores indexing maps"
    return _too_many(3 * prod(shapes[0]))  # a load, a broadcast and a product for each element


def _unrolled_size(op: Operation) -> int:
    size = 1 + sum(map(_unrolled_size, children(op)))
    if op.name != "scf.for":
        return size
    (trips,) = trip_counts(op) or ()
    return size * (trips.exact or 1)


def _freed_in_loop(op: Operation) -> str | None:
    parent = op.parent_op()
    is_in_loop = parent is not None and parent.name.startswith("scf.")
    return "it would move the allocation out of the loop and leave this behind" if is_in_loop else None


def _unsigned_loop(op: Operation) -> str | None:
    return "it would take its bounds as signed" if loops.needs_unsigned(op) else None


def _cast_of_a_part(op: Operation) -> str | None:
    is_shifted = Layout.of(op.operands[0].type).offset != 0
    return "it would add its offset to that of its source" if is_shifted else None


# By pass: the op to look at, and why the pass cannot take it.
_OBSTACLES: dict[str, tuple[str, Callable[[Operation], str | None]]] = {
    "test-vectorize-matmul": ("linalg.matmul", _unusual_matmul),
    "scf-for-loop-unroll": ("scf.for", lambda op: _too_many(_unrolled_size(op))),
    "convert-scf-to-riscv-scf": ("scf.for", _unsigned_loop),
    "convert-scf-to-x86-scf": ("scf.for", _unsigned_loop),
    "convert-memref-to-ptr": ("memref.reinterpret_cast", _cast_of_a_part),
    "dmp-to-mpi": ("memref.dealloc", _freed_in_loop),
}
