"""A dialog to find a pass and set its options."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QPushButton, QScrollArea, QWidget

from irlens.core.records.steps import PassInfo, PassSpec
from irlens.views.steps.option_form import OptionForm
from irlens.views.theme import mono_font
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.search_list import Choice, SearchList
from irlens.views.widgets.text import ElidedLabel, plain_label


class PassPicker(QDialog):
    picked = Signal(object)  # PassSpec

    def __init__(self, parent: QWidget, given: PassSpec | None = None) -> None:
        """With `given`, it edits that pass."""
        super().__init__(parent)
        self.setWindowTitle("Edit pass" if given else "Add a pass")
        self._given = given
        self._passes: Sequence[PassInfo] = ()
        self.form: OptionForm | None = None
        self.search = SearchList("Search passes")
        self.search.field.setText(given.name if given else "")
        self.search.setFixedWidth(360)
        self._name = ElidedLabel(tone="")
        self._summary = plain_label("Listing the passes…", "muted", wrap=True)
        self._name.setFont(mono_font(1.1, bold=True))
        self._options = QScrollArea(widgetResizable=True)
        self._spelling = ElidedLabel()
        self._spelling.setFont(mono_font(0.92))
        self.confirm = QPushButton("Apply" if given else "Add", default=True)
        self.confirm.setEnabled(False)
        cancel = QPushButton("Cancel", autoDefault=False)
        about = column(self._name, self._summary, self._options, spacing=8, grow=self._options)
        body = row(self.search, about, spacing=16, grow=about)
        footer = row(self._spelling, cancel, self.confirm, spacing=8, grow=self._spelling)
        self.setLayout(column(body, footer, margins=(12, 12, 12, 12), spacing=12, grow=body))
        self.resize(800, 500)
        self.search.highlighted.connect(self._show_form)
        self.search.activated.connect(self.confirm.click)
        self.confirm.clicked.connect(self._confirm)
        cancel.clicked.connect(self.reject)

    def set_passes(self, passes: Sequence[PassInfo]) -> None:
        self._passes = passes
        self.search.set_choices([Choice(info.name, info.origin, info.summary) for info in passes])

    def show_problem(self, message: str) -> None:
        self._summary.setText(f"The passes cannot be listed: {message}")

    def _show_form(self) -> None:
        info = None if self.search.chosen is None else self._passes[self.search.chosen]
        self.form = OptionForm(info, self._given) if info else None
        self._name.setText(info.name if info else "")
        if self._passes:
            self._summary.setText(info.summary if info else "No pass has those words.")
        self._options.setWidget(self.form or QWidget())
        if self.form:
            self.form.changed.connect(self._spell)
        self._spell()

    def _spell(self) -> None:
        missing = self.form.missing if self.form else []
        self.confirm.setEnabled(self.form is not None and not missing)
        spelling = str(self.form.spec()) if self.form else ""
        self._spelling.setText(f"{spelling} needs {', '.join(missing)}" if missing else spelling)

    def _confirm(self) -> None:
        if self.form:
            self.picked.emit(self.form.spec())
            self.accept()
