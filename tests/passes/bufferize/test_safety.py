"""Programs that mlir-opt 22 bufferizes to a wrong result. Each returns element 0 of `%seen`."""

import pytest

from support.upstream_decisions import (
    checksum_on_runner,
    checksum_on_simulator,
    counts,
    ours,
    out_of_place,
    upstream_out_of_place,
)

PROGRAM = """{callee}
func.func @main() -> i64 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %ones = tensor.splat %one : T
  {body}
  %result = tensor.extract %seen[%c0] : T
  return %result : i64
}}"""

GLOBAL = "ml_program.global private mutable @g(dense<1> : T) : T\n"
LOAD, TWOS = "ml_program.global_load @g : T", "%twos = tensor.splat %two : T"

HAZARDS = {
    "a global is stored after it is loaded": (
        GLOBAL,
        f"%seen = {LOAD}\n {TWOS}\n ml_program.global_store @g = %twos : T",
    ),
    "a callee stores a global": (
        f"{GLOBAL} func.func private @f(%t: T) {{\n ml_program.global_store @g = %t : T\n return\n}}",
        f"%seen = {LOAD}\n {TWOS}\n call @f(%twos) : (T) -> ()",
    ),
    "a callee returns a global": (
        f"{GLOBAL} func.func private @f() -> T {{\n %t = {LOAD}\n return %t : T\n}}",
        f"%seen = call @f() : () -> T\n {TWOS}\n ml_program.global_store @g = %twos : T",
    ),
    "a loop reads a loaded global after its own store": (
        GLOBAL,
        f"""%old = {LOAD}
        %seen = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %ones) -> T {{
          %again = {LOAD}
          %x = tensor.extract %old[%c0] : T
          %twos = linalg.fill ins(%two : i64) outs(%again : T) -> T
          ml_program.global_store @g = %twos : T
          %b = tensor.insert %x into %a[%c0] : T
          scf.yield %b : T
        }}""",
    ),
    "a stored tensor is still needed": (
        GLOBAL.replace("<1>", "<2>"),
        f"""ml_program.global_store @g = %ones : T
        %x = tensor.extract %ones[%c0] : T
        %seen = {LOAD}""",
    ),
    "a region in a loop of blocks reads what it wrote before": (
        "",
        """cf.br ^head(%c0, %one : index, i64)
        ^head(%i: index, %last: i64):
          %going = arith.cmpi ult, %i, %c2 : index
          cf.cond_br %going, ^body, ^end
        ^body:
          %read = scf.execute_region -> i64 {
            %x = tensor.extract %ones[%c0] : T
            %written = tensor.insert %two into %ones[%c0] : T
            scf.yield %x : i64
          }
          %next = arith.addi %i, %c1 : index
          cf.br ^head(%next, %read : index, i64)
        ^end:
          %seen = tensor.splat %last : T""",
    ),
    "a write in a later block": (
        "",
        """cf.br ^first(%ones : T)
        ^first(%seen: T):
          cf.br ^second
        ^second:
          %written = tensor.insert %two into %seen[%c0] : T""",
    ),
    "the result of index_switch is what it yields": (
        "",
        """%seen = scf.index_switch %c0 -> T default { scf.yield %ones : T }
        %written = tensor.insert %two into %ones[%c0] : T""",
    ),
    "a callee returns a constant": (
        "func.func private @f() -> T {\n %k = arith.constant dense<1> : T\n return %k : T\n}",
        """%first = call @f() : () -> T
        %written = tensor.insert %two into %first[%c0] : T
        %seen = call @f() : () -> T""",
    ),
    "a callee returns one buffer twice": (
        "func.func private @f(%t: T) -> (T, T) {\n return %t, %t : T, T\n}",
        """%first, %seen = call @f(%ones) : (T) -> (T, T)
        %written = tensor.insert %two into %first[%c0] : T""",
    ),
    "a loop yields one buffer twice": (
        "",
        """%first, %seen = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %ones, %b = %ones) -> (T, T) {
          %new = tensor.splat %one : T
          scf.yield %new, %new : T, T
        }
        %written = tensor.insert %two into %first[%c0] : T""",
    ),
    "a loop carries one empty tensor twice": (
        "",
        """%e = tensor.empty() : T
        %r:3 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %e, %b = %e, %x = %one) -> (T, T, i64) {
          %p = linalg.fill ins(%one : i64) outs(%a : T) -> T
          %q = linalg.fill ins(%two : i64) outs(%b : T) -> T
          %y = tensor.extract %p[%c0] : T
          scf.yield %p, %q, %y : T, T, i64
        }
        %seen = tensor.splat %r#2 : T""",
    ),
    "parallel insertions swap two tensors": (
        "",
        """%twos = tensor.splat %two : T
        %first, %seen = scf.forall (%i) in (2) shared_outs(%a = %ones, %b = %twos) -> (T, T) {
          %p = tensor.extract_slice %a[%i] [1] [1] : T to tensor<1xi64>
          %q = tensor.extract_slice %b[%i] [1] [1] : T to tensor<1xi64>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %q into %a[%i] [1] [1] : tensor<1xi64> into T
            tensor.parallel_insert_slice %p into %b[%i] [1] [1] : tensor<1xi64> into T
          }
        }""",
    ),
    "an iteration overwrites more than it inserts": (
        "",
        """%seen = scf.forall (%i) = (1) to (2) step (1) shared_outs(%a = %ones) -> T {
          %all = linalg.fill ins(%two : i64) outs(%a : T) -> T
          %p = tensor.extract_slice %all[%i] [1] [1] : T to tensor<1xi64>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %p into %a[%i] [1] [1] : tensor<1xi64> into T
          }
        }""",
    ),
}


