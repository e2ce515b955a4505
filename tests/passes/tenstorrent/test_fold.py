import random
import re

import ml_dtypes
import numpy as np
import pytest

from irlens.core.records.explanation import ViewRequest
from irlens.core.tenstorrent.view.view import explain
from support.tenstorrent import (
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

NUMPY = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16, "si32": np.int32, "u8": np.uint8}
STATES = states(NUMPY, ["host", "dram", "l1", "block"])
LAYOUT_OPS = (
    "to_tensor_spec",
    "composite_to_layout",
    "to_device",
    "from_device",
    "to_layout",
    "typecast",
    "to_memory_config",
)
L1, DRAM, BLOCK = (State(memory, True, "bf16") for memory in ("l1", "dram", "block"))


def random_function(name, rng, period):
    """Layout ops that branch and come back to earlier states, with other ops among them."""
    tensors, body = [("%x", rng.choice(STATES))], []
    for number in range(rng.randint(2, 8)):
        operand, state = tensors[-1] if rng.random() < 0.7 else rng.choice(tensors)
        target = state
        if rng.random() < 0.25 and state.memory != "host":
            type = tensor_type(state, period)
            body.append(f'%v{number} = "ttnn.sqrt"({operand}) : ({type}) -> {type}')
        else:
            field, other = rng.choice(State._fields), rng.choice(STATES)
            target = rng.choice(
                [rng.choice(tensors)[1], other, state._replace(**{field: getattr(other, field)})]
            )
            body.append(all_in_one(f"%v{number}", operand, state, target, period))
        tensors.append((f"%v{number}", target))
    results = [tensors[-1], rng.choice(tensors)]
    types = ", ".join(tensor_type(state, period) for _, state in results)
    head = f"func.func @{name}(%x: {tensor_type(tensors[0][1], period)}) -> ({types}) {{"
    return tensors[0][1], "\n".join(
        [head, *body, f"return {results[0][0]}, {results[1][0]} : {types}", "}\n"]
    )


def evaluate(body, start, rules):
    """The results. On the way nothing may be used once freed, and no op may ask too much of the device."""
    live = {"%x": (start, np.linspace(0.001, 200, 97).astype(NUMPY[start.dtype]))}
    for op in body:
        if op.name == "return":
            return [(live[name][0], live[name][1].tolist()) for name in op.operands]
        if op.name.startswith("dealloc"):
            del live[op.operands[0]]
        elif op.name != "get_device":
            (before, values), after = live[op.operands[0]], state_of(op.type)
            if op.name in LAYOUT_OPS[2:]:
                assert not refusal(op.name, before, after, rules), op.text
            values = np.sqrt(values.astype(np.float64)) if op.name == "sqrt" else values.astype(np.float64)
            live[op.result] = (after, values.astype(NUMPY[after.dtype]))
    raise AssertionError("no return")


def count(text):
    return sum(name in LAYOUT_OPS for name in op_names(text))


@pytest.mark.parametrize("period", ["2024", "current"])
@pytest.mark.parametrize("first", ["ttnn-deallocate", "ttnn-decompose-layouts,ttnn-deallocate"])
def test_folding_keeps_results_and_frees_nothing_early(period, first, seed=0):
    rng = random.Random(seed)
    starts, texts = zip(*(random_function(f"f{n}", rng, period) for n in range(40)), strict=True)
    before = optimized("".join(texts), first)
    after = optimized(before, "ttnn-fold-layouts")
    assert count(after) < count(before)
    for start, *versions in zip(
        starts, *(bodies(t).values() for t in ("".join(texts), before, after)), strict=True
    ):
        original, freed, folded = (evaluate(body, start, period) for body in versions)
        assert original == freed == folded
    chains = explain(ViewRequest(before)).data["chains"]
    removable = {chain["function"] for chain in chains if chain["verdict"] == "removable"}
    ops = [
        {name: [op[1:3] for op in body] for name, body in bodies(text).items()} for text in (before, after)
    ]
    assert {name for name in ops[0] if ops[0][name] != ops[1][name]} == removable


def verdicts(text):
    return [chain["verdict"] for chain in explain(ViewRequest(text)).data["chains"]]


def out_and_back(between, after=()):
    return function(
        "f",
        L1,
        BLOCK,
        [all_in_one("%a", "%x", L1, DRAM), *between, all_in_one("%b", "%a", DRAM, BLOCK), *after],
        "%b",
    )


