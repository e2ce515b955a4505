"""Weights in resources, stand-ins for those that are left out, and random inputs that are valid."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.simulator.run import simulate
from support.pipelines import after, assert_same_results, outputs

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
ELIDED = "arith.constant dense_resource<__elided__>"
ROW = 'indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]'


def constant(type_, key, blobs):
    return f"""func.func @main() -> {type_} {{
      %c = arith.constant dense_resource<{key}> : {type_}
      return %c : {type_}
    }}
    {{-# {blobs} #-}}"""


def blobs(entries):
    return f"dialect_resources: {{ builtin: {{ {entries} }} }}"


@pytest.mark.parametrize(
    ("element", "digits", "expected"),
    [
        ("i2", "030102", [-1, 1, -2]),
        ("ui3", "07FA00", [7, 2, 0]),
        ("i1", "010001", [1, 0, 1]),
        ("i12", "FF0F0008FF07", [-1, -2048, 2047]),
        ("i24", "FFFFFF000080010000", [-1, -(2**23), 1]),
    ],
)
def test_a_narrow_integer_takes_only_its_own_bits(element, digits, expected):
    text = constant(f"tensor<3x{element}>", "k", blobs(f'k: "0x01000000{digits}"'))
    assert outputs(text)["result0"].tolist() == expected


@pytest.mark.parametrize("other", ['"x,k"', '"x k"', "x.k", "kk", '"{k"'])
def test_a_key_is_matched_whole_and_among_the_builtin_resources(other):
    entries = blobs(f'{other}: "0x0100000002", k: "0x0100000001"')
    text = constant(
        "tensor<1xi8>", "k", f'{entries}, external_resources: {{ tool: {{ k: "0x0100000003" }} }}'
    )
    assert outputs(text)["result0"].tolist() == [1]


def test_a_blob_of_the_wrong_size_is_no_splat():
    fault = simulate(constant("tensor<4xi8>", "k", blobs('k: "0x0100000001"'))).fault
    assert "has 1 bytes, and its type needs 4" in fault.message


def test_stand_ins_follow_the_seed_and_the_name():
    def values(key, seed):
        run = simulate(constant("tensor<4x4xf32>", key, ""), seed=seed)
        assert [str(each) for each in run.stand_ins] == [f"{key} (4×4 f32)"]
        return run.results[0].value.tolist()

    assert values("a", 0) == values("a", 0)
    assert values("a", 1) != values("a", 0) != values("b", 0)


def lookup(rows, offset, is_weight):
    return f"""func.func @main({"" if is_weight else "%ids: tensor<64xi32>"}) -> tensor<64xf32> {{
      {f"%ids = {ELIDED} : tensor<64xi32>" if is_weight else ""}
      %flat = tensor.cast %ids : tensor<64xi32> to tensor<64xi32>
      %r = func.call @look(%flat) : (tensor<64xi32>) -> tensor<64xf32>
      return %r : tensor<64xf32>
    }}
    func.func private @look(%ids: tensor<64xi32>) -> tensor<64xf32> {{
      %table = {ELIDED} : tensor<{rows + offset}xf32>
      %offset = arith.constant {offset} : index
      %e = tensor.empty() : tensor<64xf32>
      %r = linalg.generic {{{ROW}}} ins(%ids : tensor<64xi32>) outs(%e : tensor<64xf32>) {{
      ^bb0(%id: i32, %out: f32):
        %i = arith.index_cast %id : i32 to index
        %j = arith.addi %i, %offset : index
        %x = tensor.extract %table[%j] : tensor<{rows + offset}xf32>
        linalg.yield %x : f32
      }} -> tensor<64xf32>
      return %r : tensor<64xf32>
    }}"""


@given(st.integers(1, 9), st.integers(0, 3), st.booleans())
def test_an_index_stays_in_its_table_at_every_step(rows, offset, is_weight):
    text = lookup(rows, offset, is_weight)
    assert len(set(outputs(text)["result0"])) == (rows if rows < 8 else 7)
    assert_same_results(text, after(text, f"tile-linalg{{sizes=16}},{BUFFERIZE}"), function="main")


@pytest.mark.parametrize("source", ["%x", "%w"])
def test_what_goes_under_a_root_is_positive(source):
    text = f"""func.func @main(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {{
      %w = {ELIDED} : tensor<8x8xf32>
      %epsilon = arith.constant dense<1.0e-5> : tensor<8x8xf32>
      %v = arith.addf {source}, %epsilon : tensor<8x8xf32>
      %r = math.rsqrt %v : tensor<8x8xf32>
      return %r : tensor<8x8xf32>
    }}"""
    assert np.isfinite(outputs(text)["result0"]).all()


def test_a_squared_input_keeps_both_signs_and_a_mask_is_zero_or_one():
    text = """func.func @main(%x: tensor<64xf32>, %m: tensor<64xi64>) -> (tensor<64xf32>, tensor<64xf32>) {
      %square = arith.mulf %x, %x : tensor<64xf32>
      %root = math.sqrt %square : tensor<64xf32>
      %one = arith.constant dense<1.0> : tensor<64xf32>
      %mask = arith.sitofp %m : tensor<64xi64> to tensor<64xf32>
      %hidden = arith.subf %one, %mask : tensor<64xf32>
      return %x, %hidden : tensor<64xf32>, tensor<64xf32>
    }"""
    x, hidden = outputs(text).values()
    assert x.min() < 0 < x.max()
    assert set(hidden) == {0, 1}


def test_a_deep_model_on_stand_ins_keeps_its_scale():
    types = "tensor<4x256xf32>, tensor<256x256xf32>) outs(%zero : tensor<4x256xf32>) -> tensor<4x256xf32>"
    layers = "".join(
        f"%w{n} = arith.constant dense_resource<w{n}> : tensor<256x256xf32>\n"
        f"%x{n + 1} = linalg.matmul ins(%x{n}, %w{n} : {types}\n"
        for n in range(50)
    )
    text = f"""func.func @main(%x0: tensor<4x256xf32>) -> tensor<4x256xf32> {{
      %zero = arith.constant dense<0.0> : tensor<4x256xf32>
      {layers} return %x50 : tensor<4x256xf32>
    }}"""
    assert 0.1 < outputs(text)["result0"].std() < 3


def test_ttir_runs_on_stand_ins_before_and_after_lowering():
    text = """func.func @main(%ids: tensor<1x32xi32>) -> tensor<1x32x32xf32> {
      %table = "ttir.constant"() <{value = dense_resource<t> : tensor<2x32xf32>}> : () -> tensor<2x32xf32>
      %y = "ttir.embedding"(%ids, %table) : (tensor<1x32xi32>, tensor<2x32xf32>) -> tensor<1x32x32xf32>
      return %y : tensor<1x32x32xf32>
    }"""
    rows = outputs(text)["result0"]
    assert len(np.unique(rows[0], axis=0)) == 2
    lowered = outputs(after(text, "ttir-to-ttnn-backend-pipeline"))["result0"]
    np.testing.assert_allclose(lowered, rows, rtol=1e-2)


def scaled(body):
    return f"""module {{
  func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {{
    {body}
    return %y : tensor<4x4xf32>
  }}
}}"""


NEGATED = f"""%w = {ELIDED} : tensor<4x4xf32>
    %n = arith.negf %w : tensor<4x4xf32>
    %y = arith.addf %x, %n : tensor<4x4xf32>"""
FOLDED = f"%w = {ELIDED} : tensor<4x4xf32>\n    %y = arith.addf %x, %w : tensor<4x4xf32>"


@pytest.mark.parametrize(
    ("later", "status", "words"),
    [
        (NEGATED.replace("%x, %n", "%n, %x"), "same", "on stand-ins"),
        (NEGATED.replace("addf", "subf"), "differs", "on stand-ins"),
        (FOLDED, "skipped", "not comparable"),
        (FOLDED.replace("__elided__", "folded"), "skipped", "not comparable"),
    ],
    ids=["same", "wrong", "folded", "renamed"],
)
def test_a_check_tells_a_rewritten_weight_from_a_wrong_result(irlens, tmp_path, later, status, words):
    log = tmp_path / "compile.log"
    dumps = (f"// -----// IR Dump After P (p) //----- //\n{scaled(each)}\n\n\n" for each in (NEGATED, later))
    log.write_text("".join(dumps))
    done = irlens("steps", log, "--check", "--json")
    check = json.loads(done.out)["steps"][1]["check"]
    assert (check["status"], done.status == 1) == (status, status == "differs")
    assert words in check["reason"]
    if status != "skipped":
        plain = irlens("steps", log, "--check")
        assert "stand-ins" in (plain.out + plain.err).splitlines()[-1]
