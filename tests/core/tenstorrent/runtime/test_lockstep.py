import json

import pytest

from irlens.app.cli import main
from irlens.core.records.device import Core
from irlens.core.records.examples import example
from irlens.core.simulator.queries import Occupancy, TraceQueries
from irlens.core.simulator.run import simulate
from support.pipelines import after
from support.tools import case
from support.ttnn import Builder, tensor

TILE, BASE, TOP = 2048, 103_712, 1_499_136
CHIPS = pytest.mark.parametrize("chip", ["wormhole", "blackhole"])
PERIODS = pytest.mark.parametrize("period", ["current", "2024"])


@pytest.fixture
def run_json(tmp_path, capsys):
    def run(text, *options):
        (tmp_path / "in.mlir").write_text(text)
        main(["run", str(tmp_path / "in.mlir"), "--json", "--no-values", *options])
        return json.loads(capsys.readouterr().out)

    return run


class Allocations(Builder):
    def __init__(self, period="current", columns=8):
        super().__init__()
        self.period, self.columns = period, columns
        self.device = self.op("get_device", [], "!tt.device<#device>" if period == "2024" else "!ttnn.device")

    def empty(self, shape, **entry):
        entry = {key: each for key, each in entry.items() if key not in ("id", "address", "bytes_per_bank")}
        made = tensor(shape, **entry, period=self.period, columns=self.columns)
        request = f"shape = #ttnn.shape<{'x'.join(map(str, shape))}>"
        if self.period == "2024":
            kind = entry["mem"] if entry["mem"] == "interleaved" else f"{entry['mem']}_sharded"
            request += (
                f", dtype = #tt.supportedDataTypes<{entry['dtype']}>, "
                f"layout = #ttnn.layout<{'tile' if entry['tile'] else 'row_major'}>, "
                f"memory_config = #ttnn.memory_config<<{kind}>, <{entry['buf']}>, <<1x1>>>"
            )
        return self.op("empty", [self.device], made, request)

    def free(self, value):
        self.op("dealloc" if self.period == "2024" else "deallocate", [value])


def measured(chip):
    return json.loads(case(f"tenstorrent/allocator-{chip}.json").read_text())


@CHIPS
@PERIODS
def test_every_measured_size(chip, period, run_json):
    data = measured(chip)
    program, expected = Allocations(period, data["grid_xy"][0]), []
    for entry in data["sizes"]:
        value = program.empty(**entry)
        expected.append((program.line, entry["buf"], entry["bytes_per_bank"]))
        program.free(value)
    found = run_json(program.text(), "--device", chip)
    assert [(each["line"], each["space"], each["bytes_per_bank"]) for each in found["buffers"]] == expected


@CHIPS
@PERIODS
def test_every_measured_address(chip, period, run_json):
    data = measured(chip)
    for trace in data["traces"]:
        program, values, expected = Allocations(period, data["grid_xy"][0]), {}, []
        for entry in trace:
            if "free" in entry:
                program.free(values[entry["free"]])
            elif entry["address"] is not None:
                values[entry["id"]] = program.empty(**entry)
                expected.append((program.line, entry["address"]))
        found = run_json(program.text(), "--device", chip)
        assert [(each["line"], each["address"]) for each in found["buffers"]] == expected
        assert "fault" not in found


@CHIPS
def test_every_measured_failure(chip):
    """A failure ends a run, so each is tried after the steps that came before it."""
    data, failures = measured(chip), 0
    for trace in data["traces"]:
        program, values = Allocations("current", data["grid_xy"][0]), {}
        for entry in trace:
            if "free" in entry:
                program.free(values[entry["free"]])
                continue
            values[entry["id"]] = program.empty(**entry)
            if entry["address"] is None:
                fault = simulate(program.text(), device=chip, values=False).fault
                assert (fault.kind, fault.site.line) == ("out of L1", program.line)
                program.lines.pop()
                failures += 1
    assert failures


