import random
from functools import cache, reduce
from itertools import product

import ml_dtypes
import numpy as np
import pytest

from irlens.core.explain.device_run import run_on_device
from irlens.core.ir.assembly.loader import load
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import functions, symbol_of
from irlens.core.records.source import InputError
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate, simulate_program
from irlens.core.tenstorrent.decoding import decode_type
from irlens.core.tenstorrent.decomposition import RULE_SETS, Request, decompose
from irlens.core.tenstorrent.runtime.formats import stored
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.pipelines import texts_of
from support.tenstorrent import all_in_one, optimized, states, tensor_type
from support.tools import case, cases
from support.ttnn import Builder, tensor

L1, HOST = tensor((64, 64)), tensor((64, 64), buf="host")
BACKEND = (
    "ttir-layout{{memory={}}},convert-ttir-to-ttnn,ttnn-fold-layouts,ttnn-decompose-layouts,ttnn-deallocate"
)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("listing", ["before", "after"])
def test_pr840(listing):
    x = np.random.default_rng(0).normal(0, 4, (512, 1024)).astype(ml_dtypes.bfloat16)
    run = simulate(case(f"tenstorrent/pr840-{listing}.mlir").read_text(), inputs=[x])
    assert (run.fault, run.findings) == (None, ())
    expected = softmax(softmax(x.astype(np.float64)))
    np.testing.assert_allclose(run.results[0].value.astype(np.float64), expected, rtol=2**-7)
    queries = TraceQueries(run.trace)
    assert queries.dram_peak.bytes == 176_128
    queues = [
        each.bytes_per_bank
        for each in map(queries.trace.buffer, queries.buffer_indices(queries.l1_peak.core))
    ]
    assert queues == [131_072] * (listing == "after") + [137_216] * 2  # at first, the host tilized


@pytest.mark.parametrize("path", cases("tenstorrent/*/*.mlir"))
def test_each_step_of_the_lowering_keeps_the_values(path):
    text = path.read_text()
    if "negative" in path.name:
        with pytest.raises(InputError, match="dimension 2"):
            simulate(text)
        return
    timeline = run_pipeline(text, parse_pipeline(BACKEND.format("dram")))
    assert not timeline.steps[-1].failed
    programs, outline = [load(each) for each in dict.fromkeys(texts_of(timeline))], outline_of(text)
    for function in functions(outline):
        first, *later = runs = [simulate_program(each, symbol_of(outline, function)) for each in programs]
        assert [run.fault for run in runs] == [None] * len(runs)
        for run in later:
            assert run.results[0].value.tobytes() == first.results[0].value.tobytes()


DTYPES = {"f32": "f4", "f16": "f2", "bf16": ml_dtypes.bfloat16, "si32": "i4", "u32": "u4", "u16": "u2"}
DTYPES |= {"u8": "u1", "bfp_bf8": "f4", "bfp_bf4": "f4"}


def held_as(values, dtype):
    if not dtype.startswith("bfp"):
        return values.astype(np.float64).astype(DTYPES[dtype])
    digits, blocks = {"bfp_bf8": 7, "bfp_bf4": 3}[dtype], values.astype(np.float64).reshape(-1, 16)
    unit = 2.0 ** (np.floor(np.log2(np.abs(blocks).max(axis=1, keepdims=True))) + 1 - digits)
    steps = np.sign(blocks) * np.minimum(np.round(np.abs(blocks) / unit), 2**digits - 1)
    return (steps * unit).reshape(values.shape).astype(np.float32)


