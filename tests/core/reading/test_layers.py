import json
import random

import pytest

from irlens.core.explain.search import search
from irlens.core.reading.layers.hierarchy import layers_of
from irlens.core.reading.scanner import outline_of
from irlens.core.records.examples import example
from irlens.core.records.source import InputError
from support.models import Writer, residual_chain, transformer
from support.tools import case


def layers_in(text):
    return layers_of(outline_of(text))


def top(text):
    return [(each.name, each.repeats) for each in layers_in(text).models[0].root.children]


def names(layer):
    return [each.name for each in layer.split()]


@pytest.mark.parametrize("evidence", ["", "stacks"])
def test_a_transformer_is_found_from_its_graph(evidence):
    text = transformer(5, evidence)
    assert top(text) == [("mask", 1), ("layer", 5), ("head", 1)]
    third = layers_in(text).named("layer.2")
    assert names(third) == ["norm", "attention", "add", "norm", "feed-forward", "add"]
    assert names(third.children[0])[:3] == ["query", "key", "value"]


@pytest.mark.parametrize("evidence", ["scopes", "weights"])
def test_the_exporters_names_come_first(evidence):
    text = transformer(3, evidence)
    assert ("blocks", 3) in top(text)
    assert names(layers_in(text).named("blocks.1")) == ["norm1", "attn", "add", "norm2", "mlp", "add"]


@pytest.mark.parametrize("evidence", ["", "weights"])
@pytest.mark.parametrize(("odd", "repeats"), [(0, [1, 6]), (3, [3, 1, 3]), (6, [6, 1])])
def test_a_block_that_differs_stands_out(evidence, odd, repeats):
    layers = layers_in(transformer(7, evidence, odd))
    blocks = [each for each in layers.models[0].root.children if each.size > 10]
    assert [each.repeats for each in blocks] == repeats
    assert [(each.name[-1], each.differs) for each in blocks if each.differs] == [
        (str(odd), "tanh in place of gelu")
    ]


def test_equal_ops_with_other_edges_are_no_repeat():
    model, x = Writer(), "%x"
    for skips_both in (True, True, True, False):
        first = model.weighted("conv2d", x, "a")
        second = model.weighted("conv2d", first, "b")
        x = model.op("add", model.op("mul", second, first if skips_both else x), x)
    found = layers_in(model.function(x)).models[0].root.children
    assert [(each.repeats, each.differs) for each in found] == [(3, ""), (1, "is wired differently")]


def cell(model, x):
    return model.op("relu", model.weighted("batch_norm", model.weighted("conv2d", x, "c"), "n"))


def test_runs_that_each_start_with_a_wider_block_are_stages():
    model = Writer()
    x = model.op("max_pool", cell(model, "%x"))
    for blocks in (3, 4, 6):
        for number in range(blocks):
            path = cell(model, cell(model, x))
            x = model.op("relu", model.op("add", path, x if number else model.weighted("conv2d", x, "s")))
    text = model.function(model.weighted("matmul", model.op("mean", x), "fc"))
    assert [name for name, _ in top(text)] == ["stem", "stage.0", "stage.1", "stage.2", "head"]
    assert [each.repeats for each in layers_in(text).named("stage.2").children] == [1, 5]


def test_the_skips_of_a_u_net_do_not_hide_its_levels():
    model, x, skips = Writer(), "%x", []
    for _ in range(4):
        skips.append(cell(model, x))
        x = model.op("max_pool", skips[-1])
    x = model.weighted("matmul", x, "bottom")
    for _ in range(4):
        x = cell(model, model.op("concat", model.op("upsample", x), skips.pop()))
    assert [count for _, count in top(model.function(x)) if count > 1] == [4, 4]


def test_a_decoder_repeats_though_each_layer_reads_the_encoder():
    model = Writer()
    memory, x = model.weighted("embedding", "%x", "e"), model.weighted("embedding", "%y", "f")
    for _ in range(3):
        memory = model.op("add", memory, model.attention(memory, "%mask"))
    for _ in range(5):
        x = model.op("add", x, model.attention(x, "%mask"))
        q, k, v = (model.weighted("matmul", each, "p") for each in (x, memory, memory))
        x = model.op("add", x, model.weighted("matmul", model.op("attention", q, k, v), "o"))
    text = model.function(x, ("%x", "%y", "%mask"))
    assert [count for _, count in top(text) if count > 1] == [3, 5]


def test_call_stacks_gather_ops_that_do_not_repeat():
    model, x = Writer("stacks"), "%x"
    for function, ops in (("smooth", "abc"), ("sharpen", "de")):
        for name in ops:
            model.scope = [f"call_{function}", function]
            x = model.op(name, x)
    assert top(model.function(x)) == [("smooth", 1), ("sharpen", 1)]


def test_layers_that_share_one_weight_repeat():
    model, x = Writer(), "%x"
    for _ in range(9):
        x = model.op("add", x, model.op("relu", model.op("matmul", x, "%w")))
    assert top(model.function(x, ("%x", "%w"))) == [("residual block", 9)]


def test_a_bare_name_on_several_ops_is_a_layer():
    model, x = Writer(), "%x"
    for name, activation in (("encode", "relu"), ("decode", "tanh")):
        start, x = len(model.lines), model.op(activation, model.weighted("matmul", x, "w"))
        model.lines[start:] = [f'{line} loc("{name}")' for line in model.lines[start:]]
    assert top(model.function(x)) == [("encode", 1), ("decode", 1)]


