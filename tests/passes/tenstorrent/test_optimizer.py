"""`override-output-layout` and `memory=auto`: where tensors end up, that they fit, and that values stay."""

import random

import numpy as np
import pytest

from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import functions
from irlens.core.simulator.device import load_device
from irlens.core.simulator.run import simulate
from irlens.core.tenstorrent.flow import flow_of
from irlens.core.tenstorrent.placement.replay import Replay
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.tenstorrent import op_names, optimized
from support.tools import case
from support.ttnn import Builder, tensor

BACKEND = "ttir-to-ttnn-backend-pipeline"
T = "tensor<256x512xbf16>"
MODEL = f"""func.func @main(%x: {T}, %w: tensor<512x512xbf16>) -> {T} {{
  %0 = "ttir.relu"(%x) : ({T}) -> {T} loc("act"("model.py":3:1))
  %1 = "ttir.matmul"(%0, %w) : ({T}, tensor<512x512xbf16>) -> {T} loc(#product)
  %2 = "ttir.add"(%1, %0) : ({T}, {T}) -> {T}
  return %2 : {T}
}}
#product = loc("proj")
"""


def made_by(text, name):
    flow = flow_of(outline_of(text))
    return next(flow.results(op)[0].real for op in flow.outline.ops if op.name == f"ttnn.{name}")


def overridden(overrides, text=MODEL):
    return optimized(text, f"{BACKEND}{{override-output-layout={overrides}}}")


def messages(options):
    steps = run_pipeline(MODEL, parse_pipeline(f"{BACKEND}{{{options}}}")).steps
    return [each.message for step in steps for each in step.diagnostics]


def clean_run(text, **options):
    run = simulate(text, **options)
    assert not run.faults and not [each for each in run.findings if "leak" in each.message], text
    return run


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("8x8:l1:block_sharded:tile:bf16", "tile bf16 in L1 block-sharded 8×8"),
        ("l1", "tile bf16 in L1 interleaved"),
        ("height_sharded", "tile bf16 in L1 height-sharded 8×1"),
        ("width_sharded:2x2", "tile bf16 in L1 width-sharded 1×4"),
        ("f32", "tile f32 in DRAM interleaved"),
        ("row_major:l1", "row-major bf16 in L1 interleaved"),
        ("l1,act=f32", "tile f32 in L1 interleaved"),
    ],
)
def test_an_override_changes_what_it_names_and_no_values(layout, expected):
    text = overridden(f"act={layout}")
    assert str(made_by(text, "relu")) == expected
    assert str(made_by(text, "matmul")) == "tile bf16 in DRAM interleaved"
    np.testing.assert_array_equal(clean_run(text).results[0].value, simulate(MODEL).results[0].value)


@pytest.mark.parametrize("name", ["4", "line4"])
def test_a_line_is_one_of_the_input_and_the_signature_stays(name):
    text = overridden(f"{name}=l1:bfp_bf8,proj=l1")
    assert str(made_by(text, "add")) == "tile bfp_bf8 in L1 interleaved"
    assert made_by(text, "matmul").place == "L1"
    assert str(made_by(text, "to_memory_config")) == "tile bf16 in DRAM interleaved"
    clean_run(text)


def test_a_convolution_is_named_without_the_ops_that_prepare_its_input():
    image = "tensor<1x8x6x32xbf16>"
    model = Builder(image, "tensor<32x32x1x1xbf16>", dialect="ttir")
    text = overridden(
        "2=l1", model.text(model.op("exp", [model.op("conv2d", model.arguments, image)], image))
    )
    assert (made_by(text, "reshape").place, made_by(text, "conv2d").place) == ("DRAM", "L1")


def test_in_2024_the_destination_changes_with_the_result():
    text = f"""func.func @main(%x: {T}) -> {T} {{
      %e = tensor.empty() : {T}
      %y = "ttir.relu"(%x, %e) : ({T}, {T}) -> {T} loc("act")
      return %y : {T}
    }}"""
    changed = overridden("act=l1", text)
    assert (made_by(changed, "empty").place, made_by(changed, "relu").place) == ("L1", "L1")
    np.testing.assert_array_equal(clean_run(changed).results[0].value, simulate(text).results[0].value)


def test_finished_ttnn_gets_the_frees_that_a_change_needs():
    text = optimized(optimized(MODEL, BACKEND), "ttnn-optimizer{override-output-layout=act=row_major:l1}")
    assert op_names(text).count("to_layout") == 2
    clean_run(text)


