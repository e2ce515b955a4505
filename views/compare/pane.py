"""Two runs side by side, with their steps lined up."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from irlens.core.costs.wording import SIDE_BY_SIDE, describe, divergence_sentence
from irlens.core.records.comparison import Comparison, Pair, Side
from irlens.core.records.costs import COSTS, Costs
from irlens.core.records.diagram import Role
from irlens.views.compare.parts import StackedPane, Table
from irlens.views.widgets.tables import Cell
from irlens.views.widgets.text import summary_label

_SIGNS = {True: Cell("=", Role.MUTED, "The IR is the same"), False: Cell("≠", Role.BAD, "The IR differs")}
_WIDTH = 2 + len(SIDE_BY_SIDE)


class ComparePane(StackedPane):
    pair_chosen = Signal(int, int)  # the step that each run has reached

    def __init__(self) -> None:
        super().__init__("Nothing to compare", "Choose a second pipeline or log to see where the two part.")
        self.comparison: Comparison | None = None
        self.summary, self.table = summary_label(), Table("Aligned steps")
        self.divergence_button = QPushButton("First difference")
        self.divergence_button.clicked.connect(self.go_to_divergence)
        self.table.row_chosen.connect(self._announce)
        self.arrange([self.summary, self.divergence_button], self.summary, self.table)

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        costs = [COSTS[name].title for name in SIDE_BY_SIDE]
        titles = ["A", comparison.left.label, *costs, "", "B", comparison.right.label, *costs]
        names = (1, _WIDTH + 2)
        numeric = set(range(len(titles))) - set(names)
        self.table.fill(titles, [_row(comparison, pair) for pair in comparison.pairs], numeric, names)
        self.summary.setText(divergence_sentence(comparison))
        self.divergence_button.setEnabled(comparison.first_divergence is not None)
        self.show_content()

    def go_to_divergence(self) -> None:
        if self.comparison and (row := self.comparison.first_divergence) is not None:
            self.table.choose(row)

    def _announce(self, row: int) -> None:
        if self.comparison:
            self.pair_chosen.emit(*self.comparison.pairs[row].reached)


def _row(comparison: Comparison, pair: Pair) -> list[Cell]:
    left, right = comparison.left, comparison.right
    return [
        *_cells(left, pair.left, _costs(right, pair.reached[1])),
        Cell() if pair.same is None else _SIGNS[pair.same],
        *_cells(right, pair.right, _costs(left, pair.reached[0])),
    ]


def _costs(side: Side, index: int) -> Costs | None:
    return side.costs[index] if index < len(side.costs) else None


def _cells(side: Side, index: int | None, other: Costs | None) -> list[Cell]:
    if index is None:
        return [Cell()] * _WIDTH
    step, costs = side.steps[index], _costs(side, index)
    role = Role.BAD if step.failed else Role.PLAIN if step.changed or not index else Role.MUTED
    name = Cell(f"{'✕ ' * step.failed}{step.spec or step.name}  {step.scope}".strip(), role)
    amounts = [_amount(costs, other, each) if costs else Cell("…", Role.MUTED) for each in SIDE_BY_SIDE]
    return [Cell(str(index), Role.MUTED), name, *amounts]


def _amount(costs: Costs, other: Costs | None, name: str) -> Cell:
    """The dearer side is marked."""
    own, theirs = costs.total(name), other.total(name) if other else None
    if own is not None and theirs is not None and own > theirs:
        more = COSTS[name].format(own - theirs)
        return Cell(
            f"▲ {costs.format(name)}", Role.BAD, f"{describe(costs, name)}; {more} more than the other"
        )
    return Cell(costs.format(name), Role.MUTED if own == theirs else Role.PLAIN, describe(costs, name))