def check_conversions(rules, sources):
    """From those states to every state: no step is refused, and the values are those of one cast."""
    every, x = states(DTYPES), np.random.default_rng(0).uniform(0, 120, (64, 128)).astype(np.float32)
    types = {state: f"!t{number}" for number, state in enumerate(every)}
    spelled = {tensor_type(state, rules): name for state, name in types.items()}
    aliases = "".join(f"{name} = {text}\n" for text, name in spelled.items())
    for source in sources:
        given, results = held_as(x, source.dtype), ", ".join(types.values())
        body = "\n".join(all_in_one(f"%{n}", "%x", source, each, rules) for n, each in enumerate(every))
        for text, name in spelled.items():
            body = body.replace(text, name)
        returned = ", ".join(f"%{n}" for n in range(len(every)))
        text = f"{aliases}func.func @main(%x: {types[source]}) -> ({results}) {{\n{body}\n"
        text = optimized(f"{text}return {returned} : {results}\n}}", "ttnn-decompose-layouts,ttnn-deallocate")
        run = simulate(text, inputs=[given], device="blackhole")
        assert (run.fault, run.findings) == (None, ()), source
        expected = {dtype: held_as(given, dtype) for dtype in DTYPES}
        for target, result in zip(every, run.results, strict=True):
            assert result.value.tobytes() == expected[target.dtype].tobytes(), (source, target)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_decomposition_keeps_the_values_in_every_combination(rules):
    specs = {state: decode_type(tensor_type(state)).spec for state in states(DTYPES)}
    x = np.random.default_rng(0).uniform(0, 120, (4, 32)).astype(np.float32)
    expected = {(a, b): held_as(held_as(x, a), b).tobytes() for a, b in product(DTYPES, DTYPES)}

    @cache
    def through(first, *dtypes):
        return reduce(stored, dtypes, held_as(x, first)).tobytes()

    for source, target, is_special in product(specs, specs, (False, True)):
        plan = decompose(Request(specs[source], specs[target], is_special, is_special), rules)
        found = through(source.dtype, *(step.result.dtype for step in plan.steps))
        assert found == expected[source.dtype, target.dtype], (source, target)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_decomposed_ops_run_and_keep_the_values(rules):
    check_conversions(rules, random.Random(rules).sample(states(DTYPES), 3))


def test_a_block_float_loses_small_values_beside_a_large_one():
    x = np.zeros((1, 20), np.float32)
    x[0, :4], x[0, 16:] = [100.3, 0.4, -1.6, 127.9], [0.4, 0.01, np.inf, 0]
    program = Builder(tensor((1, 20), "f32"))
    result = simulate(program.text(program.op("typecast", ["%arg0"], tensor((1, 20), "bfp_bf8"))), inputs=[x])
    value = result.results[0].value[0]
    assert (value[:4].tolist(), value[16:].tolist()) == ([100, 0, -2, 127], [102 / 256, 3 / 256, np.inf, 0])


def test_an_all_in_one_op_takes_the_memory_of_its_steps():
    program = Builder(tensor((64, 64), "f32", tile=False, buf="host"))
    text = program.text(program.op("to_tensor_spec", ["%arg0"], L1))
    whole, split = (
        simulate(each) for each in (text, optimized(text, "ttnn-decompose-layouts,ttnn-deallocate"))
    )
    assert whole.trace.buffer_count == 3
    assert whole.trace.buffer_rows[["address", "bytes_per_bank"]].tolist() == (
        split.trace.buffer_rows[["address", "bytes_per_bank"]].tolist()
    )


def tensors(run):
    buffers = map(run.trace.buffer, range(run.trace.buffer_count))
    return [(each.origin.name, each.freed_at is not None) for each in buffers if not each.origin.circular]


@pytest.mark.parametrize(
    ("shape", "is_view"), [((2, 32, 64), True), ((4, 16, 64), False), ((32, 128), False)]
)
@pytest.mark.parametrize("force", [False, True])
def test_a_reshape_may_share_its_buffer(shape, is_view, force):
    program = Builder(L1)
    view = program.op("reshape", ["%arg0"], tensor(shape))
    program.free("%arg0", force)
    run = simulate(program.text(program.op("neg", [view], tensor(shape))))
    if is_view and force:
        assert (run.fault.kind, run.fault.site.line) == ("use after free", 4)
    else:
        assert tensors(run)[:-1] == ([("%arg0", False)] if is_view else [("%arg0", True), (view, False)])


def test_a_result_occupies_its_destination():
    old = tensor((64, 64), period="2024")
    program = Builder(old)
    destination = program.op("empty", [], old)
    result = program.op("neg", ["%arg0", destination], old)
    x = np.ones((64, 64), np.float32)
    run = simulate(program.text(result, destination), inputs=[x])
    assert tensors(run) == [("%arg0", False), (destination, False)]
    assert [float(each.value.max()) for each in run.results] == [-1, -1]
    program.op("dealloc", [destination])
    assert simulate(program.text(result)).fault.kind == "use after free"
    program.op("dealloc", [result])
    assert "a second time, first on line 4" in simulate(program.text()).fault.message


