"""One curve for each cost, over the same steps. The pane and the exports draw it alike."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from irlens.core.costs.wording import change_of, unpredicted
from irlens.core.diagrams.metrics import text_width
from irlens.core.records.costs import COSTS, Costs
from irlens.core.records.diagram import Role
from irlens.core.records.steps import Step
from irlens.views.costs.axis import StepAxis
from irlens.views.export.picture import Picture
from irlens.views.legend import Key
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current, faded

_LABELS, _AXIS, _RIGHT = 236, 34, 10
_NAMED_COLUMN = 58  # narrower columns show only step numbers
_SNAP = 6  # pixels within which a click finds a jump
_ROLES = {
    "ops": Role.COMPUTE,
    "layout_conversions": Role.VIEW,
    "peak_l1_bytes": Role.REDUCTION,
    "least_ns": Role.BOUNDARY,
}
ROW_HEIGHT = 22  # the least at which a row can be read


class Curves:
    """A step's costs are None until they are measured. A cost that is always 0 gets no row."""

    def __init__(self, steps: Sequence[Step], costs: Sequence[Costs | None]) -> None:
        self.steps, self.axis = steps, StepAxis(steps)
        self.costs = [*costs[: len(steps)], *[None] * (len(steps) - len(costs))]
        # Until a step is measured, its curve goes on at the level of the last one that is.
        held: Iterable[Costs | None] = accumulate(self.costs, lambda last, each: each or last)
        self._runs = [(same[0], len(same)) for same in (list(run) for _, run in groupby(held, id))]
        distinct = {id(each): each for each in self.costs if each}.values()
        self.names = [n for n in COSTS if n == "ops" or any(each.total(n) != 0 for each in distinct)]
        self.highest = {
            name: max((max(each.total(name) or 0, each.actual[name] or 0) for each in distinct), default=0)
            for name in self.names
        }
        self.jumps = {name: self._jumps(name) for name in self.names}
        self.has_predicted = any(each.predicted.get(name) for each in distinct for name in self.names)
        self.has_unknown = any(each.total(name) is None for each in distinct for name in self.names)

    @property
    def least_height(self) -> int:
        return _AXIS + ROW_HEIGHT * len(self.names)

    def legend(self) -> list[Key]:
        keys = [_line_key("in the IR", Qt.PenStyle.SolidLine)]
        if self.has_predicted:
            keys.append(_line_key("predicted after bufferization: ≈1, (+1)", Qt.PenStyle.DashLine))
        if self.has_unknown:
            keys.append(Key("unknown", lambda painter, rect: _unknown(painter, rect, "?")))
        return keys

    def note(self) -> str:
        if measured := not all(self.costs) and sum(map(bool, self.costs)):
            return f"The curves are coarse: {measured:,} of {len(self.costs):,} steps are measured so far."
        absent = [cost.title for name, cost in COSTS.items() if name not in self.names]
        zeros = [f"0 at every step: {', '.join(absent)}."] if absent and all(self.costs) else []
        return " ".join([*zeros, *unpredicted(self.costs)])

    def picture(self, step: int | None = None) -> Picture:
        width = _LABELS + _RIGHT + min(max(len(self.steps) * 120, 480), 960)
        area = QRectF(0, 0, width, _AXIS + 56 * len(self.names))
        shown = len(self.steps) - 1 if step is None else step
        return Picture(
            "Costs", width, area.height(), lambda p: self.paint(p, area, shown), self.legend(), self.note()
        )

    def row(self, area: QRectF, name: str) -> QRectF:
        height = (area.height() - _AXIS) / len(self.names)
        top = area.top() + self.names.index(name) * height
        return QRectF(area.left() + _LABELS, top, area.width() - _LABELS - _RIGHT, height)

    def column(self, row: QRectF, step: int, count: int = 1) -> QRectF:
        left, right = (self.axis.place(each) * row.width() for each in (step, step + count))
        return QRectF(row.left() + left, row.top(), right - left, row.height())

    def hit(self, area: QRectF, point: QPointF) -> tuple[int | None, str | None]:
        """The step and the cost under a point. A jump close by wins: a step may be under a pixel wide."""
        name = next(
            (n for n in self.names if self.row(area, n).top() <= point.y() < self.row(area, n).bottom()), None
        )
        row = self.row(area, self.names[0])
        if not row.left() <= point.x() < row.right():
            return None, name
        step = self.axis.step_at((point.x() - row.left()) / row.width())
        jumps = self.jumps[name] if name else {}
        distances = {at: abs(self.column(row, at).left() - point.x()) for at in jumps}
        nearest = min(distances, key=lambda at: distances[at], default=step)
        return nearest if step not in jumps and distances.get(nearest, _SNAP) < _SNAP else step, name

    def paint(
        self, painter: QPainter, area: QRectF, step: int, chosen: str = "", hovered: int | None = None
    ) -> None:
        theme, first = current(), self.row(area, self.names[0])
        whole = QRectF(first.left(), area.top(), first.width(), area.height())
        for at, colour in ((hovered, theme.raised), (step, theme.selection)):
            if at is not None and at < len(self.steps):
                band = self.column(whole, at)
                painter.fillRect(band.adjusted(0, 0, max(0, 3 - band.width()), 0), colour)
        for name in self.names:
            row = self.row(area, name)
            painter.fillRect(
                QRectF(area.left(), round(row.bottom()) - 1, row.right() - area.left(), 1), theme.border
            )
            self._paint_label(
                painter, QRectF(area.left(), row.top(), _LABELS, row.height()), name, step, chosen
            )
            self._paint_curve(painter, row.adjusted(0, 0, 0, -1), name)
        axis = QRectF(first.left(), area.bottom() - _AXIS, first.width(), _AXIS)
        (self._paint_phases if self.axis.phases else self._paint_axis)(painter, axis)

    def _jumps(self, name: str) -> dict[int, int]:
        """The change at each step that has one: in the IR, or else in what is predicted."""
        jumps = {}
        for step, (before, after) in enumerate(zip(self.costs, self.costs[1:], strict=False), 1):
            if before and after and before is not after:
                old, new = before.actual[name], after.actual[name]
                written = 0 if old is None or new is None else new - old
                if change := written or change_of(before, after, name):
                    jumps[step] = change
        return jumps

    def _paint_label(self, painter: QPainter, rect: QRectF, name: str, step: int, chosen: str) -> None:
        theme, costs = current(), self.costs[step] if step < len(self.costs) else None
        if name == chosen:
            painter.fillRect(QRectF(rect.left(), rect.top() + 2, 3, rect.height() - 5), theme.accent)
        inner = rect.adjusted(10, 0, -12, 0)
        draw_text(painter, inner, COSTS[name].title, theme.text if name == chosen else theme.muted, 12)
        ink = theme.role(_ROLES.get(name, Role.MEMORY)).ink
        draw_text(painter, inner, costs.format(name) if costs else "…", ink, 12, bold=True, align=1)

    def _paint_curve(self, painter: QPainter, row: QRectF, name: str) -> None:
        stroke = current().role(_ROLES.get(name, Role.MEMORY)).stroke
        scale = (row.height() - 7) / max(self.highest[name], 1)
        actual, total, step = [], [], 0
        for key, runs in groupby(
            self._runs, lambda run: run[0] and (run[0].actual[name], run[0].total(name))
        ):
            count = sum(length for _, length in runs)
            span, step = self.column(row, step, count), step + count
            if key and key[0] is not None:
                actual.append((span, row.bottom() - 1 - key[0] * scale))
            if key and key[1] is None:
                _unknown(painter, span.adjusted(0, 4, 0, -3), "unknown" if span.width() > 70 else "?")
            elif key and key[1] != key[0]:
                total.append((span, row.bottom() - 1 - key[1] * scale))
        _steps(painter, total, row.bottom(), stroke, Qt.PenStyle.DashLine)
        _steps(painter, actual, row.bottom(), stroke, Qt.PenStyle.SolidLine)
        self._paint_jumps(painter, row, name, scale)

    def _paint_jumps(self, painter: QPainter, row: QRectF, name: str, scale: float) -> None:
        """The largest are labelled first, and the rest where there is room."""
        theme, taken = current(), list[QRectF]()
        for step, change in sorted(self.jumps[name].items(), key=lambda jump: -abs(jump[1]))[:12]:
            before, after = self.costs[step - 1], self.costs[step]
            assert before and after
            is_predicted = before.actual[name] == after.actual[name]
            text = ("({})" if is_predicted else "{}").format(COSTS[name].signed(change))
            level = (
                row.bottom() - 1 - ((after.total(name) if is_predicted else after.actual[name]) or 0) * scale
            )
            width, top = text_width(text, 10) + 6, level - 16 if level - 16 >= row.top() else level + 3
            left = min(self.column(row, step).left() + 3, row.right() - width)
            label = QRectF(left, min(top, row.bottom() - 14), width, 13)
            if not any(label.adjusted(-8, -99, 8, 99).intersects(other) for other in taken):
                taken.append(label)
                draw_box(painter, label, faded(theme.surface, 0.85), radius=3)
                draw_text(painter, label, text, theme.text, 10, align=0.5)

    def _paint_phases(self, painter: QPainter, axis: QRectF) -> None:
        """Each with its first step, where there is room."""
        theme = current()
        for phase in self.axis.phases:
            band = self.column(axis, phase.steps.start, len(phase.steps))
            if phase.is_nested:
                painter.fillRect(band, faded(theme.faint, 0.18))
            painter.fillRect(QRectF(round(band.left()), band.top(), 1, band.height() - 4), theme.border)
            name = "…" if phase.is_nested else phase.name
            for top, text, ink in ((3, str(phase.steps.start), theme.muted), (16, name, theme.text)):
                if text_width(text, 10) + 4 <= band.width():
                    draw_text(
                        painter, QRectF(band.left() + 3, band.top() + top, band.width(), 13), text, ink, 10
                    )

    def _paint_axis(self, painter: QPainter, axis: QRectF) -> None:
        theme, width = current(), axis.width() / len(self.steps)
        every = next(
            n for scale in range(9) for n in (10**scale, 2 * 10**scale, 5 * 10**scale) if n * width >= 44
        )
        for step in range(0, len(self.steps), 1 if width >= 24 else every):
            column, each = self.column(axis, step), self.steps[step]
            ink = theme.text if each.changed or not step else theme.faint
            if each.failed:
                ink = theme.role(Role.BAD).ink
            number = QRectF(column.center().x() - 22, axis.top() + 3, 44, 13)
            if number.right() <= axis.right() + 22:
                draw_text(painter, number, str(step), theme.muted, 10, align=0.5)
            if width >= _NAMED_COLUMN:
                draw_text(painter, column.adjusted(3, 16, -3, -3), each.name, ink, 10, align=0.5)


def _steps(
    painter: QPainter,
    levels: Sequence[tuple[QRectF, float]],
    floor: float,
    colour: QColor,
    style: Qt.PenStyle,
) -> None:
    line, area, right = QPainterPath(), QPainterPath(), -1.0
    for span, y in levels:
        (line.lineTo if abs(span.left() - right) < 0.01 else line.moveTo)(span.left(), y)
        line.lineTo(right := span.right(), y)
        area.addRect(QRectF(span.left(), y, span.width(), floor - y))
    painter.fillPath(area, faded(colour, 0.2 if style == Qt.PenStyle.SolidLine else 0.07))
    painter.strokePath(line, QPen(colour, 1.6, style))


def _line_key(text: str, style: Qt.PenStyle) -> Key:
    def paint(painter: QPainter, rect: QRectF) -> None:
        _steps(painter, [(rect, rect.top() + 3)], rect.bottom(), current().muted, style)

    return Key(text, paint)


def _unknown(painter: QPainter, rect: QRectF, word: str) -> None:
    draw_box(painter, rect, faded(current().faint, 0.18))
    draw_text(painter, rect, word, current().muted, 10, align=0.5)
