"""What every source has found in the step on show, for the list, the gutter and the inspector."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from irlens.app.document.document import Document
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import Diagnostic, Site

_ROLES = {"error": Role.BAD, "warning": Role.WARNING, "note": Role.PLAIN}
_SOURCES = ("log", "costs", "text", "view", "device", "step")  # in the order in which they are listed


def finding_of(diagnostic: Diagnostic, kind: str = "") -> Finding:
    """Its op is -1, since a diagnostic knows only its line."""
    marks = (Mark(Site(-1, diagnostic.line, diagnostic.column)),) if diagnostic.line else ()
    return Finding(kind or diagnostic.severity, _ROLES[diagnostic.severity], diagnostic.message, marks)


class Findings(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.all: tuple[Finding, ...] = ()
        self._by_source: dict[str, tuple[Finding, ...]] = {}
        document.opened.connect(self._clear)
        document.page_changed.connect(self._clear)

    def post(self, source: str, findings: Iterable[Finding]) -> None:
        findings = tuple(findings)
        if findings != self._by_source.get(source, ()):
            self._by_source[source] = findings
            # A fault of the text also stops passes, views and runs, which would each repeat it.
            faults = {each.sentence for each in self._by_source.get("text", ())}
            listed = (
                each
                for name in _SOURCES
                for each in self._by_source.get(name, ())
                if name == "text" or each.sentence not in faults
            )
            self.all = tuple(dict.fromkeys(listed))  # a view and the run may find the same
            self.changed.emit()

    def about(self, site: Site) -> list[Finding]:
        return [each for each in self.all if any(mark.site.op == site.op for mark in each.marks)]

    def _clear(self) -> None:
        if self.all:
            self._by_source, self.all = {}, ()
            self.changed.emit()
