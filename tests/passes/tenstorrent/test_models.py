"""Ops of real models: they lower, keep their values and leak nothing."""

import re

import numpy as np
import pytest

from irlens.core.simulator.run import simulate
from support.tenstorrent import op_names, optimized, spelled_out
from support.ttnn import Builder

BACKEND = "ttir-to-ttnn-backend-pipeline"
WINDOW = "kernel = array<i32: 3, 2>, stride = array<i32: 2, 1>, padding = array<i32: 1, 0, 1, 1>"
ROWS = (
    "collapsed_slice_dims = array<i64: 0>, start_index_map = array<i64: 0>, offset_dims = array<i64: 1>, "
    "slice_sizes = array<i64: 1, 8>, index_vector_dim = 1 : si64"
)
IMAGE = np.random.default_rng(0).normal(size=(2, 6, 5, 3)).astype(np.float32)


def one_op(name, operands, result, properties=""):
    model = Builder(*(f"tensor<{each}>" for each in operands), dialect="ttir")
    return model.text(model.op(name, model.arguments, f"tensor<{result}>", properties))


def result_of(text, *inputs):
    run = simulate(text, inputs=inputs)
    assert run.fault is None, run.fault
    assert not [each for each in run.findings if "leak" in each.message]
    return run.results[0].value


def pooled(reduce, outside):
    padded = np.pad(IMAGE, ((0, 0), (1, 1), (0, 1), (0, 0)), constant_values=outside)
    rows = [[reduce(padded[:, y : y + 3, x : x + 2], (1, 2)) for x in range(5)] for y in (0, 2, 4)]
    return np.transpose(rows, (2, 0, 1, 3))


