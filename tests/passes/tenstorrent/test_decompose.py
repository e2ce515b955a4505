import random
import re
from itertools import product

import pytest

from irlens.core.records.explanation import ViewRequest
from irlens.core.tenstorrent.decoding import decode_type
from irlens.core.tenstorrent.decomposition import RULE_SETS, Request, decompose
from irlens.core.tenstorrent.view.view import explain
from support.tenstorrent import (
    MEMORIES,
    State,
    all_in_one,
    bodies,
    function,
    op_names,
    optimized,
    refusal,
    state_of,
    states,
    tensor_type,
)

STATES = states(["f32", "f16", "bf16", "bfp_bf8", "bfp_bf4", "si32", "u32", "u16", "u8"], MEMORIES)
KINDS = {(buffer, kind): name for name, (buffer, kind, _) in MEMORIES.items()}


def check(source, target, steps, rules):
    """Each step is legal and does something, they end in the target, and there is one cast at most."""
    state = source
    for name, after in steps:
        assert not refusal(name, state, after, rules), (
            source,
            target,
            name,
            refusal(name, state, after, rules),
        )
        assert after != state or (rules, name, after.memory) == ("2024", "to_layout", "host"), (
            source,
            target,
        )
        assert after.dtype in (state.dtype, target.dtype), (source, target)
        state = after
    assert state == target


@pytest.mark.parametrize("rules", RULE_SETS)
def test_every_combination_obeys_the_device_and_reaches_its_target(rules):
    specs = {state: decode_type(tensor_type(state)).spec for state in STATES}
    used = set()
    for source, target, is_special in product(STATES, STATES, (False, True)):
        plan = decompose(Request(specs[source], specs[target], is_special, is_special), rules)
        results = [step.result for step in plan.steps]
        after = [State(KINDS[r.memory.buffer, r.memory.kind], r.tiled, r.dtype.name) for r in results]
        check(source, target, zip((step.name[5:] for step in plan.steps), after, strict=True), rules)
        used.add(plan.rule)
    assert used == {f"{rules}/{rule.name}" for rule in RULE_SETS[rules]}


@pytest.mark.parametrize(("period", "rules"), list(product(RULE_SETS, repeat=2)))
def test_emitted_ops_have_truthful_types_and_name_their_rule(period, rules):
    pairs = random.Random(1).sample(list(product(STATES, STATES)), 120)
    text = "".join(
        function(f"f{n}", *pair, [all_in_one("%y", "%x", *pair, period)], "%y", period)
        for n, pair in enumerate(pairs)
    )
    output = optimized(text, f"ttnn-decompose-layouts{{rules={rules}}}")
    assert ("#tt.layout" in output, "#ttnn.ttnn_layout" in output) == (period == "2024", period == "current")
    for pair, body in zip(pairs, bodies(output).values(), strict=True):
        ops = [op for op in body if op.name != "get_device"]
        assert [op.operands[0] for op in ops] == ["%x", *(op.result for op in ops[:-1])]
        assert all(f'irlens.rule = "{rules}/' in op.text for op in ops[:-1])
        check(*pair, [(op.name, state_of(op.type)) for op in ops[:-1]], rules)
    assert op_names(optimized(output, f"ttnn-decompose-layouts{{rules={rules}}}")) == op_names(output)


SHORT = {
    "to_device": "TD",
    "from_device": "FD",
    "to_layout": "TL",
    "typecast": "TC",
    "to_memory_config": "MC",
}


