"""Where buffers lie, what the trace says of them, and how a run stops."""

import tracemalloc

import numpy as np
import pytest

from irlens.core.records.device import Core
from irlens.core.records.trace import EventKind
from irlens.core.simulator.queries import Gap, Occupancy, TraceQueries
from irlens.core.simulator.run import simulate
from irlens.core.simulator.stop import Limits
from support.programs import matmul_through_l1


def main(body, header="()", **options):
    """The body starts on line 5."""
    constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in (0, 1, 4))
    return simulate(f"func.func @main{header} {{\n{constants}\n{body}\n}}", **options)


def test_a_tiled_matmul_fills_three_tiles_on_each_core():
    a, b, c = (np.random.default_rng(seed).random((1024, 1024), np.float32) for seed in range(3))
    run = simulate(matmul_through_l1(1024, 128), inputs=[a, b, c])
    (written,), queries = run.written_arguments, TraceQueries(run.trace)
    assert (written.key, run.fault, run.findings) == ("arg2", None, ())
    np.testing.assert_allclose(written.value, c + a @ b, rtol=1e-5)
    peak = queries.l1_peak
    assert list(queries.peak_bytes.values()) == [196_608] * 64
    assert set(queries.occupancy(peak.event).values()) == {Occupancy(data=196_608)}
    assert [buffer.origin.name for buffer in peak.buffers] == ["%a", "%b", "%c"]
    assert queries.largest_gap(Core(7, 7), peak.event) == Gap(103_712 + 196_608, 1_395_424 - 196_608)
    assert set(queries.bytes_moved().values()) == {18 * 65_536}
    assert queries.dram_peak.bytes == 3 * 349_536


@pytest.mark.parametrize("values", [True, False])
def test_tiles_that_do_not_fit_name_core_buffer_and_bytes(values):
    run = simulate(matmul_through_l1(1024, 512), values=values)
    fault = run.fault
    assert (fault.kind, fault.site.line, fault.cores) == ("out of L1", 7, (Core(0, 0),))
    assert all(part in fault.message for part in ("core (0, 0)", "%b", "1,048,576", "346,848", "%a (line 6)"))
    assert [run.trace.buffer(index).origin.name for index in fault.buffers] == ["%a"]
    assert run.trace.event(run.trace.event_count - 1).kind == EventKind.FAULT


@pytest.mark.parametrize(
    ("space", "in_loop", "expected"),
    [
        ("", False, "dram"),
        ("", True, "l1"),
        (", 1", False, "l1"),
        (", 2", True, "dram"),
        (", #gpu.address_space<workgroup>", False, "l1"),
        (", #ttcore.memory_space<l1>", False, "l1"),
        (', "dram"', True, "dram"),
    ],
)
def test_the_memory_space_and_the_loop_place_a_buffer(space, in_loop, expected):
    alloc = f"%m = memref.alloca() : memref<4xf32{space}>"
    run = main(f"scf.forall (%i) in (2) {{ {alloc} }}\nreturn" if in_loop else f"{alloc}\nreturn")
    assert (run.trace.buffer(0).origin.space, run.fault, run.findings) == (expected, None, ())


@pytest.mark.parametrize(
    ("loop", "cores"),
    [("(%i, %j) in (2, 3)", {(x, y) for x in range(3) for y in range(2)}), ("(%i) in (70)", None)],
)
def test_a_loop_spreads_over_the_grid_and_wraps(loop, cores):
    run = main(f"scf.forall {loop} {{ %m = memref.alloca() : memref<5xf32> }}\nreturn")
    used = {core: size for core, size in TraceQueries(run.trace).peak_bytes.items() if size}
    assert used == dict.fromkeys(cores or run.trace.device.cores, 32)


ALLOC, FREE = "%m = memref.alloc() : memref<4xf32>\n", "memref.dealloc %m : memref<4xf32>\n"
FAULTS = [
    (f"{ALLOC}%v = memref.load %m[%c4] : memref<4xf32>", "out of bounds", 6, "index 4"),
    (
        f"{ALLOC}%n = arith.subi %c0, %c1 : index\n%v = memref.load %m[%n] : memref<4xf32>",
        *("out of bounds", 7, "index -1"),
    ),
    (
        f"{ALLOC}scf.forall (%i) in (4) {{\n%v = memref.subview %m[%i] [2] [1]"
        " : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>> }",
        *("out of bounds", 7, "core (3, 0)"),
    ),
    (f"{ALLOC}{FREE}%v = memref.load %m[%c0] : memref<4xf32>", "use after free", 7, "freed on line 6"),
    (f"{ALLOC}{FREE}linalg.abs ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)", "use after free", 7, "%m"),
    (f"{ALLOC}{FREE}{FREE}", "double free", 7, "16 bytes"),
    (f'{ALLOC}"my.op"(%m) : (memref<4xf32>) -> ()', "unsupported", 6, "my.op on core (0, 0)"),
    (f"{ALLOC}%q = arith.divsi %c1, %c0 : index", "undefined", 6, "divides by zero"),
    (f'{ALLOC}%no = arith.constant false\ncf.assert %no, "too {{0}} big"', "assertion", 7, "too {0} big"),
    (f"{ALLOC}%big = memref.alloc() : memref<100000x100000xf64>", "out of DRAM", 6, "%big"),
    (f"{ALLOC}func.call @main() : () -> ()", "limit", 6, "200 nested calls"),
    (
        f"{ALLOC}%n = arith.constant 1000000000000 : index\nscf.for %i = %c0 to %n step %c1 {{}}",
        *("limit", 7, "steps"),
    ),
]


