import re
from itertools import pairwise

import pytest

from irlens.core.diagrams.layout import lay_out
from irlens.core.diagrams.sight import revealing
from irlens.core.explain.pictures import diagram_of
from irlens.core.reading.layers.hierarchy import layers_of
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.layout import Focus
from irlens.core.simulator.layer_spans import with_layer_spans
from irlens.core.simulator.run import simulate
from support.models import Writer, residual_chain, transformer
from support.tools import cases


def picture(text, view="dataflow", focus=None):
    return lay_out(diagram_of(view, ViewRequest(text), focus), focus)


def titles(layout):
    return [f"{card.face.title} {card.face.badge}".strip() for card in layout.cards if card.layer]


def rows(layout, title):
    return [row.text for card in layout.cards if card.face.title == title for row in card.face.rows]


def arrows(layout):
    names = {card.id: card.face.title for card in layout.cards}
    return {(names[route.source], names[route.target]) for route in layout.routes}


def test_the_first_picture_draws_a_repeated_block_once():
    layout = picture(transformer(12))
    assert titles(layout) == ["mask", "layer ×12", "attention", "feed-forward", "head"]
    assert {("mask", "layer"), ("layer", "head"), ("from mask", "attention")} <= arrows(layout)
    assert rows(layout, "feed-forward") == ["linear, gelu", "8×16 → 8×16", "3 ops · 2 KiB of weights"]


def test_revealing_an_op_draws_its_repeat_with_the_same_neighbours():
    text = transformer(6)
    layers = layers_of(outline_of(text))
    op = layers.named("layer.3 query").vertices[0].op.index
    layout = picture(text, focus=revealing(layers, Focus(), op))
    assert "drawn: layer.3" in rows(layout, "layer")
    assert [
        card.face.title for card in layout.cards if card.kind == "node" and card.site and card.site.op == op
    ] == ["nn.matmul"]
    assert {("nn.embedding", "layer"), ("layer", "head")} <= arrows(layout)


def test_one_layer_stands_alone_between_its_neighbours():
    layout = picture(transformer(3, "weights"), focus=Focus(layer="blocks.1/mlp"))
    assert titles(layout) == ["mlp", "up", "down"]
    assert {("from norm2", "mlp"), ("mlp", "to add")} <= arrows(layout)
    assert "down.weight 16×16 f32, 1 KiB" in rows(layout, "nn.matmul")


def test_fills_and_empties_fold_and_a_generic_says_what_it_does():
    layout = picture(residual_chain(1))
    assert [card.face.title for card in layout.cards[2:-1]] == ["linalg.matmul", "relu", "linalg.add"]


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("%c = arith.cmpf ugt, %in, %zero : f32\n%max = arith.select %c, %in, %zero : f32", "relu"),
        ("%c = arith.cmpf olt, %in, %zero : f32\n%max = arith.select %c, %in, %zero : f32", "min"),
        ("%c = arith.cmpf ugt, %in, %zero : f32\n%max = arith.select %c, %out, %in : f32", "compare, select"),
        ("%n = arith.negf %in : f32\n%e = math.exp %n : f32\n%s = arith.addf %e, %one : f32\n"
         "%max = arith.divf %in, %s : f32", "silu"),
        ("%n = arith.negf %in : f32\n%e = math.exp %n : f32\n%s = arith.addf %e, %one : f32\n"
         "%max = arith.divf %one, %s : f32", "sigmoid"),
    ],
)  # fmt: skip
def test_the_wiring_of_a_body_decides_its_label(body, title):
    text = residual_chain(1).replace("%max = arith.maximumf %in, %zero : f32", body)
    assert title in [card.face.title for card in picture(text).cards]


def test_a_reduction_names_its_dimensions():
    text = (
        residual_chain(1)
        .replace("maximumf %in, %zero", "addf %in, %out")
        .replace('"parallel"]', '"reduction"]')
    )
    assert "sum over d1" in [card.face.title for card in picture(text).cards]


def test_frees_and_wrappers_leave_no_trace():
    text = """func.func @f(%x: !torch.vtensor<[2,?],f32>) {
      %w = torch.operator "onnx.Constant"() {value = dense_resource<fc.bias> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32>
      %y = torch.operator "onnx.Add"(%x, %w) : (!torch.vtensor<[2,?],f32>, !torch.vtensor<[4],f32>) -> !torch.vtensor<[2,4],f32>
      "ttnn.deallocate"(%x) : (!torch.vtensor<[2,?],f32>) -> ()
      return %y : !torch.vtensor<[2,4],f32>
    }"""  # noqa: E501
    layout = picture(text)
    assert arrows(layout) == {("%x", "onnx.Add"), ("onnx.Add", "func.return")}
    assert rows(layout, "onnx.Add") == ["fc.bias 4 f32, 16 B"]
    assert {route.label for route in layout.routes} == {("2×? f32",), ("2×4 f32",)}


