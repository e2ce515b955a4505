"""What a TTNN op computes and moves at the least."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from irlens.core.tenstorrent.facts import Kind, rows_of
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.ops import LAYOUT_OPS
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import tensor_bytes

_FIDELITY = re.compile(r"hifi([234])", re.IGNORECASE)
_READS_A_PART = {"embedding": 1, "slice": 0, "slice_static": 0, "slice_dynamic": 0}  # of this operand


@dataclass(frozen=True, slots=True)
class Traffic:
    flops: int | None
    is_matrix: bool
    passes: int  # of the matrix unit over each product, by the fidelity
    dram_bytes: int
    link_bytes: int  # over all cores: what is not in a core's own shard


@lru_cache(maxsize=4096)
def traffic_of(work: Work) -> Traffic:
    """Each operand and the result move once."""
    name = work.name.removeprefix("ttnn.")
    facts = rows_of("ttnn").get(name)
    moved = [(spec, tensor_bytes(spec)) for spec in (*work.inputs, work.result)]
    if facts and facts.kind is Kind.IN_PLACE:  # only the update is written, and nothing else is read
        moved = [*moved[1:-1], *((work.result, size) for _, size in moved[1:2])]
    elif (place := _READS_A_PART.get(name, len(work.inputs))) < len(work.inputs):
        moved[place] = moved[place][0], min(moved[place][1], moved[-1][1])
    products = next((rule for prefix, rule in _PRODUCTS.items() if prefix in name), None)
    try:
        flops = 2 * products(work) if products else _vector_flops(name, work)
    except (LookupError, ValueError, ZeroDivisionError):
        flops = None
    fidelity = _FIDELITY.search(work.text("compute_config")) if products else None
    return Traffic(
        flops,
        products is not None,
        int(fidelity[1]) if fidelity else 1,
        sum(size for spec, size in moved if spec.place is Place.DRAM),
        sum(size for spec, size in moved if _is_interleaved(spec)),
    )


def _is_interleaved(spec: TensorSpec) -> bool:
    return spec.place is Place.DRAM or (spec.place is Place.L1 and not spec.memory.is_sharded)


def _vector_flops(name: str, work: Work) -> int | None:
    facts = rows_of("ttnn").get(name)
    if facts and facts.flops:
        return facts.flops * prod(work.inputs[0].shape)
    if name.endswith("pool2d"):
        window = work.integers("kernel_size", ())
        return prod(work.result.shape) * prod(window) if window else prod(work.inputs[0].shape)
    if facts and facts.kind in (Kind.UNARY, Kind.BINARY):
        return prod(work.result.shape)
    return 0 if facts or f"ttnn.{name}" in LAYOUT_OPS else None


def _matmul(work: Work) -> int:
    shape = work.inputs[0].shape
    return prod(work.result.shape) * shape[-2 if work.flag("transpose_a") and len(shape) > 1 else -1]


def _convolution(work: Work) -> int:
    window = work.integers("kernel_size", ()) or (work.integer("kernel_height"), work.integer("kernel_width"))
    if "transpose" in work.name:
        points, channels = prod(work.inputs[0].shape), work.integer("out_channels")
    else:
        points, channels = prod(work.result.shape), work.integer("in_channels")
    return points * prod(window) * channels // work.integer("groups", 1)


def _attention(work: Work) -> int:
    query, key = work.inputs[:2]
    if "decode" in work.name:  # only the cache up to the current position is read, which is data
        raise LookupError
    products = 2 * prod(query.shape) * key.shape[-2]
    return products // 2 if work.flag("is_causal", True) else products


_PRODUCTS: dict[str, Callable[[Work], int]] = {
    "matmul": _matmul,
    "linear": _matmul,
    "conv2d": _convolution,
    "conv_transpose2d": _convolution,
    "scaled_dot_product_attention": _attention,
}
