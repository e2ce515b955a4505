"""What single ops take in L1. The figures are those of ttnn 0.68's graph capture on its mock devices."""

import json
import random
from math import prod

import pytest

from irlens.core.simulator.device import load_device
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from irlens.core.tenstorrent.dialects.ttnn.memory import scratch_of
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.layout import DRAM, L1, MemoryConfig, TensorSpec
from irlens.core.tenstorrent.runtime.steps import RULES, Allocate, Free, Program
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.view.advice import with_advice
from support.tenstorrent import optimized
from support.tools import case
from support.ttnn import Builder, tensor

PADDING = 96  # the capture leaves out the allocator's padding of each tensor
IN_L1 = "conv2d_slice_config = #ttnn.conv2d_slice_config<l1_full, 0>"


def dram(*shape, **options):
    return tensor(shape, **{"buf": "dram", **options})


def rows(*shape):
    return dram(*shape, tile=False)


def window(batch, side, kernel, stride):
    pad = kernel // 2 if kernel % 2 else 0
    return (side + 2 * pad - kernel) // stride + 1, (
        f"batch_size = {batch}, input_height = {side}, input_width = {side}, dilation = [1, 1], "
        f"kernel_size = [{kernel}, {kernel}], stride = [{stride}, {stride}], padding = [{pad}, {pad}]"
    )


def convolution(batch, side, channels, filters, kernel, stride=1, more=IN_L1, **source):
    out, geometry = window(batch, side, kernel, stride)
    operands = [dram(1, 1, batch * side**2, channels, **source)]
    operands.append(tensor((filters, channels, kernel, kernel), tile=False, buf="host"))
    properties = [geometry, f"in_channels = {channels}, out_channels = {filters}, groups = 1", more]
    return "conv2d", operands, dram(1, 1, batch * out**2, filters), ", ".join(filter(None, properties))


def pool(name, batch, side, channels, kernel, stride):
    out, geometry = window(batch, side, kernel, stride)
    source, result = (rows(1, 1, batch * each**2, channels) for each in (side, out))
    return name, [source], result, f"{geometry}, channels = {channels}"


def product(m, k, n, properties=""):
    return "matmul", [dram(m, k), dram(k, n)], dram(m, n), properties


def same(name, *shape, more=(), properties="", **options):
    return name, [dram(*shape, **options), *more], dram(*shape, **options), properties


BLOCKS = {"buf": "l1", "mem": "block", "shard": (64, 160), "grid": (4, 8)}
STRIPS = {"buf": "l1", "mem": "height", "shard": (96, 96), "grid": (24, 1)}
CONFIG = (
    "matmul_program_config = #ttnn.matmul_multi_core_reuse_multi_cast_program_config<"
    "compute_with_storage_grid_size = #ttnn.core_coord<8, 8>, in0_block_w = 3, out_block_h = 2, "
    "out_block_w = 5, per_core_m = 4, per_core_n = 5, transpose_mcast = false, fuse_batch = true>"
)
TUNED = (
    f"{IN_L1}, conv2d_config = #ttnn.conv2d_config<weights_dtype = bfp_bf8, act_block_h_override = 64, "
    "shard_layout = height_sharded, enable_act_double_buffer = true>"
)
OPS = {
    "decode matmul": product(32, 3584, 18944),
    "square matmul": product(1408, 2304, 1792),
    "tall matmul": product(9000, 160, 96),
    "matmul in blocks": product(6144, 3584, 7168),
    "configured matmul": product(1024, 576, 1280, CONFIG),
    "matmul on shards": ("matmul", [dram(256, 1280, **BLOCKS), dram(1280, 768)], dram(256, 768), ""),
    "linear": ("linear", [dram(200, 896), dram(896, 2304), dram(1, 2304)], dram(200, 2304), ""),
    "stem convolution": convolution(2, 192, 3, 40, 7, 2, tile=False),
    "deep convolution": convolution(3, 12, 640, 448, 3),
    "pointwise convolution": convolution(2, 36, 144, 288, 1),
    "patch convolution": convolution(1, 96, 8, 224, 4, 4, tile=False),
    "configured convolution": convolution(2, 48, 96, 96, 3, more=TUNED),
    "convolution on shards": convolution(1, 48, 96, 160, 3, **STRIPS),
    "sliced convolution": convolution(4, 144, 96, 224, 5, more=""),
    "max pool": pool("max_pool2d", 3, 48, 72, 3, 2),
    "sliced pool": pool("avg_pool2d", 8, 120, 576, 3, 1),
    "layer norm": same("layer_norm", 96, 896, more=[dram(896)] * 2),
    "streamed norm": same("rms_norm", 96, 7168, more=[dram(7168)]),
    "norm on shards": same("layer_norm", 256, 1280, **BLOCKS),
    "softmax": same("softmax", 6, 96, 1120, properties="dimension = -1, numericStable = true"),
    "softmax of columns": same("softmax", 2, 160, 96, properties="dimension = 1"),
    "attention": same("scaled_dot_product_attention", 3, 6, 640, 160, more=[dram(3, 6, 640, 160)] * 2),
    "sum of channels": ("sum", [dram(2, 6, 96, 96)], dram(2, 1, 96, 96), "dim_arg = [1], keep_dim = true"),
    "ragged concat": ("concat", [dram(4, 50, 288)] * 2, dram(4, 100, 288), "dim = 1"),
    "permute": ("permute", [dram(2, 40, 9, 96)], dram(2, 9, 96, 40), "permutation = [0, 2, 3, 1]"),
    "repeat": ("repeat", [dram(1, 1, 896)], dram(3, 96, 896), "repeat_dims = #ttnn.shape<3x96x1>"),
    "wide tilize": ("to_layout", [rows(96, 9216)], dram(96, 9216), ""),
    "embedding": ("embedding", [dram(2, 96, dtype="u32", tile=False), rows(900, 896)], dram(2, 96, 896), ""),
}
# On Wormhole and on Blackhole.
PEAKS = {
    "decode matmul": (110_592, 59_392),
    "square matmul": (565_248, 92_160),
    "tall matmul": (63_488, 43_008),
    "matmul in blocks": (974_848, 483_328),
    "configured matmul": (106_496, 106_496),
    "matmul on shards": (114_752, 114_752),
    "linear": (106_496, 81_920),
    "stem convolution": (153_680, 116_176),
    "deep convolution": (144_192, 98_880),
    "pointwise convolution": (81_920, 59_392),
    "patch convolution": (79_872, 79_872),
    "configured convolution": (268_672, 184_576),
    "convolution on shards": (271_936, 271_936),
    "sliced convolution": (1_287_744, 1_327_168),
    "max pool": (62_864, 57_040),
    "sliced pool": (1_181_952, 1_360_128),
    "layer norm": (507_904, 507_904),
    "streamed norm": (555_008, 555_008),
    "norm on shards": (219_136, 219_136),
    "softmax": (227_328, 227_328),
    "softmax of columns": (51_200, 51_200),
    "attention": (109_696, 109_696),
    "sum of channels": (34_816, 34_816),
    "ragged concat": (36_864, 36_864),
    "permute": (12_288, 12_480),
    "repeat": (114_688, 114_688),
    "wide tilize": (20_480, 12_288),
    "embedding": (229_504, 229_504),
}


