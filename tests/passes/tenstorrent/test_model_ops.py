"""The ops of vision and language models against plain loops, in TTIR and lowered."""

from itertools import product

import numpy as np
import pytest

from irlens.core.simulator.run import simulate
from support.tenstorrent import op_names, optimized
from support.ttnn import Builder

BACKEND = "ttir-to-ttnn-backend-pipeline"
NCHW = "batch_dim = 0 : i64, channel_dim = 1 : i64, height_dim = 2 : i64, width_dim = 3 : i64"


def floats(*shape):
    return np.random.default_rng(shape).uniform(0.1, 2, shape).astype(np.float32)


def ints(numbers):
    return np.array(numbers, np.int32)


def type_of(array):
    return f"tensor<{''.join(f'{n}x' for n in array.shape)}{'i32' if array.dtype.kind == 'i' else 'f32'}>"


def text_of(name, inputs, properties, results):
    types, names = ", ".join(map(type_of, inputs)), ", ".join(f"%a{n}" for n in range(len(inputs)))
    made, returned = ", ".join(f"%r{n}" for n in range(len(results))), ", ".join(map(type_of, results))
    parameters = ", ".join(f"%a{n}: {type_of(each)}" for n, each in enumerate(inputs))
    return f"""func.func @main({parameters}) -> ({returned}) {{
      {made} = "ttir.{name}"({names}) <{{{properties}}}> : ({types}) -> ({returned})
      return {made} : {returned}
    }}"""


def assert_gives(text, inputs, results):
    lowered = [optimized(text, f"{BACKEND}{{memory={memory}}}") for memory in ("dram", "height-sharded")]
    assert not any('"ttir.' in each for each in lowered)
    for each in (text, *lowered):
        run = simulate(each, inputs=inputs)
        assert run.fault is None, run.fault
        assert not [finding for finding in run.findings if "leak" in finding.message]
        for got, expected in zip(run.results, results, strict=True):
            np.testing.assert_allclose(got.value, expected, rtol=2e-4, atol=1e-5)


def convolution(x, w, bias=None):
    """NCHW, with stride 2 and one row of padding on top."""
    x, out = np.pad(x, [(0, 0), (0, 0), (1, 0), (0, 0)]), np.zeros((2, 4, 3, 2))
    for n, f, y, across in product(*map(range, out.shape)):
        out[n, f, y, across] = (x[n, :, 2 * y : 2 * y + 3, 2 * across : 2 * across + 2] * w[f]).sum()
    return out if bias is None else out + bias


