"""Whole programs give mlir-runner's numbers."""

from pathlib import Path

import numpy as np
import pytest

from irlens.core.reading.files import split_modules
from irlens.core.simulator.run import simulate
from support.programs import bufferized, linalg_program, tiled, transformed
from support.runner import assert_same_as_mlir, run_with_mlir, small_inputs
from support.tools import cases, mlir_opt

PROGRAMS = [
    pytest.param(text, id=text.split("//")[1].splitlines()[0].strip())
    for text in split_modules((Path(__file__).parent / "programs.mlir").read_text())
]
VECTORIZE = """
    %f = transform.structured.match ops{["func.func"]} in %module : (!transform.any_op) -> !transform.any_op
    %v = transform.structured.vectorize_children_and_apply_patterns %f
      : (!transform.any_op) -> !transform.any_op
"""
LOWERINGS = [
    ["buffer-deallocation-pipeline"],
    ["convert-linalg-to-loops", "expand-strided-metadata", "lower-affine"],
    ["convert-linalg-to-parallel-loops"],
    ["scf-forall-to-for", "convert-linalg-to-loops", "convert-scf-to-cf"],
]


@pytest.mark.parametrize("seed", range(12))
def test_generated_programs_in_every_form(seed):
    program = linalg_program(seed)
    inputs = small_inputs(program.text, "main", seed)
    expected = run_with_mlir(program.text, "main", inputs)["result0"]
    tiles = tiled(program, seed)
    forms = [program.text, tiles, bufferized(tiles), bufferized(tiles, *LOWERINGS[seed % len(LOWERINGS)])]
    forms += [
        bufferized(program.text, "convert-linalg-to-affine-loops"),
        transformed(program.text, VECTORIZE),
    ]
    for text in forms:
        run, without_values = simulate(text, inputs=inputs), simulate(text, values=False)
        assert (run.fault, without_values.fault) == (None, None), text
        np.testing.assert_array_equal(run.results[0].value, expected, err_msg=text)
        assert np.array_equal(run.trace.buffer_rows, without_values.trace.buffer_rows)


@pytest.mark.parametrize("seed", [20, 21, 23])
def test_masked_and_lowered_vectors(seed):
    program = linalg_program(seed)
    inputs = small_inputs(program.text, "main")
    expected = run_with_mlir(program.text, "main", inputs)["result0"]
    lower = """transform.apply_patterns to %v {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    } : !transform.any_op"""
    forms = [transformed(program.text, VECTORIZE + lower)]
    if "conv" not in program.text and " + " not in program.text and "* 2" not in program.text:
        sizes = [10] * len(program.iterators)
        mask = f"transform.structured.vectorize %root vector_sizes {sizes} : !transform.any_op"
        forms.append(transformed(program.text, mask))
    for text in forms:
        np.testing.assert_array_equal(simulate(text, inputs=inputs).results[0].value, expected, err_msg=text)


@pytest.mark.parametrize("text", PROGRAMS)
def test_written_programs(text):
    assert_same_as_mlir(text)


@pytest.mark.parametrize("path", cases("fusion/*.mlir"))
def test_the_fusion_cases_run(path):
    run = simulate(path.read_text())
    assert run.fault is None
    assert run.results


@pytest.mark.parametrize("element", ["bf16", "f16"])
def test_a_narrow_accumulator_rounds_at_every_step(element):
    text = f"""func.func @main(%a: tensor<3x200x{element}>, %b: tensor<200x2x{element}>,
        %c: tensor<3x2x{element}>, %d: tensor<3x{element}>) -> (tensor<3x2x{element}>, tensor<3x{element}>) {{
      %0 = linalg.matmul ins(%a, %b : tensor<3x200x{element}>, tensor<200x2x{element}>)
        outs(%c : tensor<3x2x{element}>) -> tensor<3x2x{element}>
      %1 = linalg.reduce {{ arith.addf }} ins(%a : tensor<3x200x{element}>)
        outs(%d : tensor<3x{element}>) dimensions = [1]
      return %0, %1 : tensor<3x2x{element}>, tensor<3x{element}>
    }}"""
    generator = np.random.default_rng(0)
    inputs = [generator.random(each.shape).astype(each.dtype) for each in small_inputs(text, "main")]
    assert_same_as_mlir(text, inputs=inputs)


def test_softmax_pack_and_unpack_equal_their_lowerings():
    text = """func.func @main(%x: tensor<5x7xf32>) -> (tensor<3x3x3x2xf32>, tensor<5x7xf32>) {
      %pad = arith.constant 9.0 : f32
      %e = tensor.empty() : tensor<3x3x3x2xf32>
      %p = linalg.pack %x padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
        inner_tiles = [3, 2] into %e : tensor<5x7xf32> -> tensor<3x3x3x2xf32>
      %f = tensor.empty() : tensor<5x7xf32>
      %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
        into %f : tensor<3x3x3x2xf32> -> tensor<5x7xf32>
      %s = linalg.softmax dimension(1) ins(%u : tensor<5x7xf32>) outs(%f : tensor<5x7xf32>) -> tensor<5x7xf32>
      return %p, %s : tensor<3x3x3x2xf32>, tensor<5x7xf32>
    }"""
    (x,) = small_inputs(text, "main")
    packed, soft = (each.value for each in simulate(text, inputs=[x]).results)
    padded = np.pad(x, [(0, 1), (0, 2)], constant_values=9)
    assert all(packed[j, i, b, a] == padded[2 * i + a, 3 * j + b] for j, i, b, a in np.ndindex(3, 3, 3, 2))
    np.testing.assert_allclose(soft, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)


def test_random_inputs_are_the_same_before_and_after_bufferization():
    text = linalg_program(3, "f32").text
    on_tensors, on_buffers, reseeded = simulate(text), simulate(bufferized(text)), simulate(text, seed=1)
    np.testing.assert_allclose(on_tensors.results[0].value, on_buffers.results[0].value, atol=1e-5)
    assert not np.allclose(on_tensors.results[0].value, reseeded.results[0].value)


def test_generic_form_runs_alike():
    text = tiled(linalg_program(5), 5)
    assert_same_as_mlir(mlir_opt(text, "--mlir-print-op-generic"))