@pytest.mark.parametrize(
    ("period", "source", "target", "order"),
    [
        ("2024", "host rm bf16", "dram rm bf16", "TD"),
        ("2024", "host tile f32", "dram tile bf16", "TD TC"),
        ("2024", "host rm f32", "dram rm bf16", "TC TD"),
        ("2024", "host tile f32", "l1 rm bf16", "TC TL TD"),
        ("2024", "host rm bf16", "block tile f32", "TD TL TC"),
        ("2024", "host rm bf16", "host tile f32", "TL TC"),
        ("2024", "host rm f32", "dram tile f32", "TL TD"),
        ("2024", "host rm f32", "dram tile bf16", "TC TD TL"),
        ("2024", "host rm f32", "dram tile f16", "TC TL TD"),
        ("2024", "dram tile f32", "l1 tile bf16", "TC MC"),
        ("2024", "dram tile f32", "host rm bf16", "TC FD TL"),
        ("2024", "dram tile bf16", "l1 rm bf16", "FD TL TD MC"),
        ("2024", "dram rm bf16", "host rm bf16", "FD TL"),
        ("2024", "l1 rm f32", "l1 rm bf16", "FD TC TD MC"),
        ("2024", "dram rm bf16", "host tile f32", "TL TC FD"),
        ("2024", "dram rm f32", "host tile bf16", "FD TL TC"),
        ("2024", "dram rm f32", "l1 tile bf16", "FD TL TD TC MC"),
        ("current", "l1 rm u16", "dram tile u16", "TL MC"),
        ("current", "l1 tile bf16", "dram rm bf16", "MC TL"),
        ("current", "dram tile bf16", "l1 rm bf16", "TL MC"),
        ("current", "block tile bf16", "l1 rm bf16", "MC TL"),
        ("current", "dram tile bfp_bf8", "host rm bf16", "TC TL FD"),
        ("current", "dram tile f32", "dram rm u8", "TL TC"),
        ("current", "dram rm u8", "dram tile si32", "TC TL"),
        ("current", "dram rm bf16", "dram tile bfp_bf8", "TL"),
        ("current", "dram tile f16", "l1 rm u8", "TC FD TL TD"),
        ("current", "dram rm u8", "l1 tile f16", "FD TL TD TC"),
        ("current", "dram rm u8", "host tile f16", "FD TC TL"),
        ("current", "host rm f32", "host rm bf16", "TC"),
        ("current", "host tile f32", "banks rm bf16", "TD TC TL"),
        ("current", "host rm f32", "banks tile bf16", "TD TL"),
        ("current", "banks tile bf16", "banks rm bf16", "TL"),
        ("current", "banks tile f32", "dram rm bf16", "TC TL MC"),
        ("current", "banks tile bf16", "host rm bf16", "TL FD"),
        ("current", "banks tile bf16", "dram tile f32", "TC MC"),
        ("current", "dram rm f32", "banks tile bf16", "TL MC"),
        ("current", "block tile bf16", "banks tile bf16", "MC"),
    ],
)
def test_order_is_that_of_tt_mlir(period, source, target, order):
    pair = [
        State(memory, layout == "tile", dtype) for memory, layout, dtype in map(str.split, (source, target))
    ]
    text = function("f", *pair, [all_in_one("%y", "%x", *pair, period)], "%y", period)
    names = op_names(optimized(text, "ttnn-decompose-layouts"))
    assert " ".join(SHORT[name] for name in names if name != "get_device") == order


def test_ragged_height_shards_are_padded_to_be_tilized():
    pair, shape = (State("height", False, "bf16"), State("height", True, "bf16")), (64, 4)
    text = function("f", *pair, [all_in_one("%y", "%x", *pair, shape=shape)], "%y", shape=shape)
    output = optimized(text, "ttnn-decompose-layouts")
    assert op_names(output) == ["to_memory_config", "pad", "to_layout", "slice_static", "to_memory_config"]
    assert re.search(r"padding = array<i32: 0, 0, 0, 28>.*-> tensor<64x32xbf16", output)


def test_work_stays_on_the_host_beside_a_cpu_hoisted_call():
    device, host = State("dram", True, "bf16"), State("host", False, "f32")
    type = tensor_type(host)
    call = f"%b = func.call @cpu(%a) {{ttir.cpu_hoist_call = unit}} : ({type}) -> {type}"
    body = [all_in_one("%a", "%x", device, host), call, all_in_one("%c", "%b", host, device)]
    text = f"func.func private @cpu({type}) -> {type}\n" + function("f", device, device, body, "%c")
    names = op_names(optimized(text, "ttnn-decompose-layouts"))
    assert " ".join(SHORT[name] for name in names[1:]) == "FD TC TL TC TL TD"


@pytest.mark.parametrize(
    ("source", "shape", "order"),
    [
        (State("height", True, "bf16"), (64, 128), "TL"),
        (State("height", True, "bf16"), (48, 128), "MC TL"),  # the shards go from 32 rows to 24
        (State("height", False, "bf16"), (64, 4), "MC pad TL slice_static MC"),
        (State("dram", False, "u8"), (64, 128), "FD TL TD"),
    ],
)
@pytest.mark.parametrize("name", ["to_tensor_spec", "to_layout"])
def test_a_request_that_only_retiles_is_split_once_under_either_name(name, source, shape, order):
    pair = source, source._replace(tiled=not source.tiled)
    request = all_in_one("%y", "%x", *pair, shape=shape).replace("to_tensor_spec", name)
    output = optimized(function("f", *pair, [request], "%y", shape=shape), "ttnn-decompose-layouts")
    assert " ".join(SHORT.get(each, each) for each in op_names(output) if each != "get_device") == order
    assert optimized(output, "ttnn-decompose-layouts") == output


def test_a_retiling_that_the_device_refuses_is_offered_its_decomposition():
    pair = State("dram", False, "u8"), State("dram", True, "u8")
    text = function("f", *pair, [all_in_one("%y", "%x", *pair).replace("to_tensor_spec", "to_layout")], "%y")
    (finding,) = explain(ViewRequest(text)).findings
    assert finding.kind == "constraint"
    mended = explain(ViewRequest(optimized(text, finding.action.spelling)))
    assert "constraint" not in [each.kind for each in mended.findings]


def test_a_shard_of_higher_rank_counts_all_its_rows():
    shard = "memref<2x3x4x!ttcore.tile<32x32, f32>, #ttnn.buffer_type<dram>>"
    encoding = f"#ttnn.ttnn_layout<(d0, d1, d2) -> (d0, d1, d2), <1x1>, {shard}, <interleaved>>"
    typed = decode_type(f"tensor<2x96x128xf32, {encoding}>")
    assert typed.written_shard == typed.spec.extent == (192, 128)
