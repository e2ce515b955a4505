"""The pane that shows any diagram."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtWidgets import QWidget

from irlens.core.records.layout import Card, Focus, Layout
from irlens.core.records.source import Diagnostic, Site
from irlens.views.controls import BusyTag, icon_button
from irlens.views.graph.canvas import Canvas
from irlens.views.graph.layer_bar import LayerBar
from irlens.views.graph.overview import Overview
from irlens.views.graph.scene import GraphScene, has_toggle
from irlens.views.legend import Legend
from irlens.views.placeholder import Pages
from irlens.views.theme import switch
from irlens.views.widgets.layouts import column, on_base, row
from irlens.views.widgets.text import plain_label

_ZOOM_STEP = 1.25


class GraphPane(Pages):
    site_selected = Signal(object)  # Site
    pass_requested = Signal(object)  # AddPass
    focus_changed = Signal(object)  # Focus: lay the diagram out again with it
    retry_requested = Signal()

    def __init__(self) -> None:
        super().__init__(on_base(QWidget()))
        self.focus_state = Focus()
        self.canvas, self.legend = Canvas(), Legend()
        self.note = plain_label(tone="muted", wrap=True)
        self._selection: Sequence[int] = ()  # an op, then the ops around it
        self._others: Sequence[int] = ()  # ops that are selected along with it
        self._marks: Mapping[int, str] = {}
        self._held: tuple[str, QPointF] | None = None  # a toggled box, and where its toggle was on screen
        self.chosen_box: str | None = None  # a layer's, which is selected in place of its first op
        self.bar, self.overview = LayerBar(), Overview(self.canvas)
        self.bar.hide()
        self.bar.layer_chosen.connect(self.go_into)
        self.bar.figure_chosen.connect(lambda figure: self._refocus(replace(self.focus_state, figure=figure)))
        self.canvas.enter_clicked.connect(lambda card: self.go_into(card.layer))
        self._isolate_button = icon_button("isolate", "Isolate the selection (U)", self.toggle_isolate)
        self._isolate_button.setCheckable(True)
        self._assemble()
        self._busy = BusyTag(self.content)
        self.setFocusProxy(self.canvas)
        self.placeholder.activated.connect(self.retry_requested)
        self.canvas.card_clicked.connect(self._choose)
        self.canvas.toggle_clicked.connect(self.toggle_box)
        self.canvas.action_clicked.connect(self.pass_requested)
        switch().changed.connect(self._recolour)

    def _assemble(self) -> None:
        self.note.setMinimumWidth(1)
        self.note.setContentsMargins(10, 3, 10, 2)
        self.legend.setContentsMargins(10, 0, 6, 0)
        tools = row(
            self._isolate_button,
            icon_button("minus", "Zoom out (-)", self.zoom_out),
            icon_button("plus", "Zoom in (+)", self.zoom_in),
            icon_button("fit", "Fit (F)", self.canvas.fit),
            spacing=0,
        )
        footer = row(self.legend, column(None, tools), margins=(0, 0, 4, 0), grow=self.legend)
        parts = (self.bar, self.canvas, self.note, footer)
        self.content.setLayout(column(*parts, margins=(0, 0, 0, 2), grow=self.canvas))

    @property
    def scene(self) -> GraphScene | None:
        """The graph on show."""
        return self.canvas.graph if self.shows_content else None

    def show_layout(self, layout: Layout, keep_view: bool = True, scene: GraphScene | None = None) -> None:
        """`scene` is that layout's, if the caller has already filled one."""
        if not layout.cards:
            self.show_empty(layout.empty or layout.note)
            return
        previous, scale = self.canvas.graph, self.canvas.magnification
        keep_view &= previous is not None and previous.layout.focus.isolate == layout.focus.isolate
        keep_view &= previous is not None and previous.layout.focus.layer == layout.focus.layer
        self.focus_state = layout.focus
        self.bar.show_focus(layout.focus)
        self.bar.setVisible(any(card.layer for card in layout.cards))
        self._busy.stop()
        self.show_content()
        self.note.setText(layout.note)
        self.note.setVisible(bool(layout.note))
        self.canvas.show_graph(scene or GraphScene(layout), keep_view)
        self.set_marks(self._marks)
        if (cards := self._highlight()) and not (keep_view and self.canvas.was_moved):
            self.canvas.reveal(cards[0])
        held, self._held = self._held, None
        for card in layout.cards if held else ():
            if held and card.id == held[0]:
                self.canvas.pin(QPointF(card.rect.x + card.rect.width / 2, card.rect.y), held[1], scale)

    def show_empty(self, why: str, button: str = "") -> None:
        self.show_message("Nothing to draw", why, button=button)

    def show_error(self, diagnostic: Diagnostic) -> None:
        button = "" if diagnostic.line else "Try again"  # as after a worker was killed
        self.show_message("This view cannot be drawn", str(diagnostic), True, button)

    def show_busy(self, text: str = "Drawing…") -> None:
        if self.scene:
            self._busy.start(text)
        else:
            self.show_message("", text)

    def select(
        self,
        site: Site | None,
        ancestors: Sequence[int] = (),
        reveal: bool = True,
        others: Sequence[int] = (),
    ) -> None:
        """`ancestors`, innermost first, stand in for an op that the diagram leaves out."""
        is_new = reveal and site is not None and site.op not in self._selection[:1]
        before, self._selection = self._selection, (site.op, *ancestors) if site else ()
        self._others = others
        cards = self._highlight()
        if cards and (is_new or (self._selection != before and not self.canvas.was_moved)):
            self.canvas.reveal(cards[0])
        # Isolation follows the selection, which could otherwise not be seen.
        if site and is_new and self.focus_state.isolate not in (None, site.op):
            self._refocus(replace(self.focus_state, isolate=site.op))

    def set_marks(self, marks: Mapping[int, str]) -> None:
        """Op indices, each "added" or "changed"."""
        self._marks = marks
        if self.scene:
            self.scene.set_marks(marks)
            self.legend.set_keys(self.scene.keys())

    def zoom_in(self) -> None:
        self.canvas.zoom(_ZOOM_STEP)

    def zoom_out(self) -> None:
        self.canvas.zoom(1 / _ZOOM_STEP)

    def toggle_isolate(self) -> None:
        if self.focus_state.isolate is not None:
            self._refocus(replace(self.focus_state, isolate=None))
        elif (op := self._drawn_op()) is not None:
            self._refocus(replace(self.focus_state, isolate=op))

    @property
    def chosen_layer(self) -> str | None:
        """The path of the layer whose box is selected."""
        return card.layer if (card := self._chosen_card()) else None

    @property
    def hides_selection(self) -> bool:
        """Whether opening layers might bring the selected op into sight."""
        scene, op = self.scene, self._drawn_op()
        if not (scene and self._selection) or self._chosen_card() or self.bar.isHidden():
            return False
        is_outer = op is None or (len(self._selection) > 1 and op != self._selection[0])
        return is_outer or any(card.layer or card.kind == "collapsed" for card in scene.cards_of(op or 0))

    def go_into(self, path: str | None) -> None:
        """Draws that layer alone, or with None the whole model."""
        self._refocus(replace(self.focus_state, layer=path, isolate=None))

    def go_out(self) -> None:
        if path := self.focus_state.layer:
            self.go_into(path.rpartition("/")[0] or None)

    def _chosen_card(self) -> Card | None:
        cards = self.scene.layout.cards if self.scene and self._selection else ()
        return next((card for card in cards if card.id == self.chosen_box), None)

    def toggle_box(self, card: Card) -> None:
        focus, this = self.focus_state, {card.id}
        top = self.canvas.mapFromScene(QPointF(card.rect.x + card.rect.width / 2, card.rect.y))
        self._held = card.id, QPointF(min(max(top.x(), 0), self.canvas.width()), max(top.y(), 0))
        if card.kind == "collapsed":
            self._refocus(replace(focus, collapsed=focus.collapsed - this, expanded=focus.expanded | this))
        else:
            self._refocus(replace(focus, collapsed=focus.collapsed | this, expanded=focus.expanded - this))

    def toggle_selected_box(self) -> None:
        """The selected box, or else the one that the selection lies in."""
        if self.scene and (selected := self.scene.selected):
            boxes = [card for card in self.scene.layout.cards if has_toggle(card)]
            area = QRectF(*selected[0].rect)
            around = (box for box in boxes if QRectF(*box.rect).contains(area))
            if box := min(around, key=lambda box: box.rect.width * box.rect.height, default=None):
                self.toggle_box(box)

    def reset_focus(self) -> None:
        """For another input, whose boxes and ops are not these."""
        self.focus_state, self._held, self.chosen_box = Focus(), None, None

    def _refocus(self, focus: Focus) -> None:
        self.focus_state = focus
        self.focus_changed.emit(focus)

    def _drawn_op(self) -> int | None:
        return next((op for op in self._selection if self.scene and self.scene.cards_of(op)), None)

    def _highlight(self) -> Sequence[Card]:
        if self.scene is None:
            return ()
        op, is_isolated = self._drawn_op(), self.focus_state.isolate is not None
        ops = self._others if op is None else (op, *self._others)
        cards = {card.id: card for each in ops for card in self.scene.cards_of(each)}
        self.scene.highlight([chosen] if (chosen := self._chosen_card()) else list(cards.values()))
        self._isolate_button.setEnabled(op is not None or is_isolated)
        self._isolate_button.setChecked(is_isolated)
        return self.scene.selected

    def _choose(self, card: Card) -> None:
        if card.site:
            self._selection, self._others = (card.site.op,), ()
            self.chosen_box = card.id if card.layer else None
            self._highlight()
            self.site_selected.emit(card.site)

    def _recolour(self) -> None:
        if self.scene:
            self.show_layout(self.scene.layout)
