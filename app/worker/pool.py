"""The lanes, and the channels through which the window asks them."""

from collections.abc import Callable, Hashable
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache
from PySide6.QtCore import QObject, QTimer, Signal

from irlens.app.worker.lane import CANCELLED, Lane, Request
from irlens.core.reading.weight_store import open_store
from irlens.core.records.source import Diagnostic

Result = TypeVar("Result")
OnFailure = Callable[[Diagnostic], object]


class Work(Enum):
    """Each kind has a process of its own, so that no kind holds up another."""

    TEXT = auto()
    OPS = auto()
    INSPECTION = auto()
    PASSES = auto()
    VIEWS = auto()
    DEVICE = auto()
    SURVEYS = auto()  # whatever reads many steps
    COSTS = auto()
    INQUIRIES = auto()  # long work that the user has asked for


# Mild, since a compiler's build may be running beside us at full priority.
_NICENESS = {Work.OPS: 1, Work.INSPECTION: 2, Work.VIEWS: 2, Work.DEVICE: 2, Work.INQUIRIES: 3}
_NICENESS |= dict.fromkeys((Work.SURVEYS, Work.COSTS), 4)


class Channel(QObject):
    """One question at a time: asking again drops the last one, whose answer then never arrives."""

    changed = Signal()

    def __init__(self, lane: Lane, label: str, keep: int, delay_ms: int, parent: QObject) -> None:
        super().__init__(parent)
        self.label, self.progress = label, ""
        self._lane, self._keep = lane, keep
        self._request: Request | None = None
        self._prepared: Request | None = None
        self._answers = LRUCache[Hashable, Any](keep)
        self._delay = QTimer(self, singleShot=True, interval=delay_ms)
        self._delay.timeout.connect(self._submit)

    @property
    def is_busy(self) -> bool:
        return self._request is not None

    def ask(self, job: "partial[Result]", done: Callable[[Result], object], failed: OnFailure) -> None:
        """`job` is a module-level function with its arguments. A kept answer is given at once."""
        self.drop()
        key = (job.func, job.args) if self._keep else None
        if key in self._answers:
            done(self._answers[key])
            return
        self._request = Request(job, partial(self._answered, key, done, failed), self._progressed)
        self.progress = ""
        if self._delay.interval():
            self._delay.start()
        else:
            self._submit()
        self.changed.emit()

    def prepare(self, job: "partial[Any]") -> None:
        """Works out an answer that is likely to be asked for next, and keeps it."""
        key = (job.func, job.args)
        if self._prepared:
            self._lane.unqueue(self._prepared)
        if key not in self._answers:
            self._prepared = Request(job, partial(self._keep_answer, key))
            self._lane.submit(self._prepared)

    def drop(self) -> Request | None:
        request, self._request = self._request, None
        if request:
            self._delay.stop()
            self._lane.withdraw(request)
            self.changed.emit()
        return request

    def forget(self) -> None:
        self._answers.clear()

    def _keep_answer(self, key: Hashable, result: object, failure: Diagnostic | None) -> None:
        if key and not failure:
            self._answers[key] = result

    def _progressed(self, activity: str) -> None:
        self.progress = activity
        self.changed.emit()

    def _submit(self) -> None:
        if self._prepared:
            self._lane.unqueue(self._prepared)
        if self._request:
            self._lane.submit(self._request)

    def _answered(
        self,
        key: Hashable,
        done: Callable[[Any], object],
        failed: OnFailure,
        result: object,
        failure: Diagnostic | None,
    ) -> None:
        self._request = None
        self._keep_answer(key, result, failure)
        if failure:
            failed(failure)
        else:
            done(result)
        self.changed.emit()


class Workers(QObject):
    activity_changed = Signal()
    cancelled = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        open_store()
        self._lanes = {work: Lane(_NICENESS.get(work, 0), self) for work in Work}
        self._channels: list[Channel] = []

    def channel(self, work: Work, label: str = "", *, keep: int = 0, delay_ms: int = 0) -> Channel:
        """`keep` answers are cached by their arguments, which is to say by the hash of the text.

        Work with a `label` shows as progress and can be cancelled. `delay_ms` skips steps passed by.
        """
        channel = Channel(self._lanes[work], label, keep, delay_ms, self)
        channel.changed.connect(self.activity_changed)
        self._channels.append(channel)
        return channel

    @property
    def is_busy(self) -> bool:
        return any(channel.is_busy for channel in self._channels)

    @property
    def activities(self) -> list[str]:
        return [
            ": ".join(filter(None, [x.label, x.progress])) for x in self._channels if x.is_busy and x.label
        ]

    def warm_up(self, work: Work) -> None:
        self._lanes[work].warm_up()

    def cancel(self) -> None:
        self.cancelled.emit()
        dropped = [channel.drop() for channel in self._channels if channel.label]
        for lane in self._lanes.values():
            lane.end_stale_job()
        for request in filter(None, dropped):
            request.answer(None, CANCELLED)

    def close(self) -> None:
        for channel in self._channels:
            channel.drop()
        for lane in self._lanes.values():
            lane.close()
