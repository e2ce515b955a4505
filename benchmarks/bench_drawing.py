"""Large graphs and long traces stay quick to lay out, pan and scrub."""

from collections.abc import Iterator
from itertools import count

from measure import FRAME, Ratio, best_time, empty_window_time

from irlens.app.qt import start_qt
from irlens.core.diagrams.layout import lay_out
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node
from irlens.core.records.layout import Focus
from irlens.core.records.source import Site
from irlens.core.simulator.run import simulate

_ALLOCATING_LOOP = """
func.func @main() {
  affine.for %i = 0 to 100000 {
    %tile = memref.alloc() : memref<64xf32, 1>
    memref.dealloc %tile : memref<64xf32, 1>
  }
  return
}
"""


def _function(ops: int) -> Diagram:
    nodes = tuple(
        Node(str(n), "linalg.add", (Line(f"%{n}"),), site=Site(n, n + 1), box="f") for n in range(ops)
    )
    edges = (
        Edge(str(n - back), str(n), "64 f32")
        for n in range(ops)
        for back in (1, 4)
        if n >= back and n % back == 0
    )
    return Diagram("Dataflow", nodes, (Box("f", "@main"),), tuple(edges))


def _opened_at(diagram: Diagram, op: int) -> Focus:
    focus = Focus()
    while hiding := {card.id for card in lay_out(diagram, focus).cards if op in card.covers}:
        focus = Focus(expanded=focus.expanded | hiding)
    return focus


def measure() -> Iterator[Ratio]:
    application = start_qt(offscreen=True)
    from irlens.views.device.pane import DevicePane
    from irlens.views.graph.pane import GraphPane

    whole, long = _function(490), _function(10_000)
    focus = _opened_at(long, 5000)
    opening = best_time(lambda: lay_out(long, focus))
    yield Ratio(
        "laying out an opened part of 10,000 ops / a graph of 490",
        opening,
        best_time(lambda: lay_out(whole)),
        1,
    )

    graph, device, ticks = GraphPane(), DevicePane(), count(1)
    graph.resize(900, 700)
    graph.show()
    graph.show_layout(lay_out(whole))
    device.resize(1366, 230)
    device.show()
    device.show_run(simulate(_ALLOCATING_LOOP, values=False))
    application.processEvents()

    def pan() -> None:
        for _ in range(20):
            graph.canvas.verticalScrollBar().setValue(next(ticks) * 30)
            graph.canvas.viewport().repaint()

    def scrub() -> None:
        for _ in range(20):
            device.go_to(next(ticks) * 1001)
            application.processEvents()

    empty = empty_window_time()
    yield Ratio("a frame of panning 490 nodes / an empty window", best_time(pan) / 20, empty, FRAME)
    yield Ratio("a frame of scrubbing 200,000 events / an empty window", best_time(scrub) / 20, empty, FRAME)
