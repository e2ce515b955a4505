"""Asks for a second pipeline, to set beside the first."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassInfo
from irlens.views.steps.pipeline_field import PipelineField
from irlens.views.theme import mono_font
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.text import ElidedLabel, plain_label


class PipelinePrompt(QDialog):
    submitted = Signal(str)

    def __init__(self, parent: QWidget, first: str, second: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare with another pipeline")
        self.setFixedWidth(min(820, parent.width()))
        self.field, self.problem = PipelineField(), ElidedLabel(tone="error")
        own = ElidedLabel(first or "no passes")
        own.setFont(mono_font(0.95))
        own.setIndent(6)
        self.field.setText(second)
        cancel, compare = QPushButton("Cancel", autoDefault=False), QPushButton("Compare", autoDefault=False)
        compare.setProperty("primary", True)
        self.field.textEdited.connect(self._clear_problem)
        cancel.clicked.connect(self.reject)
        for signal in (compare.clicked, self.field.submitted):
            signal.connect(lambda: self.submitted.emit(self.field.text()))
        rows = (
            row(plain_label("A"), own, spacing=10, grow=own),
            row(plain_label("B"), self.field, spacing=10, grow=self.field),
            row(self.problem, cancel, compare, spacing=8, grow=self.problem),
        )
        self.setLayout(column(*rows, margins=(14, 14, 14, 12), spacing=10))
        self.field.setFocus()

    def set_passes(self, passes: list[PassInfo]) -> None:
        self.field.passes = passes

    def _clear_problem(self) -> None:
        self.problem.clear()
        self.field.mark_error(None)

    def refuse(self, cause: Diagnostic) -> None:
        self.problem.setText(f"At column {cause.column}: {cause.message}")
        self.field.setCursorPosition(cause.column - 1)
        self.field.mark_error(cause.column)
