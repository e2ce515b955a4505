"""Which ops a quiet graph leaves out."""

import re

from irlens.core.reading.kinds import LOOPS, is_constant, is_terminator
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import values_of

_ARITHMETIC = re.compile(r"(arith|index)\.|affine\.(apply|min|max|\w*linearize_index)$|\w+\.(dim|rank)$")
_SCALAR_BODIES = re.compile(
    r"(linalg|iree_linalg_ext|linalg_ext)\.|tensor\.(pad|generate)$|scf\.reduce$|memref\.generic_atomic_rmw$"
    r"|(stablehlo|mhlo)\.(\w*reduce\w*|\w*scatter|sort|map)$"
)
_MAX_DRAWN_USES = 3  # a constant with more would tie distant parts of the graph together


def has_scalar_body(op: Op) -> bool:
    return bool(op.regions and _SCALAR_BODIES.match(op.name)) and op.name not in LOOPS


def folded_ops(outline: Outline, ops: list[Op]) -> set[Op]:
    """Constants, and the index arithmetic that only serves to address or to bound something else."""
    values, folded, addressing = values_of(outline), set(), set()
    for op in reversed(ops):
        results = values.results[op.index]
        users = [use.op for value in results for use in value.uses]
        if op.regions or not users:
            continue
        if is_constant(op.name):
            is_shaped = "<" in (type_of(outline, results[0]) or "")
            if not is_shaped or len(users) > _MAX_DRAWN_USES:
                folded.add(op)
        elif _ARITHMETIC.match(op.name) and type_of(outline, results[0]) == "index":
            computes = (
                is_terminator(user) or (_ARITHMETIC.match(user.name) and user not in addressing)
                for user in users
            )
            if not any(computes):
                addressing.add(op)
    return folded | addressing
