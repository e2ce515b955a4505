"""What each step costs. It is measured in the background, and kept for as long as the step stays the same."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from irlens.app.document.document import Document
from irlens.app.jobs.costs import coarse_first, measure_each
from irlens.app.worker.pool import Work, Workers
from irlens.app.worker.stream import stream
from irlens.core.records.costs import Costs
from irlens.core.records.source import Diagnostic

_PAUSE_MS = 150  # what is on show comes first
_MOST_KEPT_UNUSED = 200


class StepCosts(QObject):
    changed = Signal()

    def __init__(self, document: Document, workers: Workers) -> None:
        super().__init__(document)
        self._document = document
        self.all: list[Costs | None] = []  # None is not measured yet
        self.stopped: Diagnostic | None = None  # why measuring ended early
        self._keys: list[Hashable] = []  # by step; steps that cost the same share one
        self._known: dict[Hashable, Costs] = {}
        self._coming: list[Hashable] = []
        self._channel = workers.channel(Work.COSTS, "Measuring costs")
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._measure)
        document.opened.connect(self._start_over)
        document.steps_changed.connect(self._follow_steps)
        document.options_changed.connect(self._follow_steps)

    @property
    def is_busy(self) -> bool:
        return self._pause.isActive() or self._channel.is_busy

    @property
    def is_complete(self) -> bool:
        return all(self.all)

    def _start_over(self) -> None:
        self._channel.drop()
        self._known, self._keys, self.stopped = {}, [], None
        self._follow_steps()

    def resume(self) -> None:
        self.stopped = None
        self._measure()
        self.changed.emit()

    def close(self) -> None:
        self._pause.stop()

    def _follow_steps(self) -> None:
        document, keys = self._document, list[Hashable]()
        target = document.target
        for step in document.steps:
            if step.affects_costs:
                keys.append((document.identity(step.index), document.passes_after(step.index), target))
            else:
                keys.append(keys[-1])
        if keys[: len(self._keys)] != self._keys:
            self._channel.drop()
            self.stopped = None
        self._keys = keys
        self._publish()
        if not (self.is_complete or self.is_busy):
            self._pause.start()

    def _measure(self) -> None:
        document = self._document
        if self.stopped or self._channel.is_busy:
            return
        if len(self._known) > len(self._keys) + _MOST_KEPT_UNUSED:
            self._known = {key: self._known[key] for key in self._keys if key in self._known}
        missing: dict[Hashable, int] = {}
        for index, key in enumerate(self._keys):
            if key not in self._known:
                missing.setdefault(key, index)
        if missing:
            order = coarse_first(document.steps, list(missing.values()))
            # The step on show comes first, with the one that its change is counted from.
            near = self._keys[max(document.index - 1, 0) : document.index + 1]
            order.sort(key=lambda index: self._keys[index] not in near)
            self._coming = [self._keys[index] for index in order]
            steps = [(document.source(index), document.passes_after(index)) for index in order]
            stream(self._channel, partial(measure_each, steps, document.target), self._arrived, self._failed)

    def _arrived(self, measured: list[Costs], is_last: bool) -> None:
        self._known.update(zip(self._coming, measured, strict=False))
        del self._coming[: len(measured)]
        if is_last:
            self._measure()  # steps may have been added meanwhile
        self._publish()

    def _failed(self, cause: Diagnostic) -> None:
        self.stopped = cause
        self.changed.emit()

    def _publish(self) -> None:
        self.all = [self._known.get(key) for key in self._keys]
        self.changed.emit()
