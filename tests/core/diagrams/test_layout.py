import pickle
from dataclasses import replace

import pytest

from irlens.core.diagrams import dot
from irlens.core.diagrams.folding import MOST_VISIBLE
from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.catalog import VIEWS
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.layout import Focus
from irlens.core.records.source import Site
from support.diagrams import LANES, flaws, long_function, random_diagram, within
from support.tools import cases


def cards_of(diagram, focus=None):
    return {card.id: card for card in lay_out(diagram, focus).cards}


def chain(names, **fields):
    nodes = tuple(Node(name, name, site=Site(at, at + 1)) for at, name in enumerate(names))
    return Diagram("Chain", nodes, edges=tuple(map(Edge, names, names[1:])), **fields)


@pytest.mark.parametrize("lanes", [False, True])
def test_nothing_overlaps_or_is_lost_in_generated_diagrams(lanes):
    for seed in range(120):
        diagram = random_diagram(seed, lanes=lanes)
        assert flaws(diagram, lay_out(diagram)) == [], seed


def test_a_graph_that_defeats_the_first_settings_is_laid_out_quietly(capfd):
    diagram = random_diagram(333, size=30)
    assert flaws(diagram, lay_out(diagram)) == []
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("path", cases("fusion/*.mlir"))
def test_nothing_overlaps_in_real_dataflow(path):
    diagram = VIEWS["dataflow"].load().draw(ViewRequest(path.read_text()))
    assert flaws(diagram, lay_out(diagram)) == []


def test_text_never_reaches_graphviz(monkeypatch):
    sources, run = [], dot._run_dot
    monkeypatch.setattr(dot, "_run_dot", lambda text: run(sources.append(text) or text))
    odd = 'SECRET"]; }'
    nodes = (Node(odd, odd, (Line(odd),), box="b" + odd), Node("z", odd))
    lay_out(Diagram(odd, nodes, (Box("b" + odd, odd),), (Edge(odd, "z", odd),)))
    assert sources and "SECRET" not in "".join(sources)


@pytest.mark.parametrize(("direction", "axis"), [("down", "y"), ("right", "x")])
def test_edges_order_their_ends_unless_told_not_to(direction, axis):
    diagram = chain("abc", direction=direction)
    diagram = replace(diagram, edges=(*diagram.edges, Edge("c", "a", "again", ranks=False)))
    places = [getattr(card.rect, axis) for card in lay_out(diagram).cards]
    assert places[0] < places[1] < places[2]
    assert flaws(diagram, lay_out(diagram)) == []


def test_nodes_lie_in_their_lanes_in_the_given_order():
    diagram = chain("abcd", direction="right", lanes=LANES)
    lanes = dict(zip("abcd", ("L1", "host", "DRAM", "host"), strict=True))
    layout = lay_out(replace(diagram, nodes=tuple(replace(n, lane=lanes[n.id]) for n in diagram.nodes)))
    bands = {band.name: band.rect for band in layout.bands}
    assert sorted(bands, key=lambda name: bands[name].y) == list(LANES)
    assert all(within(card.rect, bands[lanes[card.id]]) for card in layout.cards)


def test_unconnected_parts_fill_a_page_and_not_a_strip():
    layout = lay_out(Diagram("Many", tuple(Node(str(n), "memref.global") for n in range(200))))
    assert 1 < layout.width / layout.height < 2.5


def test_a_huge_line_is_elided_and_kept_in_the_tooltip():
    text = "tensor<" + "4x" * 50_000 + "f32>"
    (card,) = lay_out(Diagram("Wide", (Node("a", "op", (Line(text),)),))).cards
    assert card.rect.width < 450 and card.face.rows[-1].text.endswith("f32>")
    assert text in card.tooltip


def test_a_long_function_is_collapsed_and_opens_down_to_any_op():
    diagram, focus, wanted = long_function(10_000), Focus(), 7777
    for _ in range(3):
        layout = lay_out(diagram, focus)
        assert len(layout.cards) <= MOST_VISIBLE
        shown = [op for card in layout.cards for op in (*card.covers, *([card.site.op] if card.site else []))]
        assert sorted(shown) == list(range(10_001))
        focus = Focus(expanded=focus.expanded | {card.id for card in layout.cards if wanted in card.covers})
    assert f"n{wanted}" in {card.id for card in layout.cards}
    assert pickle.loads(pickle.dumps(layout)) == layout


def test_a_tangle_keeps_every_edge():
    diagram = long_function(150, reach=150)
    assert flaws(diagram, lay_out(diagram)) == []


def test_boxes_nested_very_deep_collapse():
    boxes = tuple(Box(str(n), "scf.for", parent=str(n - 1) if n else None) for n in range(3000))
    assert lay_out(Diagram("Deep", boxes=boxes)).cards[-1].kind == "collapsed"


def test_collapsing_a_box_gathers_its_edges():
    nodes = (Node("a", "a"), Node("b", "b", site=Site(5, 5), box="loop"), Node("c", "c", box="loop"))
    edges = (Edge("a", "b", "f32"), Edge("a", "c", "i32"), Edge("b", "c"))
    layout = lay_out(Diagram("", nodes, (Box("loop", "loop"),), edges), Focus(collapsed=frozenset({"loop"})))
    assert [(route.source, route.target, route.label) for route in layout.routes] == [
        ("a", "loop", ("2 edges",))
    ]
    assert {card.id: card.covers for card in layout.cards} == {"a": (), "loop": (5,)}


def test_isolating_keeps_two_steps_each_way():
    assert set(cards_of(chain("abcdefg"), Focus(isolate=3))) == set("bcdef")
    layout = lay_out(chain("abcdefg"), Focus(isolate=99))
    assert len(layout.cards) == 7 and layout.focus.isolate is None


def test_the_legend_names_only_the_roles_in_use():
    diagram = Diagram(
        "", (Node("a", "a", role=Role.GOOD),), legend=((Role.GOOD, "legal"), (Role.BAD, "illegal"))
    )
    assert lay_out(diagram).legend == ((Role.GOOD, "legal"),)
