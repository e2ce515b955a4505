"""The banners above the panes. Each says what needs a decision, and offers it."""

import re
from collections.abc import Callable
from functools import partial

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.opening import IrFile
from irlens.app.jobs.ops import first_blamed
from irlens.app.pipeline import Entry
from irlens.app.presenters.base import Presenter
from irlens.app.worker.lane import CANCELLED
from irlens.core.reading.frontends import IMPORT_PASS, needs_import
from irlens.core.reading.logs.failure import root_failure
from irlens.core.records.diagram import Role
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.phrasing import shortened
from irlens.views.widgets.banner import Banner, Offer

_UNKNOWN_OP = re.compile(r"not found for custom op '([\w.]+)'")  # as MLIR's parser says it


class NoticesPresenter(Presenter):
    def __init__(
        self, bench: Workbench, banners: dict[str, Banner], use_pipeline: Callable[[str], None]
    ) -> None:
        super().__init__(bench)
        self.banners, self._use_pipeline = banners, use_pipeline
        self._said: dict[str, str] = {}
        self._is_warning = False
        self.document.opened.connect(self._reset)
        self.document.input.status_changed.connect(self._about_the_file)
        self.document.steps_changed.connect(self._about_the_steps)
        self.selection.indexed.connect(self._about_the_steps)
        self.document.failed.connect(self.complain)

    def complain(self, cause: Diagnostic) -> None:
        self._is_warning = cause.severity == "warning"
        self.banners["error"].say(Role.WARNING if self._is_warning else Role.BAD, str(cause))

    def withdraw_complaint(self) -> None:
        """For when writing is tried again. A warning is about something that lasts."""
        if not self._is_warning:
            self.banners["error"].hide()

    def about_spelling(self, message: str) -> None:
        self._said.pop("spelling", None)
        self._say("spelling", Role.BAD, message)

    def _say(self, topic: str, role: Role, text: str, *offers: Offer) -> None:
        """What the user has dismissed is not said again."""
        if not text:
            self.banners[topic].hide()
        elif text != self._said.get(topic):
            self.banners[topic].say(role, text, offers)
        self._said[topic] = text

    def _reset(self) -> None:
        for topic in self.banners.keys() - {"recovery"}:
            self._say(topic, Role.PLAIN, "")

    def _about_the_file(self) -> None:
        file = self.document.input
        if file.is_overtaken:
            text = f"{file.name} has changed on the disk, and you have unsaved edits."
            offers = ("Keep my edits", file.keep_edits), ("Discard and reload", file.reload)
            self._say("file", Role.WARNING, text, *offers)
        else:
            self._say("file", Role.BAD, str(file.error or ""), ("Try again", file.reload))

    def _about_the_steps(self) -> None:
        document = self.document
        own = document.steps[document.start + 1 :] if document.pipeline.entries else document.steps
        if failed := root_failure(own):
            self._about_failure(failed)
        elif document.log and document.pipeline.entries:
            origin = document.log.steps[document.start]
            text = f"The pipeline branches off from step {origin.index} of the log, {origin.name}."
            self._say("steps", Role.COMPUTE, text, ("Back to the log", partial(self._use_pipeline, "")))
        elif (recorded := self._recorded_pipeline()) and not document.pipeline.entries:
            text = f"This crash reproducer records a pipeline: {shortened(recorded, 200)}"
            self._say("steps", Role.COMPUTE, text, ("Replay it", partial(self._use_pipeline, recorded)))
        elif document.input.run_lines and not document.pipeline.entries:
            first, *others = document.input.run_lines
            more = f" The Pipeline menu has {len(others)} more." if others else ""
            text = f"This file's RUN line has a pipeline: {first[:200]}.{more}"
            self._say("steps", Role.COMPUTE, text, ("Use it", partial(self._use_pipeline, first)))
        elif dialect := self._dialect_to_import():
            text = f"This is {dialect} as exported. The simulator and most views need it lowered to linalg."
            add = partial(document.insert, [PassSpec(IMPORT_PASS)])
            self._say("steps", Role.COMPUTE, text, (f"Add {IMPORT_PASS}", add))
        else:
            self._say("steps", Role.PLAIN, "")

    def _recorded_pipeline(self) -> str:
        content = self.document.input.content
        return content.reproducer if isinstance(content, IrFile) else ""

    def _dialect_to_import(self) -> str | None:
        is_asked = self.document.log or any(each.name == IMPORT_PASS for each in self.document.pipeline.specs)
        return self.selection.ops.frontend if self.selection.ops and not is_asked else None

    def _about_failure(self, step: Step) -> None:
        cause = step.error or Diagnostic("")
        outcome = "was cancelled" if cause == CANCELLED else f"failed: {cause.message}".removesuffix(": ")
        show = partial(self._show_failure, step)
        if cause.line and self.document.made(step.index):
            show = partial(self.selection.select_in_step, step.index, cause.line)
        text = f"Step {step.index}: " + (
            cause.message if step.name in cause.message else f"{step.name} {outcome}"
        )
        offers: list[Offer] = [("Show", show)]
        unknown = _UNKNOWN_OP.search(cause.message)
        if unknown and needs_import(unknown[1]) and self.document.made(step.index) and not self.document.log:
            offers.insert(0, (f"Run {IMPORT_PASS} first", partial(self._import_before, step)))
        self._say("steps", Role.BAD, text, *offers)

    def _import_before(self, step: Step) -> None:
        document, at = self.document, self.document.position_after(step.index) - 1
        document.set_pipeline(document.pipeline.spliced(at, at, Entry(PassSpec(IMPORT_PASS))), None)

    def _show_failure(self, step: Step) -> None:
        self.document.go_to(step.index)
        self.selection.look_for(partial(first_blamed, step))
