import pytest

from irlens.core.reading.changes.history import earlier_events, follow_op, later_events
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.logs.log import log_from_text
from irlens.core.reading.scanner import outline_of
from support.tools import mlir_opt

MATMUL = """func.func @f(%a: memref<4x8xf32>, %b: memref<8x2xf32>, %c: memref<4x2xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<4x2xf32>)
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<8x2xf32>) outs(%c : memref<4x2xf32>)
  return
}
"""


def find(text, name, nth=0):
    return [op.index for op in outline_of(text).ops if op.name == name][nth]


def op_history(timeline, step, op):
    return [*reversed(list(earlier_events(timeline, step, op))), *later_events(timeline, step, op)]


def test_added_changed_and_removed():
    before = "func.func @f(%a: i32) {\n  %0 = x.keep %a\n  %1 = x.edit %0 {n = 1}\n  x.drop %1\n}"
    after = "func.func @f(%b: i32) {\n  y.new\n  %5 = x.keep %b\n  %6 = x.edit %5 {n = 2}\n}"
    matching = match_ops(before, after)
    found = {old: (match.after, match.changed, match.guessed) for old, match in matching.forward.items()}
    assert found == {0: (0, False, False), 1: (2, False, False), 2: (3, True, False)}
    assert (matching.added, matching.removed, matching.became) == ((1,), (3,), {})


def test_locations_tell_look_alikes_apart():
    one, two = 'x.op loc("a":1:1)\n', 'x.op loc("a":2:1)\n'
    matching = match_ops(one + two, '#loc = loc("a":2:1)\nx.op loc(#loc)\n' + one)
    assert [(matching.forward[n].after, matching.forward[n].guessed) for n in (0, 1)] == [
        (1, False),
        (0, False),
    ]


def test_an_outlined_op_is_followed_into_its_new_function():
    before = "func.func @f(%a: f32) {\n  %0 = math.exp %a : f32\n  x.use %0\n}"
    after = """func.func @f(%a: f32) {\n  %0 = call @g(%a)\n  x.use %0\n}
    func.func @g(%a: f32) {\n  %0 = math.exp %a : f32\n  return %0\n}"""
    assert follow_op(before, after, 1).after == find(after, "math.exp")


def test_a_duplicate_becomes_the_op_that_stays():
    before = "func.func @f(%a: f32) {\n  %0 = math.exp %a : f32\n  %1 = math.exp %a : f32\n  x.use %0, %1\n}"
    after = "func.func @f(%a: f32) {\n  %0 = math.exp %a : f32\n  x.use %0, %0\n}"
    assert [follow_op(before, after, op).after for op in (1, 2)] == [1, 1]


@pytest.mark.parametrize("flags", [(), ("--mlir-print-debuginfo",)])
def test_a_matmul_is_followed_to_its_innermost_loop_and_back(flags):
    texts = [mlir_opt(MATMUL, *flags)]
    passes = ["cse", "linalg-generalize-named-ops", "convert-linalg-to-loops", "convert-arith-to-llvm"]
    texts += [
        mlir_opt(MATMUL, *flags, *(f"--{name}" for name in passes[: n + 1])) for n in range(len(passes))
    ]
    log = log_from_text("".join(f"// -----// IR Dump After P (p) //----- //\n{text}\n" for text in texts))
    events = op_history(log, 0, find(texts[0], "linalg.matmul"))
    expected = [(0, "linalg.matmul"), (2, "linalg.generic"), (3, "arith.mulf"), (4, "llvm.fmul")]
    assert [(event.step, event.name) for event in events] == expected
    assert events[1].guessed == (not flags)
    innermost = outline_of(texts[4]).ops[events[-1].site.op]
    assert [op.name for op in innermost.ancestors()].count("scf.for") == 3
    back = op_history(log, 2, events[1].site.op)
    assert [(event.step, event.name) for event in back] == expected


def test_an_op_appears_and_vanishes():
    bodies = ["", "  x.op\n", "  x.op\n", "  y.other\n  x.op\n", "  y.other\n"]
    log = log_from_text(
        "".join(
            f"// -----// IR Dump After P (p) //----- //\nfunc.func @f() {{\n{body}  return\n}}\n\n"
            for body in bodies
        )
    )
    events = op_history(log, 3, find(log.text(3), "x.op"))
    assert [(event.step, event.kind) for event in events] == [(1, "appeared"), (4, "vanished")]
    assert events[0].site.op == find(log.text(1), "x.op")


@pytest.mark.parametrize("is_inlined", [True, False])
def test_a_constant_comes_from_another_function_only_along_with_its_users(is_inlined):
    constant, product = "%c = arith.constant 7 : i32\n", "%p = arith.muli %a, %c : i32\n"
    callee = f"func.func @f(%a: i32) -> i32 {{\n{constant}{product}return %p : i32\n}}\n"
    before = callee + "func.func @g(%a: i32) {\nreturn\n}"
    after = callee + f"func.func @g(%a: i32) {{\n{constant}{product * is_inlined}return\n}}"
    origin = match_ops(before, after).predecessor(5)
    assert (origin and origin.before) == (1 if is_inlined else None)


def test_without_locations_the_shape_tells_which_product_an_op_became():
    def function(*lines):
        return "func.func @f(%a: i32) {\n" + "".join(f"  %{n} = {x}\n" for n, x in enumerate(lines)) + "}"

    before = function(*(f"torch.aten.linear %a : !torch.vtensor<[1,17,{n}],f32>" for n in (128, 64)))
    products = (f"linalg.batch_matmul ins(%a) -> tensor<1x17x{n}xf32>" for n in (128, 64))
    after = function(*["tensor.empty() : tensor<4xf32>"] * 20, *products)
    for nth in (0, 1):
        match = follow_op(before, after, find(before, "torch.aten.linear", nth))
        assert match.after == find(after, "linalg.batch_matmul", nth)
