"""mlir-runner as an oracle: the exact numbers that a function gives when LLVM compiles it."""

import re
from math import prod
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.simulator.entry import find_entry
from support.tools import conformance, mlir_opt, run_tool, tool

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"
LOWERING = (
    "scf-forall-to-for,convert-bufferization-to-memref,convert-linalg-to-loops,"
    "func.func(lower-vector-mask,lower-vector-multi-reduction),convert-vector-to-scf,"
    "func.func(affine-expand-index-ops),expand-strided-metadata,lower-affine,arith-expand,convert-scf-to-cf,"
    "convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-arith-to-llvm,convert-index-to-llvm,convert-cf-to-llvm,convert-ub-to-llvm,"
    "reconcile-unrealized-casts"
)
_FLOATS = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
_TYPE = re.compile(r"(?:(tensor|memref)<((?:[\d?]+x)*))?(\w+)")


def run_with_mlir(text, function, inputs):
    """`result0`… and `arg0`… (every memref argument, afterwards) as arrays, keyed as irlens keys them."""
    parameters, results = signature(text, function)
    lines, globals_, names = [], [], [f"%arg{place}" for place in range(len(parameters))]
    for name, type_, value in zip(names, parameters, inputs, strict=True):
        lines += _input(name, type_, value, globals_)
    outputs = {f"result{place}": type_ for place, type_ in enumerate(results)}
    assigned = ", ".join(f"%{key}" for key in outputs) + " = " if outputs else ""
    lines.append(
        f"{assigned}func.call @{function}({', '.join(names)})"
        f" : ({', '.join(parameters)}) -> ({', '.join(results)})"
    )
    outputs |= {name[1:]: type_ for name, type_ in zip(names, parameters, strict=True) if "memref" in type_}
    for key, type_ in outputs.items():
        lines += _printing(f"%{key}", type_)
    wrapper = [
        *globals_,
        "func.func private @printI64(i64)\nfunc.func private @printNewline()\nfunc.func @oracle() {",
        "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index",
        *lines,
        "return\n}\n}",
    ]
    module = mlir_opt(text, "--mlir-print-local-scope").rstrip().removesuffix("}") + "\n".join(wrapper)
    passes = f"{BUFFERIZE},{LOWERING}" if "tensor<" in module else LOWERING
    lowered = mlir_opt(module, f"--pass-pipeline=builtin.module({passes})")
    flags = "-e", "oracle", "--entry-point-result=void", f"--shared-libs={runner_library()}"
    numbers = map(int, run_tool("mlir-runner-22", lowered, *flags).split())
    return {key: _read(numbers, type_) for key, type_ in outputs.items()}


def signature(text, function):
    """The types of a function's arguments and of its results, as text."""
    generic = mlir_opt(text, "--mlir-print-op-generic", "--mlir-print-local-scope")
    found = re.search(
        rf'function_type = (.*?), (?:no_inline, )?(?:res_attrs = .*, )?sym_name = "{function}"', generic
    )
    sides, depth = [[""]], 0
    for token in re.findall(r" -> |.", found[1]):
        depth += (token in "<[") - (token in ">]")
        if depth == 0 and token == " -> ":
            sides.append([""])
        elif depth == 0 and token == ",":
            sides[-1].append("")
        elif depth or token not in "() ":
            sides[-1][-1] += token
    return [[each for each in side if each] for side in sides]


def small_inputs(text, function, seed=0, dynamic_size=8):
    """Whole numbers from -3 to 3, whose sums are exact in any order."""
    generator, inputs = np.random.default_rng(seed), []
    for argument in find_entry(load(text), function).regions[0].blocks[0].args:
        _, sizes, element = _parts(str(argument.type))
        shape = [dynamic_size if size == "?" else int(size) for size in sizes]
        low, end = (0, 2) if element in ("i1", "index") else (-3, 4)
        inputs.append(np.asarray(generator.integers(low, end, shape)).astype(dtype_of(element)))
    return inputs


