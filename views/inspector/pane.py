"""The inspector: the selected op in words and pictures."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from irlens.core.records.diagram import AddPass
from irlens.core.records.explanation import Finding
from irlens.core.records.inspection import Inspection, Row, Section, TileFigure
from irlens.views.controls import BusyTag
from irlens.views.inspector.figures import GridView, TileView
from irlens.views.inspector.markup import finding_markup, row_markup
from irlens.views.theme import current, mono_font, switch, ui_font
from irlens.views.widgets.layouts import clear, column
from irlens.views.widgets.markup import coloured

INVITATION = "Select an op in the text or in a graph to see its types, producers and users."
_LOOKING = "Looking at the op…"
_MAX_FINDINGS = 20


class InspectorPane(QScrollArea):
    op_selected = Signal(int)
    pass_requested = Signal(object)  # AddPass
    source_requested = Signal(str, int)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.inspection: Inspection | None = None
        self._findings: tuple[Finding, ...] = ()
        self.find_source: Callable[[str], str | None] = lambda file: None  # where such a file is, if anywhere
        self._sources: dict[str, tuple[str, int]] = {}
        self._actions: dict[str, AddPass] = {}  # by the target of each one's link
        self._message = INVITATION
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(250)
        self._page, self._column = QWidget(), column(spacing=2)
        self._page.setObjectName("inspector")
        self._page.setLayout(column(self._column, None, margins=(14, 12, 14, 12)))
        self.setWidget(self._page)
        self._busy, self._is_outdated = BusyTag(self), False
        switch().changed.connect(self._rebuild)
        self._rebuild()

    def show_busy(self) -> None:
        """What is on show may be about another op or step, so its links are dead until the answer comes."""
        self._is_outdated = True
        if self.inspection is None:
            self.show_message(_LOOKING)
        else:
            self._busy.start(_LOOKING)

    def show_inspection(self, inspection: Inspection) -> None:
        self.inspection, self._is_outdated = inspection, False
        self._busy.stop()
        self._rebuild()

    def show_message(self, text: str) -> None:
        self.inspection, self._findings, self._message = None, (), text
        self._busy.stop()
        self._rebuild()

    def show_findings(self, findings: Iterable[Finding]) -> None:
        """The findings that the op takes part in. They stay until they are replaced or a message is shown."""
        self._findings = tuple(findings)[:_MAX_FINDINGS]
        self._rebuild()

    def _rebuild(self) -> None:
        clear(self._column)
        self._actions.clear()
        self._sources.clear()
        theme, inspection = current(), self.inspection
        self._page.setStyleSheet(f"#inspector {{ background: {theme.surface.name()} }}")
        if inspection is None:
            self._add_text(coloured(self._message, theme.muted))
            return
        self._add_text(coloured(inspection.title, theme.syntax["op"]), mono_font(1.2, bold=True))
        self._add_text(coloured(inspection.subtitle, theme.muted))
        if self._findings:
            self._add_heading("Why")
            self._add_text("".join(map(finding_markup, self._findings)))
        for section in inspection.sections:
            self._add_section(section)

    def _add_section(self, section: Section) -> None:
        self._add_heading(section.title)
        if figure := section.figure:
            self._column.addWidget(TileView(figure) if isinstance(figure, TileFigure) else GridView(figure))
            if figure.caption:
                self._add_text(coloured(figure.caption, current().muted))
        if section.rows:
            self._add_text("".join(map(self._row_markup, section.rows)))

    def _row_markup(self, row: Row) -> str:
        target = f"action{len(self._actions)}"
        if row.action:
            self._actions[target] = row.action
        if row.source and (path := self.find_source(row.source[0])):
            self._sources[source := f"source{len(self._sources)}"] = path, row.source[1]
            return row_markup(row, target, source)
        return row_markup(row, target)

    def _add_heading(self, title: str) -> None:
        self._column.addSpacing(12)
        words = (word if word[:1] in "%@#!" else word.upper() for word in title.split())
        self._add_text(coloured(" ".join(words), current().muted), ui_font(0.82, bold=True))

    def _add_text(self, markup: str, font: QFont | None = None) -> None:
        label = QLabel(markup, textFormat=Qt.TextFormat.RichText, wordWrap=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        label.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        label.linkActivated.connect(self._follow)
        if font:
            label.setFont(font)
        self._column.addWidget(label)
        label.show()  # at once, or the pane is empty for a moment and loses its scroll position

    def _follow(self, target: str) -> None:
        if self._is_outdated:
            return
        if target in self._actions:
            self.pass_requested.emit(self._actions[target])
        elif target in self._sources:
            self.source_requested.emit(*self._sources[target])
        else:
            self.op_selected.emit(int(target))
