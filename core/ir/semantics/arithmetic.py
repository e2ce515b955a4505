"""How much arithmetic a structured op does."""

import re

from xdsl.dialects.builtin import IndexType
from xdsl.ir import Operation

from irlens.core.ir.semantics.structured import Structured

_ARITHMETIC = re.compile(r"arith\.(add|sub|mul|div|ceildiv|floordiv|rem|neg|max|min|cmpf)\w*|math\.\w+")


def flops_per_iteration(parts: Structured) -> int:
    """Arithmetic on integers counts too; that on indices, casts and selections do not."""
    return sum(map(_flops, parts.body.walk()))


def is_contraction(parts: Structured) -> bool:
    """Whether it sums products of two operands, as a matrix unit does: a matmul, or a convolution."""
    names = {op.name[:-1] for op in parts.body.ops}
    return len(parts.inputs) > 1 and "reduction" in parts.iterators and {"arith.mul", "arith.add"} <= names


def _flops(op: Operation) -> int:
    if not _ARITHMETIC.fullmatch(op.name) or isinstance(op.results[0].type, IndexType):
        return 0
    return 2 if op.name == "math.fma" else 1
