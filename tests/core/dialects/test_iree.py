import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.records.source import InputError
from support import iree_programs as programs
from support.tools import iree_opt

EVERY_FORM = """
util.global private mutable @count <inlining_policy = #util.inline.never> {note = 1} = 1 : i32
util.global @wider : tensor<?xf32> = dense<1.0> : tensor<2xf32>
util.global private @weights = #flow.parameter.named<"a"::"b"> : tensor<2xf32>
util.global private @later = #util.uninitialized : tensor<2xf32>
util.global private @flag = true
util.func private @cast(%a: tensor<?xf32> {my.a}, %b: i32) -> (%a as tensor<?xi32> {my.b}, i32)
util.func private @update(%a: tensor<?xf32>) -> %a attributes {inlining_policy = #util.inline.never} {
  util.return %a : tensor<?xf32>
}
util.initializer attributes {note} { util.return }
util.func @f(%a: tensor<?xf32>, %b: i32) {
  %0:2 = util.call @cast(%a, %b) {note} : (tensor<?xf32>, i32) -> (%a as tensor<?xi32>, i32)
  %1 = util.call @update(%a) : (tensor<?xf32>) -> %a
  util.call @f(%a, %0#1) : (tensor<?xf32>, i32) -> ()
  %2 = util.global.load @count {note} : i32
  %3 = util.global.load immutable @flag : i1
  util.global.store %2, @count {note} : i32
  %null = util.null : !hal.device
  %n = hal.devices.count : index
  %d = hal.devices.get %n : !hal.device
  %same = util.cmp.eq %d, %null : !hal.device
  %other = util.cmp.ne %d, %null : !hal.device
  %ok, %v = hal.device.query<%d : !hal.device> key("a" :: "b") : i1, i32 = 7 : i32 attributes {note}
  %e = hal.executable.lookup device(%d : !hal.device) executable(@e) : !hal.executable attributes {note}
  %any = arith.constant -1 : i64
  %c = hal.executable.create device(%d : !hal.device) affinity(%any) target(@e::@v)
      constants([%v, %b]) : !hal.executable
  util.status.check_ok %2
  util.status.check_ok %2, "a \\"quoted\\" message"
  util.return
}
hal.executable private lazy @e attributes {note} {
  hal.executable.variant @v target(<"a", "b">) objects([#hal.executable.object<{path = "a"}>]) {
    hal.executable.constant.block() -> i32 as "a" {
      %c = arith.constant 1 : i32
      hal.return %c : i32
    }
  }
}
"""


@pytest.mark.parametrize("flags", [None, (), ("--mlir-print-op-generic",), ("--mlir-print-debuginfo",)])
def test_every_form_is_understood_and_printed_back(flags):
    program = load(EVERY_FORM if flags is None else iree_opt(EVERY_FORM, *flags))
    assert [op_name(op) for op in program.module.walk() if is_opaque(op) and "_end" not in op_name(op)] == []
    assert iree_opt(print_program(program)) == iree_opt(EVERY_FORM)


@pytest.mark.parametrize("name", ["vulkan", "fallback"])
def test_compiled_modules_come_back_the_same(name):
    for text in programs.captured(name):
        assert iree_opt(print_program(load(text))) == iree_opt(text)


def test_an_older_create_is_kept_as_it_came():
    create = (
        "%e = hal.executable.create device(%d : !hal.device) target(@e::@v) layouts([%l]) : !hal.executable"
    )
    text = f"util.func @f(%d: !hal.device, %l: !hal.pipeline_layout) {{\n  {create}\n  util.return\n}}\n"
    assert print_program(load(text)) == text


def test_a_constant_block_needs_a_key_for_each_result():
    with pytest.raises(InputError, match=r"has to return \(i32, i32\)"):
        load(EVERY_FORM.replace('as "a"', 'as ("a", "b")'))