def program(name):
    callee, body = HAZARDS[name]
    return PROGRAM.format(callee=callee, body=body).replace("T", "tensor<2xi64>")


@pytest.mark.parametrize("name", HAZARDS)
def test_the_old_contents_survive(name):
    buffers = ours(program(name))
    assert checksum_on_simulator(buffers) == checksum_on_runner(buffers) == 1


@pytest.mark.parametrize(
    ("second", "indexing", "copies"), [("%t", "i", 0), ("%t", "1 - i", 1), ("%u", "i", 1)]
)
def test_one_tensor_returned_twice_is_updated_elementwise_in_place(second, indexing, copies):
    callee = f"""func.func private @f(%t: T, %c: i1) -> (T, T) {{
      %other = tensor.empty() : T
      %u = arith.select %c, %t, %other : T
      return %t, {second} : T, T
    }}"""
    body = f"""%yes = arith.constant true
    %start = tensor.insert %two into %ones[%c1] : T
    %a, %b = call @f(%start, %yes) : (T, i1) -> (T, T)
    %seen = linalg.generic {{
      indexing_maps = [affine_map<(i) -> ({indexing})>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]
    }} ins(%a : T) outs(%b : T) {{
    ^bb0(%x: i64, %y: i64):
      %sum = arith.addi %x, %y : i64
      linalg.yield %sum : i64
    }} -> T"""
    text = PROGRAM.format(callee=callee, body=body).replace("T", "tensor<2xi64>")
    buffers = ours(text)
    assert counts(buffers)[1] == copies
    assert checksum_on_simulator(buffers) == checksum_on_simulator(text)


def in_later_block(rest):
    """`%old` is a block argument, and mlir-opt sees no conflict with a write in the block of `rest`."""
    body = f"cf.br ^first(%ones : T)\n^first(%old: T):\n cf.br ^second\n^second:\n{rest}"
    return PROGRAM.format(callee="", body=body).replace("T", "tensor<2xi64>")


@pytest.mark.parametrize(
    ("written", "yielded", "copies"), [("%b", "%a, %w", 0), ("%a", "%w, %b", 1), ("%either", "%w, %b", 1)]
)
def test_a_loop_in_a_later_block_conflicts_only_if_it_writes_that_tensor(written, yielded, copies):
    text = in_later_block(f"""%new = tensor.splat %one : T
      %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %old, %b = %new) -> (T, T) {{
        %first = arith.cmpi eq, %i, %c0 : index
        %either = arith.select %first, %a, %b : T
        %w = tensor.insert %two into {written}[%c0] : T
        scf.yield {yielded} : T, T
      }}
      %seen = tensor.cast %old : T to T""")
    assert len([line for line, operand in out_of_place(text) if operand == 3]) == copies
    assert checksum_on_simulator(ours(text)) == 1


@pytest.mark.parametrize(
    ("use", "is_conflict"),
    [
        ("%y = arith.addi %x, %x : i64", False),
        ("%y = tensor.insert %x into %seen[%c1] : T", False),
        ("%y = arith.divsi %one, %x : i64", True),
        ("%i = arith.index_cast %x : i64 to index\n %y = tensor.extract %seen[%i] : T", True),
        ("vector.print %x : i64", True),
    ],
)
def test_a_read_in_a_later_block_conflicts_only_if_it_can_do_harm(use, is_conflict):
    text = in_later_block(f"""%seen = tensor.splat %one : T
      %written = tensor.insert %two into %old[%c0] : T
      %x = tensor.extract %old[%c0] : T
      {use}""")
    assert (out_of_place(text) != upstream_out_of_place(text)) == is_conflict


def test_a_global_is_read_in_place_until_it_is_stored():
    body = f"""%old = {LOAD}
      %seen = tensor.insert %two into %old[%c1] : T
      ml_program.global_store @g = %seen : T"""
    buffers = ours(PROGRAM.format(callee=GLOBAL, body=body).replace("T", "tensor<2xi64>"))
    assert (checksum_on_runner(buffers), counts(buffers)) == (1, (2, 2))  # `%ones` is the other buffer