@pytest.mark.parametrize(
    ("shape", "dtype", "buffer", "rows", "total", "per_bank"),
    [
        ((1, 256, 3, 25281), "bf16", "l1", 8, 414_711_808, 6_479_872),
        ((6, 16, 384, 384), "f32", "l1", 7, 56_623_104, 1_011_712),
        ((5120, 4096), "bf16", "l1", 7, 41_943_040, 749_568),
        ((4096, 14336), "bf16", "dram", 8, 117_440_512, 9_787_392),
        ((4096, 125_440), "bf16", "dram", 8, 1_027_604_480, 85_635_072),
        ((8192, 8192), "bf16", "l1", 8, 134_217_728, 2_097_152),
    ],
)
def test_published_sizes(shape, dtype, buffer, rows, total, per_bank, run_json):
    program = Allocations()
    program.empty(shape, dtype=dtype, buf=buffer)
    found = run_json(described(program.text(), f"grid = {rows}x8"))
    if per_bank < TOP or buffer == "dram":
        assert [(each["bytes"], each["bytes_per_bank"]) for each in found["buffers"]] == [(total, per_bank)]
    else:
        numbers = found["fault"]["numbers"]
        assert (numbers["total"], numbers["needed"], numbers["capacity"]) == (total, per_bank, 1_395_424)
    assert len(found["cores"]) == rows * 8


def described(text, fields):
    description = f"#ttcore.system_desc<[{{role = host}}], [{{arch = <wormhole_b0>, {fields}}}], [0]>"
    return f"module attributes {{ttcore.system_desc = {description}}} {{ {text} }}"


def test_the_description_sets_the_device_unless_one_is_named_and_its_placeholder_is_not_believed():
    text = described(Builder().text(), "grid = 2x3, l1_size = 65536, l1_unreserved_base = 1024")
    device = simulate(text).trace.device
    assert (device.columns, device.rows, device.l1.capacity) == (3, 2, 64_512)
    assert simulate(text, device="blackhole").trace.device.columns == 13
    run = simulate(described(Builder().text(), f"l1_size = {TOP}, l1_unreserved_base = 1024"))
    assert run.trace.device.l1.reserved_base == BASE and "placeholder" in run.findings[0].message


def test_a_tensor_on_one_core_reserves_its_addresses_on_all(run_json):
    program = Allocations()
    for corner in (0, 7):
        program.empty((64, 64), mem="height", shard=(64, 64), corners=[(corner,) * 4])
    found = run_json(program.text())
    assert [(each["address"], each["cores"]) for each in found["buffers"]] == [
        (1_490_944, [[0, 0]]),
        (1_482_752, [[7, 7]]),
    ]
    assert {core["peak_bytes"] for core in found["cores"]} == {found["peak_l1_bytes"]} == {16_384}
    held = [(core["at_l1_peak"]["data"], core["at_l1_peak"]["reserved_only"]) for core in found["cores"]]
    assert held == [(8192, 8192), *[(0, 16_384)] * 62, (8192, 8192)]


def dram(*shape, **options):
    return tensor(shape, **{"buf": "dram", **options})


SHARDS = tensor((512, 1024), mem="height", shard=(64, 1024), grid=(8, 1))
SQUARE, WIDE = dram(1024, 1024), dram(512, 1024)
BLOCKS = "matmul_program_config = #ttnn.config<in0_block_w = 2, per_core_m = 4, per_core_n = 8>"


@pytest.mark.parametrize(
    ("name", "operands", "result", "properties", "size"),
    [
        ("exp", [WIDE], WIDE, "", 8192),
        ("typecast", [WIDE], dram(512, 1024, dtype="f32"), "", 12_288),
        ("add", [WIDE, WIDE], WIDE, "", 12_288),
        ("add", [WIDE, dram(1, 1024)], WIDE, "", 16_384),
        ("add", [SHARDS, SHARDS], SHARDS, "", 0),
        ("to_layout", [dram(512, 1024, tile=False)], WIDE, "", 131_072),
        ("to_layout", [dram(512, 4096, tile=False)], dram(512, 4096), "", 28_672),
        ("to_memory_config", [WIDE], tensor((512, 1024)), "", 4096),
        ("to_memory_config", [WIDE], SHARDS, "", 8320),
        ("to_memory_config", [SHARDS], WIDE, "", 0),
        ("softmax", [WIDE], WIDE, "dimension = -1 : si32", 137_216),
        ("softmax", [WIDE], WIDE, "dimension = 1 : si32, numericStable = true", 237_568),
        (
            "softmax",
            [dram(32, 16384)],
            dram(32, 16384),
            "dimension = 1 : si32, numericStable = true",
            538_624,
        ),
        ("matmul", [SQUARE, SQUARE], SQUARE, BLOCKS, 163_840),
        ("matmul", [SQUARE, SQUARE], SQUARE, "", 163_840),
        ("matmul", [WIDE, dram(1024, 512)], dram(512, 512), "", 73_728),
        ("matmul", [dram(64, 128), dram(128, 96)], dram(64, 96), "", 10_240),
        ("matmul", [dram(4096, 4096)] * 2, dram(4096, 4096), "", 1_179_648),
    ],
    ids=lambda each: each if isinstance(each, int) or (isinstance(each, str) and len(each) < 20) else "",
)
def test_circular_buffers_are_those_measured(name, operands, result, properties, size, run_json):
    program = Builder(*operands)
    found = run_json(program.text(program.op(name, program.arguments, result, properties)))
    queues = [(each["address"], each["bytes_per_bank"]) for each in found["buffers"] if each["circular"]]
    assert queues == [(BASE, size)] * bool(size)


