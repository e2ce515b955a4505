"""Logs in which an attribute spans lines, as IREE's packed weights do."""

import subprocess

import numpy as np
import pytest

from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.logs.log import log_from_text
from irlens.core.reading.scanner import scan
from support.tools import iree_opt, tool

ATTRIBUTES = [
    '#util.composite<8xi8, [\n    dense<1.0> : tensor<1xf32>,\n    dense<"0x00000040"> : tensor<1xf32>,\n]>',
    '#own.table<{\n  rule = affine_map<(d0) -> (d0)>,\nname = "a > b"\n}>',
    '#own.blob<[\n  dense<"0x' + "AB" * 30_000 + '"> : tensor<30000xi8>\n]>',
]


def dump(name, text):
    return f"// -----// IR Dump After Pass ({name}) //----- //\n{text}\n\n"


def module(value, body="    %c = arith.constant 0 : index\n"):
    loader = f"  util.initializer {{\n    %b = own.constant : !own.buffer = {value}\n    util.return\n  }}\n"
    return f"module {{\n{loader}  util.func @f() {{\n{body}    util.return\n  }}\n}}\n"


@pytest.mark.parametrize("attribute", ATTRIBUTES, ids=["list", "dictionary", "long"])
@pytest.mark.parametrize("is_alias", [True, False])
def test_steps_keep_the_attribute_whole(attribute, is_alias):
    head, value = (f"#packed = {attribute}\n", "#packed") if is_alias else ("", attribute)
    alone = f"util.initializer {{\n  %b = own.constant : !own.buffer = {attribute}\n  util.return\n}}"
    log = log_from_text(
        dump("a", head + module(value))
        + dump("b", "util.func @f() {\n  util.return\n}")
        + "said by the pass\n"
        + dump("c", alone)
        + dump("d", alone.replace("own.constant", "own.rodata"))
    )
    assert log.text(0) == head + module(value)
    assert log.text(1) == head + module(value, "")
    assert [step.changed for step in log.steps] == [False, True, False, True]
    assert [step.tool_output for step in log.steps] == ["", "", "said by the pass", ""]
    assert f"own.rodata : !own.buffer = {attribute}\n" in log.text(3)
    assert not scan(log.text(3)).faults
    assert not diff_texts(log.text(1), log.text(2)).rows


def test_iree_parses_the_steps_of_its_log_of_a_model_with_weights():
    random, type_ = np.random.default_rng(0), "tensor<32x32xf32>"
    weights = [
        f'arith.constant dense<"0x{random.random(1024, "f").tobytes().hex()}"> : {type_}' for _ in "ab"
    ]
    model = f"""func.func @main(%x: {type_}) -> {type_} {{
      %w = {weights[0]}
      %b = {weights[1]}
      %y = linalg.matmul ins(%x, %w : {type_}, {type_}) outs(%b : {type_}) -> {type_}
      %z = linalg.matmul ins(%y, %b : {type_}, {type_}) outs(%w : {type_}) -> {type_}
      return %z : {type_}
    }}"""
    flags = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx --compile-to=hal"
    command = [tool("iree-compile"), "-", *flags.split(), "--mlir-print-ir-after-all"]
    log = log_from_text(
        subprocess.run(command, input=model, capture_output=True, text=True, check=True).stderr
    )
    packed = [
        text for step in log.steps if step.changed and "util.composite" in (text := log.text(step.index))
    ]
    assert len(packed) > 5
    iree_opt("\n// -----\n".join(packed), "--split-input-file")
    assert not any(step.tool_output for step in log.steps)