def assert_same_as_mlir(text, function="main", inputs=None, *, reference=None, rtol=0.0):
    """Simulates `text`, and compares with mlir-runner on `reference`, which is the same text by default."""
    from irlens.core.simulator.run import simulate

    inputs = small_inputs(text, function) if inputs is None else inputs
    expected = {}
    if reference:  # which leaves something to compare with where there is no mlir-runner
        before = simulate(reference, function, inputs=inputs)
        expected = {each.key: np.asarray(each.value) for each in before.results}
    with conformance():
        expected = run_with_mlir(reference or text, function, inputs)
    run = simulate(text, function, inputs=inputs)
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    found = {f"arg{place}": value for place, value in enumerate(inputs)}
    found |= {output.key: output.value for output in (*run.results, *run.written_arguments)}
    for key, wanted in expected.items():
        got = np.asarray(found[key])
        assert got.shape == wanted.shape, key
        if wanted.dtype.kind in "iub":
            np.testing.assert_array_equal(got, wanted, err_msg=f"{key} of\n{text}")
        else:
            wide = got.astype(float), wanted.astype(float)
            np.testing.assert_allclose(*wide, rtol=rtol, atol=rtol, err_msg=f"{key} of\n{text}")
    return run


def dtype_of(element):
    if element in _FLOATS:
        return np.dtype(_FLOATS[element])
    bits = _bits(element)
    return np.dtype("?" if bits == 1 else next(f"i{size}" for size in (1, 2, 4, 8) if bits <= 8 * size))


def _bits(element):
    return 64 if element == "index" else int(element.lstrip("bfi"))


def _parts(type_):
    kind, sizes, element = _TYPE.match(type_).groups()
    return kind, (sizes or "").split("x")[:-1], element


def _input(name, type_, value, globals_):
    kind, _, element = _parts(type_)
    array = np.asarray(value).astype(dtype_of(element))
    if element in _FLOATS:
        words = np.vectorize(hex, otypes=[object])(array.view(f"u{array.itemsize}"))
    else:
        words = array.astype(np.int64)
    literal = str(words.tolist()).replace("'", "") if array.size else ""
    static = f"{kind}<{''.join(f'{size}x' for size in array.shape)}{element}>"
    if kind is None:
        return [f"{name} = arith.constant {literal} : {type_}"]
    if kind == "tensor":
        source = f"arith.constant dense<{literal}> : {static}"
    else:
        globals_.append(f'memref.global "private" @oracle_{name[1:]} : {static} = dense<{literal}>')
        source = f"memref.get_global @oracle_{name[1:]} : {static}"
    return [f"{name}_fixed = {source}", f"{name} = {kind}.cast {name}_fixed : {static} to {type_}"]


def _printing(name, type_):
    """Prints the sizes, then the bits of each element."""
    kind, sizes, element = _parts(type_)
    lines, axes = [], range(len(sizes))

    def show(value, from_type):
        cast = "arith.index_cast" if from_type == "index" else "arith.extsi"
        if from_type != "i64":
            lines.append(f"{value}_wide = {cast} {value} : {from_type} to i64")
            value += "_wide"
        lines.append(f"func.call @printI64({value}) : (i64) -> ()\nfunc.call @printNewline() : () -> ()")

    for axis in axes:
        lines.append(f"{name}_axis{axis} = arith.constant {axis} : index")
        lines.append(f"{name}_size{axis} = {kind}.dim {name}, {name}_axis{axis} : {type_}")
        show(f"{name}_size{axis}", "index")
    lines += [f"scf.for %i{axis} = %zero to {name}_size{axis} step %one {{" for axis in axes]
    value = f"{name}_element" if kind else name
    if kind:
        load = "tensor.extract" if kind == "tensor" else "memref.load"
        lines.append(f"{value} = {load} {name}[{', '.join(f'%i{axis}' for axis in axes)}] : {type_}")
    if element in _FLOATS:
        lines.append(f"{value}_bits = arith.bitcast {value} : {element} to i{_bits(element)}")
        value, element = f"{value}_bits", f"i{_bits(element)}"
    show(value, element)
    return lines + ["}"] * len(sizes)


def _read(numbers, type_):
    _, sizes, element = _parts(type_)
    shape, dtype = [next(numbers) for _ in sizes], dtype_of(element)
    bits = np.array([next(numbers) for _ in range(prod(shape))], np.int64).reshape(shape)
    return bits.astype(f"i{dtype.itemsize}").view(dtype) if element in _FLOATS else bits.astype(dtype)


def runner_library():
    folder = Path(tool("mlir-runner-22")).resolve().parents[1] / "lib"
    return next(folder.glob("libmlir_c_runner_utils.*"), None) or pytest.skip(
        "mlir-runner's library is absent"
    )
