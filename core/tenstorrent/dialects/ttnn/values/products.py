"""Matrix products."""

from math import prod

from irlens.core.simulator.elements import Array
from irlens.core.tenstorrent.dialects.ttnn.values.elementwise import activated
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened


@kernel("matmul", "linear")
def _matmul(call: Call, a: Array, b: Array, bias: Array | None = None) -> Array:
    a, b = (
        x.swapaxes(-1, -2) if x.ndim > 1 and call.value(f"transpose_{side}", 0) else x
        for x, side in ((a, "a"), (b, "b"))
    )
    product = widened(a) @ widened(b)
    return activated(call, product if bias is None else product + widened(bias))


@kernel("dot_general")
def _dot_general(call: Call, a: Array, b: Array) -> Array:
    matrices, kept = [], []
    for x, side in ((a, "lhs"), (b, "rhs")):
        batch, summed = (
            [axis + x.ndim if axis < 0 else axis for axis in call.integers(f"{kind}_dims_{side}", [])]
            for kind in ("batch", "contract")
        )
        rest = [axis for axis in range(x.ndim) if axis not in (*batch, *summed)]
        groups = (batch, rest, summed) if side == "lhs" else (batch, summed, rest)
        kept += [x.shape[axis] for axis in (batch + rest if side == "lhs" else rest)]
        sizes = [prod(x.shape[axis] for axis in group) for group in groups]
        matrices.append(widened(x.transpose([axis for group in groups for axis in group])).reshape(sizes))
    return (matrices[0] @ matrices[1]).reshape(kept)
