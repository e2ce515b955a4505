"""Each op against a plain NumPy reference: in TTIR, and lowered to TTNN in both syntaxes."""

import math
import re
from itertools import product

import numpy as np
import pytest

from irlens.core.simulator.run import simulate
from irlens.core.tenstorrent.dialects.ttnn import values  # noqa: F401
from irlens.core.tenstorrent.ops import COMPUTE
from irlens.core.tenstorrent.runtime.call import kernel_for
from support.tenstorrent import optimized
from support.ttnn import Builder

LOWERING = "ttir-layout{{memory={}}},convert-ttir-to-ttnn,ttnn-decompose-layouts,ttnn-deallocate"


def convolution(x, w, bias):
    """Two groups; padded by 1, 2, 0, 3 at top, left, bottom, right; stride 2×1; dilation 1×2."""
    x, out = np.pad(x, [(0, 0), (1, 0), (2, 3), (0, 0)]), np.zeros((2, 3, 9, 6))
    for n, y, across, f, c, i, j in product(*map(range, (*out.shape, 2, 3, 2))):
        out[n, y, across, f] += x[n, 2 * y + i, across + 2 * j, f // 3 * 2 + c] * w[f, c, i, j]
    return out + bias


def root_mean_square(x):
    return np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)


X, CUBE = (4, 6), (2, 3, 4)
DOT = "batch_dims_lhs = array<i64: 1>, batch_dims_rhs = array<i64: 0>, contract_dims_lhs = array<i64: 0>"
WINDOW = "stride = array<i32: 2, 1>, padding = array<i32: 1, 2, 0, 3>, dilation = array<i32: 1, 2>"
STEPS = "begins = [1 : i32, 0 : i32], ends = [3 : i32, 6 : i32], step = [1 : i32, 4 : i32]"
RANGE = "start = 2 : si64, end = 11 : si64, step = 3 : si64, arange_dimension = 0 : i64"
OPS = [
    ("add", [X, (1, 6)], "", lambda a, b: a + b),
    ("subtract", [(4, 1), X], "", lambda a, b: a - b),
    ("multiply", [X, X], "", lambda a, b: a * b),
    ("div", [X, X], "", lambda a, b: a / b),
    ("pow", [X, X], "", lambda a, b: a**b),
    ("maximum", [X, X], "", lambda a, b: np.where(a > b, a, b)),
    *[
        (name, [X, X], "", lambda a, b, name=name: getattr(a, f"__{name}__")(b))
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
    ],
    *[(name, [X], "", np.vectorize(getattr(math, name))) for name in ("exp", "sin", "cos", "erf")],
    ("neg", [X], "", lambda x: -x),
    ("logical_not", [X], "", lambda x: x == 0),
    ("sigmoid", [X], "", lambda x: (1 + np.tanh(x / 2)) / 2),
    ("relu", [X], "", lambda x: x * (x > 0)),
    ("rsqrt", [X], "", lambda x: x**-0.5),
    ("gelu", [X], "", np.vectorize(lambda x: x * math.erfc(-x / 2**0.5) / 2)),
    ("where", [X, X, X], "", lambda c, a, b: a * (c != 0) + b * (c == 0)),
    ("typecast", [X], "", lambda x: np.trunc(x).astype(np.int32)),
    ("reshape", [X], "shape = [3 : i32, 8 : i32]", lambda x: x.reshape(3, 8)),
    ("permute", [CUBE], "permutation = array<i64: 2, 0, 1>", lambda x: np.einsum("abc->cab", x)),
    ("transpose", [CUBE], "dim0 = -1 : si32, dim1 = 0 : si32", lambda x: np.einsum("abc->cba", x)),
    ("broadcast", [(4, 1)], "broadcast_dimensions = array<i64: 1, 3>", lambda x: x * np.ones(3)),
    ("broadcast", [(4,)], "dimension = [0]", lambda x: x[:, None] * np.ones(4)),
    ("slice_static", [X], STEPS, lambda x: x[1:3, ::4]),
    ("concat", [X, (4, 2), X], "dim = -1 : si32", lambda *parts: np.hstack(parts)),
    ("sum", [CUBE], "dim_arg = [0 : i32, -1 : i32], keep_dim = false", lambda x: np.einsum("abc->b", x)),
    ("max", [CUBE], "keep_dim = true", lambda x: np.full((1, 1, 1), x.max())),
    ("mean", [X], "dim_arg = [1 : i32], keep_dim = true", lambda x: x @ np.full((6, 1), 1 / 6)),
    ("reduce_or", [(20, 1)], "dim_arg = [1 : i32], keep_dim = false", lambda x: x[:, 0] != 0),
    ("argmax", [X], "dim_arg = [0 : i32], keep_dim = false", lambda x: x.argmax(0).astype(np.int32)),
    ("matmul", [CUBE, (5, 4)], "transpose_b = true", lambda a, b: np.einsum("nik,jk->nij", a, b)),
    ("linear", [X, (4, 5), (5,)], "transpose_a = true", lambda a, b, c: a.T @ b + c),
    (
        "dot_general",
        [CUBE, (3, 5, 2)],
        f"{DOT}, contract_dims_rhs = array<i64: 2>",
        lambda a, b: np.einsum("kbi,bjk->bij", a, b),
    ),
    ("softmax", [CUBE], "dimension = -2 : si32", lambda x: np.exp(x) / np.exp(x).sum(1, keepdims=True)),
    ("rms_norm", [X, (6,), (6,)], "", lambda x, w, b: x / root_mean_square(x) * w + b),
    (
        "rms_norm",
        [X, (6,)],
        "operandSegmentSizes = array<i32: 1, 0, 1>",
        lambda x, b: x / root_mean_square(x) + b,
    ),
    ("conv2d", [(2, 6, 6, 4), (6, 2, 3, 2), (1, 1, 1, 6)], f"{WINDOW}, groups = 2 : i32", convolution),
    ("constant", [], "value = dense<[[1.5, 2.0]]> : tensor<1x2xf32>", lambda: np.array([[1.5, 2]])),
    ("full", [], "fill_value = 2.5 : f32, shape = array<i32: 4, 6>", lambda: np.full(X, 2.5)),
    ("arange", [], RANGE, lambda: np.array([[2.0, 2], [5, 5], [8, 8]])),
]