def text_of(name, operands, result, properties):
    program = Builder(*operands)
    return program.text(program.op(name, program.arguments, result, properties))


def peak_of(op, device="wormhole"):
    """Without the operands."""
    trace = simulate(text_of(*op), device=device, values=False).trace
    peak = TraceQueries(trace).l1_peak
    assert not trace.unknown_scratch
    return peak.bytes - sum(each.bytes_per_bank for each in peak.buffers if each.origin.op == "func.func")


@pytest.mark.parametrize("name", OPS)
def test_an_op_takes_what_ttnn_does(name):
    peaks = [peak_of(OPS[name], device) for device in ("wormhole", "blackhole")]
    assert peaks == pytest.approx(PEAKS[name], abs=PADDING)


def test_every_measured_op():
    for line in case("tenstorrent/op-memory.jsonl").read_text().splitlines():
        measured = json.loads(line)
        peak = TraceQueries(simulate(measured["ir"], values=False).trace).l1_peak.bytes
        assert 1 <= peak / measured["peak_bytes"] < 1.01, measured["ir"]


def beside(tiles, name, operands, result, properties):
    """The op, while a tensor holds that many tiles on each core."""
    program = Builder(*operands, tensor((32 * 64, 32 * tiles)))
    return program.text(program.op(name, program.arguments[:-1], result, properties))


@pytest.mark.parametrize("name", ["matmul in blocks", "sliced convolution"])
def test_some_ops_make_do_with_the_room_that_is_left(name):
    run = simulate(beside(400, *OPS[name]), values=False)
    assert not run.faults
    assert TraceQueries(run.trace).l1_peak.bytes - 400 * 2048 < PEAKS[name][0] / 1.5


def test_a_convolution_that_cannot_be_sliced_clashes_and_shows_its_temporaries():
    run = simulate(beside(620, *OPS["stem convolution"]), values=False)
    held = TraceQueries(run.trace).l1_peak.buffers
    assert [fault.kind for fault in run.faults] == ["out of L1"]
    assert {each.origin.name for each in held if each.origin.temporary} == {
        "input with halo",
        "output shards",
    }


