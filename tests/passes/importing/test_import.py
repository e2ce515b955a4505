"""Models as their exporters write them, against NumPy."""

import re
import sys

import numpy as np
import pytest

from irlens.app.jobs.values import run_values
from irlens.core.reading.scanner import outline_of
from irlens.core.records.arrays import Arrays
from irlens.core.simulator.run import simulate
from irlens.passes.importing import iree
from support.pipelines import after, op_counts, outputs
from support.tools import assert_valid_for_mlir, cases, tool

X = np.random.default_rng(0).normal(size=(2, 4, 4)).astype(np.float32)
UPSTREAM = {"arith", "builtin", "cf", "func", "linalg", "math", "ml_program", "scf", "tensor"}
WRAPPED = """module {
  util.global private @bias = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  util.global private mutable @calls = 0 : i32
  util.func public @net$async(%view: !hal.buffer_view, %wait: !hal.fence, %signal: !hal.fence)
      -> (!hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub} {
    %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
    %x = hal.tensor.import wait(%wait) => %view "x" : !hal.buffer_view -> tensor<?x4xf32>{%n}
    %b = util.global.load @bias : tensor<4xf32>
    %old = util.global.load @calls : i32
    util.global.store %old, @calls : i32
    %e = tensor.empty(%n) : tensor<?x4xf32>
    %rows = linalg.broadcast ins(%b : tensor<4xf32>) outs(%e : tensor<?x4xf32>) dimensions = [0]
    %y = arith.addf %x, %rows : tensor<?x4xf32> loc("model.py":7:1)
    %r:2 = hal.tensor.barrier join(%y, %b : tensor<?x4xf32>, tensor<4xf32>) => %signal : !hal.fence
    %first = hal.tensor.export %r#0 : tensor<?x4xf32>{%n} -> !hal.buffer_view
    %second = hal.tensor.export %r#1 : tensor<4xf32> -> !hal.buffer_view
    util.return %first, %second : !hal.buffer_view, !hal.buffer_view
  }
  util.func public @net(%view: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view) {
    %none = util.null : !hal.fence
    %c0 = arith.constant 0 : index
    %forever = arith.constant -1 : i32
    %device = hal.devices.get %c0 : !hal.device
    %done = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
    %r:2 = util.call @net$async(%view, %none, %done)
      : (!hal.buffer_view, !hal.fence, !hal.fence) -> (!hal.buffer_view, !hal.buffer_view)
    %status = hal.fence.await until([%done]) timeout_millis(%forever) flags("None") : i32
    util.return %r#0, %r#1 : !hal.buffer_view, !hal.buffer_view
  }
}"""
T = "!torch.vtensor<[2,4,4],f32>"
TENSOR = "tensor<2x4x4xf32>"


def torch(body, result=T):
    return f"""func.func @forward(%x: {T}) -> {result} {{
      %none = torch.constant.none
      %false = torch.constant.bool false
      %true = torch.constant.bool true
      %zero = torch.constant.float 0.0
      %one = torch.constant.int 1
      {body}
      return %y : {result}
    }}"""


def attention(is_causal):
    operands = f"%x, %x, %x, %none, %zero, %{str(is_causal).lower()}, %none, %false"
    types = f"{T}, {T}, {T}, !torch.none, !torch.float, !torch.bool, !torch.none, !torch.bool"
    scores = np.exp(X @ X.transpose(0, 2, 1) / 2) * (np.tri(4) if is_causal else 1)
    text = torch(f"%y = torch.aten.scaled_dot_product_attention {operands} : {types} -> {T}")
    return text, scores / scores.sum(-1, keepdims=True) @ X


