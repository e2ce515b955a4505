"""The list of findings. Each is a sentence, with links to its lines and to the pass that acts on it."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QTextDocument
from PySide6.QtWidgets import QListView

from irlens.core.records.explanation import Finding
from irlens.core.support.phrasing import format_bytes
from irlens.views.placeholder import Pages
from irlens.views.theme import current
from irlens.views.widgets.markup import coloured, link_markup, sentence_markup
from irlens.views.widgets.painted_list import PaintedList
from irlens.views.widgets.tables import Index

_MAX_LINKS, _ACTION = 8, "action"


class FindingsPane(Pages):
    site_selected = Signal(object)  # Site; its op is -1 where only the line is known
    pass_requested = Signal(object)  # AddPass

    def __init__(self) -> None:
        super().__init__(sentences := _List(self))
        self.list = sentences
        self.findings: Sequence[Finding] = ()
        self._is_following = False
        self.setFocusProxy(self.list)

    def show_findings(self, findings: Sequence[Finding], otherwise: str) -> None:
        self.placeholder.show_message("No findings", otherwise)
        self.setCurrentWidget(self.list if findings else self.placeholder)
        if findings != self.findings:
            self.findings = findings
            self.list.texts.setStringList([finding.sentence for finding in findings])

    def select(self, op: int | None) -> None:
        """Keeps to the current finding if the op takes part in it."""
        now = self.list.currentIndex().row()
        rows = [n for n, each in enumerate(self.findings) if any(mark.site.op == op for mark in each.marks)]
        if now not in rows and not self._is_following:
            self.list.put_cursor(rows[0] if rows else -1)

    def go(self, direction: int) -> None:
        now = self.list.currentIndex().row()
        row = (now + direction if now >= 0 else min(direction, 0)) % len(self.findings)
        self.list.setCurrentIndex(self.list.texts.index(row))
        self.follow(row, "0")

    @property
    def has_action(self) -> bool:
        row = self.list.currentIndex().row()
        return 0 <= row < len(self.findings) and self.findings[row].action is not None

    def act(self) -> None:
        """Adds the pass that the current finding offers, if it offers one."""
        if self.has_action:
            self.follow(self.list.currentIndex().row(), _ACTION)

    def follow(self, row: int, link: str) -> None:
        finding = self.findings[row]
        if link == _ACTION:
            self.pass_requested.emit(finding.action)
        elif finding.marks:
            self._is_following = True
            self.site_selected.emit(finding.marks[int(link)].site)
            self._is_following = False


class _List(PaintedList):
    def __init__(self, pane: FindingsPane) -> None:
        super().__init__("Findings")
        self._pane = pane
        self.setWordWrap(True)
        self.setMouseTracking(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(20)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def text_of(self, row: int) -> QTextDocument:
        document = QTextDocument()
        document.setDefaultFont(self.font())
        document.setDocumentMargin(6)
        document.setHtml(_markup(self._pane.findings[row]))
        document.setTextWidth(self.viewport().width())
        return document

    def row_size(self, number: int) -> QSize:
        return self.text_of(number).size().toSize()

    def paint_row(self, painter: QPainter, area: QRect, number: int) -> None:
        if number == self.currentIndex().row():
            painter.fillRect(area, current().selection)
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, current().raised)
        painter.translate(area.topLeft())
        self.text_of(number).drawContents(painter)

    def currentChanged(self, now: Index, before: Index) -> None:
        super().currentChanged(now, before)
        if now.isValid() and not self.is_quiet:
            self._pane.follow(now.row(), "0")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._pane.act()
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_on_link = self._link_at(event.position().toPoint())
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_on_link else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row, link = self.indexAt(point).row(), self._link_at(point)
        super().mousePressEvent(event)
        if row >= 0:
            self._pane.follow(row, link or "0")

    def _link_at(self, point: QPoint) -> str:
        if not (index := self.indexAt(point)).isValid():
            return ""
        document = self.text_of(index.row())
        return document.documentLayout().anchorAt(point - self.visualRect(index).topLeft())


def _markup(finding: Finding) -> str:
    theme, swatch = current(), current().role(finding.role)
    sentence = sentence_markup(finding.sentence[:3000])
    links = [
        link_markup(str(n), mark.caption, wraps=False) for n, mark in enumerate(finding.marks[:_MAX_LINKS])
    ]
    if finding.action:
        links.append(f"<b>{link_markup(_ACTION, f'+ {finding.action.label}', wraps=False)}</b>")
    kind = f"<b>{coloured(f'{swatch.glyph} {finding.kind}', swatch.ink)}</b>"
    size = "" if finding.bytes is None else coloured(format_bytes(finding.bytes), theme.muted)
    cells = f'<td width="130">&nbsp;{kind}</td><td>{" &nbsp; ".join([sentence, *links])}</td>'
    cells += f'<td width="76" align="right">{size}</td>'
    return f'<table width="100%" cellspacing="0"><tr>{cells}</tr></table>'
