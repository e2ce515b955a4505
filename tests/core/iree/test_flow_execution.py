"""IREE's flow phase in the simulator, against NumPy."""

import numpy as np
import pytest

from irlens.core.simulator.run import simulate
from support import dispatch_programs as programs
from support.dispatch_programs import STAGES, bound, load, main

A, B = programs.inputs()
T = "tensor<4x8xf32>"
NUMBERS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))


def results(text, inputs=(A, B)):
    run = simulate(text, "main", inputs=list(inputs))
    assert run.fault is None, run.fault.message
    return [each.value for each in run.results]


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_gives_the_same_result(stage):
    np.testing.assert_array_equal(results(STAGES[stage])[0], -A @ B)
    assert simulate(STAGES[stage], "main", values=False).fault is None


def test_a_tied_result_leaves_its_operand_as_it_was():
    body = f"""%one = arith.constant 1.0 : f32
    %ones = flow.tensor.splat %one : tensor<6x8xf32>
    %padded = flow.dispatch.workgroups(%a, %ones) : ({T}, tensor<6x8xf32>) -> %ones =
        (%i: {bound("readonly", "4x8")}, %o: {bound("readwrite", "6x8")}) {{
      {load("%l", "%i", "4x8")}
      iree_tensor_ext.dispatch.tensor.store %l, %o, offsets = [1, 0], sizes = [4, 8], strides = [1, 1]
          : {T} -> {bound("readwrite", "6x8")}
      flow.return
    }}
    %r = arith.addf %padded, %ones : tensor<6x8xf32>"""
    np.testing.assert_array_equal(
        results(main(body, "6x8"))[0], np.pad(A, ((1, 1), (0, 0)), constant_values=1) + 1
    )


def test_each_workgroup_runs_on_its_own_row_of_a_dynamic_tensor():
    source, target = bound("readonly", "?x8"), bound("writeonly", "?x8")
    text = f"""util.func public @main(%a: tensor<?x8xf32>) -> tensor<?x8xf32> {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %a, %c0 : tensor<?x8xf32>
      %r = flow.dispatch.workgroups[%n](%a, %n) : (tensor<?x8xf32>{{%n}}, index) -> tensor<?x8xf32>{{%n}} =
          (%i: {source}, %rows: index, %o: {target}) {{
        %id = flow.dispatch.workgroup.id[0] : index
        %count = flow.dispatch.workgroup.count[0] : index
        %to = affine.apply affine_map<(i, n) -> (n - i - 1)>(%id, %count)
        %row = iree_tensor_ext.dispatch.tensor.load %i, offsets = [%id, 0], sizes = [1, 8], strides = [1, 1]
            : {source}{{%rows}} -> tensor<8xf32>
        iree_tensor_ext.dispatch.tensor.store %row, %o, offsets = [%to, 0], sizes = [1, 8], strides = [1, 1]
            : tensor<8xf32> -> {target}{{%rows}}
        flow.return
      }} count(%w: index) -> (index, index, index) {{
        %c1 = arith.constant 1 : index
        flow.return %w, %c1, %c1 : index, index, index
      }}
      util.return %r : tensor<?x8xf32>
    }}"""
    np.testing.assert_array_equal(results(text, [A])[0], A[::-1])


def updated(array, place, value):
    array = array.copy()
    array[place] = value
    return array


ENCODED = "tensor<4x8xf32, #iree_encoding.testing<>>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"%r = flow.tensor.slice %a[%c1, %c2 for %c2, %c3] : {T} -> tensor<2x3xf32>", A[1:3, 2:5]),
        (
            f"%s = flow.tensor.slice %b[%c0, %c0 for %c2, %c2] : tensor<8x2xf32> -> tensor<2x2xf32>\n"
            f"%r = flow.tensor.update %s, %a[%c1, %c4] : tensor<2x2xf32> -> %a as {T}",
            updated(A, np.s_[1:3, 4:6], B[:2]),
        ),
        (
            f"%v = flow.tensor.load %b[%c3, %c1] : tensor<8x2xf32>\n"
            f"%r = flow.tensor.store %v, %a[%c0, %c2] : {T}",
            updated(A, (0, 2), B[3, 1]),
        ),
        (
            f"%bytes = flow.tensor.bitcast %a : {T} -> tensor<128xi8>\n"
            "%r = flow.tensor.bitcast %bytes : tensor<128xi8> -> tensor<2x16xf32>",
            A.reshape(2, 16),
        ),
        (
            f"%e = flow.tensor.encode %a : {T} -> {ENCODED}\n"
            f"%r = iree_encoding.unset_encoding %e : {ENCODED} -> {T}",
            A,
        ),
    ],
    ids=["slice", "update", "load and store", "bitcast", "encoding"],
)
def test_the_ops_between_dispatches(body, expected):
    np.testing.assert_array_equal(
        results(main(NUMBERS + body, "x".join(map(str, expected.shape))))[0], expected
    )


def test_a_slice_outside_its_binding_is_a_fault():
    text = programs.EXECUTABLES.replace(
        "offsets = [0, 0], sizes = [8, 2]", "offsets = [1, 0], sizes = [8, 2]"
    )
    assert simulate(text, "main").fault.kind == "out of bounds"
