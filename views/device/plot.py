"""One bank's addresses against time. `draw_buffers` is slow and fixed; `draw_moment` is quick and moves."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.diagram import Role
from irlens.core.records.trace import Buffer, LayerSpan
from irlens.core.support.phrasing import format_bytes
from irlens.views.device.axis import AddressAxis
from irlens.views.device.holdings import Holding, draw_gap, draw_holding, holding_of
from irlens.views.device.moment import PEAK, Bank, Moment, buffer_name
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current, mix

_BOTTOM, _TOP, _RIGHT, _REQUEST, _GAPS = 15, 6, 14, 76, 68
_LAYERS = 17
_MOST_RECTANGLES, _MOST_OUTLINED = 4000, 400


class Plot:
    def __init__(self, bank: Bank, rect: QRectF) -> None:
        self.bank, self.rect = bank, rect
        left = text_width(f"{bank.memory.size:#x}", 10) + 8
        self.area = rect.adjusted(left, _TOP, -_RIGHT - (_GAPS + _REQUEST if bank.overflow else 0), -_BOTTOM)
        self.area.adjust(0, 0, 0, -_LAYERS * bool(bank.run.layers))
        self.axis = AddressAxis(bank, self.area.top(), self.area.bottom())
        self._step = max(self.area.width(), 1) / max(bank.trace.event_count, 1)
        rows, indices = bank.trace.buffer_rows, bank.buffer_indices
        start, size = rows["address"][indices], rows["bytes_per_bank"][indices]
        xs = (self.area.left() + rows[name][indices] * self._step for name in ("allocated_at", "freed_at"))
        self._edges = np.column_stack([*xs, self.axis.ys(start + size), self.axis.ys(start)])
        self._drawn = self._distinct()
        self._labels: list[QRectF] = []

    def _distinct(self) -> list[int]:
        """Of buffers that fall on the same pixels, one is enough."""
        chosen = np.arange(len(self._edges))
        grain = 1
        while len(chosen) > _MOST_RECTANGLES:
            keys = (self._edges[chosen] // grain).astype(np.int64) @ (1 << np.arange(0, 60, 15))
            chosen, grain = chosen[np.unique(keys, return_index=True)[1]], grain * 2
        self._grain = max(grain // 2, 1)
        return [int(at) for at in chosen]

    def _rectangle(self, at: int) -> QRectF:
        left, right, top, bottom = self._edges[at]
        rect = QRectF(left, top, max(right - left, self._grain), max(bottom - top, 1))
        return rect & self.area.adjusted(0, 0, 1, 1)

    def x(self, event: int) -> float:
        return self.area.left() + (event + 0.5) * self._step

    def event_at(self, x: float) -> int:
        return max(0, min(int((x - self.area.left()) / self._step), self.bank.trace.event_count - 1))

    def buffer_at(self, point: QPointF) -> Buffer | None:
        left, right, top, bottom = self._edges.T
        x, y = point.x(), point.y()
        hits = self.bank.buffer_indices[
            (left - 1 <= x) & (x <= right + 1) & (top - 1 <= y) & (y <= bottom + 1)
        ]
        return self.bank.trace.buffer(hits[-1]) if len(hits) else None

    def draw_buffers(self, painter: QPainter) -> None:
        theme, area, bank = current(), self.area, self.bank
        self._labels.clear()
        for start, end in self.axis.folds:
            fold = QRectF(area.left(), self.axis.y(end), area.width(), self.axis.y(start) - self.axis.y(end))
            painter.fillRect(fold, theme.window)
            if fold.height() >= 11:
                text = f"⋯ {format_bytes(end - start)} never used ⋯"
                width = draw_text(painter, fold, text, theme.muted, 10, align=0.5)
                self._labels.append(QRectF(fold.center().x() - width / 2, fold.center().y() - 5, width, 10))
        draw_box(painter, area, None, theme.border)
        self._draw_layers(painter)
        self._draw_scales(painter)
        culprits = set(bank.run.fault.buffers) if bank.run.fault else set()
        for at in self._drawn:
            buffer = bank.trace.buffer(bank.buffer_indices[at])
            self._draw_buffer(painter, buffer, self._rectangle(at), buffer.index in culprits)
        painter.setPen(QPen(theme.role(Role.BAD).stroke, 2))
        for fault in bank.run.faults:
            x = area.right() if fault.event == bank.trace.event_count - 1 else self.x(fault.event)
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if bank.overflow:
            self._draw_gaps(painter, bank.overflow.event)
            self._draw_request(painter, bank.overflow.event, dict(bank.overflow.numbers))

    def _draw_buffer(self, painter: QPainter, buffer: Buffer, rect: QRectF, is_culprit: bool) -> None:
        theme, holding = current(), holding_of(buffer, self.bank.core)
        swatch = theme.role(Role.BAD if is_culprit else holding.value[1])
        is_thin = min(rect.width(), rect.height()) < 3
        draw_holding(painter, rect, holding, 0.6 if is_thin else 0.28)
        if not is_thin or is_culprit:
            draw_box(painter, rect, None, swatch.stroke, width=1.5 if is_culprit else 0.7)
        name = f"{swatch.glyph} " * is_culprit + buffer_name(buffer)
        if holding is Holding.CIRCULAR:
            name = buffer.origin.op.rpartition(".")[2]
        labels = (f"{name}  {format_bytes(buffer.bytes_per_bank)}", name)
        label = next((text for text in labels if text_width(text, 10) + 6 <= rect.width()), "")
        if not label and rect.width() >= 14:
            self._draw_upright(painter, rect, labels)
        elif label and rect.height() >= 11:
            width = text_width(label, 10) + 4
            room = QRectF(rect.x() + min(4, (rect.width() - width) / 2), rect.center().y() - 5, width, 10)
            if holding is not Holding.DATA:
                painter.fillRect(room, mix(theme.surface, swatch.stroke, 0.15))
            draw_text(painter, room, label, theme.text, 10, align=0.5)
            self._labels.append(room)

    def _draw_upright(self, painter: QPainter, rect: QRectF, labels: tuple[str, ...]) -> None:
        """For a buffer that is large and short-lived."""
        if label := next((text for text in labels if text_width(text, 10) + 8 <= rect.height()), ""):
            length, theme = text_width(label, 10) + 4, current()
            room = QRectF(rect.center().x() - 6, rect.center().y() - length / 2, 12, length)
            painter.fillRect(room, theme.surface)
            painter.save()
            painter.translate(room.center())
            painter.rotate(-90)
            draw_text(painter, QRectF(-length / 2, -6, length, 12), label, theme.text, 10, align=0.5)
            painter.restore()
            self._labels.append(room)

    def _layer_rect(self, span: LayerSpan) -> QRectF:
        left, width = self.area.left() + span.start * self._step, (span.end - span.start) * self._step
        return QRectF(left, self.area.bottom() + 2, width, _LAYERS - 3)

    def layer_at(self, point: QPointF) -> str:
        return next(
            (span.name for span in self.bank.run.layers if self._layer_rect(span).contains(point)), ""
        )

    def _draw_layers(self, painter: QPainter) -> None:
        """A band along the time axis. A name that does not fit keeps its end, where its number is."""
        theme, swatch = current(), current().role(Role.COMPUTE)
        for number, span in enumerate(self.bank.run.layers):
            rect = self._layer_rect(span)
            painter.fillRect(rect, mix(theme.surface, swatch.stroke, 0.1 if number % 2 else 0.22))
            if rect.width() >= 12:
                painter.fillRect(QRectF(rect.x(), self.area.top(), 0.6, self.area.height()), theme.border)
            words = span.name.split(".")
            names = (".".join(words[start:]) for start in range(len(words)))
            if name := next((name for name in names if text_width(name, 10) + 2 <= rect.width()), ""):
                draw_text(painter, rect, name, swatch.ink, 10, align=0.5)

    def _draw_scales(self, painter: QPainter) -> None:
        theme, area, count = current(), self.area, self.bank.trace.event_count
        taken: list[float] = []
        starts = self.bank.trace.buffer_rows["address"][self.bank.buffer_indices[self._drawn]]
        for address in (self.axis.addresses[0], *self.axis.addresses[:0:-1], *sorted(set(starts.tolist()))):
            y = self.axis.y(address)
            if all(abs(y - other) >= 14 for other in taken):
                taken.append(y)
                room = QRectF(self.rect.x(), y - 6, area.left() - self.rect.x() - 5, 12)
                draw_text(painter, room, f"{address:#x}", theme.muted, 10, align=1)
                painter.fillRect(QRectF(area.left() - 3, y - 0.5, 3, 1), theme.faint)
        below = QRectF(area.left(), self.rect.bottom() - _BOTTOM + 3, area.width(), _BOTTOM - 3)
        draw_text(painter, below, "event 1", theme.muted, 10)
        draw_text(painter, below.adjusted(60, 0, 0, 0), f"{count:,}", theme.muted, 10, align=1)
        if self.bank.peak.bytes:
            x = self.x(self.bank.peak.event)
            draw_text(
                painter, QRectF(x - 5, self.rect.y() - 2, 10, _TOP + 1), PEAK, theme.text, 13, align=0.5
            )

    def _draw_gaps(self, painter: QPainter, event: int) -> None:
        """Each free stretch at the fault, beside the block that fitted into none."""
        good = current().role(Role.GOOD)
        for gap in self.bank.queries.gaps(self.bank.core, event):
            top, bottom = self.axis.y(gap.address + gap.bytes), self.axis.y(gap.address)
            block = QRectF(self.area.right() + _RIGHT + 2, top, _GAPS - 6, bottom - top)
            if block.height() >= 1:
                draw_box(painter, block, good.fill, good.stroke, width=0.7)
            rows = ("free", format_bytes(gap.bytes))[block.height() < 28 :] if block.height() >= 12 else ()
            for row, text in enumerate(rows):
                room = QRectF(block.x(), block.center().y() + 13 * (row - len(rows) / 2), block.width(), 13)
                draw_text(painter, room, text, good.ink, 10, align=0.5)

    def _draw_request(self, painter: QPainter, event: int, numbers: dict[str, int]) -> None:
        """The block that did not fit, to scale: on the floor of the largest gap, or where it has to start."""
        bank, bad, needed = self.bank, current().role(Role.BAD), numbers.get("needed", 0)
        gap = bank.queries.largest_gap(bank.core, event)
        floor = numbers["end"] - needed if "end" in numbers else gap.address
        height = min(max(self.area.height() * needed / bank.memory.capacity, 3), self.area.height())
        top = max(self.axis.y(floor) - height, self.area.top())
        block = QRectF(self.area.right() + _RIGHT + _GAPS + 2, top, _REQUEST - 4, height)
        if "end" in numbers:  # circular buffers: they reach into what lies below this line
            painter.setPen(QPen(bad.stroke, 1.3, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(self.x(event), top, block.left(), top))
        if needed:
            draw_box(painter, block, bad.fill, bad.stroke, width=1.3, style=Qt.PenStyle.DashLine)
        rows = ["circular" if "end" in numbers else "needs", format_bytes(needed)] if needed else []
        if height >= 56 and "end" not in numbers and needed > gap.bytes:  # too near in size to tell by eye
            rows += [format_bytes(needed - gap.bytes), "too many"]
        beside = block.top() - 15 if top > self.area.top() + 28 else block.bottom() + 15
        middle = block.center().y() if height >= 28 else beside
        for row, text in enumerate(rows):
            room = QRectF(block.x(), middle + 13 * (row - len(rows) / 2), block.width(), 13)
            draw_text(painter, room, text, bad.ink, 10, bold=row < 2, align=0.5)

    def _draw_cursor(self, painter: QPainter, x: float) -> None:
        """A line that breaks for each label in its way."""
        crossed = [room for room in self._labels if room.left() <= x <= room.right()]
        breaks = sorted(y for room in crossed for y in (room.top() - 2, room.bottom() + 2))
        ends = [self.area.top(), *breaks, self.area.bottom()]
        for top, bottom in zip(ends[::2], ends[1::2], strict=True):
            painter.fillRect(QRectF(x - 0.6, top, 1.2, max(bottom - top, 0)), current().text)

    def draw_moment(self, painter: QPainter, moment: Moment) -> None:
        theme, area, trace = current(), self.area, self.bank.trace
        origins = [at for at, each in enumerate(trace.origins) if each.site and each.site.op == moment.op]
        drawn = np.array(self._drawn, int)
        chosen = drawn[np.isin(trace.buffer_rows["origin"][self.bank.buffer_indices[drawn]], origins)]
        for at in chosen[:_MOST_OUTLINED]:
            draw_box(painter, self._rectangle(at), None, theme.accent, width=2)
        self._draw_cursor(painter, self.x(moment.event))
        if moment.gap.bytes:
            top, bottom = self.axis.y(moment.gap.address + moment.gap.bytes), self.axis.y(moment.gap.address)
            draw_gap(painter, QRectF(area.right() + 2, top, 10, bottom - top))