def test_weights_that_are_arguments_are_told_from_the_input():
    model, x = Writer(), "%x"
    for number in range(6):
        x = model.op("relu", model.op("matmul", x, model.op("transpose", f"%w{number}")))
    text = model.function(x, [*(f"%w{number}" for number in range(6)), "%x"])
    assert top(text) == [("linear, relu", 6)]
    assert [each.is_data for each in layers_in(text).models[0].graph.arguments] == [False] * 6 + [True]


@pytest.mark.parametrize(
    "pipeline",
    ["cse", "tile-linalg{sizes=8,8}", "tile-linalg{sizes=8,8},one-shot-bufferize,buffer-deallocation"],
)
def test_the_layers_outlast_lowering(irlens, tmp_path, pipeline):
    (path := tmp_path / "in.mlir").write_text(residual_chain(6))
    found = json.loads(irlens("explain", "dataflow", path, "-p", pipeline, "--json").out)["layers"]
    assert [(each["name"], each["repeats"]) for each in found if each["parent"] is None] == [
        ("residual block", 6)
    ]


def test_a_run_is_one_entry_that_counts_one_repeat(irlens, tmp_path):
    (path := tmp_path / "in.mlir").write_text(residual_chain(3))
    run, inner = json.loads(irlens("explain", "dataflow", path, "--json").out)["layers"]
    assert (run["repeats"], run["first_line"], run["last_line"]) == (3, 6, 30)
    assert (inner["name"], inner["parent"], inner["first_line"], inner["last_line"]) == (
        "linear, relu",
        0,
        6,
        11,
    )


def test_an_op_has_its_layers_and_a_name_its_ops():
    layers = layers_in(transformer(3))
    query = layers.named("layer 2 query")
    weight, product = sorted(layers.ops_in(query))
    assert [each.name for each in layers.around(weight)] == ["layer", "layer.2", "attention", "query"]
    assert layers.outline.ops[product].name == "nn.matmul"
    with pytest.raises(InputError, match="did you mean 'attention'"):
        layers.named("atention")


@pytest.mark.parametrize("seed", range(30))
def test_every_op_of_any_graph_is_in_one_place(seed):
    chance = random.Random(seed)
    model, values = Writer(chance.choice(["", "scopes", "weights", "stacks"])), ["%x"]
    for number in range(chance.randrange(2, 150)):
        model.scope = [f"m.{number // 9}", f"part{chance.randrange(2)}"]
        near = [chance.choice(values[-chance.choice([1, 1, 3, 50]) :]) for _ in range(2)]
        name = chance.choice(
            ["matmul", "conv2d", "add", "mul", "relu", "softmax", "reshape", "sum", "cos", "odd"]
        )
        is_weighted = name in ("matmul", "conv2d") and chance.random() < 0.7
        operands = near if name in ("add", "mul", "matmul") else near[:1]
        values.append(model.weighted(name, near[0], "w") if is_weighted else model.op(name, *operands))
    layers = layers_in(model.function(values[-1]))
    root = layers.models[0].root
    assert root.vertices == layers.models[0].graph.data
    for layer in (root, *root.walk()):
        inside = [vertex for child in layer.children for vertex in child.vertices]
        assert len(set(inside)) == len(inside)
        assert set(inside) <= set(layer.vertices)
    paths = [layer.path for layer in root.walk()]
    assert len(set(paths)) == len(paths)


@pytest.mark.parametrize(
    ("name", "repeats"),
    [
        *((f"bert.{kind}", 4) for kind in ("torch", "linalg")),
        *((f"llama.{kind}", 3) for kind in ("torch", "linalg")),
        *((f"minilm-full.{kind}", 6) for kind in ("onnx", "linalg")),
    ],
)
def test_real_transformers_show_one_block(name, repeats):
    assert [count for _, count in top(case(f"models/{name}.mlir").read_text()) if count > 1] == [repeats]


def test_each_of_many_functions_has_layers_under_its_own_name():
    text = "".join(transformer(3 if number else 2).replace("@main", f"@f{number}") for number in range(20))
    layers = layers_in(text)
    assert len(layers.drawn) == 20
    paths = [layer.path for layer in layers.walk()]
    assert len(set(paths)) == len(paths) and "@f19/layer.2/attention/query" in paths
    assert layers.named("f19 layer 2 query").path == "@f19/layer.2/attention/query"
    assert layers.named("layer", "f0").repeats == 2


def test_in_a_library_of_functions_the_largest_have_layers_and_the_others_when_asked():
    kernels = [residual_chain(9).replace("@main", f"@f{number}") for number in range(300)]
    layers = layers_in(text := "".join(kernels) + transformer(3))
    assert (len(layers.models), layers.models[-1].root.name) == (16, "@main")
    assert [each.repeats for each in layers.models_of("f299")[0].root.children] == [9]
    with pytest.raises(InputError, match="not searched: 285 smaller functions"):
        layers.named("decoder")
    assert "not searched in 285 functions" in search(text, "query")[-1].title
    assert not search(text, "query", "f299")


@pytest.mark.parametrize("pipeline", ["cse", "fit-to-device"])
def test_the_layers_of_the_example_outlast_fusion(irlens, tmp_path, pipeline):
    (path := tmp_path / "in.mlir").write_text(example("transformer").text)
    found = json.loads(irlens("explain", "dataflow", path, "-p", pipeline, "--json").out)["layers"]
    assert [each["repeats"] for each in found if each["parent"] is None] == [2]
    assert "attention" in [each["name"] for each in found if each["parent"] == 0]
