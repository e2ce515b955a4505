"""Whether an op may run where the program would not have run it."""

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineBinaryOpExpr, AffineBinaryOpKind, AffineConstantExpr

from irlens.core.ir.semantics.constants import integer_of
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.index_formulas import difference
from irlens.core.ir.semantics.index_sources import loop_ranges
from irlens.core.ir.semantics.index_values import count_of
from irlens.core.ir.types import shape_of

_DIVISIONS = frozenset(
    {f"arith.{name}{sign}i" for name in ("div", "rem", "ceildiv", "floordiv") for sign in "su"}
    | {f"index.{name}{sign}" for name in ("div", "rem", "ceildiv", "floordiv") for sign in "su"}
    | {"math.ipowi"}
)
_ALWAYS_DEFINED = (
    *("arith.", "index.", "math.", "complex.", "scf.if", "scf.yield", "affine.yield"),
    *("vector.broadcast", "vector.splat", "vector.fma", "vector.create_mask", "vector.constant_mask"),
    *("vector.transpose", "vector.shape_cast", "vector.reduction", "vector.step", "memref.get_global"),
)


def is_speculatable(op: Operation) -> bool:
    """It touches no memory, ends, and is defined for all operands."""
    return is_pure(op) and all(map(_is_defined, op.walk()))


def always_runs(loop: Operation) -> bool:
    """Whether the loop is known to have an iteration."""
    shortfalls = (count_of(difference(each.lower, each.upper)).most for each in loop_ranges(loop))
    return all(each is not None and each < 0 for each in shortfalls)


def _is_defined(op: Operation) -> bool:
    if op.name in _DIVISIONS:
        return (integer_of(op.operands[1]) or 0) > 0
    if op.name in ("tensor.dim", "memref.dim"):
        return integer_of(op.operands[1]) in range(len(shape_of(op.operands[0])))
    if op.name == "tensor.empty":
        return not op.operands
    if op.name == "affine.if":
        return True
    if op.name in ("affine.apply", "affine.min", "affine.max"):
        mapping = op.properties["map"]
        assert isinstance(mapping, AffineMapAttr)
        parts = (part for result in mapping.data.results for part in result.dfs())
        return all(
            part.kind in (AffineBinaryOpKind.Add, AffineBinaryOpKind.Mul)
            or (isinstance(part.rhs, AffineConstantExpr) and part.rhs.value > 0)
            for part in parts
            if isinstance(part, AffineBinaryOpExpr)
        )
    return op.name.startswith(_ALWAYS_DEFINED)