def test_l1_small_is_named_and_can_be_what_does_not_fit():
    spare = 1_395_424 - PEAKS["stem convolution"][0]
    roomy = simulate(beside(1, *OPS["stem convolution"]), values=False)
    assert not roomy.faults and "l1_small has to hold about" in roomy.findings[0].message
    name, operands, result, properties = OPS["stem convolution"]
    program = Builder(*operands, tensor((64, (spare - 64) // 32 * 16), tile=False))
    tight = simulate(program.text(program.op(name, program.arguments[:-1], result, properties)), values=False)
    assert "once l1_small is set aside" in tight.fault.message


def test_an_op_that_lacks_only_l1_small_gets_a_remedy_that_leaves_room_for_it():
    name, operands, result, properties = OPS["stem convolution"]
    shape = (64, (1_395_424 - PEAKS["stem convolution"][0] - 64) // 32 * 16)
    program = Builder(*operands)
    held = program.op("full", [], tensor(shape, tile=False), "fill_value = 1.0 : f32")
    made = program.op(name, program.arguments, result, properties)
    program.free(held)
    text = program.text(made)
    run = with_advice(simulate(text, values=False), text, None)
    (clash,) = [each for each in run.advice if each.kind == "clash"]
    numbers = dict(run.fault.numbers)
    assert clash.bytes == numbers["l1_small"] - numbers["headroom"]
    assert not simulate(optimized(text, clash.action.spelling), values=False).faults


@pytest.mark.parametrize(("window", "promise"), [("relu", "makes it fit"), ("conv3d", "is known of it")])
def test_a_remedy_promises_no_fit_while_an_op_s_tables_are_unknown(window, promise):
    name, operands, result, properties = OPS["stem convolution"]
    program = Builder(*operands, dram(32, 32))
    other = program.op(window, program.arguments[-1:], dram(32, 32))
    held = program.op("full", [], tensor((64, 640_000), tile=False), "fill_value = 1.0 : f32")
    made = program.op(name, program.arguments[:-1], result, properties)
    program.free(held)
    text = program.text(made, other)
    run = with_advice(simulate(text, values=False), text, None)
    (clash,) = [each for each in run.advice if each.kind == "clash"]
    assert promise in clash.sentence


def test_without_values_a_run_lists_every_fault(irlens, tmp_path):
    wide, huge = dram(32, 3072), tensor((8192, 8192))
    program = Builder(wide, dram(8192, 8192), tensor((2048, 32 * 500)))
    program.op("layer_norm", ["%arg0"], wide)
    program.free(program.op("exp", ["%arg1"], huge))
    program.op("exp", ["%arg0"], wide)
    program.op("softmax", ["%arg0"], wide, "numericStable = true")
    (tmp_path / "in.mlir").write_text(program.text())
    done = irlens("run", tmp_path / "in.mlir", "--no-values", "--json")
    answer = json.loads(done.out)
    assert [fault["line"] for fault in answer["faults"]] == [2, 3, 6]
    assert (done.status, answer["fault"]) == (1, answer["faults"][0])


def test_with_an_op_that_has_no_rule_the_verdict_is_not_known(irlens, tmp_path):
    (tmp_path / "in.mlir").write_text(text_of(*same("brand_new", 64, 64)))
    said = irlens("run", tmp_path / "in.mlir", "--no-values").out
    assert "Whether it fits in L1 is not known" in said and "ttnn.brand_new (line 2)" in said
    answer = json.loads(irlens("run", tmp_path / "in.mlir", "--no-values", "--json").out)
    assert [(each["op"], each["line"]) for each in answer["unknown_scratch"]] == [("ttnn.brand_new", 2)]


@pytest.mark.parametrize("name", sorted(f"ttnn.{name}" for name in RULES))
def test_a_rule_takes_any_operands_and_frees_all_but_the_result(name):
    numbers, device = random.Random(name), load_device()
    memories = [DRAM, DRAM, L1, *(MemoryConfig("l1", f"{kind}_sharded", grid) for kind, grid in SHARDINGS)]

    def spec(rank):
        shape = tuple(numbers.choice([0, 1, 1, 7, 32, 32, 64, 100]) for _ in range(rank))
        dtype = DTYPES[numbers.choice(["bf16", "f32", "bfp_bf8"])]
        return TensorSpec(shape, dtype, numbers.random() < 0.7, numbers.choice(memories))

    for _ in range(60):
        rank = numbers.choice([0, 1, 2, 3, 4, 4, 4, 5])
        inputs = tuple(spec(rank) for _ in range(numbers.choice([1, 1, 2, 2, 3])))
        written = tuple((key, str(numbers.choice(values))) for key, values in ATTRIBUTES.items())
        scratch = scratch_of(Work(name, inputs, spec(rank), written), device)
        circular = [size for step in scratch.steps if isinstance(step, Program) for size in step.circular]
        made = [step.value for step in scratch.steps if isinstance(step, Allocate)]
        freed = [step.value for step in scratch.steps if isinstance(step, Free)]
        assert [value for value in made if value not in freed] == [scratch.result]
        assert len(set(freed)) == len(freed) and set(scratch.cores) <= set(device.cores)
        assert min(*circular, *(prod(value.spec.shape) for value in made), 0) >= 0


SHARDINGS = [("height", (4, 1)), ("width", (1, 4)), ("block", (2, 2))]
ATTRIBUTES = {
    **dict.fromkeys(["dim", "dim0", "dim1", "dimension", "dim_arg", "k", "scale_factor"], (0, 1, -1, 9)),
    **dict.fromkeys(["kernel_size", "stride", "padding", "begins", "step"], ([1, 1], [3, 3], [0, 0])),
    "permutation": [[1, 0], [0, 2, 3, 1], [0, 0, 0]],
}