def test_a_function_that_had_nothing_to_free_does_not_begin_to_leak():
    model = Builder(tensor((64, 64), buf="dram"))
    text = model.text(model.op("exp", model.arguments, model.types["%arg0"]))
    clean_run(optimized(text, "ttnn-optimizer{override-output-layout=2=l1}"))


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("atc=l1", "no op has the location 'atc'"),
        ("model.py=l1", "no op has the location"),
        ("act=blok_sharded", "did you mean 'block_sharded'"),
        ("act=l1:dram", "contradicts"),
        ("act", "takes NAME=LAYOUT"),
        ("act=9x9:block_sharded", "larger than the device"),
        ("act=dram:block_sharded", "DRAM cannot be block-sharded"),
        ("act=row_major:bfp_bf8", "only in tiles"),
        ("5=l1", "no TTIR or TTNN op starts on line 5"),
    ],
)
def test_a_wrong_override_says_why(overrides, words):
    assert words in messages(f"override-output-layout={overrides}")[-1]


def test_an_option_that_irlens_lacks_is_named():
    said = messages("enable-optimizer=true memory=l1 enable-trace")
    assert [each.split("'")[1] for each in said] == ["enable-optimizer", "enable-trace"]


def random_model(seed):
    """Tensors of up to a third of L1, with views and casts, read again at random distances."""
    chance = random.Random(seed)
    rows = chance.choice([2048, 4096, 6144])
    flat, tall, wide = (
        f"tensor<{rows}x2048xbf16>",
        f"tensor<2x{rows // 2}x2048xbf16>",
        f"tensor<{rows}x2048xf32>",
    )
    model = Builder(flat, dialect="ttir")
    values = list(model.arguments)
    for _ in range(14):
        first, second, kind = values[-1], chance.choice(values), chance.randrange(4)
        if kind == 0:
            there = model.op("exp", [model.op("reshape", [first], tall)], tall)
            values.append(model.op("reshape", [there], flat))
        elif kind == 1:
            values.append(
                model.op("typecast", [model.op("exp", [model.op("typecast", [first], wide)], wide)], flat)
            )
        else:
            summed = model.op("add", [first, second], flat)
            values.append(
                model.op("softmax", [summed], flat, "dimension = -1 : si32") if kind == 2 else summed
            )
    return model.text(values[-1], chance.choice(values))


def dram_bytes(run):
    return sum(op.dram_bytes for op in run.ops)


@pytest.mark.parametrize("seed", range(4))
def test_auto_fits_and_saves_traffic(seed):
    text = random_model(seed)
    spelled_out = "ttir-layout{memory=auto},convert-ttir-to-ttnn,ttnn-decompose-layouts,ttnn-deallocate"
    auto = optimized(text, spelled_out if seed % 2 else f"{BACKEND}{{memory=auto}}")
    assert "irlens.auto" not in auto
    in_dram = clean_run(optimized(text, BACKEND), values=False)
    assert dram_bytes(clean_run(auto, values=False)) < 0.7 * dram_bytes(in_dram)


@pytest.mark.parametrize("seed", range(4))
def test_the_replay_places_and_clashes_as_the_simulator_does(seed):
    text = optimized(random_model(seed), f"{BACKEND}{{memory=l1}}")
    flow, run = flow_of(outline_of(text)), simulate(text, values=False)
    moments = list(Replay(flow, functions(flow.outline)[0], load_device()).moments({}))
    assert [each.op.line for each in moments if each.headroom < 0] == [each.site.line for each in run.faults]
    buffers = map(run.trace.buffer, range(run.trace.buffer_count))
    replayed = {
        (each.tensor.value.name, each.address) for moment in moments for each in moment.holders.values()
    }
    assert replayed and replayed <= {(each.origin.name, each.address) for each in buffers}
    clean_run(optimized(text, "ttnn-optimizer{memory=auto}"), values=False)


def test_auto_keeps_values_and_leaves_an_override_alone():
    text = optimized(MODEL, f"{BACKEND}{{memory=auto override-output-layout=proj=dram}}")
    assert (made_by(text, "relu").place, made_by(text, "matmul").place) == ("L1", "DRAM")
    np.testing.assert_array_equal(clean_run(text).results[0].value, simulate(MODEL).results[0].value)


def test_auto_keeps_l1_clear_for_an_op_of_unknown_needs():
    model = Builder(T, dialect="ttir")
    held = model.op("relu", [model.op("neg", model.arguments, T)], T)
    text = model.text(model.op("add", [held, model.op("mystery", model.arguments, T)], T))
    placed = optimized(text, f"{BACKEND}{{memory=auto}}")
    assert (made_by(placed, "neg").place, made_by(placed, "relu").place) == ("L1", "DRAM")


def test_auto_halves_the_dram_traffic_of_resnet():
    text = case("tenstorrent/models/resnet_hf.mlir").read_text()
    auto, in_dram = (optimized(text, f"{BACKEND}{{memory={each}}}") for each in ("auto", "dram"))
    assert 2 * dram_bytes(clean_run(auto, values=False)) <= dram_bytes(simulate(in_dram, values=False))


def test_fit_to_device_lowers_and_places_ttir():
    assert optimized(MODEL, "fit-to-device") == optimized(MODEL, f"{BACKEND}{{memory=auto}}")
    assert (
        "no tiles to pin"
        in run_pipeline(MODEL, parse_pipeline("fit-to-device{pin=a:1}")).steps[-1].error.message
    )
