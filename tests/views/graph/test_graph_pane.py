import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from irlens.core.diagrams.layout import lay_out
from irlens.core.records.diagram import AddPass, Box, Diagram, Edge, Node
from irlens.core.records.source import Diagnostic, Site
from irlens.views import painting
from irlens.views.graph.pane import GraphPane
from irlens.views.graph.scene import GraphScene, button_rect, toggle_rect
from irlens.views.style import apply_theme
from irlens.views.theme import DARK, ui_font
from support.diagrams import long_function, random_diagram

FUSE = AddPass("fuse-producers{level=1}", "Fuse here")
DIAGRAM = Diagram(
    "Dataflow",
    (
        Node("fill", "linalg.fill", site=Site(1, 2), covers=(0,), action=FUSE),
        Node("matmul", "linalg.matmul", site=Site(3, 4), box="loop"),
    ),
    (Box("loop", "scf.for", site=Site(2, 3)),),
    (Edge("fill", "matmul", "8×8 f32"),),
)


@pytest.fixture
def pane(qtbot):
    pane = GraphPane()
    qtbot.addWidget(pane)
    pane.resize(700, 500)
    pane.show()
    pane.focus_changed.connect(lambda focus: pane.show_layout(lay_out(DIAGRAM, focus)))
    pane.show_layout(lay_out(DIAGRAM))
    return pane


def card(pane, id):
    return next(card for card in pane.scene.layout.cards if card.id == id)


def test_a_large_graph_opens_on_its_function_and_not_on_the_globals_before_it(pane):
    globals_ = [Node(f"g{n}", "util.global @a_long_name", site=Site(n, n + 1)) for n in range(12)]
    ops = [Node(f"n{n}", "arith.addi", site=Site(20 + n, 21 + n), box="f") for n in range(40)]
    edges = tuple(Edge(f"n{n}", f"n{n + 1}") for n in range(39))
    diagram = Diagram("Dataflow", (*globals_, *ops), (Box("f", "func.func", site=Site(19, 20)),), edges)
    pane.show_layout(lay_out(diagram), keep_view=False)
    assert pane.canvas.visible_rect().contains(QRectF(*card(pane, "n0").rect))


def click(qtbot, pane, rect):
    point = pane.canvas.mapFromScene(QRectF(*rect).center())
    qtbot.mouseClick(pane.canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)


def selected(pane):
    return [card.id for card in pane.scene.selected]


def test_a_click_selects_and_the_button_adds_its_pass(qtbot, pane):
    with qtbot.waitSignal(pane.site_selected) as chosen:
        click(qtbot, pane, card(pane, "matmul").rect)
    assert chosen.args == [Site(3, 4)] and selected(pane) == ["matmul"]
    with qtbot.waitSignal(pane.pass_requested) as asked:
        click(qtbot, pane, button_rect(card(pane, "fill")))
    assert asked.args == [FUSE]


def test_a_hidden_op_lights_what_holds_it(qtbot, pane):
    with qtbot.assertNotEmitted(pane.site_selected):
        pane.select(Site(0, 1))
    assert selected(pane) == ["fill"]
    pane.select(Site(40, 5), ancestors=(39, 3, 2))
    assert selected(pane) == ["matmul"]
    click(qtbot, pane, toggle_rect(card(pane, "loop")))
    assert card(pane, "loop").kind == "collapsed" and selected(pane) == ["loop"]
    click(qtbot, pane, toggle_rect(card(pane, "loop")))
    assert selected(pane) == ["matmul"]


def test_isolation_follows_the_selection_until_it_is_ended(pane):
    pane.select(Site(1, 2))
    pane.toggle_isolate()
    assert "neighbourhood of linalg.fill" in pane.note.text()
    pane.select(Site(3, 4))
    assert "neighbourhood of linalg.matmul" in pane.note.text()
    pane.toggle_isolate()
    assert pane.focus_state.isolate is None and not pane.note.isVisible()