PLACES, ROWS = "!torch.vtensor<[2,4,4],si64>", "!torch.vtensor<[2,4],si64>"
EXPORTED = {
    "torch": (torch(f"%y = torch.aten.tanh %x : {T} -> {T}"), np.tanh(X)),
    "attention": attention(is_causal=False),
    "causal attention": attention(is_causal=True),
    "scan": (
        torch(f"%y = torch.aten.cumsum %x, %one, %none : {T}, !torch.int, !torch.none -> {T}"),
        X.cumsum(1),
    ),
    "argmax": (
        torch(
            f"%y = torch.aten.argmax %x, %one, %false : {T}, !torch.int, !torch.bool -> {ROWS}",
            ROWS,
        ),
        X.argmax(1),
    ),
    "sort and scatter": (
        torch(f"""%v, %i = torch.aten.sort %x, %one, %true : {T}, !torch.int, !torch.bool -> {T}, {PLACES}
        %n = torch.aten.neg %v : {T} -> {T}
        %y = torch.aten.scatter.src %v, %one, %i, %n : {T}, !torch.int, {PLACES}, {T} -> {T}"""),
        -X,
    ),
    "StableHLO": (
        f"""func.func @jit(%x: {TENSOR}) -> {TENSOR} {{
          %y = stablehlo.transpose %x, dims = [0, 2, 1] : ({TENSOR}) -> {TENSOR}
          return %y : {TENSOR}
        }}""",
        X.transpose(0, 2, 1),
    ),
    "top k": (
        f"""func.func @jit(%x: {TENSOR}) -> tensor<2x4x3xi32> {{
          %y:2 = chlo.top_k(%x, k = 3) : {TENSOR} -> (tensor<2x4x3xf32>, tensor<2x4x3xi32>)
          return %y#1 : tensor<2x4x3xi32>
        }}""",
        np.argsort(-X)[..., :3],
    ),
    "TOSA": (
        f"""func.func @net(%x: {TENSOR}) -> {TENSOR} {{
          %a = tosa.abs %x : ({TENSOR}) -> {TENSOR}
          %y = tosa.clamp %a {{max_val = 1.0 : f32, min_val = 0.5 : f32, nan_mode = IGNORE}}
            : ({TENSOR}) -> {TENSOR}
          return %y : {TENSOR}
        }}""",
        abs(X).clip(0.5, 1),
    ),
}


def imported(text):
    made = after(text, "import-to-linalg")
    assert {op.dialect for op in outline_of(made).ops} <= UPSTREAM
    assert "func.func @main(" in made
    assert_valid_for_mlir(made)
    return made


@pytest.fixture
def without_iree(monkeypatch):
    monkeypatch.setattr(iree, "locate", lambda name: None)


def test_irees_wrapper_runs_on_arrays():
    run = simulate(WRAPPED, inputs=[X[0, :3]])
    assert (run.function, run.fault, run.start_up) == ("net", None, None)
    np.testing.assert_array_equal(run.results[0].value, X[0, :3] + np.float32([1, 2, 3, 4]))
    assert [(each.shape, each.dtype) for each in run.results] == [((3, 4), "f32"), ((4,), "f32")]


def test_an_import_behind_a_fence_has_its_type_without_a_typed_use():
    text = """util.func public @main(%view: !hal.buffer_view, %fence: !hal.fence) -> !hal.buffer_view {
      %x = hal.tensor.import wait(%fence) => %view : !hal.buffer_view -> tensor<4xf32>
      %t = flow.tensor.clone %x : tensor<4xf32>
      %y = hal.tensor.barrier join(%t : tensor<4xf32>) => %fence : !hal.fence
      %z = hal.tensor.export %y : tensor<4xf32> -> !hal.buffer_view
      util.return %z : !hal.buffer_view
    }"""
    for each in (text, imported(text)):
        np.testing.assert_array_equal(outputs(each, [X[0, 0]])["result0"], X[0, 0])


def test_the_wrapper_comes_off_without_iree(without_iree):
    made = imported(WRAPPED)
    assert "@main(%view: tensor<?x4xf32>) -> (tensor<?x4xf32>, tensor<4xf32>)" in made
    assert 'loc("model.py":7:1)' in made
    assert op_counts(made)["ml_program.global"] == 1
    np.testing.assert_equal(outputs(made, [X[0]]), outputs(WRAPPED, [X[0]]))
    assert after(made, "import-to-linalg") == made


