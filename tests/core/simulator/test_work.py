"""FLOP, DRAM bytes and least time, against figures worked out on paper and times measured on a device."""

import csv
import json
from dataclasses import replace

import pytest

from irlens.core.records.work import TotalWork
from irlens.core.simulator.device import load_device
from irlens.core.simulator.ops_table import as_csv, with_l1_use
from irlens.core.simulator.run import simulate
from support.pipelines import after
from support.programs import matmul_through_l1
from support.tools import case

MATRIX = 1024 * 1024 * 4
PRODUCT_AND_POWER = """\
func.func @main(%a: memref<64x64xf32>, %c: memref<64x64xf32>, %b: memref<512x512xf32>) {
  linalg.matmul ins(%a, %a : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  linalg.exp ins(%b : memref<512x512xf32>) outs(%b : memref<512x512xf32>)
  return
}"""


def ttnn_matmul(m, k, n, tile="bf16", places=("dram",) * 3, fidelity="lofi"):
    def tensor(rows, columns, place):
        layout = (
            f"memref<{rows // 32}x{columns // 32}x!ttcore.tile<32x32, {tile}>, #ttnn.buffer_type<{place}>>"
        )
        element = "bf16" if tile == "bf16" else f"!ttcore.tile<32x32, {tile}>"
        encoding = f"#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, {layout}, <interleaved>>"
        return f"tensor<{rows}x{columns}x{element}, {encoding}>"

    a, b, c = map(tensor, (m, k, m), (k, n, n), places)
    config = f"compute_config = #ttnn.device_compute_kernel_config<math_fidelity = {fidelity}>"
    return f"""func.func @main(%a: {a}, %b: {b}) -> {c} {{
      %c = "ttnn.matmul"(%a, %b) <{{{config}}}> : ({a}, {b}) -> {c}
      return %c : {c}
    }}"""


@pytest.mark.parametrize("values", [True, False])
def test_a_slice_that_many_cores_read_counts_once_at_dram_and_on_each_link(values):
    (op,) = with_l1_use(simulate(matmul_through_l1(1024, 128), values=values)).ops
    assert (op.name, op.cores, op.flops, op.dram_bytes) == ("linalg.matmul", 64, 2 * 1024**3, 4 * MATRIX)
    assert (op.bound, op.least_ns) == ("dram", pytest.approx(4 * MATRIX / 288))
    assert (op.l1.tensors, op.l1.headroom) == (196_608, 1_395_424 - 196_608)


def test_a_slice_that_one_core_reads_again_counts_again():
    pipeline = "tile-linalg{op=matmul sizes=32,0,0 loop=forall},tile-linalg{op=matmul sizes=16,0,0}"
    product, _ = simulate(after(PRODUCT_AND_POWER, pipeline)).ops
    matrix = 64 * 64 * 4
    assert (product.cores, product.dram_bytes) == (2, matrix + 2 * matrix + 2 * matrix)
    assert (product.bound, product.least_ns) == ("link", (matrix // 2 + 2 * matrix + matrix) / 32)


def test_work_that_is_left_outside_the_cores_is_a_finding():
    assert simulate(PRODUCT_AND_POWER).findings == ()
    (finding,) = simulate(after(PRODUCT_AND_POWER, "tile-linalg{op=matmul sizes=8,8,0 loop=forall}")).findings
    assert finding.message.startswith(
        "linalg.exp runs outside the parallel loops, on one core and out of DRAM: 2 MiB"
    )


def test_without_rates_only_the_time_is_unknown():
    total = TotalWork.of(simulate(PRODUCT_AND_POWER, device=replace(load_device(), rates=None)).ops)
    assert (total.flops, total.dram_bytes, total.least_ns) == (2 * 64**3 + 512**2, 2**16 + 2**21, None)


def test_scalar_loops_are_not_taken_to_be_free():
    total = TotalWork.of(
        simulate("""func.func @main(%a: memref<8xf32>, %x: f32) {
          affine.for %i = 0 to 8 { affine.store %x, %a[%i] : memref<8xf32> }
          return
        }""").ops
    )
    assert (total.dram_bytes, total.least_ns) == (None, None)


def test_a_ttnn_op_moves_each_dram_operand_once():
    (op,) = simulate(ttnn_matmul(512, 1024, 256, places=("l1", "dram", "dram")), values=False).ops
    assert (op.flops, op.dram_bytes) == (2 * 512 * 1024 * 256, 2 * (1024 * 256 + 512 * 256))


def test_the_least_time_is_below_every_measured_matmul():
    tiles = {"BFLOAT16": "bf16", "BFLOAT8_B": "bfp_bf8", "BFLOAT4_B": "bfp_bf4"}
    with case("tenstorrent/gemm-times.csv").open() as file:
        for row in csv.DictReader(file):
            places = [row[key].lower() for key in ("in0", "in1", "out")]
            sizes = (int(row[key]) for key in "mkn")
            text = ttnn_matmul(*sizes, tiles[row["dtype"]], places, row["fidelity"].lower())
            (op,) = simulate(text, values=False).ops
            assert 0.05 * float(row["time_ns"]) < op.least_ns < float(row["time_ns"]), row


def test_run_and_export_give_the_table(irlens, tmp_path):
    (file := tmp_path / "two.mlir").write_text(PRODUCT_AND_POWER)
    data = json.loads(irlens("run", file, "--json").out)
    assert [(op["line"], op["cores"], op["bound"]) for op in data["ops"]] == [(2, 1, "link"), (3, 1, "link")]
    assert data["least_ns"] == sum(op["least_ns"] for op in data["ops"]) == data["dram_bytes"] / 32
    assert "(a lower bound)" in irlens("run", file).out
    assert irlens("export", "ops", file, "-o", tmp_path / "ops.csv").status == 0
    rows = csv.DictReader((tmp_path / "ops.csv").read_text().splitlines())
    assert [row["flops"] for row in rows] == ["524288", "262144"]


def test_an_op_s_name_is_no_formula_in_a_spreadsheet():
    op = replace(simulate(PRODUCT_AND_POWER).ops[0], name="=1+1")
    assert list(csv.reader(as_csv([op]).splitlines()))[1][1] == "'=1+1"


def test_traffic_and_time_are_costs_that_blame_and_sweep_know(irlens, tmp_path):
    (file := tmp_path / "two.mlir").write_text(PRODUCT_AND_POWER)
    spread = "tile-linalg{op=matmul sizes=32,32,0 loop=forall}"
    blamed = irlens(
        "blame", file, "-p", f"{spread},cse,tile-linalg{{op=matmul sizes=0,0,8}}", "--cost", "dram_bytes"
    )
    assert blamed.out.startswith("Inserted by `tile-linalg` (step 3): 224 KiB of DRAM traffic")
    swept = irlens("sweep", file, "-p", f"{spread},promote-to-l1", "--vary", "1.sizes", "--value", "8,8,0")
    assert "1 op left in DRAM" in swept.out and "fits" not in swept.out
