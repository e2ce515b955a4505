"""Programs that mlir-opt 22 bufferizes to a wrong result. Each returns element 0 of `%seen`."""

import pytest

from support.upstream_decisions import checksum_on_runner, checksum_on_simulator, counts, ours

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

HAZARDS = {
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


@pytest.mark.parametrize(("passed_on", "copies"), [("%a", 0), ("%written", 1)])
def test_a_loop_in_a_later_block_conflicts_only_if_it_writes(passed_on, copies):
    write = "%written = tensor.insert %two into %a[%c0] : T" * copies
    body = f"""cf.br ^first(%ones : T)
    ^first(%seen: T):
      cf.br ^second
    ^second:
      %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %seen) -> T {{
        {write}
        scf.yield {passed_on} : T
      }}"""
    buffers = ours(PROGRAM.format(callee="", body=body).replace("T", "tensor<2xi64>"))
    assert (checksum_on_simulator(buffers), counts(buffers)[1]) == (1, copies)
