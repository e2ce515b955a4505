"""Where the selected op appeared, changed and vanished."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea

from irlens.core.records.diff import Event
from irlens.core.records.steps import Step
from irlens.views.theme import current, switch
from irlens.views.widgets.markup import coloured, link_markup

_GLYPHS = {"appeared": "+", "changed": "~", "became": "→", "vanished": "−"}
_INVITATION = "Select an op to see the passes that made, changed and removed it."


class HistoryView(QScrollArea):
    counted = Signal(int)
    event_chosen = Signal(object)  # Event

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.events: Sequence[Event] = ()
        self._steps: Sequence[Step] = ()
        self._shown, self._remark = 0, ""
        self.body = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.body.linkActivated.connect(lambda number: self.event_chosen.emit(self.events[int(number)]))
        self.body.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.body.setTextInteractionFlags(Qt.TextInteractionFlag.LinksAccessibleByMouse)
        self.setAccessibleName("History")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(self.body)
        switch().changed.connect(self._write)
        self._write()

    def show_events(
        self, events: Sequence[Event], steps: Sequence[Step], shown: int, remark: str = ""
    ) -> None:
        self.events = [event for event in events if event.step < len(steps)]
        self._steps, self._shown, self._remark = steps, shown, remark
        self._write()
        self.counted.emit(len(self.events))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Up:
            ahead = [each for each in reversed(self.events) if each.step < self._shown]
        elif event.key() == Qt.Key.Key_Down:
            ahead = [each for each in self.events if each.step > self._shown]
        else:
            super().keyPressEvent(event)
            return
        if ahead:
            self.event_chosen.emit(ahead[0])

    def _write(self) -> None:
        latest = max((n for n, event in enumerate(self.events) if event.step <= self._shown), default=None)
        rows = [self._row(number, number == latest) for number in range(len(self.events))]
        rows += [coloured(self._remark, current().muted)] if self._remark else []
        rows = rows or [coloured(_INVITATION, current().muted)]
        self.body.setStyleSheet(f"QLabel {{ background: {current().surface.name()}; padding: 8px 12px }}")
        self.body.setText("".join(f'<div style="margin-top:4px">{row}</div>' for row in rows))

    def _row(self, number: int, is_current: bool) -> str:
        event, theme = self.events[number], current()
        link = link_markup(str(number), f"{event.step} {self._steps[event.step].name}")
        words = coloured(f"{_GLYPHS[event.kind]} {event.kind} ", theme.text)
        if event.kind in ("appeared", "became"):
            words += coloured(", ".join((event.name, *event.others[:3])), theme.syntax["op"], mono=True)
        if event.guessed:
            words += coloured(" (a guess)", theme.muted)
        return f"{f'<b>{link}</b>' if is_current else link}<br>{words}"
