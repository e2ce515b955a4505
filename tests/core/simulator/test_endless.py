"""A loop that cannot end is stopped at once, and one that ends never is."""

import pytest

from irlens.core.simulator.run import simulate
from irlens.core.simulator.stop import Limits
from support.runner import assert_same_as_mlir

START = """func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %limit = arith.constant 999 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %zero, %cell[] : memref<i32>
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %no_float = arith.constant 0x7FC00000 : f32
"""
BELOW = "%stay = arith.cmpi slt, %x, %limit : i32"
LOADED = "%y = memref.load %cell[] : memref<i32>\n%stay = arith.cmpi slt, %y, %limit : i32"
EXTRACTED = "%y = tensor.extract %x[%c0] : tensor<4xi32>\n%stay = arith.cmpi slt, %y, %limit : i32"

# The type and first value of %x, the ops that make %stay, and those that make %next. %turns counts.
ENDLESS = {
    "no step": ("i32", "%zero", BELOW, "%next = arith.addi %x, %zero : i32"),
    "to and fro": ("i32", "%zero", BELOW, "%next = arith.xori %x, %one : i32"),
    "a long way round": (
        "i32",
        "%zero",
        BELOW,
        "%sum = arith.addi %x, %one : i32\n%next = arith.remsi %sum, %limit : i32",
    ),
    "stores that it does not read": (
        "i32",
        "%zero",
        BELOW,
        "memref.store %turns, %cell[] : memref<i32>\n%next = arith.muli %x, %two : i32",
    ),
    "waits for memory": ("i32", "%zero", LOADED, "%next = arith.addi %x, %one : i32"),
    "NaN": ("f32", "%no_float", "%stay = arith.cmpf une, %x, %x : f32", "%next = arith.addf %x, %x : f32"),
    "a tensor": (
        "tensor<4xi32>",
        "%zeros",
        EXTRACTED,
        "%next = tensor.insert %one into %x[%c0] : tensor<4xi32>",
    ),
}
ENDING = {
    "counts": ("i32", "%zero", BELOW, "%next = arith.addi %x, %one : i32"),
    "through another value": (
        "i32",
        "%zero",
        BELOW,
        "%laps = arith.divsi %turns, %limit : i32\n%next = arith.muli %laps, %limit : i32",
    ),
    "through a region": (
        "i32",
        "%zero",
        BELOW,
        """%late = arith.cmpi eq, %turns, %limit : i32
        %next = scf.if %late -> i32 { scf.yield %limit : i32 } else { scf.yield %x : i32 }""",
    ),
    "through memory": (
        "i32",
        "%zero",
        LOADED,
        "memref.store %turns, %cell[] : memref<i32>\n%next = arith.addi %x, %zero : i32",
    ),
    "through a call": (
        "i32",
        "%zero",
        BELOW,
        "%next = func.call @tick(%cell, %limit) : (memref<i32>, i32) -> i32",
    ),
    "through a tensor that is updated in place": (
        "tensor<4xi32>",
        "%zeros",
        EXTRACTED,
        """%old = tensor.extract %x[%c0] : tensor<4xi32>
        %new = arith.addi %old, %one : i32
        %next = tensor.insert %new into %x[%c0] : tensor<4xi32>""",
    ),
}
TICK = """
func.func private @tick(%cell: memref<i32>, %limit: i32) -> i32 {
  %one = arith.constant 1 : i32
  %old = memref.load %cell[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %cell[] : memref<i32>
  %laps = arith.divsi %new, %limit : i32
  %whole = arith.muli %laps, %limit : i32
  return %whole : i32
}"""


def as_while(type, first, test, step):
    return f"""{START}  %r:2 = scf.while (%x = {first}, %turns = %zero) : ({type}, i32) -> ({type}, i32) {{
    {test}
    scf.condition(%stay) %x, %turns : {type}, i32
  }} do {{
  ^bb0(%x: {type}, %turns: i32):
    {step}
    %more = arith.addi %turns, %one : i32
    scf.yield %next, %more : {type}, i32
  }}
  return %r#1 : i32
}}{TICK}"""


def as_branches(type, first, test, step):
    """The branch after the loop depends on the count, which the loop's own does not."""
    return f"""{START}  cf.br ^test({first}, %zero : {type}, i32)
^test(%x: {type}, %turns: i32):
  {test}
  cf.cond_br %stay, ^step, ^after
^step:
  {step}
  %more = arith.addi %turns, %one : i32
  cf.br ^test(%next, %more : {type}, i32)
^after:
  %none = arith.cmpi eq, %turns, %zero : i32
  cf.cond_br %none, ^end(%one : i32), ^end(%turns : i32)
^end(%result: i32):
  return %result : i32
}}{TICK}"""


@pytest.mark.parametrize(("form", "op"), [(as_while, "scf.while"), (as_branches, "cf.br")])
@pytest.mark.parametrize("kind", ENDLESS)
def test_a_repeating_state_is_noticed_long_before_the_limit(kind, form, op):
    fault = simulate(form(*ENDLESS[kind]), limits=Limits(turns=200_000)).fault
    assert (fault.kind, fault.op) == ("limit", op)
    assert "loops without end" in fault.message


@pytest.mark.parametrize("form", [as_while, as_branches])
@pytest.mark.parametrize("kind", ENDING)
def test_a_loop_that_ends_runs_to_its_end(kind, form):
    text = form(*ENDING[kind])
    assert assert_same_as_mlir(text, reference=as_while(*ENDING[kind])).results[0].value >= 999


@pytest.mark.parametrize("form", [as_while, as_branches])
def test_a_loop_that_starts_again_is_not_compared_with_its_last_run(form):
    body = (
        form(*ENDING["counts"])
        .removeprefix(START)
        .partition("}\nfunc.func")[0]
        .replace("return", "scf.yield")
    )
    text = f"""{START}  %sum = scf.for %i = %zero to %two step %one iter_args(%total = %zero) -> i32 : i32 {{
    %each = scf.execute_region -> i32 {{ {body} }}
    %added = arith.addi %total, %each : i32
    scf.yield %added : i32
  }}
  return %sum : i32
}}"""
    assert simulate(text).results[0].value == 2 * 999


@pytest.mark.parametrize("form", [as_while, as_branches])
def test_a_state_that_does_not_repeat_runs_into_the_limit(form):
    fault = simulate(
        form("i32", "%zero", BELOW, "%next = arith.subi %x, %one : i32"), limits=Limits(turns=900)
    ).fault
    assert "is still looping at the limit of 900 turns" in fault.message
