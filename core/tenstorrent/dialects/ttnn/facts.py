"""One row for each TTNN op that computes or creates a tensor. Nothing here needs xDSL."""

from irlens.core.tenstorrent.facts import Facts, Kind, rows

_UNARY, _BINARY = Facts(1, Kind.UNARY, shards=True), Facts(2, Kind.BINARY, shards=True)

# By name without the dialect. The TTIR op of the same name has the same row.
TTNN: dict[str, Facts] = {
    **rows("abs bitwise_not cbrt ceil floor isfinite logical_not neg reciprocal rsqrt sign sqrt", _UNARY),
    **rows("acos asin asinh atan cos erf erfc exp expm1 log log1p sin tan tanh", _UNARY),
    **rows("gelu hardsigmoid leaky_relu mish relu relu6 sigmoid silu", _UNARY),
    **rows("add atan2 div divide maximum minimum multiply pow pow_tensor remainder subtract", _BINARY),
    **rows("bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor", _BINARY),
    **rows("eq ge gt le lt ne logical_left_shift logical_right_shift", _BINARY),
    **rows("clamp clamp_scalar", Facts(1, flops=2)),
    "clamp_tensor": Facts(3, flops=2),
    "pow_scalar": Facts(1, flops=1),
    "typecast": Facts(1),
    "where": Facts(3),
    "matmul": Facts(2),
    "linear": Facts(),
    **rows("conv2d conv_transpose2d", Facts(on_host=(1, 2))),
    **rows("avg_pool2d global_avg_pool2d max_pool2d", Facts(1)),
    "upsample": Facts(1, row_major=(0,), row_major_result=True),
    **rows("argmax cumsum max mean min moreh_cumsum prod sum", Facts(1, flops=1)),
    "softmax": Facts(1, flops=5),
    **rows("batch_norm batch_norm_inference", Facts(flops=2)),
    **rows("group_norm layer_norm", Facts(flops=5)),
    "rms_norm": Facts(flops=3),
    **rows("pad permute repeat repeat_interleave reshape slice slice_static transpose view", Facts(1)),
    "concat": Facts(),
    "slice_dynamic": Facts(3),
    "gather": Facts(2, unsigned=(1,)),
    "scatter": Facts(3),
    **rows("sort topk", Facts(1)),
    **rows("scaled_dot_product_attention scaled_dot_product_attention_decode", Facts()),
    **rows("paged_scaled_dot_product_attention_decode split_query_key_value_and_split_heads", Facts()),
    **rows("concatenate_heads nlp_concat_heads", Facts(1)),
    "rotary_embedding": Facts(3, flops=3),
    "embedding": Facts(2, row_major=(0, 1), unsigned=(0,)),
    **rows("fill_cache paged_fill_cache paged_update_cache update_cache", Facts(kind=Kind.IN_PLACE)),
    **rows("arange constant empty full ones rand zeros", Facts(kind=Kind.CREATION)),
    **rows("all_gather all_reduce all_to_all reduce_scatter point_to_point", Facts(kind=Kind.COLLECTIVE)),
    **rows("collective_broadcast collective_permute mesh_partition", Facts(kind=Kind.COLLECTIVE)),
    **rows("aggregate_tensor distribute_tensor mesh_shard", Facts(kind=Kind.COLLECTIVE)),
}
