"""Several values of one pass option, with what each costs. Choosing a row applies it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton

from irlens.core.costs.wording import describe, fit_word
from irlens.core.pass_values import nearby_values
from irlens.core.records.comparison import Trial, best_trial
from irlens.core.records.costs import COSTS
from irlens.core.records.diagram import Role
from irlens.core.records.steps import PassSpec
from irlens.views.compare.parts import Cell, StackedPane, Table
from irlens.views.theme import current

_SHOWN = ("peak_l1_bytes", "copied_bytes", "copies", "allocations", "layout_conversions", "ops")
_FIT_ROLES = {"fits": Role.GOOD, "?": Role.MUTED}
_NO_OPTIONS = "Add a pass with an option, such as tile-linalg{sizes=32,32}, to try other values for it."


class SweepPane(StackedPane):
    sweep_requested = Signal(int, str, object)  # a place in the pipeline, an option, and a list of values
    pass_chosen = Signal(int, object)  # a place in the pipeline, and the PassSpec to put there

    def __init__(self) -> None:
        super().__init__("Nothing to sweep", _NO_OPTIONS)
        self.trials: Sequence[Trial] = ()
        self._passes: Sequence[PassSpec] = ()
        self._options: list[tuple[int, str]] = []
        self.option, self.values, self.table = QComboBox(), QLineEdit(), Table("Sweep")
        self.button = QPushButton("Sweep")
        self.button.setProperty("primary", True)
        self.option.setAccessibleName("Option to vary")
        self.option.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.values.setPlaceholderText("Values, with spaces between them")
        self.option.activated.connect(self._suggest)
        self.values.textChanged.connect(self._enable)
        self.values.returnPressed.connect(self.button.click)
        self.button.clicked.connect(self._request)
        self.table.row_chosen.connect(self._apply)
        self.arrange([self.option, self.values, self.button], self.values, self.table)

    def set_passes(self, passes: Sequence[PassSpec]) -> None:
        """The table stays for as long as only the swept pass changes, as it does when a row is applied."""
        swept = self.trials[0].position if self.trials else -1
        old, self._passes = self._passes, passes
        if len(old) != len(passes) or any(
            was != now and (at != swept or was.name != now.name)
            for at, (was, now) in enumerate(zip(old, passes, strict=True))
        ):
            self.show_trials(())
        options = [(at, key) for at, spec in enumerate(passes) for key, _ in spec.options]
        if options != self._options or not self.trials:
            chosen = self.option.currentIndex() if options == self._options else 0
            self._options = options
            self.option.clear()
            self.option.addItems([f"{at + 1}  {passes[at].name}: {key}" for at, key in options])
            self.option.setCurrentIndex(chosen)
            self._suggest()
        self._mark_applied()
        if options:
            self.setCurrentWidget(self.content)
        else:
            self.show_empty(_NO_OPTIONS)

    def show_trials(self, trials: Sequence[Trial]) -> None:
        self.trials, best = list(trials), best_trial(trials)
        titles = ["Value", "L1", *(COSTS[name].title for name in _SHOWN), ""]
        rows = [_row(each, each is best) for each in trials]
        self.table.fill(titles, rows, range(2, len(titles) - 1), [len(titles) - 1])
        self._mark_applied()

    def _mark_applied(self) -> None:
        applied = [each.spec in self._passes[each.position : each.position + 1] for each in self.trials]
        self.table.select_quietly(applied.index(True) if any(applied) else -1)

    def _suggest(self) -> None:
        if self._options:
            position, option = self._options[self.option.currentIndex()]
            self.values.setText("  ".join(nearby_values(self._passes[position], option)))
        self._enable()

    def _enable(self) -> None:
        self.button.setEnabled(bool(self.values.text().split()))

    def _request(self) -> None:
        self.sweep_requested.emit(*self._options[self.option.currentIndex()], self.values.text().split())

    def _apply(self, row: int) -> None:
        self.pass_chosen.emit(self.trials[row].position, self.trials[row].spec)


def _row(trial: Trial, is_best: bool) -> list[Cell]:
    costs, word = trial.costs, fit_word(trial.costs)
    role = _FIT_ROLES.get(word, Role.BAD)
    amounts = [
        Cell(costs.format(name), tooltip=describe(costs, name)) if costs else Cell() for name in _SHOWN
    ]
    remark = Cell("  fits, and copies least", Role.GOOD) if is_best else Cell(f"  {trial.error}", Role.MUTED)
    value = Cell(trial.value, tooltip=f"Click to use {trial.spec}")
    return [value, Cell(f"{current().role(role).glyph} {word}", role), *amounts, remark]