def test_dragging_pans_and_a_new_layout_keeps_the_view(qtbot, pane):
    pane.canvas.zoom(2)
    viewport, start = pane.canvas.viewport(), pane.canvas.visible_rect()
    with qtbot.assertNotEmitted(pane.site_selected):
        qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=QPoint(300, 300))
        qtbot.mouseMove(viewport, QPoint(300, 256))
        qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=QPoint(300, 256))
    moved = pane.canvas.visible_rect()
    assert moved.y() - start.y() == pytest.approx(44 / pane.canvas.magnification)
    pane.show_layout(lay_out(long_function(30)))
    assert pane.canvas.visible_rect() == moved


def test_zoom_keeps_the_point_under_the_pointer(pane):
    before = pane.canvas.mapToScene(QPoint(300, 200))
    pane.canvas.zoom(2, QPointF(300, 200))
    assert (pane.canvas.mapToScene(QPoint(300, 200)) - before).manhattanLength() < 1


def test_fit_shows_everything_and_drops_text_that_cannot_be_read(pane):
    pane.canvas.fit()
    assert pane.canvas.magnification < 1.2
    pane.show_layout(lay_out(long_function(200)), keep_view=False)
    assert pane.scene.shows_text
    pane.select(Site(180, 181))
    assert pane.canvas.visible_rect().contains(QRectF(*card(pane, "n180").rect))
    pane.canvas.fit()
    assert pane.canvas.visible_rect().contains(pane.scene.bounds) and not pane.scene.shows_text


def test_marks_join_the_legend_and_survive_a_change_of_theme(pane):
    pane.set_marks({3: "added", 0: "added"})
    try:
        apply_theme("dark")
        assert pane.scene.backgroundBrush().color() == DARK.surface
    finally:
        apply_theme("light")
    assert [key.text for key in pane.legend.keys] == ["added by this pass", "changed by this pass"]


def test_empty_and_error_states_say_why(pane):
    pane.show_layout(lay_out(Diagram("Loops", empty="There are no loops.")))
    assert pane.placeholder.detail.text() == "There are no loops." and pane.scene is None
    pane.show_error(Diagnostic("expected <b>", 3, 7, "a.mlir"))
    assert pane.placeholder.detail.text() == "a.mlir:3:7: error: expected <b>"
    assert pane.placeholder.detail.textFormat() == Qt.TextFormat.PlainText


def test_a_tooltip_stays_text(qapp):
    document = QTextDocument()
    document.setHtml(painting.plain_tooltip("tensor<i1> &amp; <img src=x>\nnext"))
    assert document.toPlainText() == "tensor<i1> &amp; <img src=x>\nnext"


@pytest.fixture(params=["monospaced", "proportional"])
def any_font(request, qapp, monkeypatch):
    def forget():
        for cached in (painting.picture_font, painting.font_metrics, painting.squeeze):
            cached.cache_clear()

    if request.param == "proportional":
        monkeypatch.setattr(painting, "mono_font", ui_font)
    forget()
    yield
    forget()


def test_text_stays_inside_its_card_or_label(any_font):
    for seed in range(15):
        layout = lay_out(random_diagram(seed))
        scene = GraphScene(layout)
        rooms = [card.rect._replace(height=card.face.height) for card in layout.cards]
        rooms += [route.label_rect for route in layout.routes if route.label_rect]
        texts = [item for item in scene.items() if isinstance(item, QGraphicsSimpleTextItem)]
        assert len(texts) >= len(rooms)
        for item in texts:
            inked = item.sceneBoundingRect().adjusted(0, 3, 0, -3)
            assert any(QRectF(*room).contains(inked) for room in rooms), item.text()


def test_a_graph_opens_readable_and_follows_the_selection_until_it_is_moved(pane):
    pane.show_layout(lay_out(long_function(20)), keep_view=False)
    assert pane.canvas.magnification >= 0.6
    pane.show_layout(lay_out(long_function(200)))
    pane.select(Site(180, 181), reveal=False)
    assert pane.canvas.visible_rect().contains(QRectF(*card(pane, "n180").rect))
    pane.zoom_in()
    before = pane.canvas.visible_rect()
    pane.select(Site(3, 4), reveal=False)
    assert pane.canvas.visible_rect() == before
