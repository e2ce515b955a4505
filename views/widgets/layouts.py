"""Rows and columns, in one line each."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QSplitter, QVBoxLayout, QWidget

Margins = tuple[int, int, int, int]
Part = QWidget | QLayout | None  # None takes up the spare room


def row(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 4, grow: Part = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margins, spacing, grow)


def column(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 0, grow: Part = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margins, spacing, grow)


def stacked(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    holder.setLayout(column(*widgets))
    return holder


def _fill(
    layout: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int, grow: Part
) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        else:
            layout.addWidget(part, part is grow)
    return layout


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def split(*widgets: QWidget, sizes: list[int], collapsible: bool = False) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=collapsible)
    for widget in widgets:
        splitter.addWidget(widget)
    splitter.setSizes(sizes)
    return splitter


def on_base(widget: QWidget) -> QWidget:
    """Gives it the background of a text or a table."""
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)
    return widget
