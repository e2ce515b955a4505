"""`fit-to-device` keeps results, fits, spreads all work, and knows what its choices cost."""

import os
from itertools import product

import numpy as np
import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.scheduling.plans import read_plans
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import format_pipeline, parse_pipeline
from irlens.passes.runner import run_pipeline
from support.networks import Network, network
from support.pipelines import after, assert_same_results, op_counts
from support.tools import assert_valid_for_mlir, cases

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", "8")))
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
RATES = """[rates]
clock_mhz = 1000
matrix_flop_per_cycle = 64
vector_flop_per_cycle = 8
link_bytes_per_cycle = 4
dram_gb_per_second = 12
"""


@pytest.fixture
def device(tmp_path):
    """Six cores, so that small shapes have to be tiled as large ones are on a real device."""

    def write(l1_bytes=1024, rates=RATES):
        path = tmp_path / f"small-{l1_bytes}.toml"
        grid = f"version = {2 if rates else 1}\n[grid]\ncolumns = 3\nrows = 2\n"
        path.write_text(f"{grid}[l1]\nsize = {l1_bytes}\n[dram]\nbanks = 1\nbank_size = 10000000\n{rates}")
        return str(path)

    return write


class Fitted:
    def __init__(self, text, device=None, pipeline="fit-to-device", **how):
        self.steps = run_pipeline(text, parse_pipeline(pipeline), device=device)
        assert not self.steps.steps[-1].failed, self.steps.steps[-1].diagnostics
        self.text = self.steps.text(self.steps.last)
        self.notes = " ".join(each.message for step in self.steps.steps for each in step.diagnostics)
        self.plans = {plan.name: plan for plan in read_plans(load(self.text).module)}
        self.run = simulate(self.text, device=device, **how)
        assert self.run.fault is None, self.run.fault

    def chosen(self, name):
        return self.plans[name].decision.chosen

    @property
    def least_ns(self):
        return sum(op.least_ns for op in self.run.ops)

    @property
    def outside(self):
        return [op.name for op in self.run.ops if not op.is_spread]


def failure(text, pipeline, device=None):
    return run_pipeline(text, parse_pipeline(pipeline), device=device).steps[-1].error.message


def matmul(rows, columns, depth):
    net = Network()
    return net.text(net.matmul(net.input(rows, depth), net.input(depth, columns)))


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_networks(seed, device):
    text = network(seed)
    fitted = Fitted(text, device([768, 1536, 4096][seed % 3]))
    np.testing.assert_allclose(
        fitted.run.results[0].value, simulate(text).results[0].value, atol=1e-3, rtol=1e-3
    )
    assert (fitted.outside, fitted.run.findings) == ([], ())
    chosen = [plan.decision.chosen for plan in fitted.plans.values() for _ in plan.roots]
    assert sum(each.least_ns for each in chosen) == pytest.approx(fitted.least_ns, rel=0.05)
    assert max(TraceQueries(fitted.run.trace).peak_bytes.values()) <= max(each.l1_bytes for each in chosen)
    assert_valid_for_mlir(fitted.text)


def test_what_follows_a_convolution_makes_no_trip_of_its_own(device):
    net = Network()
    x = net.input(1, 6, 8, 8)
    text = net.text(net.tanh(net.arith("add", net.batch_norm(net.conv(x, 6, 3, padding=1)), x)))
    fitted = Fitted(text, device(8192))
    assert op_counts(fitted.text)["scf.forall"] == 1
    assert len(TraceQueries(fitted.run.trace).buffer_indices(None)) == len(net.arguments) + 1
    assert fitted.chosen("conv1").cores == 6
    assert fitted.chosen("conv1").dram_bytes == sum(op.dram_bytes for op in fitted.run.ops)


