import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.slices import slice_of
from irlens.core.records.source import InputError
from support.effects import effects_of
from support.round_trip import assert_round_trip, opaque_ops

FOREIGN = """\
#target = #my.target<"cpu", {a = 1}>
my.func @f(%x: !my.ref<#target>, %n: index) {
  %0:2 = my.pair %x on(#target) : i32, i32 loc(#loc)
  %sum = arith.addi %0#0, %0#1 : i32
  %1 = "my.generic"(%sum) <{p = #my.number<1> : i32}> {q = #undefined} : (i32) -> i32
  my.br ^bb1(%1 : i32)
^bb1(%y: i32):
  %buffer = memref.alloc(%n) alignment = 64 : memref<?xf32, 1>
  my.return %y : i32
}
#loc = loc("a.py":1:2)
"""


def find(program, name):
    return next(op for op in program.module.walk() if op_name(op) == name)


def test_unknown_ops_and_newer_spellings_print_as_they_came():
    program = load(FOREIGN)
    assert print_program(program) == FOREIGN
    assert len(opaque_ops(program)) == 5
    added = find(program, "arith.addi")
    assert (program.site(added).line, program.value_name(added.operands[1])) == (4, "%0#1")
    assert effects_of(find(program, "my.pair")).unknown
    program.module = program.module.clone()
    program.module.verify()
    assert print_program(program) == FOREIGN


def test_a_typed_use_corrects_a_guessed_type():
    program = load("%0 = my.size : f32\n%1 = arith.addi %0, %0 : i64")
    assert str(find(program, "my.size").results[0].type) == "i64"


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("%0 = arith.addi %a, %b : i32\nreturn", 2, "undefined value %b"),
        ("%0 = arith.addi %a, %a : i64\nreturn", 2, "used as i64"),
        ("%0 = arith.addf %a, %a : i32\nreturn", 2, "needs floats"),
        ("%0 = arith.addi %a, %a\nreturn", 2, "cut short"),
        ("return %a : i32", 2, "is expected"),
        ("%0 = tensor.empty() : tensor<4xf33>\nreturn", 2, "f33"),
        ("%0 = arith.constant dense<[1, 2]> : tensor<3xi8>\nreturn", 2, "2 elements"),
        ("my.op {\n" * 300 + "my.end\n" + "}\n" * 300, 257, "nested more than"),
        ("%0 = arith.addi %1, %a : i32\n%1 = arith.addi %a, %a : i32\nreturn", 2, "before it is defined"),
        ("%0 = arith.addi %0, %a : i32\nreturn", 2, "before it is defined"),
        ("%0 = arith.addi %a, %a : i32\n%0 = arith.addi %a, %a : i32\nreturn", 3, "already defined"),
        ("affine.for %i = 0 to 4 {\n%a = arith.constant 0 : i32\n}\nreturn", 3, "already defined"),
        (
            "%0 = arith.addi %b, %a : i32\naffine.for %i = 0 to 4 {\n%b = arith.constant 0 : i32\n}\nreturn",
            2,
            "before it is defined",
        ),
    ],
    ids=range(13),
)
def test_broken_input_is_an_error_with_its_line(body, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(f"func.func @f(%a: i32) {{\n{body}\n}}")
    assert caught.value.diagnostic.line == line


def test_graphs_and_unreachable_blocks_may_use_a_value_early():
    cycle = "%x = arith.negf %y : f32\n%y = arith.negf %x : f32\n"
    assert_round_trip(f"{cycle}func.func @f() {{\nreturn\n^dead:\n{cycle.replace('%', '%dead_')}return\n}}")


@pytest.mark.parametrize("depth", [1, 3, 20])
def test_a_block_argument_may_have_a_deep_location(depth):
    place = 'callsite("a):b":1:2 at ' * depth + "unknown" + ")" * depth
    body = f"cf.br ^next(%a : i32)\n^next(%b: i32 loc({place})):\nreturn"
    assert_round_trip(f"func.func @f(%a: i32) {{\n{body}\n}}")


def test_deep_nesting_loads_and_prints():
    text = "%c = arith.constant true\n" + "scf.if %c {\n" * 250 + "}\n" * 250
    assert print_program(load(text)).count("scf.if") == 250


def test_large_splats_and_resources_are_not_expanded():
    text = (
        "%a = arith.constant dense<1.5> : tensor<100000000xf32>\n"
        "%b = arith.constant dense_resource<w> : tensor<2xi8>\n\n"
        '{-# dialect_resources: { builtin: { w: "0x010000000708" } } #-}\n'
    )
    program = load(text)
    assert program.op_at(0).value.get_values() == (1.5,)
    assert program.resource("w") == bytes([7, 8])
    assert print_program(program) == text


def test_old_spellings_become_those_of_mlir_22():
    text = "%t = tensor.empty() : tensor<4xf32>\n%m = bufferization.to_memref %t : memref<4xf32>"
    assert "bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>" in print_program(load(text))


def test_one_function_brings_only_its_callees():
    bodies = {"a": "call @b() : () -> ()", "b": "", "c": ""}
    text = "".join(f"func.func @{name}() {{\n{body}\nreturn\n}}\n" for name, body in bodies.items())
    assert [op.sym_name.data for op in load(text, "a").module.ops] == ["a", "b"]


def test_loops_slices_and_effects():
    program = load("""func.func @f(%m: memref<8x8xf32>, %x: f32) {
      scf.forall (%i) = (1) to (8) step (2) {
        %row = memref.subview %m[%i, 0] [1, 8] [1, 1]
          : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
        linalg.fill ins(%x : f32) outs(%row : memref<8xf32, strided<[1], offset: ?>>)
      }
      return
    }""")
    loop, row = loop_of(program.op_at(1)), slice_of(program.op_at(2))
    assert (loop.lower, loop.upper, loop.step, loop.is_parallel) == ((1,), (8,), (2,), True)
    assert (row.offsets, row.dropped) == ((*loop.induction_variables, 0), {0})
    effects = effects_of(loop.op)
    assert (effects.reads, effects.writes, effects.unknown) == ((), (row.part,), False)
    assert is_pure(program.op_at(2))
    assert not is_pure(loop.op)


def test_a_value_before_a_fat_arrow_is_an_operand():
    text = "%t = my.now : i64\nmy.run await(%t) => with(%t as %inner: i64) {\n  my.yield %inner : i64\n}\n"
    program = load(text)
    assert [program.value_name(each) for each in find(program, "my.run").operands] == ["%t", "%t"]
    assert print_program(program) == text
