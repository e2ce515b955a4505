"""Several values of one pass option, with what each costs. Choosing a row applies it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from irlens.core.costs.wording import describe, empty_l1_advice, fit_word, why_best
from irlens.core.records.comparison import Trial, best_trial
from irlens.core.records.costs import COSTS
from irlens.core.records.diagram import Role
from irlens.core.records.pass_values import nearby_values
from irlens.core.records.steps import OptionInfo, PassInfo, PassSpec
from irlens.views.compare.parts import StackedPane, Table
from irlens.views.theme import current
from irlens.views.widgets.banner import Banner
from irlens.views.widgets.layouts import column
from irlens.views.widgets.tables import Cell

_SHOWN = (
    "peak_l1_bytes",
    "least_ns",
    "dram_bytes",
    "copied_bytes",
    "copies",
    "allocations",
    "layout_conversions",
    "ops",
)
_FIT_ROLES = {"fits": Role.GOOD, "?": Role.MUTED, "not used": Role.MUTED}
_FIRST_INTEGERS = ("1", "2", "3")
_NO_OPTIONS = "Add a pass with an option, such as tile-linalg{sizes=32,32}, to try other values for it."


class SweepPane(StackedPane):
    sweep_requested = Signal(int, str, object)  # a place in the pipeline, an option, and a list of values
    pass_chosen = Signal(int, object)  # a place in the pipeline, and the PassSpec to put there
    placing_requested = Signal()  # the passes that stage tiles in L1 should be added

    def __init__(self) -> None:
        super().__init__("Nothing to sweep", _NO_OPTIONS)
        self.trials: Sequence[Trial] = ()
        self._passes: Sequence[PassSpec] = ()
        self._known: dict[str, Sequence[OptionInfo]] = {}  # by pass
        self._options: dict[tuple[int, str], Sequence[str]] = {}  # a place and an option, with values to try
        self._chosen: tuple[int, str, str] | None = None  # by the user: a place, a pass and an option
        self.option, self.values, self.table = QComboBox(), QLineEdit(), Table("Sweep")
        self.button = QPushButton("Sweep")
        self.button.setProperty("primary", True)
        self.option.setAccessibleName("Option to vary")
        self.option.setMaxVisibleItems(24)
        self.option.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.values.setAcceptDrops(False)
        self.values.setPlaceholderText("Values, with spaces between them")
        self.option.activated.connect(self._suggest)
        self.values.textEdited.connect(self._keep_choice)
        self.values.textChanged.connect(self._enable)
        self.values.returnPressed.connect(self.button.click)
        self.button.clicked.connect(self._request)
        self.table.row_chosen.connect(self._apply)
        self.advice, body = Banner(), QWidget()
        body.setLayout(column(self.advice, self.table, grow=self.table))
        self.arrange([self.option, self.values, self.button], self.values, body)

    def set_passes(self, passes: Sequence[PassSpec]) -> None:
        """The table stays for as long as only the swept pass changes, as it does when a row is applied."""
        swept = self.trials[0].position if self.trials else -1
        old, self._passes = self._passes, passes
        if len(old) != len(passes) or any(
            was != now and (at != swept or was.name != now.name)
            for at, (was, now) in enumerate(zip(old, passes, strict=True))
        ):
            self.show_trials(())
        self._offer_options()
        self._mark_applied()

    def set_known_passes(self, passes: Sequence[PassInfo]) -> None:
        """They add the options that the pipeline does not spell out."""
        self._known = {info.name: info.options for info in passes}
        self._offer_options()

    def show_trials(self, trials: Sequence[Trial]) -> None:
        self.trials, best = list(trials), best_trial(trials)
        titles = [
            "Value",
            "L1",
            *(COSTS[name].title for name in _SHOWN),
            "  Choose a row to use it" * bool(trials),
        ]
        rows = [_row(each, each is best) for each in trials]
        self.table.fill(titles, rows, range(2, len(titles) - 1), [len(titles) - 1])
        if advice := empty_l1_advice(trials, self._passes):
            self.advice.say(Role.WARNING, advice, [("Add and sweep again", self._place_and_repeat)])
        else:
            self.advice.hide()
        self._mark_applied()

    def _mark_applied(self) -> None:
        applied = [each.spec in self._passes[each.position : each.position + 1] for each in self.trials]
        self.table.select_quietly(applied.index(True) if any(applied) else -1)

    def _offer_options(self) -> None:
        """Keeps what the user has chosen; or else starts at the first option that has values to try."""
        self._options = {
            (at, name): values
            for at, spec in enumerate(self._passes)
            for name, values in _values_to_try(spec, self._known.get(spec.name, ())).items()
        }
        self.option.clear()
        self.option.addItems([f"{at + 1}  {self._passes[at].name}: {name}" for at, name in self._options])
        choices = [(at, self._passes[at].name, name) for at, name in self._options]
        if self._chosen in choices:
            self.option.setCurrentIndex(choices.index(self._chosen))
        else:
            spelled = [bool(nearby_values(self._passes[at], name)) for at, name in self._options]
            self.option.setCurrentIndex(spelled.index(True) if any(spelled) else 0)
            self._suggest()
            self._chosen = None
        if self._options:
            self.show_content()
        else:
            self.show_empty(_NO_OPTIONS)

    @property
    def _current(self) -> tuple[int, str]:
        return list(self._options)[self.option.currentIndex()]

    def _keep_choice(self) -> None:
        at, name = self._current
        self._chosen = at, self._passes[at].name, name

    def _suggest(self) -> None:
        if self._options:
            self.values.setText("  ".join(self._options[self._current]))
            self._keep_choice()
        self._enable()

    def _enable(self) -> None:
        self.button.setEnabled(bool(self.values.text().split()))

    def _request(self) -> None:
        self._keep_choice()
        self.sweep_requested.emit(*self._current, self.values.text().split())

    def _place_and_repeat(self) -> None:
        self.placing_requested.emit()
        self._request()

    def _apply(self, row: int) -> None:
        self.pass_chosen.emit(self.trials[row].position, self.trials[row].spec)


def _values_to_try(spec: PassSpec, known: Sequence[OptionInfo]) -> dict[str, Sequence[str]]:
    """For each option that is spelled out, and for each other that is a whole number or a choice."""
    usual = {
        each.name: each.choices or _FIRST_INTEGERS for each in known if each.kind in ("integer", "choice")
    }
    return usual | {name: nearby_values(spec, name) or usual.get(name, ()) for name, _ in spec.options}


def _row(trial: Trial, is_best: bool) -> list[Cell]:
    costs, word = trial.costs, fit_word(trial.costs)
    role = _FIT_ROLES.get(word, Role.WARNING if costs and costs.fits_l1 else Role.BAD)
    amounts = [
        Cell(costs.format(name), tooltip=describe(costs, name)) if costs else Cell() for name in _SHOWN
    ]
    remark = (
        Cell(f"  {why_best(costs)}", Role.GOOD) if is_best and costs else Cell(f"  {trial.error}", Role.MUTED)
    )
    value = Cell(trial.value, tooltip=f"Click to use {trial.spec}")
    return [value, Cell(f"{current().role(role).glyph} {word}", role), *amounts, remark]