def test_without_iree_the_step_gives_the_command_that_installs_it(without_iree, irlens, tmp_path):
    (path := tmp_path / "m.mlir").write_text(EXPORTED["TOSA"][0])
    done = irlens("opt", path, "-p", "import-to-linalg")
    assert done.status == 1
    assert f"{sys.executable} -m pip install 'irlens[import]'" in done.err


@pytest.mark.parametrize("name", EXPORTED)
def test_an_exported_model_gives_numpys_result(name):
    tool("iree-compile")
    text, expected = EXPORTED[name]
    assert "import-to-linalg" in simulate(text).fault.message
    np.testing.assert_allclose(outputs(imported(text), [X])["result0"], expected, rtol=1e-5, atol=1e-6)


def test_an_argument_that_is_updated_in_place_becomes_a_result():
    tool("iree-compile")
    state = "!torch.tensor<[2,4,4],f32>"
    text = f"""func.func @step(%cache: {state}) -> {T} {{
      %old = torch.copy.to_vtensor %cache : {T}
      %new = torch.aten.neg %old : {T} -> {T}
      torch.overwrite.tensor.contents %new overwrites %cache : {T}, {state}
      %y = torch.aten.tanh %old : {T} -> {T}
      return %y : {T}
    }}"""
    np.testing.assert_allclose(list(outputs(imported(text), [X]).values()), [np.tanh(X), -X], rtol=1e-6)


def test_irees_refusal_points_at_the_line(irlens, tmp_path):
    tool("iree-compile")
    (path := tmp_path / "m.mlir").write_text(torch(f'%y = torch.operator "own.op"(%x) : ({T}) -> {T}'))
    done = irlens("opt", path, "-p", "import-to-linalg")
    assert done.status == 1
    assert re.search(r"m\.mlir:7:\d+: error: IREE cannot lower this", done.err)


def test_an_onnx_file_of_an_old_opset_opens_with_its_names(irlens, tmp_path):
    onnx = pytest.importorskip("onnx")
    helper, weights = onnx.helper, X[1]
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["h"], name="/encoder/MatMul"),
        helper.make_node("Unsqueeze", ["h"], ["y"], axes=[0]),
    ]
    x, y = (helper.make_tensor_value_info(*each) for each in (("x", 1, ["n", 4]), ("y", 1, [1, "n", 4])))
    graph = helper.make_graph(nodes, "net", [x], [y], [onnx.numpy_helper.from_array(weights, "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)]), tmp_path / "m.onnx")
    made = imported(irlens("opt", tmp_path / "m.onnx").out)
    assert "/encoder/MatMul" in made
    assert run_values(made, None, None, Arrays()).arguments[0].name == "%arg0 x"
    np.testing.assert_allclose(outputs(made, [X[0, :3]])["result0"], [X[0, :3] @ weights], rtol=1e-5)


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_file_that_is_no_onnx_model_is_refused(irlens, tmp_path, content):
    pytest.importorskip("onnx")
    (tmp_path / "m.onnx").write_bytes(content)
    done = irlens("steps", tmp_path / "m.onnx")
    assert done.status == 1
    assert "m.onnx: error: cannot import it as an ONNX model" in done.err


@pytest.mark.parametrize("path", cases("models/*.mlir"))
def test_real_models_give_the_frameworks_result(irlens, path):
    name, form, _ = path.name.split(".")
    pipeline = [] if form == "linalg" else ["-p", "import-to-linalg"]
    if pipeline:
        tool("iree-compile")
    arrays = [
        "--input",
        path.with_name(f"{name}.input.npy"),
        "--expect",
        path.with_name(f"{name}.expected.npy"),
    ]
    done = irlens("run", path, *pipeline, *([] if name.endswith("-full") else arrays))
    assert done.status == 0, done.err
    assert ("on stand-ins" if name.endswith("-full") else "is as expected") in done.out
    assert "nan" not in done.out
