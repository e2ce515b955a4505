"""The three ways in which a core's addresses are taken, each with a colour and a texture."""

from enum import Enum
from functools import partial

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from irlens.core.records.device import Core
from irlens.core.records.diagram import Role
from irlens.core.records.trace import Buffer, Run
from irlens.views.legend import Key, role_key
from irlens.views.painting import draw_box
from irlens.views.theme import current, mix

_PITCH = 5


class Holding(Enum):
    DATA = "data", Role.COMPUTE
    RESERVED = "reserved only", Role.PLAIN
    CIRCULAR = "circular buffers", Role.MEMORY


def holding_of(buffer: Buffer, core: Core | None) -> Holding:
    if buffer.origin.circular:
        return Holding.CIRCULAR
    return Holding.DATA if core is None or core in buffer.data_cores else Holding.RESERVED


def draw_holding(painter: QPainter, rect: QRectF, holding: Holding, strength: float = 0.6) -> None:
    theme = current()
    hue = theme.role(holding.value[1]).stroke
    painter.fillRect(rect, mix(theme.surface, hue, strength * (0.25 if holding is Holding.RESERVED else 1)))
    if holding is Holding.DATA or min(rect.width(), rect.height()) < 2:
        return
    left, top, width, height = rect.x(), rect.y(), rect.width(), rect.height()
    if holding is Holding.CIRCULAR:
        lines = [QLineF(left + x, top, left + x, top + height) for x in range(2, int(width), _PITCH - 1)]
    else:  # the parts of the diagonals x + y = n that lie in the rectangle
        ends = (
            (n, max(0, n - height), min(n, width)) for n in range(_PITCH, int(width + height), _PITCH + 1)
        )
        lines = [QLineF(left + a, top + n - a, left + b, top + n - b) for n, a, b in ends]
    painter.setPen(QPen(mix(theme.surface, hue, min(1, strength + 0.2)), 0.8))
    painter.drawLines(lines)


def draw_gap(painter: QPainter, rect: QRectF) -> None:
    """A bracket along a stretch of free addresses."""
    x = rect.center().x()
    painter.setPen(QPen(current().role(Role.GOOD).stroke, 1.5))
    painter.drawLine(QLineF(x, rect.top(), x, rect.bottom()))
    painter.drawLines([QLineF(x - 3, y, x + 3, y) for y in (rect.top(), rect.bottom())])


def device_keys(run: Run) -> list[Key]:
    rows = run.trace.buffer_rows
    in_use = {
        Holding.DATA: True,
        Holding.RESERVED: bool((rows["cores"] != rows["data_cores"]).any()),
        Holding.CIRCULAR: any(origin.circular for origin in run.trace.origins),
    }
    keys = [Key(holding.value[0], partial(_draw_sample, holding)) for holding in Holding if in_use[holding]]
    keys.append(Key("largest gap", draw_gap))
    return keys + [role_key(Role.BAD, "fault")] * bool(run.fault)


def _draw_sample(holding: Holding, painter: QPainter, rect: QRectF) -> None:
    draw_holding(painter, rect, holding)
    draw_box(painter, rect, None, current().role(holding.value[1]).stroke)