def test_circular_buffers_past_the_end_of_l1():
    program = Builder(dram(1, 512, 64, 32))
    joined = program.op("concatenate_heads", ["%arg0"], dram(1, 64, 16384))
    fault = simulate(program.text(joined), values=False).fault
    numbers = dict(fault.numbers)
    assert (fault.kind, fault.cores) == ("out of L1", (Core(0, 0), Core(1, 0)))
    assert (numbers["end"], numbers["l1_size"]) == (BASE + 2 * 512 * TILE, TOP)
    assert "past the end of L1 at 1,499,136" in fault.message


def test_circular_buffers_hit_a_tensor_whose_data_is_on_another_core():
    far = tensor((640, 1024), mem="height", shard=(640, 1024), corners=[(7, 7, 7, 7)])
    program = Builder(tensor((32, 32)), far, WIDE)
    run = simulate(program.text(program.op("softmax", ["%arg2"], WIDE)), values=False)
    numbers = dict(run.fault.numbers)
    assert (numbers["address"], numbers["end"], numbers["program"]) == (TOP - 641 * TILE, BASE + 137_216, 1)
    assert [run.trace.buffer(index).origin.name for index in run.fault.buffers] == ["%arg1"]
    assert len(run.fault.cores) == 64 and "%arg1 (line 1)" in run.fault.message


def test_dram_fills_upwards_and_runs_out():
    program = Allocations()
    first = program.empty((32, 32), buf="dram")
    program.empty((32, 32), buf="dram")
    program.free(first)
    program.empty((32, 32), buf="dram")
    program.empty((131_072, 65_536), buf="dram")
    run = simulate(program.text(), values=False)
    assert run.trace.buffer_rows["address"].tolist() == [32, 32 + TILE, 32, 32]
    assert (run.fault.kind, dict(run.fault.numbers)["capacity"]) == ("out of DRAM", 1_073_741_792)


def test_the_sharded_perceptron_is_uneven():
    story = example("sharded-perceptron")
    run = simulate(after(story.text, story.pipeline), values=False)
    assert (run.fault, run.findings) == (None, ())
    queries = TraceQueries(run.trace)
    last_product = [
        each
        for each in map(queries.trace.buffer, queries.buffer_indices(Core(0, 0)))
        if each.origin.type == "matmul"
    ][-1]
    held = queries.occupancy(last_product.allocated_at)
    wide, narrow, scores = (tiles * TILE for tiles in (10 * 8, 10 * 12, 6 * 16))
    assert held[Core(0, 0)].data == wide + narrow + scores and held[Core(0, 0)].circular
    assert held[Core(0, 5)] == Occupancy(wide + narrow, scores)
    assert held[Core(7, 5)] == Occupancy(wide, narrow + scores)
    assert held[Core(7, 7)] == Occupancy(0, wide + narrow + scores)


def test_the_fragmentation_example_fails_with_room_to_spare_and_its_advice_works():
    text = example("fragmentation").text
    run = simulate(text, values=False)
    numbers = dict(run.fault.numbers)
    assert (numbers["needed"], numbers["free"], numbers["largest_gap"]) == (720_896, 1_264_352, 458_752)
    assert [run.trace.buffer(index).origin.name for index in run.fault.buffers] == ["%scale", "%gate"]
    lines = text.splitlines()
    first = next(at for at, line in enumerate(lines) if "%input =" in line)
    lines[first : first + 4] = [lines[first + at] for at in (1, 3, 0, 2)]
    assert simulate("\n".join(lines), values=False).fault is None


def test_a_full_l1_names_its_largest_tensors_and_the_missing_frees():
    program = Allocations()
    for _ in range(3):
        program.empty((2048, 8192))
    fault = simulate(program.text(), values=False).fault
    assert (fault.buffers, dict(fault.numbers)["free"], len(fault.cores)) == ((0, 1), 346_848, 64)
    assert "%3 (line 3) with 524,288 bytes" in fault.message and "ttnn-deallocate" in fault.message
