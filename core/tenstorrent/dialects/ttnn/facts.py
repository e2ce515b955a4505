"""One row for each TTNN op that computes or creates a tensor. Nothing here needs xDSL."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    UNARY = auto()
    BINARY = auto()  # with NumPy's broadcasting
    CREATION = auto()
    IN_PLACE = auto()  # it changes its first operand
    COLLECTIVE = auto()  # it passes data between chips
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Facts:
    """Operands are counted from 0. Those that no field names are tiled, and on the device."""

    inputs: int | None = None  # how many tensors it reads, unless that varies
    kind: Kind = Kind.OTHER
    on_host: tuple[int, ...] = ()  # weights, which the op prepares itself
    row_major: tuple[int, ...] = ()  # read as rows, from DRAM
    unsigned: tuple[int, ...] = ()  # indices that the kernel takes as u32
    row_major_result: bool = False
    shards: bool = False  # its kernel takes sharded operands and results of any kind


def rows(names: str, facts: Facts) -> dict[str, Facts]:
    return dict.fromkeys(names.split(), facts)


_UNARY, _BINARY = Facts(1, Kind.UNARY, shards=True), Facts(2, Kind.BINARY, shards=True)

# By name without the dialect. The TTIR op of the same name has the same row.
TTNN: dict[str, Facts] = {
    **rows("abs bitwise_not cbrt ceil floor isfinite logical_not neg reciprocal rsqrt sign sqrt", _UNARY),
    **rows("acos asin asinh atan cos erf erfc exp expm1 log log1p sin tan tanh", _UNARY),
    **rows("gelu hardsigmoid leaky_relu mish relu relu6 sigmoid silu", _UNARY),
    **rows("add atan2 div divide maximum minimum multiply pow pow_tensor remainder subtract", _BINARY),
    **rows("bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor", _BINARY),
    **rows("eq ge gt le lt ne logical_left_shift logical_right_shift", _BINARY),
    **rows("clamp clamp_scalar pow_scalar typecast", Facts(1)),
    **rows("clamp_tensor where", Facts(3)),
    "matmul": Facts(2),
    "linear": Facts(),
    **rows("conv2d conv_transpose2d", Facts(on_host=(1, 2))),
    **rows("avg_pool2d global_avg_pool2d max_pool2d", Facts(1)),
    "upsample": Facts(1, row_major=(0,), row_major_result=True),
    **rows("argmax cumsum max mean min moreh_cumsum prod softmax sum", Facts(1)),
    **rows("batch_norm batch_norm_inference group_norm layer_norm rms_norm", Facts()),
    **rows("pad permute repeat repeat_interleave reshape slice slice_static transpose view", Facts(1)),
    "concat": Facts(),
    "slice_dynamic": Facts(3),
    "gather": Facts(2, unsigned=(1,)),
    "scatter": Facts(3),
    **rows("sort topk", Facts(1)),
    **rows("scaled_dot_product_attention scaled_dot_product_attention_decode", Facts()),
    **rows("paged_scaled_dot_product_attention_decode split_query_key_value_and_split_heads", Facts()),
    **rows("concatenate_heads nlp_concat_heads", Facts(1)),
    "rotary_embedding": Facts(3),
    "embedding": Facts(2, row_major=(0, 1), unsigned=(0,)),
    **rows("fill_cache paged_fill_cache paged_update_cache update_cache", Facts(kind=Kind.IN_PLACE)),
    **rows("arange constant empty full ones rand zeros", Facts(kind=Kind.CREATION)),
    **rows("all_gather all_reduce all_to_all reduce_scatter point_to_point", Facts(kind=Kind.COLLECTIVE)),
    **rows("collective_broadcast collective_permute mesh_partition", Facts(kind=Kind.COLLECTIVE)),
    **rows("aggregate_tensor distribute_tensor mesh_shard", Facts(kind=Kind.COLLECTIVE)),
}