ROWS_2024 = tensor((64, 64), "f32", tile=False, period="2024")


@pytest.mark.parametrize(
    ("name", "source", "result", "properties", "cause"),
    [
        ("relu", HOST, L1, "", "an operand is on the host"),
        ("from_device", HOST, HOST, "", "its operand is on the host"),
        ("to_device", L1, L1, "", "already on the device"),
        ("to_layout", ROWS_2024, ROWS_2024, "layout = #ttnn.layout<tile>", "tilizes only bf16"),
        ("typecast", ROWS_2024, ROWS_2024, "dtype = #tt.supportedDataTypes<bf16>", "casts only tiled"),
        ("relu", L1, tensor((64, 64), mem="height", corners=[(9, 0, 9, 0)]), "", "outside the device"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("values", [True, False])
def test_constraints(name, source, result, properties, cause, values):
    program = Builder(source)
    fault = simulate(program.text(program.op(name, ["%arg0"], result, properties)), values=values).fault
    assert (fault.kind, fault.op, fault.site.line) == (
        "constraint",
        f"ttnn.{name}",
        2,
    ) and cause in fault.message


def test_unknown_ops_are_accounted_for_without_values():
    text = f"""func.func @main(%x: {L1}) -> {L1} {{
      %a, %b = "ttnn.split_heads"(%x) : ({L1}) -> ({L1}, {L1})
      "ttnn.update_cache"(%a, %b) : ({L1}, {L1}) -> ()
      %c = ttnn.d2m_subgraph @inner ins(%a : {L1}) : {L1}
      "ttnn.deallocate"(%a) : ({L1}) -> ()
      return %c : {L1}
    }}"""
    run = simulate(text, values=False)
    assert tensors(run) == [("%x", False), ("%a", True), ("%b", False), ("%c", False)]
    assert [each.op for each in run.trace.unknown_scratch] == ["ttnn.split_heads", "ttnn.d2m_subgraph"]
    assert [each.message for each in run.findings if "leak" in each.message] == [
        "leak: %b is never freed (2,048 bytes in each bank of L1)"
    ]
    assert "a run without values" in simulate(text).fault.message
    assert run_on_device(text, None, None).fault is None


@pytest.mark.parametrize(("core", "values"), list(product(["ttcore", "tt"], [True, False])))
def test_a_cached_function_runs_once_and_may_call_the_host(core, values):
    rows, plain = tensor((64, 64), "f32", tile=False, buf="host"), "tensor<64x64xf32>"
    text = f"""{core}.device_module {{ builtin.module {{
      func.func @prepare(%w: {rows}) -> {L1} attributes {{tt.function_type = "const_eval"}} {{
        %0 = call @hoisted(%w) : ({rows}) -> {rows}
        %ready = "ttnn.to_tensor_spec"(%0) : ({rows}) -> {L1}
        return %ready : {L1}
      }}
      func.func @forward(%w: {rows}) -> {L1} {{
        %0 = {core}.load_cached(@prepare, [%w]) : ({rows}) -> {L1}
        "ttnn.deallocate"(%0) <{{force = false}}> : ({L1}) -> ()
        %1 = {core}.load_cached(@prepare, [%w]) : ({rows}) -> {L1}
        %sum = "ttnn.add"(%1, %1) : ({L1}, {L1}) -> {L1}
        return %sum : {L1}
      }}
      func.func private @hoisted({rows}) -> {rows}
    }} }}
    {core}.cpu_module {{ builtin.module {{
      func.func @hoisted(%w: {plain}) -> {plain} {{
        %0 = arith.negf %w : {plain}
        return %0 : {plain}
      }}
    }} }}"""
    run = simulate(text, inputs=[np.full((64, 64), 1.5, np.float32)], values=values)
    assert (run.function, run.fault, run.findings) == ("forward", None, ())
    assert tensors(run) == [("%ready (step 1)", True), ("%ready", False), ("%sum", False)]
    assert not values or (run.results[0].value == -3).all()
