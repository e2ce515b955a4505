"""The tree of a model's layers, under a search that takes its place while it has words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from irlens.core.records.diagram import Role
from irlens.core.records.layers import Hit, LayerRow
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.tables import RECORD, item_with_aside, two_columns

_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class LayersPane(QWidget):
    layer_chosen = Signal(str)  # its path
    layer_entered = Signal(str)
    layer_toggled = Signal(str, bool)
    hit_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.field = QLineEdit(placeholderText="Find a layer, op or weight", clearButtonEnabled=True)
        self.field.setAccessibleName("Find a layer, op, value, weight or attribute")
        self.tree, self.hits = two_columns("2px 4px 2px 0"), two_columns("2px 4px 2px 6px")
        self.tree.setAccessibleName("Layers")
        self.hits.setAccessibleName("Found")
        self.hits.setRootIsDecorated(False)
        self.hits.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.hits.setUniformRowHeights(False)
        self.hits.hide()
        self._rows: list[LayerRow] = []
        self._items: dict[str, QTreeWidgetItem] = {}  # by path
        self.setLayout(column(row(self.field, margins=(6, 6, 6, 4)), self.tree, self.hits))
        self.setFocusProxy(self.tree)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.currentItemChanged.connect(
            lambda item: self.layer_chosen.emit(item.data(0, RECORD)) if item else None
        )
        self.tree.itemActivated.connect(lambda item: self.layer_entered.emit(item.data(0, RECORD)))
        self.tree.itemExpanded.connect(lambda item: self.layer_toggled.emit(item.data(0, RECORD), True))
        self.tree.itemCollapsed.connect(lambda item: self.layer_toggled.emit(item.data(0, RECORD), False))
        self.hits.itemClicked.connect(self.take_hit)
        self.hits.itemActivated.connect(self.take_hit)
        self.field.textChanged.connect(self._switch)

    def show_rows(self, rows: Sequence[LayerRow]) -> None:
        """The items stay where only the current row has changed, or a double click would lose its row."""
        plain = [replace(each, is_current=False) for each in rows]
        with QSignalBlocker(self.tree):
            if plain != self._rows:
                self._rows = plain
                self._fill()
            chosen = next((self._items[each.path] for each in rows if each.is_current), None)
            self.tree.setCurrentIndex(self.tree.indexFromItem(chosen) if chosen else QModelIndex())

    def _fill(self) -> None:
        tree, scrolled = self.tree, self.tree.verticalScrollBar().value()
        tree.clear()
        self._items, parents = {}, [tree.invisibleRootItem()]
        for each in self._rows:
            mark = f"{current().role(Role.WARNING).glyph} " * bool(each.differs)
            self._items[each.path] = item = item_with_aside(mark + each.title, each.aside, each.path)
            item.setToolTip(0, plain_tooltip(f"{each.path} {each.differs}"))
            if each.has_children:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            parents[each.depth].addChild(item)
            parents[each.depth + 1 :] = [item]
            item.setExpanded(each.is_expanded)
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)

    def show_hits(self, hits: Sequence[Hit]) -> None:
        self.hits.clear()
        for hit in hits:
            room = self.hits.viewport().width() - self.fontMetrics().horizontalAdvance(hit.kind) - 28
            item = item_with_aside(_in_two_rows(hit.title, self.fontMetrics(), room), hit.kind, hit)
            item.setToolTip(0, plain_tooltip(f"{hit.title}\n{hit.aside}"))
            self.hits.addTopLevelItem(item)
            item.setDisabled(hit.op is None)
        if (first := self.hits.topLevelItem(0)) and not first.isDisabled():
            self.hits.setCurrentItem(first)
        else:
            self.hits.insertTopLevelItem(0, item := item_with_aside("Nothing is found", ""))
            item.setDisabled(True)

    def take_hit(self) -> None:
        if (item := self.hits.currentItem()) and (hit := item.data(0, RECORD)):
            self.hit_chosen.emit(hit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows go through the hits while the field keeps the focus."""
        move = _MOVES.get(Qt.Key(event.key())) if self.hits.isVisible() else None
        item = self.hits.topLevelItem(self.hits.currentIndex().row() + move) if move else None
        if item and not item.isDisabled():
            self.hits.setCurrentItem(item)
        else:
            super().keyPressEvent(event)

    def _switch(self, text: str) -> None:
        self.hits.setVisible(bool(text.strip()))
        self.tree.setVisible(not text.strip())


def _in_two_rows(title: str, metrics: QFontMetrics, room: int) -> str:
    """Paths differ in their middle, by the number of a block, so a long one is broken and not cut."""
    breaks = [found.end() for found in re.finditer(r"[/ ]|\.(?!\d)", title)]
    if not breaks or metrics.horizontalAdvance(title) <= room:
        return title
    at = min(breaks, key=lambda at: abs(2 * at - len(title)))
    return f"{title[:at]}\n{title[at:]}"