OTHER_WORK = f'%w = "ttnn.rand"() : () -> {tensor_type(L1)}'


def test_a_spill_stays_unless_asked():
    text = out_and_back([OTHER_WORK])
    assert verdicts(text) == ["spill"]
    assert count(optimized(text, "ttnn-fold-layouts")) == 2
    assert count(optimized(text, "ttnn-fold-layouts{spills}")) == 1


def test_it_is_no_spill_with_nothing_between_or_if_l1_is_not_relieved():
    assert verdicts(out_and_back([])) == ["removable"]
    still_used = f'%u = "ttnn.exp"(%x) : ({tensor_type(L1)}) -> {tensor_type(L1)}'
    assert verdicts(out_and_back([OTHER_WORK], [still_used])) == ["removable"]


@pytest.mark.parametrize(
    ("dtypes", "verdict"),
    [
        ("bf16 f32 bf16", "removable"),
        ("u8 bf16 u8", "removable"),
        ("f32 bf16 f32 bf16", "removable"),
        ("bfp_bf8 bf16 bfp_bf8", "removable"),
        ("f32 bf16 f32", "lossy"),
        ("bf16 f16 bf16", "lossy"),
        ("si32 f32 si32", "lossy"),
        ("u32 si32 u32", "lossy"),
        ("bf16 bfp_bf8 bf16", "lossy"),
        ("f32 bf16", "needed"),
    ],
)
def test_lossy_casts_stay_unless_asked(dtypes, verdict):
    path = [DRAM._replace(dtype=dtype) for dtype in dtypes.split()]
    names = ["%x", *(f"%v{n}" for n in range(len(path) - 1))]
    body = [all_in_one(names[n + 1], names[n], path[n], path[n + 1]) for n in range(len(path) - 1)]
    text = function("f", path[0], path[-1], body, names[-1])
    assert verdicts(text) == [verdict]
    assert (count(optimized(text, "ttnn-fold-layouts")) < len(body)) == (verdict == "removable")
    assert count(optimized(text, "ttnn-fold-layouts{lossy}")) == (path[0] != path[-1])


@pytest.mark.parametrize(
    ("creation", "target", "expected"),
    [
        ('"ttnn.empty"()', State("host", False, "f32"), ["zeros"]),
        ('"ttnn.full"() <{fill_value = 7.0 : f32}>', State("l1", True, "f32"), ["get_device", "full"]),
        ('"ttnn.full"() <{fill_value = 7.3 : f32}>', State("l1", True, "f32"), ["full", "to_tensor_spec"]),
        ('"ttnn.rand"()', State("host", True, "bf16"), ["rand", "to_tensor_spec"]),
    ],
)
def test_a_creation_op_absorbs_its_conversion(creation, target, expected):
    body = [f"%c = {creation} : () -> {tensor_type(DRAM)}", all_in_one("%y", "%c", DRAM, target)]
    output = optimized(function("f", DRAM, target, body, "%y"), "ttnn-fold-layouts")
    assert op_names(output) == expected
    assert state_of(bodies(output)["f"][-2].type) == target


def test_a_tensor_that_is_changed_in_place_is_not_read_late():
    type = tensor_type(DRAM)
    host = DRAM._replace(memory="host")
    update = f'"ttnn.fill_cache"(%x, %x) : ({type}, {type}) -> ()'
    body = [all_in_one("%a", "%x", DRAM, host), update, all_in_one("%b", "%a", host, DRAM)]
    text = function("f", DRAM, DRAM, body, "%b")
    assert verdicts(text) == ["needed"]
    assert re.search(r"return %b", optimized(text, "ttnn-fold-layouts"))


@pytest.mark.parametrize(("frees", "verdict"), [("true", "needed"), ("false", "removable")])
def test_a_copy_stays_if_a_convolution_frees_it(frees, verdict):
    type, config = tensor_type(L1), f"#ttnn.conv2d_config<deallocate_activation = {frees}>"
    body = [
        all_in_one("%a", "%x", L1, DRAM),
        all_in_one("%b", "%a", DRAM, L1),
        f'%c = "ttnn.conv2d"(%b) <{{conv2d_config = {config}}}> : ({type}) -> {type}',
        f'%d = "ttnn.add"(%c, %x) : ({type}, {type}) -> {type}',
    ]
    text = function("f", L1, L1, body, "%d")
    assert verdicts(text) == [verdict]
    assert ('"ttnn.conv2d"(%x)' in optimized(text, "ttnn-fold-layouts")) == (verdict == "removable")
