"""The curves as a widget that answers to the mouse and the arrow keys."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from irlens.core.costs.wording import describe
from irlens.core.records.costs import COSTS
from irlens.views.costs.curves import Curves
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current

_DIRECTIONS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Chart(QWidget):
    step_chosen = Signal(int)
    jump_chosen = Signal(int, str)
    cost_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Cost curves")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.curves: Curves | None = None
        self.step, self.cost = 0, "ops"
        self._hovered: int | None = None
        self._is_cost_chosen = False

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, 4, 0, 0)

    def show_curves(self, curves: Curves) -> None:
        self.curves = curves
        self.setMinimumSize(360, curves.least_height + 4)
        if self.cost not in curves.names or not self._is_cost_chosen:
            self.cost = "copies" if "copies" in curves.names else "ops"
            self.cost_chosen.emit(self.cost)
        self.update()

    def choose(self, step: int | None, cost: str | None) -> None:
        if cost:
            self.cost, self._is_cost_chosen = cost, True
            self.cost_chosen.emit(cost)
        if step is not None and self.curves:
            self.step = step
            self.step_chosen.emit(step)
            if cost and step in self.curves.jumps[cost]:
                self.jump_chosen.emit(step, cost)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), current().surface)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.curves:
                self.curves.paint(painter, self.area, self.step, self.cost, self._hovered)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.curves and event.button() == Qt.MouseButton.LeftButton:
            self.choose(*self.curves.hit(self.area, event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.curves:
            return
        step, cost = self.curves.hit(self.area, event.position())
        lines = []
        if step is not None:
            each, costs = self.curves.steps[step], self.curves.costs[step]
            lines = [f"{step}  {each.spec or each.name}  {each.scope}"]
            lines += [f"{COSTS[cost].title}: {describe(costs, cost)}"] if cost and costs else []
        is_jump = bool(cost and step in self.curves.jumps[cost])
        self.setToolTip(
            plain_tooltip("\n".join([*lines, *["Click for the ops behind this change"] * is_jump]))
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_jump else Qt.CursorShape.ArrowCursor)
        if step != self._hovered:
            self._hovered = step
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go from jump to jump; Up and Down from cost to cost."""
        key = Qt.Key(event.key())
        if not self.curves or key not in _DIRECTIONS:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            names = self.curves.names
            self.choose(None, names[(names.index(self.cost) + _DIRECTIONS[key]) % len(names)])
        elif ahead := [at for at in self.curves.jumps[self.cost] if (at - self.step) * _DIRECTIONS[key] > 0]:
            self.choose(min(ahead, key=lambda at: abs(at - self.step)), self.cost)