def transposed_convolution(x, w):
    """Two groups, stride 2×3, one row cut from top and bottom, one column added."""
    out = np.zeros((1, 7, 6, 6))
    for y, across, c, f, i, j in product(*map(range, (3, 2, 4, 3, 3, 2))):
        out[0, 2 * y + i, 3 * across + j, c // 2 * 3 + f] += x[0, y, across, c] * w[c, f, i, j]
    return out[:, 1:-1]


def pooled(x, reduce, starts=(0, 2, 4)):
    rows = [[reduce(x[:, y : y + 3, across : across + 3], (1, 2)) for across in starts] for y in starts]
    return np.transpose(rows, (2, 0, 1, 3))


def attention(q, k, v, mask=0, seen=lambda row: row + 1):
    out = np.zeros(q.shape)
    for n, head, row in product(*map(range, q.shape[:3])):
        scores = (
            k[n, head // 2] @ q[n, head, row] / 2 + np.broadcast_to(mask, (*q.shape[:3], 5))[n, head, row]
        )
        weights = np.exp(scores[: seen(row if q.shape[2] > 1 else n)])
        out[n, head, row] = weights @ v[n, head // 2, : len(weights)] / weights.sum()
    return out


def decode(q, k, v, positions):
    return attention(q[0][:, :, None], k, v, seen=lambda user: positions[user] + 1)[None, :, :, 0]


def paged_decode(q, k, v, table, positions):
    k, v = (
        np.array([np.hstack([cache[block] for block in row]) for row in table])[:, :, :5] for cache in (k, v)
    )
    return decode(q, k, v, positions)


def assigned(x, *changes):
    x = x.copy()
    for place, value in changes:
        x[place] = value
    return x


def standardized(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


CONVOLVED, POOLED, CUBE = [floats(2, 3, 6, 5), floats(4, 3, 3, 2)], [floats(1, 6, 6, 2)], [floats(3, 4, 5)]
STRIDED = "stride = 2 : i32, padding = array<i32: 1, 0, 0, 0>, dilation = 1 : i32, groups = 1 : i32"
CEILED = "kernel = array<i32: 3, 3>, stride = 2 : i32, padding = 0 : i32, ceil_mode = true"
GENERAL = (
    "convolution_layout = #ttir<convolution_layout input_batch = 0, input_feature = 1, "
    "input_spatial_dimensions = 2x3, kernel_output_feature = 3, kernel_input_feature = 2, "
    "kernel_spatial_dimensions = 0x1, output_batch = 0, output_feature = 3, "
    "output_spatial_dimensions = 1x2>, "
    "padding = array<i64: 1, 0, 0, 0>, window_strides = array<i64: 2, 2>"
)
SUMMED = (
    "pooling_method = #ttir<pooling_method Sum>, window_dimensions = array<i64: 1, 1, 2, 5>, "
    "window_strides = array<i64: 1, 1, 2, 1>"
)
SLICES = (
    "collapsed_slice_dims = array<i64: 1>, start_index_map = array<i64: 1>, offset_dims = array<i64: 0, 3>, "
    "slice_sizes = array<i64: 3, 1, 5>, index_vector_dim = 2 : si64"
)
KEYS, CACHE = [floats(2, 2, 5, 4), floats(2, 2, 5, 4) ** 2], floats(4, 2, 3, 4)
PAGES, EPSILON = ints([[3, 1], [0, 2]]), "epsilon = 1.0e-05 : f32"
CASES = [
    ("conv2d", [*CONVOLVED, floats(1, 4, 1, 1)], f"{NCHW}, {STRIDED}", convolution),
    (
        "convolution",
        [CONVOLVED[0], floats(3, 2, 3, 4)],
        GENERAL,
        lambda x, w: convolution(x, w.transpose(3, 2, 0, 1)).transpose(0, 2, 3, 1),
    ),
    (
        "conv_transpose2d",
        [floats(1, 3, 2, 4), floats(4, 3, 3, 2)],
        "stride = array<i32: 2, 3>, padding = array<i32: 1, 0>, output_padding = array<i32: 0, 1>, "
        "groups = 2",
        transposed_convolution,
    ),
    ("max_pool2d", POOLED, CEILED, lambda x: pooled(x, np.max)),
    ("avg_pool2d", POOLED, f"{CEILED}, count_include_pad = true", lambda x: pooled(x, np.mean)),
    ("pooling", CONVOLVED[:1], SUMMED, lambda x: x.reshape(2, 3, 3, 1, 10).sum(-1)),
    ("global_avg_pool2d", POOLED, "", lambda x: x.sum((1, 2), keepdims=True) / 36),
    ("upsample2d", POOLED, "scale_factor = array<i32: 2, 3>", lambda x: x.repeat(2, 1).repeat(3, 2)),
    (
        "upsample2d",
        [np.float32([0, 4]).reshape(1, 1, 2, 1)],
        'mode = "bilinear", scale_factor = 2 : si32',
        lambda x: np.float32([[0, 1, 3, 4]] * 2).reshape(1, 2, 4, 1),
    ),
    (
        "batch_norm_inference",
        [*CUBE, *(floats(5) * n for n in (1, 2, 3, 4))],
        f"dimension = 2 : i32, {EPSILON}",
        lambda x, scale, offset, mean, variance: (x - mean) / np.sqrt(variance + 1e-5) * scale + offset,
    ),
    (
        "group_norm",
        [*CUBE, floats(4)],
        f"num_groups = 2, channel_dim = 1, {EPSILON}, operandSegmentSizes = array<i32: 1, 0, 1, 0>",
        lambda x, w: standardized(x.reshape(3, 2, 10), 2).reshape(x.shape) * w[:, None],
    ),
    (
        "layer_norm",
        [*CUBE, floats(4, 5)],
        "normalized_shape = array<i64: 4, 5>",
        lambda x, w: standardized(x, (1, 2)) * w,
    ),
    (
        "index",
        CUBE,
        "dim = -1 : i32, begin = 1 : i32, end = -1 : i32, step = 2 : i32",
        lambda x: x[..., [1, 3]],
    ),
    ("index_select", CUBE, "dim = 1, begin = 1, length = 1, stride = 2", lambda x: x[:, [1, 3]]),
    ("reverse", CUBE, "dimensions = array<i64: 0, 2>", lambda x: x[::-1, :, ::-1]),
    ("slice_dynamic", [*CUBE, ints([1, 0, 2]), ints([3, 4, 3])], "", lambda x, *_: x[1:3, :, 2:3]),
    ("get_dimension_size", CUBE, "dimension = 2 : i32", lambda x: ints([5])),
    ("gather", [*CUBE, ints([[3, 0], [1, 1]])], SLICES, lambda x, at: x[:, at]),
    (
        "gather",
        [*CUBE, ints([[4, 0], [1, 2], [3, 1]])],
        "collapsed_slice_dims = array<i64: 0, 2>, start_index_map = array<i64: 2, 0>, index_vector_dim = 1, "
        "offset_dims = array<i64: 1>, slice_sizes = array<i64: 1, 4, 1>",
        lambda x, at: x[at[:, 1], :, at[:, 0]],
    ),
    ("gather", [floats(2, 3), ints([[2], [0]])], "dim = 1 : i32", lambda x, _: x[[[0], [1]], [[2], [0]]]),
    (
        "scatter",
        [floats(4), ints([3, 1, 3]), floats(3)],
        "dim = 0 : i32, scatter_reduce_type = #ttcore.reduce_type<sum>",
        lambda x, at, more: x + more @ np.eye(4)[at],
    ),
    ("topk", [np.float32([[3, 9, 4]])], "k = 2 : i32", lambda x: (np.float32([[9, 4]]), ints([[1, 2]]))),
    ("sort", [np.float32([[3, 9, 4]])], "dim = 1 : si32", lambda x: (np.sort(x), ints([[0, 2, 1]]))),
    ("prod", CUBE, "dim_arg = [0 : i32, 2 : i32], keep_dim = true", lambda x: x.prod((0, 2), keepdims=True)),
    (
        "argmax",
        CUBE,
        "dim_arg = [0 : i32, 1 : i32], keep_dim = false",
        lambda x: ints(x.reshape(12, 5).argmax(0)),
    ),
    ("logical_right_shift", [ints([-8, 8]), ints([28, 1])], "", lambda *_: ints([15, 4])),
    ("scaled_dot_product_attention", [floats(2, 4, 5, 4), *KEYS], "", attention),
    (
        "scaled_dot_product_attention",
        [floats(2, 4, 3, 4), *KEYS, floats(2, 1, 3, 5)],
        "is_causal = false, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>",
        lambda *given: attention(*given, seen=lambda _: 5),
    ),
    ("scaled_dot_product_attention_decode", [floats(1, 2, 4, 4), *KEYS, ints([1, 3])], "", decode),
    (
        "paged_scaled_dot_product_attention_decode",
        [floats(1, 2, 4, 4), CACHE, CACHE**2, PAGES, ints([4, 1])],
        "",
        paged_decode,
    ),
    ("concatenate_heads", [CACHE], "", lambda x: np.concatenate([x[:, 0], x[:, 1]], -1)),
    (
        "split_query_key_value_and_split_heads",
        [floats(2, 3, 6)],
        "num_heads = 1 : ui32, transpose_key = true",
        lambda x: (x[:, None, :, :2], x[:, None, :, 2:4].swapaxes(2, 3), x[:, None, :, 4:]),
    ),
    (
        "update_cache",
        [CACHE, floats(1, 2, 4, 4), ints([2])],
        "batch_offset = 0 : i32",
        lambda cache, new, _: assigned(cache, *(((n, slice(None), 2), new[0, :, n]) for n in range(4))),
    ),
    (
        "fill_cache",
        [CACHE, floats(1, 2, 2, 4)],
        "batch_offset = 3 : i32",
        lambda cache, new: assigned(cache, (np.s_[3, :, :2], new[0])),
    ),
    (
        "paged_update_cache",
        [CACHE, floats(1, 2, 32, 4), ints([4, -1]), PAGES],
        "",
        lambda cache, new, *_: assigned(cache, (np.s_[1, :, 1], new[0, 0, :2])),
    ),
    (
        "paged_fill_cache",
        [CACHE, floats(1, 2, 4, 4), PAGES, ints([1])],
        "",
        lambda cache, new, *_: assigned(cache, (0, new[0, :, :3]), (np.s_[2, :, 0], new[0, :, 3])),
    ),
]


@pytest.mark.parametrize(
    ("name", "inputs", "properties", "reference"), CASES, ids=[each[0] for each in CASES]
)
def test_op(name, inputs, properties, reference):
    expected = reference(*inputs)
    results = expected if isinstance(expected, tuple) else (expected,)
    assert_gives(text_of(name, inputs, properties, results), inputs, results)


def test_a_cache_op_without_a_result_changes_what_later_ops_read():
    inputs = [CACHE, floats(1, 2, 3, 4)]
    model = Builder(*map(type_of, inputs), dialect="ttir")
    before = model.op("neg", ["%arg0"], type_of(CACHE))
    model.op("fill_cache", model.arguments, None, "batch_offset = 1 : i32")
    assert_gives(model.text(before, "%arg0"), inputs, [-CACHE, assigned(CACHE, (1, inputs[1][0]))])


def test_a_cache_that_is_read_again_keeps_its_values():
    inputs = [CACHE, floats(1, 2, 3, 4)]
    model = Builder(*map(type_of, inputs), dialect="ttir")
    text = model.text(model.op("fill_cache", model.arguments, type_of(CACHE)), "%arg0")
    new, old = (each.value for each in simulate(optimized(text, BACKEND), inputs=inputs).results)
    np.testing.assert_array_equal(old, CACHE)
    np.testing.assert_array_equal(new[0], inputs[1][0])


def test_ttnn_pools_pad_top_left_bottom_right():
    window = "kernel = array<i32: 2, 2>, stride = 2 : i32, padding = array<i32: 1, 0, 0, 2>"
    text = text_of("max_pool2d", [floats(1, 3, 3, 1)], window, [floats(1, 2, 2, 1)])
    assert "padding = array<i32: 1, 0, 0, 2>" in optimized(text, BACKEND)


def test_weights_reach_a_convolution_without_being_tiled():
    image, weights = "tensor<1x512x2x2xbf16>", "tensor<512x512x1x1xbf16>"
    model = Builder(image, "tensor<512x512xf32>", dialect="ttir")
    value = model.op("reshape", ["%arg1"], "tensor<512x512x1x1xf32>")
    value = model.op(
        "permute", [model.op("typecast", [value], weights)], weights, "permutation = array<i64: 0, 1, 2, 3>"
    )
    lowered = optimized(model.text(model.op("conv2d", ["%arg0", value], image, NCHW)), BACKEND)
    assert not {"to_layout", "from_device"} & set(op_names(lowered))


def test_a_lowering_that_fails_halfway_leaves_nothing_behind():
    dims = "contract_dims_lhs = array<i64: 0>, contract_dims_rhs = array<i64: 7>"
    text = text_of("dot_general", [floats(3, 2), floats(3, 2)], dims, [floats(2, 2)])
    assert op_names(optimized(text, "ttir-layout,convert-ttir-to-ttnn")) == []


def test_a_model_for_several_chips_says_so():
    text = optimized(
        text_of("all_gather", [floats(2, 2)], "all_gather_dim = 0 : si32", [floats(4, 2)]), BACKEND
    )
    assert "needs several chips" in simulate(text).fault.message
    assert any("needs several chips" in each.message for each in simulate(text, values=False).findings)


def test_a_rotary_embedding_turns_each_pair_by_its_angle():
    x, angles = floats(1, 2, 3, 4), np.tile(floats(1, 1, 5, 2), 2)
    turned = (x[..., :2] + 1j * x[..., 2:]) * np.exp(1j * angles[:, :, :3, :2])
    inputs, expected = [x, np.cos(angles), np.sin(angles)], np.concatenate([turned.real, turned.imag], -1)
    assert_gives(text_of("rotary_embedding", inputs, "", [expected]), inputs, [expected])


def test_dram_ends_where_the_system_description_says():
    chip = "{arch = <wormhole_b0>, dram_channel_size = 1073741824, dram_unreserved_end = 100000}"
    text = optimized(text_of("neg", [floats(512, 512)], "", [floats(512, 512)]), "ttir-layout")
    assert simulate(text, values=False).fault is None
    assert simulate(f"#sd = #ttcore.system_desc<[{chip}]>\n{text}", values=False).fault.kind == "out of DRAM"