@pytest.mark.parametrize(
    ("name", "properties", "expected"),
    [
        ("max_pool2d", WINDOW, pooled(np.max, -np.inf)),
        ("avg_pool2d", f"{WINDOW}, count_include_pad = true", pooled(np.mean, 0)),
        ("avg_pool2d", f"{WINDOW}, count_include_pad = false", pooled(np.nanmean, np.nan)),
        (
            "pad",
            "padding = array<i32: 0, 0, 1, 2, 0, 0, 0, 0>, value = 4.0 : f32",
            np.pad(IMAGE, ((0, 0), (1, 2), (0, 0), (0, 0)), constant_values=4),
        ),
        ("clamp_scalar", "min = 0.0 : f32, max = 0.5 : f32", IMAGE.clip(0, 0.5)),
        ("cumsum", "dim = 1 : i64", IMAGE.cumsum(1)),
        ("repeat_interleave", "repeats = 2 : ui32, dim = 2 : si32", IMAGE.repeat(2, 2)),
        (
            "layer_norm",
            "normalized_shape = array<i64: 3>",
            (IMAGE - IMAGE.mean(3, keepdims=True)) / np.sqrt(IMAGE.var(3, keepdims=True) + 1e-5),
        ),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "",
)
def test_lowering_keeps_values(name, properties, expected):
    text = one_op(name, ["2x6x5x3xf32"], "x".join(map(str, expected.shape)) + "xf32", properties)
    lowered = optimized(text, BACKEND)
    assert name in op_names(lowered) and '"ttir.' not in lowered
    for version in (text, lowered):
        np.testing.assert_allclose(result_of(version, IMAGE), expected, rtol=1e-4, atol=1e-5)


def test_a_pool_of_2024_gets_a_destination_and_the_device():
    sizes = {"kernel": 2, "stride": 2, "dilation": 1}
    window = ", ".join(
        f"{key}_{side} = {n} : si32" for key, n in sizes.items() for side in ("height", "width")
    )
    image, result = "tensor<2x6x5x3xf32>", "tensor<2x3x2x3xf32>"
    text = f"""func.func @main(%x: {image}) -> {result} {{
      %e = tensor.empty() : {result}
      %y = "ttir.max_pool2d"(%x, %e) <{{{window}}}> : ({image}, {result}) -> {result}
      return %y : {result}
    }}"""
    lowered = optimized(text, BACKEND)
    assert re.search(r'"ttnn.max_pool2d"\(%\w+, %\w+, %\w+\).*!tt.device<#device>\) ->', lowered)
    expected = IMAGE[:, :, :4].reshape(2, 3, 2, 2, 2, 3).max((2, 4))
    np.testing.assert_array_equal(result_of(lowered, IMAGE), expected)


@pytest.mark.parametrize("shape", [(3,), (3, 1)])
def test_a_gather_of_rows_is_an_embedding(shape):
    text = one_op("gather", ["5x8xf32", "x".join(map(str, shape)) + "xi32"], "3x8xf32", ROWS)
    table, indices = np.arange(40, dtype=np.float32).reshape(5, 8), np.array([4, 0, 2], np.int32)
    picked = result_of(optimized(text, BACKEND), table, indices.reshape(shape))
    np.testing.assert_array_equal(picked, table[indices])


def test_a_gather_of_parts_of_rows_stays():
    text = one_op("gather", ["5x16xf32", "3xi32"], "3x8xf32", ROWS)
    assert '"ttir.gather"' in optimized(text, BACKEND)


def marked(text, argument, kind):
    mark = f" {{ttcore.argument_type = #ttcore.argument_type<{kind}>}}"
    return re.sub(rf"({argument}: tensor<\w+>)", rf"\1{mark}", text)


def test_a_cache_stays_tiled_and_is_updated_in_place():
    cache, types = "1x2x64x32xbf16", ["1x2x1x32xbf16", "1xi32"]
    text = marked(one_op("update_cache", [cache, *types], cache), "%arg0", "input")
    lowered = optimized(text, BACKEND)
    assert op_names(lowered) == ["update_cache", "deallocate", "deallocate"]
    assert re.search(r"return %arg0 : .*tile<", spelled_out(lowered))


def test_a_cache_that_is_read_again_is_not_overwritten():
    model = Builder("tensor<1x2x64x32xbf16>", "tensor<1x2x1x32xbf16>", dialect="ttir")
    updated = model.op("fill_cache", model.arguments, model.types["%arg0"])
    assert "fill_cache" not in op_names(optimized(model.text(updated, "%arg0"), BACKEND))


def test_weights_of_a_convolution_start_on_the_host():
    text = marked(one_op("conv2d", ["1x8x8x3xbf16", "4x3x3x3xbf16"], "1x6x6x4xbf16"), "%arg1", "parameter")
    names = op_names(optimized(text, BACKEND))
    assert "conv2d" in names and not {"from_device", "to_layout"} & set(names)


@pytest.mark.parametrize("has_destination", [False, True])
def test_the_result_of_an_op_that_stays_ttir_is_freed(has_destination):
    type = "tensor<32x32xbf16>"
    model = Builder(type, dialect="ttir")
    destination = [model.op("empty", [], type)] if has_destination else []
    unknown = model.op("mystery", ["%arg0", *destination], type)
    lowered = optimized(model.text(model.op("exp", [unknown], type)), BACKEND)
    run = simulate(lowered, values=False)
    assert '"ttir.mystery"' in lowered and run.fault is None
    assert not [each for each in run.findings if "leak" in each.message]


def test_cached_and_hoisted_calls_are_lowered_with_their_callees():
    type = "tensor<2x6x5x3xf32>"
    text = f"""
    ttcore.device_module {{ builtin.module {{
      func.func private @prepare(%w: {type}) -> {type} attributes {{tt.function_type = "const_eval"}} {{
        %0 = "ttir.neg"(%w) : ({type}) -> {type}
        return %0 : {type}
      }}
      func.func @main(%x: {type}) -> {type} {{
        %0 = ttcore.load_cached(@prepare, [%x]) : ({type}) -> {type}
        %1 = call @on_cpu(%0) {{ttir.cpu_hoisted_call}} : ({type}) -> {type}
        return %1 : {type}
      }}
      func.func private @on_cpu({type}) -> {type}
    }} }}
    ttcore.cpu_module {{ builtin.module {{
      func.func @on_cpu(%x: {type}) -> {type} {{
        %0 = "ttir.relu"(%x) : ({type}) -> {type}
        return %0 : {type}
      }}
    }} }}"""
    lowered = optimized(text, BACKEND)
    names = [name for name in op_names(lowered) if name not in ("deallocate", "get_device")]
    assert names == ["neg", "from_device", "to_layout", "to_layout", "to_device"]
    np.testing.assert_array_equal(result_of(lowered, IMAGE), np.maximum(-IMAGE, 0))
