"""What the check's sets of inputs catch, and what must not alarm it."""

import os

import numpy as np
import pytest

from irlens.core.costs.wording import check_sentence
from irlens.core.records.examples import example
from irlens.core.simulator.run import simulate
from irlens.passes.inquiry.check import Setup, check_steps
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.mutations import Texts, mutants
from support.tools import case


def verdict(before, after, **setup):
    return list(check_steps(Texts(before, after), Setup(**setup)))[1]


def function(body, given="i32", result=None):
    result = result or given
    return f"func.func @main(%x: {given}, %y: {given}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


CLAMP = """%c = arith.constant dense<600.0> : tensor<32xf32>
%p = arith.cmpf ogt, %x, %c : tensor<32xf32>
%r = arith.select %p, %y, %x : tensor<32xi1>, tensor<32xf32>"""
AVERAGE = """%one = arith.constant 1 : i32
%a = arith.extsi %x : i32 to i64
%b = arith.extsi %y : i32 to i64
%r = arith.addi %a, %b : i64"""


@pytest.mark.parametrize(
    ("before", "old", "new", "words"),
    [
        (function("%r = arith.maxsi %x, %y : i32"), "maxsi", "maxui", "negative integers"),
        (
            function(AVERAGE, result="i64"),
            "%r = arith.addi %a, %b : i64",
            "%s = arith.addi %x, %y : i32\n%r = arith.extsi %s : i32 to i64",
            "extreme integers",
        ),
        (function(CLAMP, "tensor<32xf32>"), "%y, %x :", "%c, %x :", "floats of wide range"),
        (function(CLAMP, "tensor<32xf32>"), "ogt", "oge", "near the program's constants"),
    ],
)
def test_a_miscompile_that_small_positive_inputs_hide(before, old, new, words):
    found = verdict(before, before.replace(old, new))
    assert found.status == "differs" and words in found.sentence


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "%s = arith.addi %x, %y overflow<nsw> : i32\n%r = arith.extsi %s : i32 to i64",
            AVERAGE,
        ),
        (
            "%s = arith.shrui %x, %y : i32\n%r = arith.extui %s : i32 to i64",
            "%m = arith.constant 31 : i32\n%n = arith.andi %y, %m : i32\n"
            "%s = arith.shrui %x, %n : i32\n%r = arith.extui %s : i32 to i64",
        ),
    ],
)
def test_inputs_that_make_poison_are_dropped(before, after):
    assert verdict(function(before, result="i64"), function(after, result="i64")).status == "same"


def test_inputs_that_overflow_a_float_are_dropped():
    """y / exp(x) is 0 where the power overflows, and that times the power is NaN."""
    power = "%e = math.exp %x : !t\n%q = arith.divf %y, %e : !t\n"
    before = function(power + "%r = arith.negf %q : !t", "!t")
    again = "%m = arith.mulf %q, %e : !t\n%d = arith.divf %m, %e : !t\n%r = arith.negf %d : !t"
    alias = "!t = tensor<256xf32>\n"
    assert verdict(alias + before, alias + function(power + again, "!t")).status == "same"


PRODUCT = """!t = tensor<?x?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> (!t, index) {
  %c0 = arith.constant 0 : index
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %rows = tensor.dim %a, %c0 : !t
  return %r, %rows : !t, index
}"""


def test_dynamic_sizes_differ_wherever_the_program_allows():
    assert verdict(PRODUCT, PRODUCT.replace("dim %a", "dim %c")).status == "same"
    found = verdict(PRODUCT, PRODUCT.replace("dim %a", "dim %b"))
    assert found.status == "differs" and "dynamic sizes" in found.sentence


def test_the_user_s_inputs_are_tried():
    before = function("%c = arith.muli %x, %x : i32\n%r = arith.cmpi eq, %c, %y : i32", result="i1")
    after = before.replace("arith.cmpi eq, %c, %y : i32", "arith.cmpi ne, %c, %c : i32")
    found = verdict(before, after, inputs=(np.int32(1234), np.int32(1234**2)))
    assert "on your inputs (arg0 = 1234, arg1 = 1522756)" in found.sentence


MIXED = """!t = tensor<64xf32>
func.func @main(%x: !t, %y: !t) -> (!t, !t) {
  %h = arith.truncf %x : !t to tensor<64xbf16>
  %w = arith.extf %h : tensor<64xbf16> to !t
  %first = arith.constant dense<2.0> : !t
  %second = arith.constant dense<3.0> : !t
  %a = arith.mulf %w, %first : !t
  %b = arith.mulf %y, %second : !t
  return %a, %b : !t, !t
}"""


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("%w, %first", "%x, %first", "same"), ("2.0", "2.1", "differs"), ("3.0", "3.01", "differs")],
)
def test_a_bf16_value_loosens_only_what_it_reaches_and_excuses_no_bias(old, new, status):
    assert verdict(MIXED, MIXED.replace(old, new)).status == status