def test_findings_are_counted_on_layers_and_colour_them():
    layout = picture(re.sub(r"(matmul .*outs\(%f)\d+", r"\g<1>0", residual_chain(20)), "buffers")
    assert "21 × conflict, 21 KiB" in rows(layout, "residual block")
    assert {card.face.title: card.heat for card in layout.cards if card.heat is not None} == {
        "linear, relu": 1,
        "add": 0.5,
    }


@pytest.mark.parametrize("view", ["loops", "fusion"])
def test_other_views_open_on_layers(view):
    assert titles(picture(residual_chain(20), view)) == ["residual block ×20", "linear, relu", "add"]


def test_a_view_with_nothing_to_show_says_why_inside_a_layer_too():
    assert "no loops" in picture(transformer(3), "loops", Focus(layer="layer.1")).empty


def test_a_figure_colours_the_layers_or_says_why_not():
    layout = picture(residual_chain(8), focus=Focus(figure="flop"))
    assert f"FLOP: {(2 * 16**3 + 16**2) / 1000:.3g}" in rows(layout, "linear, relu")[-1]
    unknown = picture(transformer(3), focus=Focus(figure="flop"))
    assert "not known" in unknown.note
    assert all(card.heat is None for card in unknown.cards)


def test_a_long_chain_breaks_into_columns_and_keeps_its_edges():
    model, x = Writer(), "%x"
    for number in range(24):
        x = model.weighted(f"layer_{'abcdefghijklmnopqrstuvwx'[number]}", x, "w")
    layout = picture(model.function(x))
    nodes = [card for card in layout.cards if card.kind == "node"]
    assert len(layout.routes) == len(nodes) - 1
    assert layout.height < 1100


def test_a_run_marks_its_layers_in_time():
    text = residual_chain(6)
    run = with_layer_spans(simulate(text, values=False), text)
    assert [span.name for span in run.layers] == [f"residual block.{number}" for number in range(6)]
    assert [span.start for span in run.layers[1:]] == [span.end for span in run.layers[:-1]]


def test_export_draws_one_layer_without_buttons(irlens, tmp_path):
    (path := tmp_path / "in.mlir").write_text(residual_chain(20))
    assert irlens("export", "fusion", path, "--layer", "block 3", "-o", tmp_path / "out.svg").status == 0
    drawn = (tmp_path / "out.svg").read_text()
    assert "residual block.3" in drawn
    assert "Merge into one op" in drawn
    assert "Fuse here" not in drawn
    missing = irlens("export", "dataflow", path, "--layer", "nowhere", "-o", tmp_path / "out.svg")
    assert (missing.status, "no layer named 'nowhere'" in missing.err) == (1, True)


@pytest.mark.parametrize("path", [*cases("models/*.mlir"), *cases("tenstorrent/models/*.mlir")])
def test_each_real_model_can_be_read_on_one_screen(path):
    layout = picture(path.read_text())
    assert len(layout.cards) <= 60
    assert min(1920 / layout.width, 1080 / layout.height) > 0.75


def test_the_caches_of_a_decoder_are_one_box():
    model, x = Writer(), "%x"
    caches = [f"%cache{number}" for number in range(30)]
    for cache in caches:
        x = model.op("add", x, model.weighted("matmul", model.op("matmul", model.op("gelu", x), cache), ""))
    text = model.function(x, ("%x", *caches, "%weight")).replace(
        "%weight: tensor<8x16xf32>",
        "%weight: tensor<8xf32> {tt.argument_type = #tt.argument_type<parameter>}",
    )
    inputs = [(card.face.title, card.face.badge) for card in picture(text).cards if card.face.title[0] == "%"]
    assert inputs == [("%x", ""), ("%cache0, …", "×30")]


def test_a_later_repeat_names_the_shape_that_it_takes():
    types = [f"tensor<8x{16 << n}xf32>" for n in range(7)]
    lines = []
    for n, (given, made) in enumerate(pairwise(types)):
        lines += [
            f"%w{n} = arith.constant dense_resource<__elided__> : tensor<16x16xf32>",
            f'%a{n} = "nn.matmul"(%x{n}, %w{n}) : ({given}, tensor<16x16xf32>) -> {made}',
            f'%b{n} = "nn.relu"(%x{n}) : ({given}) -> {given}',
            f'%x{n + 1} = "nn.add"(%a{n}, %b{n}) : ({made}, {given}) -> {made}',
        ]
    text = "\n".join([f"func.func @main(%x0: {types[0]}) {{", *lines, f"return %x6 : {types[6]}", "}"])
    layers = layers_of(outline_of(text))
    (third,) = (op.index for op in layers.outline.ops if op.line == 12)
    diagram = diagram_of("dataflow", ViewRequest(text), revealing(layers, Focus(), third))
    assert [node.title for node in diagram.nodes if node.title.startswith("in ")] == ["in 8×64"]
