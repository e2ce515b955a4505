"""What the step on show has to say: its messages, its tool's output and the command that makes it."""

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QTextBrowser

from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import Step
from irlens.core.records.timing import format_seconds
from irlens.core.support.phrasing import shortened
from irlens.views.theme import current, switch, ui_font
from irlens.views.widgets.markup import coloured, link_markup

_MAX_MESSAGES, _MAX_OUTPUT, _MAX_SHARE = 30, 6000, 0.36


class StepDetails(QTextBrowser):
    line_chosen = Signal(int, int)  # in the text that the pass was given
    command_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setVisible(False)
        self.setAccessibleName("About this step")
        self._step: Step | None = None
        self._has_links = False
        self.setFont(ui_font(0.92))
        self.document().setDocumentMargin(9)
        self.anchorClicked.connect(self._follow)
        switch().changed.connect(self._write)

    def show_step(self, step: Step | None, has_links: bool) -> None:
        """The messages of a log point into files that we do not have, so they get no links."""
        if (step, has_links) != (self._step, self._has_links):
            self._step, self._has_links = step, has_links
            self._write()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def _write(self) -> None:
        theme, step = current(), self._step
        self.setVisible(bool(step and (step.index or step.diagnostics or step.tool_output)))
        if step is None:
            return
        took = "" if step.seconds is None else f" · {format_seconds(step.seconds)}"
        took += ", the mean of this pass's runs" * step.is_mean
        title = step.name if step.command else str(step.spec or step.name)  # a command has the options
        parts = [
            f"<b>{coloured(f'Step {step.index}', theme.text)}</b>{coloured(took, theme.muted)}<br>"
            + coloured(title[:600], theme.text, mono=True)
        ]
        messages = [each for each in step.diagnostics if each.message != "called from"]  # it leads nowhere
        parts += map(self._message, messages[:_MAX_MESSAGES])
        parts += [coloured(f"on {step.path[-1]}", theme.muted)] if step.path else []
        if len(messages) > _MAX_MESSAGES:
            parts.append(coloured(f"and {len(messages) - _MAX_MESSAGES:,} more", theme.muted))
        if step.uncertain:
            parts.append(self._message(Diagnostic(step.uncertain, severity="warning")))
        if step.command:
            parts.append(self._quoted("Command", "command", step.command))
        if step.tool_output.strip():
            parts.append(self._quoted("Standard error", "output", step.tool_output.strip()))
        self.setHtml("".join(f'<div style="margin-bottom:5px">{part}</div>' for part in parts))
        self.fit()

    def _message(self, message: Diagnostic) -> str:
        theme, swatch = current(), current().severity(message.severity)
        text = message.message if self._has_links else str(message)
        words = f"{coloured(swatch.glyph, swatch.stroke)} {coloured(text[:1500], theme.text)}"
        if message.line and self._has_links:
            return f"{words} {link_markup(f'{message.line}/{message.column}', f'line {message.line}')}"
        return words

    @staticmethod
    def _quoted(title: str, link: str, text: str) -> str:
        body = coloured(shortened(text, _MAX_OUTPUT), current().muted, mono=True)
        return f"<b>{title}</b>&nbsp; {link_markup(link, 'copy')}<br>{body}"

    def fit(self) -> None:
        if parent := self.parentWidget():
            self.document().setTextWidth(self.viewport().width())
            self.setFixedHeight(int(min(self.document().size().height() + 2, parent.height() * _MAX_SHARE)))

    def _follow(self, url: QUrl) -> None:
        line, is_place, column = url.path().partition("/")
        if is_place:
            self.line_chosen.emit(int(line), int(column))
        elif line == "command":
            self.command_wanted.emit()
        elif self._step:
            QGuiApplication.clipboard().setText(self._step.tool_output)