def softmax_layers(count, kept="0.5"):
    """The weights are arguments. At unit size they saturate each softmax, which magnifies rounding errors."""
    lines = [
        "!t = tensor<128x128xf32>",
        "func.func @main(%x0: !t, %wq: !t, %wk: !t) -> !t {",
        "%zero = arith.constant dense<0.0> : !t",
        f"%kept = arith.constant dense<{kept}> : !t",
    ]
    for at in range(count):
        lines += [
            f"%q{at} = linalg.matmul ins(%x{at}, %wq : !t, !t) outs(%zero : !t) -> !t",
            f"%s{at} = linalg.matmul ins(%q{at}, %wk : !t, !t) outs(%zero : !t) -> !t",
            f"%p{at} = linalg.softmax dimension(1) ins(%s{at} : !t) outs(%zero : !t) -> !t",
            f"%r{at} = arith.mulf %x{at}, %kept : !t",
            f"%x{at + 1} = linalg.matmul ins(%p{at}, %x0 : !t, !t) outs(%r{at} : !t) -> !t",
        ]
    return "\n".join([*lines, f"return %x{count} : !t", "}"])


@pytest.mark.parametrize("layers", [4, 8])
@pytest.mark.parametrize(("kept", "status"), [("0.5", "same"), ("0.501", "differs")])
def test_a_model_that_magnifies_rounding_errors_raises_no_alarm_and_hides_no_miscompile(layers, kept, status):
    before = softmax_layers(layers)
    reordered = run_pipeline(softmax_layers(layers, kept), parse_pipeline("tile-linalg{sizes=0,0,16}")).text(
        1
    )
    old, new = (simulate(each).results[0].value for each in (before, reordered))
    assert abs(new - old).max() > 1e-3
    found = verdict(before, reordered)
    assert found.status == status
    assert ("within the rounding errors" in found.sentence) == (status == "same")


UNRUNNABLE = """
func.func @other(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "mine.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}"""


@pytest.mark.parametrize("beside", ["", UNRUNNABLE])
def test_the_summary_says_that_rounding_errors_were_allowed(beside):
    before = softmax_layers(4) + beside
    texts = Texts(before, run_pipeline(before, parse_pipeline("tile-linalg{sizes=0,0,16}")).text(1))
    assert "within the rounding errors" in check_sentence(texts.steps, list(check_steps(texts, Setup())))


def test_outputs_that_are_nan_at_the_scale_of_weights_excuse_nothing():
    ending = """%squares = arith.mulf %wq, %wq : !t
%one = arith.constant dense<1.0> : !t
%least = arith.constant dense<-10.0> : !t
%sums = linalg.matmul ins(%squares, %one : !t, !t) outs(%least : !t) -> !t
%root = math.sqrt %sums : !t
%out = arith.mulf %x48, %root : !t
return %out"""
    found = verdict(*(softmax_layers(48, kept).replace("return %x48", ending) for kept in ("0.5", "0.51")))
    assert found.status == "differs" and ", on " not in found.sentence


def test_a_miscompile_that_only_large_sums_show_is_not_taken_for_rounding():
    product = "%p = linalg.matmul ins(%x, %y : !t, !t) outs(%x : !t) -> !t\n"
    clamp = "%c = arith.constant dense<9.0> : !t\n%r = arith.minimumf %p, %c : !t"
    before = "!t = tensor<128x128xf32>\n" + function(product + clamp, "!t")
    found = verdict(before, before.replace("9.0", "9.1"))
    assert found.status == "differs" and ", on " not in found.sentence


def test_what_is_printed_is_a_result():
    text = "func.func @main() {\n%c = arith.constant 6 : i32\nvector.print %c : i32\nreturn\n}"
    assert "printed[0] is 7, not 6" in verdict(text, text.replace("6", "7")).sentence
    assert "prints 0 numbers, not 1" in verdict(text, text.replace("vector.print %c : i32", "")).sentence


def test_the_first_op_to_differ_is_the_replaced_one_and_not_its_user():
    body = "%a = arith.muli %x, %x : i32\n%b = arith.addi %a, %y : i32\n%r = arith.muli %b, %y : i32"
    found = verdict(function(body), function(body.replace("addi", "subi")))
    assert found.op.line == 3 and found.sentence.endswith("the first op to differ is arith.subi on line 3")


def missed_share(text, count):
    """Of the mutants whose results change by a thousandth, on inputs that the check does not try."""
    expected = [each.value for each in simulate(text, seed=7).results]
    changing = missed = 0
    for mutant, _ in mutants(text, count):
        results = [each.value for each in simulate(mutant, seed=7).results]
        pairs = zip(results, expected, strict=False)
        if not results or not all(np.allclose(new, old, 0, 1e-3 * abs(old).max()) for new, old in pairs):
            changing += 1
            missed += verdict(text, mutant).status != "differs"
    return missed / changing


def test_mutants_of_a_model_are_caught():
    assert missed_share(example("attention").text, 12) == 0


@pytest.mark.parametrize("model", ["bert", "llama", "resnet", "mobilenet", "jax-cnn"])
def test_mutants_of_whole_models_are_caught(model):
    count = int(os.environ.get("IRLENS_SEEDS", 4))
    assert missed_share(case(f"models/{model}.linalg.mlir").read_text(), count) <= 0.05