def type_of(array):
    return f"tensor<{'x'.join(map(str, array.shape))}x{'i32' if array.dtype == np.int32 else 'f32'}>"


def check(name, inputs, properties, expected):
    for period, memory in (("current", "dram"), ("current", "height-sharded"), ("2024", "dram")):
        program = Builder(*map(type_of, inputs), dialect="ttir")
        operands = list(program.arguments)
        if period == "2024" and name not in ("constant", "full", "arange"):
            program.lines.append(f"%out = tensor.empty() : {type_of(expected)}")
            program.types["%out"] = type_of(expected)
            operands.append("%out")
        text = program.text(program.op(name, operands, type_of(expected), properties))
        lowered = optimized(text, LOWERING.format(memory))
        assert '"ttir.' not in lowered
        for each in (text, lowered):
            run = simulate(each, inputs=inputs)
            assert run.fault is None and all(
                re.search("not known|l1_small", found.message) for found in run.findings
            ), each
            np.testing.assert_allclose(run.results[0].value, expected.astype(float), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(("name", "shapes", "properties", "reference"), OPS, ids=[op[0] for op in OPS])
def test_op(name, shapes, properties, reference):
    numbers = np.random.default_rng(1)
    inputs = [(numbers.integers(-3, 4, shape) / 2).astype(np.float32) for shape in shapes]
    with np.errstate(all="ignore"):
        check(name, inputs, properties, reference(*(each.astype(np.float64) for each in inputs)))


def test_embedding():
    indices, table = np.array([[2, 0], [1, 2]], np.int32), np.arange(12, dtype=np.float32).reshape(3, 4)
    check("embedding", [indices, table], "", np.eye(3)[indices] @ table)
    program = Builder(type_of(indices), type_of(table), dialect="ttir")
    text = program.text(program.op("embedding", program.arguments, "tensor<2x2x4xf32>"))
    assert "index 3" in simulate(text, inputs=[indices + 1]).fault.message


@pytest.mark.parametrize(
    ("name", "properties", "expected"),
    [
        ("max_pool2d", "kernel = array<i32: 2, 2>, stride = array<i32: 2, 2>", [[[[5], [7]]]]),
        ("clamp_scalar", "min = 2.0 : f32, max = 5.0 : f32", [[[[2], [2], [2], [3]], [[4], [5], [5], [5]]]]),
        ("cumsum", "dim = 1 : i64", [[[[0], [1], [2], [3]], [[4], [6], [8], [10]]]]),
        (
            "layer_norm",
            "normalized_shape = array<i64: 4, 1>",
            [[np.arange(-1.5, 2)[:, None] / 1.25**0.5] * 2],
        ),
        ("repeat_interleave", "dim = 3 : si32, repeats = 2 : ui32", (np.arange(16) // 2).reshape(1, 2, 4, 2)),
        (
            "pad",
            "padding = array<i32: 0, 0, 0, 0, 1, 0, 0, 0>, value = 9.0 : f32",
            [[[[9], [0], [1], [2], [3]], [[9], [4], [5], [6], [7]]]],
        ),
    ],
)
def test_ops_that_are_not_lowered(name, properties, expected):
    x, expected = np.arange(8, dtype=np.float32).reshape(1, 2, 4, 1), np.array(expected, np.float32)
    program = Builder(type_of(x), dialect="ttir")
    run = simulate(program.text(program.op(name, ["%arg0"], type_of(expected), properties)), inputs=[x])
    np.testing.assert_allclose(run.results[0].value, expected, rtol=1e-5)


def test_every_op_that_is_lowered_has_a_kernel():
    assert [name for name in COMPUTE if not kernel_for(f"ttir.{name}")] == []


def test_fused_activations_are_applied_or_refused():
    x = np.array([[1, -2], [-3, 4]], np.float32)

    def run(name, properties):
        program = Builder(type_of(x))
        return simulate(program.text(program.op(name, ["%arg0"] * 2, type_of(x), properties)), inputs=[x])

    assert run("matmul", 'activation = "relu"').results[0].value.tolist() == [[7, 0], [0, 22]]
    fused = "input_tensor_b_activations = [#ttnn.unary_with_param<op_type = abs>]"
    assert run("add", fused).results[0].value.tolist() == [[2, 0], [0, 8]]
    assert "activation 'odd'" in run("matmul", 'activation = "odd"').fault.message


def test_a_wrong_result_shape_is_a_fault():
    program = Builder("tensor<2x3xf32>", dialect="ttir")
    text = program.text(program.op("permute", ["%arg0"], "tensor<2x3xf32>", "permutation = array<i64: 1, 0>"))
    assert simulate(text).fault.message == "ttir.permute makes 3×2, but its type says 2×3"
