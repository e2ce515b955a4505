"""The selected op, which every pane shows and which is followed from step to step."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from irlens.app.document.document import Document
from irlens.app.jobs import ops as jobs
from irlens.app.jobs.opening import TextSource
from irlens.app.jobs.ops import OpIndex
from irlens.app.worker.pool import Work, Workers
from irlens.core.records.diff import Match
from irlens.core.records.source import Diagnostic, Site

_MOST_STEPS_WALKED = 60


class Selection(QObject):
    indexed = Signal()
    changed = Signal()
    chosen = Signal()  # by the user, and not by following; it comes after `changed`
    pointed_at = Signal(int)  # a line, which may hold no op
    remarked = Signal(str)

    def __init__(self, document: Document, workers: Workers) -> None:
        super().__init__(document)
        self.document = document
        self.ops: OpIndex | None = None  # None until the page on show has been indexed
        self.op: int | None = None
        self.others: Sequence[int] = ()  # selected along with it, in this step only
        self.is_guess = False
        self.was_chosen = False  # by the user in this step, and not by following
        self._trail: dict[int, tuple[TextSource, int]] = {}  # where the op is known to be, by step
        self._when_indexed: Callable[[], object] | None = None
        self._sought: Callable[[str], int | None] | None = None
        self._indexing = workers.channel(Work.OPS, keep=24)
        self._following = workers.channel(Work.OPS)
        self._walking = workers.channel(Work.SURVEYS)
        document.opened.connect(self._reset)
        document.page_changed.connect(self._page_changed)
        document.runner.finished.connect(self._seek)

    @property
    def site(self) -> Site | None:
        return self.ops.site(self.op) if self.ops and self.op is not None else None

    @property
    def other_lines(self) -> set[int]:
        return {self.ops.lines[op] for op in self.others} if self.ops else set()

    @property
    def ancestors(self) -> tuple[int, ...]:
        return self.ops.ancestors(self.op) if self.ops and self.op is not None else ()

    @property
    def is_settled(self) -> bool:
        return self.ops is not None and not self._following.is_busy

    @property
    def is_lost(self) -> bool:
        """Whether an op is being followed that this step does not have."""
        return self.op is None and bool(self._trail)

    def select(self, op: int | None, others: Sequence[int] = ()) -> None:
        page = self.document.page
        if page is None or self.ops is None or (op is not None and not 0 <= op < len(self.ops.lines)):
            return
        self._following.drop()
        self._walking.drop()
        self._sought = None
        self._trail = {} if op is None else {page.index: (page.text, op)}
        self.op, self.others, self.is_guess, self.was_chosen = op, others, False, True
        self.changed.emit()
        self.chosen.emit()

    def select_at(self, line: int, column: int = 0) -> None:
        if self.ops and not self.document.is_turning:
            self.select(self.ops.op_at(line, column))
            self.pointed_at.emit(line)
        else:
            self._when_indexed = partial(self.select_at, line, column)
            if self.document.page and not (self.document.is_turning or self._indexing.is_busy):
                self._index()  # its worker was killed

    def select_in_step(self, step: int, line: int, column: int = 0) -> None:
        self.document.go_to(step)
        self.select_at(line, column)

    def look_for(self, find: Callable[[str], int | None]) -> None:
        """Selects what a job finds in the text, once the pipeline has run and the wanted step is on show."""
        self._sought = find
        self._seek()

    def _seek(self) -> None:
        document, page = self.document, self.document.page
        is_shown = page and self.ops and page.index == document.index and not document.is_turning
        if self._sought and page and is_shown and not document.runner.is_running:
            find, self._sought = self._sought, None
            self._following.ask(partial(find, page.text), self.select, self._failed)

    def go_to_producer(self) -> None:
        self._move(jobs.producer, "No producer")

    def go_to_user(self) -> None:
        self._move(jobs.user, "No user")

    def _move(self, neighbour: Callable[[str, int], int | None], otherwise: str) -> None:
        def arrived(op: int | None) -> None:
            if op is None:
                self.remarked.emit(otherwise)
            else:
                self.select(op)

        if self.document.page and self.op is not None:
            self._following.ask(partial(neighbour, self.document.page.text, self.op), arrived, self._failed)

    def add_waypoint(self, step: int, op: int) -> None:
        """A long jump is then matched from a step nearby, which is surer."""
        self._trail.setdefault(step, (self.document.source(step), op))

    def _reset(self) -> None:
        self._indexing.drop()
        self._following.drop()
        self._walking.drop()
        self.ops, self.op, self._trail, self._when_indexed = None, None, {}, None
        self.others, self._sought = (), None
        self.changed.emit()
        self.chosen.emit()

    def _page_changed(self) -> None:
        self._following.drop()
        self._walking.drop()
        self.ops, self.op, self.others, self.was_chosen = None, None, (), False
        self._index()

    def _index(self) -> None:
        assert self.document.page
        self._indexing.ask(partial(jobs.index_ops, self.document.page.text), self._indexed, self._failed)

    def _indexed(self, ops: OpIndex) -> None:
        page, self.ops = self.document.page, ops
        assert page
        self.indexed.emit()
        waiting, self._when_indexed = self._when_indexed, None
        if waiting:
            waiting()
        elif self._trail:
            step = min(self._trail, key=lambda known: abs(known - page.index + 0.25))
            source, op = self._trail[step]
            job = partial(jobs.follow, source, op, page.text, step > page.index)
            self._following.ask(job, partial(self._followed, step), self._failed)
        else:
            self.changed.emit()
        self._seek()

    def _followed(self, start: int, match: Match | None) -> None:
        """A guess across many passes stands until the op has been followed through each of them."""
        document, page = self.document, self.document.page
        assert page
        (source, op), backward = self._trail[start], start > page.index
        self._arrive(backward, True, match)
        low, high = sorted((start, page.index))
        between = [step.index for step in document.steps[low + 1 : high] if step.changed]
        if match and match.guessed and 0 < len(between) <= _MOST_STEPS_WALKED:
            steps = (source, *map(document.source, between[:: -1 if backward else 1]), page.text)
            job = partial(jobs.follow_stepwise, steps, op, backward)
            self._walking.ask(job, partial(self._arrive, backward, False), lambda cause: None)

    def _arrive(self, backward: bool, is_direct: bool, match: Match | None) -> None:
        page = self.document.page
        assert page
        before = self.op
        if match:
            self.op = match.before if backward else match.after
            self.is_guess = match.guessed or not is_direct
            self._trail[page.index] = (page.text, self.op)
        if is_direct or self.op != before:
            self.changed.emit()
        if self.site and not is_direct and self.op != before:
            self.pointed_at.emit(self.site.line)

    def _failed(self, cause: Diagnostic) -> None:
        self.remarked.emit(cause.message)
        self.changed.emit()
