"""The findings list, with the faults of the text and of a failed pass among them."""

from dataclasses import replace
from functools import partial

from irlens.app.document.findings import finding_of
from irlens.app.document.workbench import Workbench
from irlens.app.jobs.ops import place_messages
from irlens.app.presenters.registry import PanePresenter, register_pane
from irlens.app.worker.pool import Work
from irlens.core.records.explanation import Mark
from irlens.core.records.source import Diagnostic, Site
from irlens.views.findings import FindingsPane

_WHY_NONE = "The text, the simulation and the graph in sight report here. Each graph has findings of its own."


@register_pane("findings", "results", rank=10, buttons={"copy-finding": "Copy as Markdown"})
class FindingsPresenter(PanePresenter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget = self.pane = pane = FindingsPane()
        self._placing = bench.workers.channel(Work.OPS)
        self.document.opened.connect(self._placing.drop)
        self.document.page_changed.connect(self._placing.drop)
        bench.findings.changed.connect(self.refresh)
        self.selection.indexed.connect(self._post_faults)
        self.document.runner.finished.connect(self._post_faults)
        self.selection.changed.connect(lambda: pane.select(self.selection.op))
        pane.site_selected.connect(self._go_to)
        pane.pass_requested.connect(bench.add_pass)
        self.refresh()

    def refresh(self) -> None:
        findings = self.bench.findings.all
        self.pane.show_findings(findings, _WHY_NONE)
        self.pane.select(self.selection.op)
        self.counted.emit(len(findings))

    def _post_faults(self) -> None:
        page, ops = self.document.page, self.selection.ops
        if page is None or ops is None:
            return
        self.bench.findings.post("text", map(finding_of, ops.faults))
        # A pass's messages point into the text that it was given, which a failed pass leaves as it is.
        own, following = self.document.made(page.index), self.document.made(page.index + 1)
        speakers = [made for made in (own if own and own.step.failed else None, following) if made]
        said = [(made.step, each) for made in speakers for each in made.step.diagnostics if each.line]
        self.bench.findings.post("step", (finding_of(each, step.name) for step, each in said))
        logged = self.document.log.steps if self.document.log and not own else ()
        if page.index < len(logged) and logged[page.index].diagnostics:
            job = partial(place_messages, logged[page.index], page.text)
            self._placing.ask(job, self._post_log, lambda cause: None)

    def _post_log(self, messages: list[tuple[Diagnostic, list[Site]]]) -> None:
        """Their own lines are those of a source file, which the sentence names. Those with an op lead."""
        findings = (
            replace(
                finding_of(each),
                sentence=each.message + f" ({each.file}:{each.line})" * bool(each.file and each.line),
                marks=tuple(map(Mark, sites)),
            )
            for each, sites in sorted(messages, key=lambda message: not message[1])
        )
        self.bench.findings.post("log", findings)

    def _go_to(self, site: Site) -> None:
        if site.op < 0:
            self.selection.select_at(site.line, site.column)
        else:
            self.selection.select(site.op)
