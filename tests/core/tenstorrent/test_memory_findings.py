"""Findings about memory, and that taking a remedy does what it says."""

import pytest

from irlens.core.records.explanation import ViewRequest
from irlens.core.simulator.run import simulate
from irlens.core.tenstorrent.view.advice import with_advice
from irlens.core.tenstorrent.view.view import explain
from support.tenstorrent import optimized
from support.ttnn import Builder, tensor


def rows(kib, **options):
    """A tensor that takes so many KiB of each core when it is interleaved."""
    return tensor((32 * kib // 2, 2048), **options)


def advice(text):
    """The run and the Layouts view have to agree."""
    found = with_advice(simulate(text, values=False), text, None).advice
    assert set(found) <= set(explain(ViewRequest(text)).findings)
    return found


def only(text, kind):
    (finding,) = advice(text)
    assert finding.kind == kind
    return finding


def assert_cures(text, finding):
    cured = optimized(text, finding.action.spelling)
    run = simulate(cured, values=False)
    assert not run.faults and not [each for each in run.findings if "leak" in each.message]
    assert advice(cured) == ()


def two_held(first, second, frees=True, **options):
    model = Builder(rows(first, buf="dram"), rows(second, buf="dram"))
    held = [model.op("exp", ["%arg0"], rows(first, **options)), model.op("exp", ["%arg1"], rows(second))]
    results = []
    for value, argument in zip(held, model.arguments, strict=True):
        results.append(model.op("neg", [value], model.types[argument]))
        if frees:
            model.free(value)
    return model.text(*results)


def test_a_clash_names_the_cheaper_tensor_to_spill():
    text = two_held(600, 900)
    finding = only(text, "clash")
    assert "Spilling `%2` to DRAM makes it fit" in finding.sentence
    assert_cures(text, finding)


def test_a_tensor_on_few_cores_is_spread_instead():
    text = two_held(128, 512, mem="height", shard=(256, 2048), grid=(8, 1))
    finding = only(text, "clash")
    assert "Sharding `%2` by height" in finding.sentence
    assert_cures(text, finding)


def test_ir_that_frees_nothing_is_told_to():
    model = Builder(rows(600, buf="dram"))
    value = "%arg0"
    for result in (*[rows(600)] * 3, model.types["%arg0"]):
        value = model.op("exp", [value], result)
    finding = only(model.text(value), "clash")
    assert finding.action.spelling == "ttnn-deallocate{early}"
    assert_cures(model.text(value), finding)


def test_little_headroom_names_what_pushed_the_tensor_down_though_it_is_gone():
    model = Builder(*(rows(kib, buf="dram") for kib in (100, 600, 620)))
    small = model.op("exp", ["%arg0"], rows(100))
    large = model.op("exp", ["%arg1"], rows(600))
    results = [model.op("neg", [small], model.types["%arg0"])]
    model.free(small)
    low = model.op("exp", ["%arg2"], rows(620))
    for value, argument in ((large, "%arg1"), (low, "%arg2")):
        results.append(model.op("neg", [value], model.types[argument]))
        model.free(value)
    finding = only(model.text(*results), "little headroom")
    address = 1_499_136 - 1320 * 1024
    assert f"`{low}` is pushed down to address {address:,} by `{large}`" in finding.sentence
    assert f"and `{small}`" in finding.sentence and "hole of 716,800 bytes" in finding.sentence
    assert_cures(model.text(*results), finding)


def test_a_late_free_is_moved_to_the_last_use():
    model = Builder(rows(64, buf="dram"))
    stale = model.op("exp", ["%arg0"], rows(64))
    first = model.op("neg", [stale], model.types["%arg0"])
    second = model.op("abs", ["%arg0"], model.types["%arg0"])
    model.free(stale)
    finding = only(model.text(first, second), "freed late")
    assert (finding.bytes, [mark.site.line for mark in finding.marks]) == (65_536, [5, 3])
    assert_cures(model.text(first, second), finding)


def test_a_buffer_that_a_view_still_needs_is_not_dead():
    model = Builder(rows(64, buf="dram"))
    value = model.op("exp", ["%arg0"], rows(64))
    view = model.op("reshape", [value], tensor((2, 512, 2048)))
    result = model.op("neg", [view], tensor((2, 512, 2048), buf="dram"))
    model.free(view)
    model.free(value)
    assert advice(model.text(result)) == ()


@pytest.mark.parametrize(("side", "words"), [(4, "128 KiB of data but takes 8 MiB"), (28, None)])
def test_padding_counts_only_when_it_multiplies_the_size(side, words):
    model = Builder(tensor((4, 1024, side, side), buf="dram"))
    found = advice(model.text(model.op("exp", ["%arg0"], model.types["%arg0"])))
    assert [words in each.sentence and "64×1024" in each.sentence for each in found] == [True] * bool(words)


def test_casts_in_ttir_are_judged_and_folded():
    model = Builder("tensor<8xbf16>", "tensor<8xf32>", "tensor<8xi64>", dialect="ttir")
    detours = zip(model.arguments, ("f32", "f16", "i32"), strict=True)
    ends = [
        model.op("typecast", [model.op("typecast", [x], f"tensor<8x{way}>")], model.types[x])
        for x, way in detours
    ]
    text = model.text(*ends)
    assert [chain["verdict"] for chain in explain(ViewRequest(text)).data["chains"]] == ["removable", "lossy"]
    assert optimized(text, "canonicalize").count("ttir.typecast") == 4
