"""Everything that the panes of one window share."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from irlens.app.document.costs import StepCosts
from irlens.app.document.document import Document
from irlens.app.document.findings import Findings
from irlens.app.document.selection import Selection
from irlens.app.jobs.passes import available_passes
from irlens.app.worker.io_thread import IoThread
from irlens.app.worker.pool import Work, Workers
from irlens.core.records.diagram import AddPass
from irlens.core.records.source import InputError
from irlens.passes.pipeline import parse_pipeline


class Workbench(QObject):
    remarked = Signal(str)  # for the status bar
    listing_failed = Signal(str)
    passes_listed = Signal(object)  # list[PassInfo]
    checked = Signal(object)  # list[Verdict], for the step list
    dispatch_chosen = Signal(str)  # its exported function; empty for none
    versus_chosen = Signal(object)  # a step and another run's, for the diff; or None

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workers = Workers(self)
        self.io = IoThread(self)
        self.document = Document(self.workers, self)
        # Made before any presenter, so that these hear of a new page first.
        self.findings = Findings(self.document)
        self.selection = Selection(self.document, self.workers)
        self.costs = StepCosts(self.document, self.workers)
        self.selection.remarked.connect(self.remarked)
        self.listing_failed.connect(self.remarked)
        self._catalog = self.workers.channel(Work.SURVEYS, keep=4)

    @property
    def is_busy(self) -> bool:
        parts = (self.workers, self.io, self.costs)
        return any(part.is_busy for part in parts) or self.document.input.has_untaken_edits

    def list_passes(self) -> None:
        job = partial(available_passes, self.document.options.engine.tool)
        self._catalog.ask(job, self.passes_listed.emit, lambda cause: self.listing_failed.emit(cause.message))

    def add_pass(self, request: AddPass) -> None:
        try:
            document, specs = self.document, parse_pipeline(request.spelling)
            if request.amends:
                is_last = document.index == len(document.steps) - 1
                pipeline = document.pipeline.amended(request.amends, specs[0])
                document.set_pipeline(pipeline, None if is_last else document.index)
            else:
                document.insert(specs)
        except InputError as error:
            self.remarked.emit(error.diagnostic.message)

    def close(self) -> None:
        self.costs.close()
        self.workers.close()
        self.io.close()
        self.document.input.close()