@pytest.mark.parametrize("values", [True, False])
@pytest.mark.parametrize(("body", "kind", "line", "words"), FAULTS)
def test_a_fault_names_its_op_and_keeps_the_trace(body, kind, line, words, values):
    run = main(f"{body}\nreturn", values=values)
    assert (run.fault.kind, run.fault.site.line, run.results) == (kind, line, ())
    assert words in run.fault.message
    assert run.trace.buffer(0).origin.name == "%m"


def test_an_endless_loop_and_a_huge_tensor_meet_their_limits():
    assert main("cf.br ^again\n^again:\ncf.br ^again", limits=Limits(steps=10_000)).fault.kind == "limit"
    huge = "%t = tensor.empty() : tensor<100000x100000xf32>\nreturn"
    assert main(huge).fault.kind == "limit"
    assert main(huge, values=False).fault is None


def test_an_op_that_is_never_reached_does_not_matter():
    assert main('%no = arith.constant false\nscf.if %no { "my.op"() : () -> () }\nreturn').fault is None


def test_a_leak_is_a_finding_and_a_returned_buffer_is_none():
    run = main(
        f"{ALLOC}%kept = memref.alloc() : memref<2xi8>\nreturn %kept : memref<2xi8>", "() -> memref<2xi8>"
    )
    assert [(each.line, each.message) for each in run.findings] == [
        (5, "leak: %m is never freed (1 buffer, 16 bytes of DRAM)")
    ]


def test_a_result_from_unwritten_memory_is_a_finding():
    body = """%e = tensor.empty() : tensor<3xf32>
      %t = arith.addf %e, %x : tensor<3xf32>
      return %t : tensor<3xf32>"""
    run = main(body, "(%x: tensor<3xf32>) -> tensor<3xf32>")
    assert np.isnan(run.results[0].value).all()
    assert "3 elements from memory that was never written" in run.findings[0].message


@pytest.mark.parametrize(("copy", "count"), [("%x, %m", 0), ("%m, %x", 3), ("%m, %m", 3), ("%never, %m", 3)])
def test_a_new_buffer_counts_as_unwritten_unless_written_data_is_copied_in(copy, count):
    body = f"""%never = memref.alloc() : memref<3xf32>
      %m = memref.alloc() : memref<3xf32>
      memref.copy {copy} : memref<3xf32> to memref<3xf32>
      return %m : memref<3xf32>"""
    run = main(body, "(%x: memref<3xf32>) -> memref<3xf32>")
    assert np.isnan(run.results[0].value).sum() == count
    assert any("never written" in each.message for each in run.findings) == bool(count)


def test_without_values_a_branch_on_data_stops_the_run():
    body = "%v = memref.load %m[%c0] : memref<4xi1>\n%w = arith.andi %v, %v : i1\nscf.if %w {}\nreturn"
    fault = main(body, "(%m: memref<4xi1>)", values=False).fault
    assert (fault.op, fault.site.line) == ("scf.if", 7)


def test_loops_nest_deeper_than_pythons_blocks():
    opening = "".join(
        f"%r{depth} = scf.for %i{depth} = %c0 to %c1 step %c1 "
        f"iter_args(%a{depth + 1} = %a{depth}) -> index {{\n"
        for depth in range(40)
    )
    closing = "".join(f"scf.yield %r{depth} : index }}\n" for depth in range(40, 0, -1))
    body = f"{opening}%r40 = arith.addi %a40, %c4 : index\n{closing}return %r0 : index"
    assert main(body, "(%a0: index) -> index", inputs=[np.array(3)]).results[0].value == 7


def test_a_tensor_loop_updates_in_place():
    whole = "tensor<4x1000000xf32>"
    body = f"""%row = arith.constant dense<2.0> : tensor<8xf32>
      %start = tensor.empty() : {whole}
      %t = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %start) -> {whole} {{
        %old = tensor.extract_slice %a[%i, 0] [1, 8] [1, 1] : {whole} to tensor<8xf32>
        %b = tensor.insert_slice %row into %a[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into {whole}
        scf.yield %b : {whole}
      }}
      %v = tensor.extract %t[%c1, %c4] : {whole}
      return %v : f32"""
    main(body, "() -> f32")  # so that imports are not counted
    tracemalloc.start()
    run, (_, peak) = main(body, "() -> f32"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert run.results[0].value == 2
    assert peak < 1.5 * 16_000_000
