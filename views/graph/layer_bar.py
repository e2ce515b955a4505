"""Above a graph in layers: the way back out, and what the layers are coloured by."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolButton, QWidget

from irlens.core.diagrams.metrics import elide
from irlens.core.explain.catalog import FIGURES
from irlens.core.records.layout import Focus
from irlens.views.widgets.layouts import clear, row
from irlens.views.widgets.text import plain_label, text_button


class LayerBar(QWidget):
    layer_chosen = Signal(object)  # a path, or None for the whole model
    figure_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.crumbs: list[QToolButton] = []
        self._trail = row(spacing=0)
        holder = QWidget()
        holder.setLayout(row(self._trail, None))
        holder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.figures = QComboBox()
        self.figures.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.figures.setAccessibleName("Colour the layers by")
        self.figures.addItem("Colour by…", None)
        for name, title in FIGURES.items():
            self.figures.addItem(f"By {title}", name)
        self.figures.activated.connect(lambda: self.figure_chosen.emit(self.figures.currentData()))
        self.setLayout(row(holder, self.figures, margins=(4, 2, 4, 2), grow=holder))

    def show_focus(self, focus: Focus) -> None:
        self.figures.setCurrentIndex(max(self.figures.findData(focus.figure), 0))
        clear(self._trail)
        names, self.crumbs = focus.layer.split("/") if focus.layer else [], []
        for depth, name in enumerate(["Whole model", *names]):
            if depth:
                self._trail.addWidget(plain_label("›", "muted"))
            button = text_button(elide(name, 28))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            path = "/".join(names[:depth]) or None
            button.clicked.connect(lambda _=False, path=path: self.layer_chosen.emit(path))
            self._trail.addWidget(button)
            self.crumbs.append(button)