def test_no_schedule_of_a_sweep_is_faster(device):
    small, text, times = device(320), matmul(12, 12, 8), []
    for rows, columns, inner, depth in product((2, 4, 6, 12), (2, 4, 6, 12), (0, 2), (0, 2)):
        if 4 <= (12 // rows) * (12 // columns) <= 6:
            tiling = (
                f"tile-linalg{{sizes={rows},{columns},0 loop=forall}},tile-linalg{{sizes={inner},0,{depth}}}"
            )
            swept = after(text, f"{tiling},fuse-producers,{BUFFERIZE},promote-to-l1,buffer-deallocation")
            run = simulate(swept, device=small, values=False)
            times += [] if run.fault else [sum(op.least_ns for op in run.ops)]
    assert len(set(times)) > 1
    assert Fitted(text, small).least_ns <= min(times)


def test_the_choice_follows_the_device_and_says_what_limits_it(device):
    text = matmul(48, 48, 16)
    roomy, tight = (
        Fitted(text, device(size), values=False).plans["matmul1"].decision for size in (65536, 512)
    )
    assert (roomy.chosen.schedule.inner, roomy.chosen.cores) == ((), 6)
    assert tight.chosen.schedule.inner
    assert ("do not fit 512 B of L1" in tight.limit, "L1" in roomy.limit) == (True, False)
    times = [each.least_ns for each in (tight.chosen, *tight.runners_up)]
    assert (len(times), times) == (5, sorted(times))


def test_repeated_layers_are_decided_once_and_the_steps_can_be_copied(device):
    net, small = Network(), device()
    x = net.input(12, 16)
    for _ in range(3):
        x = net.tanh(net.dense(x, 16))
    fitted = Fitted(text := net.text(x), small)
    assert {name: len(plan.roots) for name, plan in fitted.plans.items()} == {"matmul1": 3}
    copied = format_pipeline(step.spec for step in fitted.steps.steps[1:])
    assert copied.count("loop=forall") == 1
    assert "fit-to-device" not in copied
    assert Fitted(text, small, copied).text == fitted.text


def test_a_pinned_runner_up_is_taken_and_costs_what_it_said(device):
    text, small = matmul(24, 36, 40), device()
    first = Fitted(text, small).plans["matmul1"].decision
    other = first.runners_up[-1]
    pinned = Fitted(text, small, f"fit-to-device{{pin=matmul1:{other.schedule}}}")
    assert (pinned.chosen("matmul1"), pinned.plans["matmul1"].decision.is_pinned) == (other, True)
    assert pinned.plans["matmul1"].decision.runners_up[0] == first.chosen
    assert pinned.least_ns == pytest.approx(other.least_ns, abs=0.01)


@pytest.mark.parametrize(
    ("pin", "cause"),
    [
        ("matmul1", "needs a group and its tiles"),
        ("matmul1:big", "is no schedule"),
        ("matmul2:4x4", "did you mean 'matmul1'"),
        ("matmul1:4x4x4", "loop 2 cannot be cut"),
        ("matmul1:1x1", "64 tiles for 6 cores"),
    ],
)
def test_a_bad_pin_says_why(pin, cause, device):
    assert cause in failure(matmul(8, 8, 8), f"fit-to-device{{pin={pin}}}", device())


def test_buffers_are_taken_too(device):
    net = Network()
    buffers = after(net.text(net.tanh(net.dense(net.input(20, 30), 24))), BUFFERIZE)
    fitted = Fitted(buffers, device())
    assert (fitted.outside, fitted.run.findings) == ([], ())
    assert_same_results(buffers, fitted.text, tolerance=1e-5)


def test_tiles_of_dynamic_shapes_fit_at_any_size(device):
    a = "tensor<?x?xf32>"
    product = f"%r = linalg.matmul ins(%a, %b : {a}, {a}) outs(%c : {a}) -> {a}"
    text = f"func.func @main(%a: {a}, %b: {a}, %c: {a}) -> {a} {{\n{product}\nreturn %r : {a}\n}}"
    inputs = [np.ones(shape, np.float32) for shape in ((300, 70), (70, 9), (300, 9))]
    fitted = Fitted(text, device(8192), inputs=inputs)
    assert (fitted.run.results[0].value == 71).all()
    assert fitted.chosen("matmul1").least_ns is None


@pytest.mark.parametrize("batch", [1, 35])
def test_a_dynamic_batch_of_any_size_uses_all_cores(batch, device):
    net = Network()
    convolved = net.conv(net.input(77, 2, 6, 6), 6, 3, padding=1)
    text = net.text(net.tanh(net.collapse(convolved, 2, 2)), net.conv(net.arguments[0], 6, 1))
    text = text.replace("<77x", "<?x").replace("empty() : tensor<?", "empty(%n) : tensor<?")
    size = "%c0 = arith.constant 0 : index\n%n = tensor.dim %arg0, %c0 : tensor<?x2x6x6xf32>\n%zero ="
    text, inputs = text.replace("%zero =", size), [np.ones((batch, 2, 6, 6), np.float32)]
    fitted = Fitted(text, device(4096), inputs=inputs)
    assert (list(fitted.plans), {op.cores for op in fitted.run.ops}) == (["conv1", "conv2"], {6})
    expected = simulate(text, inputs=inputs).results[0].value
    np.testing.assert_allclose(fitted.run.results[0].value, expected, atol=1e-5)


def test_a_split_that_is_there_already_is_kept(device):
    text = after(matmul(48, 32, 40), "tile-linalg{sizes=16,16,0 loop=forall},fuse-producers")
    fitted = Fitted(text, device(2048))
    assert op_counts(fitted.text)["scf.forall"] == 1
    assert_same_results(text, fitted.text, tolerance=1e-5)


def test_a_device_without_rates_gets_tiles_but_no_time(device):
    chosen = Fitted(matmul(24, 24, 24), device(rates="")).chosen("matmul1")
    assert (chosen.cores, chosen.least_ns) == (6, None)


def test_an_op_that_cannot_be_spread_is_named(device):
    net = Network()
    text = net.text(net.total(net.total(net.input(700, 6))), net.total(net.input(900)))
    text = text.replace(
        "%r = arith.addf %a, %out : f32", "vector.print %a : f32\n%r = arith.addf %a, %out : f32", 1
    )
    fitted = Fitted(text, device(), values=False)
    assert "not spread over the cores: its body holds `vector.print`" in fitted.notes
    assert "not spread over the cores: each of its loops is a reduction" in fitted.notes


def test_an_output_along_fewer_loops_does_not_keep_a_pool_on_one_core(device):
    text = """func.func @main(%x: tensor<12x9xf32>, %sums: tensor<12xf32>)
        -> (tensor<12xf32>, tensor<1xf32>) {
      %nine = arith.constant 9.0 : f32
      %e = tensor.empty() : tensor<1xf32>
      %r:2 = linalg.generic {indexing_maps = [affine_map<(c, k) -> (c, k)>, affine_map<(c, k) -> (c)>,
          affine_map<(c, k) -> (0)>], iterator_types = ["parallel", "reduction"]}
          ins(%x : tensor<12x9xf32>) outs(%sums, %e : tensor<12xf32>, tensor<1xf32>) {
      ^bb0(%a: f32, %sum: f32, %count: f32):
        %next = arith.addf %a, %sum : f32
        linalg.yield %next, %nine : f32, f32
      } -> (tensor<12xf32>, tensor<1xf32>)
      return %r#0, %r#1 : tensor<12xf32>, tensor<1xf32>
    }"""
    fitted = Fitted(text, device())
    assert fitted.chosen("reduce1").cores == 6
    assert_same_results(text, fitted.text, tolerance=1e-5)


@pytest.mark.parametrize("path", cases("models/[jr]*[nt].linalg.mlir"))
def test_small_models_give_the_frameworks_result(path):
    given, expected = (
        np.load(str(path).replace("linalg.mlir", f"{each}.npy")) for each in ("input", "expected")
    )
    fitted = Fitted(path.read_text(), "blackhole", inputs=[given])
    np.testing.assert_allclose(fitted.run.results[0].value, expected, atol=2e-4)
    assert fitted.outside == []
    assert_valid_for_mlir(fitted.text)


WHOLE, PART = "tensor<16x16xf32>", "tensor<8x16xf32>"
ROLL = f"""%top = tensor.extract_slice %x[0, 0] [8, 16] [1, 1] : {WHOLE} to {PART}
%any = tensor.cast %top : {PART} to tensor<?x16xf32>
%r = tensor.concat dim(0) %y, %any : ({PART}, tensor<?x16xf32>) -> {WHOLE}"""
DILATION = f"""%e = tensor.empty() : {WHOLE}
%n = linalg.negf ins(%x : {WHOLE}) outs(%e : {WHOLE}) -> {WHOLE}
%r = tensor.insert_slice %y into %n[1, 0] [8, 16] [2, 1] : {PART} into {WHOLE}"""


@pytest.mark.parametrize("body", [ROLL, DILATION], ids=["roll", "dilation"])
def test_moves_of_slices_are_spread(body, device):
    text = f"func.func @main(%x: {WHOLE}, %y: {PART}) -> {WHOLE} {{\n{body}\nreturn %r : {WHOLE}\n}}"
    fitted = Fitted(text, device())
    assert fitted.outside == []
    assert_same_results(text, fitted.text)
    assert_valid_for_mlir(fitted.text)
