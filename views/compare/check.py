"""Whether each step gives the same result, and where the chosen one does not."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from irlens.core.costs.wording import check_sentence
from irlens.core.records.comparison import Verdict
from irlens.core.records.diagram import Role
from irlens.core.records.steps import Step
from irlens.core.support.phrasing import uncapitalized
from irlens.views.compare.error_map import error_picture
from irlens.views.compare.parts import StackedPane, Table
from irlens.views.export.picture import Picture
from irlens.views.legend import draw_legend
from irlens.views.painting import draw_text
from irlens.views.theme import current
from irlens.views.widgets.layouts import split
from irlens.views.widgets.tables import Cell
from irlens.views.widgets.text import summary_label

_ROLES = {"reference": Role.BOUNDARY, "same": Role.GOOD, "differs": Role.BAD, "skipped": Role.MUTED}
_KEY_WIDTH = 170


class CheckPane(StackedPane):
    check_requested = Signal()
    step_chosen = Signal(int)

    def __init__(self) -> None:
        why = "Simulate every step on the same inputs, to find the first pass that changes the result."
        super().__init__("Results are not checked", why, "Check")
        self.verdicts: Sequence[Verdict] = ()
        self.summary, self.table, self.map = summary_label(), Table("Checked steps"), _Map()
        self.button = QPushButton("Check again")
        splitter = split(self.table, self.map, sizes=[600, 460], collapsible=True)
        self.button.clicked.connect(self.check_requested)
        self.placeholder.activated.connect(self.check_requested)
        self.table.row_chosen.connect(self._choose)
        self.arrange([self.summary, self.button], self.summary, splitter)

    def show_verdicts(self, steps: Sequence[Step], verdicts: Sequence[Verdict]) -> None:
        """There may be fewer verdicts than steps while the check goes on."""
        self.verdicts = list(verdicts)
        rows = [_row(steps[each.step], each) for each in verdicts]
        self.table.fill(["Step", "Pass", "Result", ""], rows, [0], [3])
        wrong = next((row for row, each in enumerate(verdicts) if each.status == "differs"), None)
        is_done = wrong is not None or len(verdicts) >= len(steps)
        self.summary.setText(
            check_sentence(steps, verdicts) if is_done else f"Simulating step {len(verdicts)}…"
        )
        self.table.select_quietly(-1 if wrong is None else wrong)
        self.map.show_verdict(None if wrong is None else verdicts[wrong])
        self.show_content()

    def picture(self) -> Picture | None:
        verdict = self.map.verdict if self.shows_content else None
        return error_picture(verdict.difference, verdict.sentence) if verdict and verdict.difference else None

    def _choose(self, row: int) -> None:
        if self.verdicts[row].difference:
            self.map.show_verdict(self.verdicts[row])
        self.step_chosen.emit(self.verdicts[row].step)


class _Map(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.setMinimumSize(_KEY_WIDTH + 160, 110)

    def show_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.setVisible(bool(verdict and verdict.difference))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.verdict or not self.verdict.difference:
            return
        room = QSizeF(self.width() - _KEY_WIDTH - 20, self.height() - 32)
        picture = error_picture(self.verdict.difference, room=room)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            title = f"Step {self.verdict.step}: {uncapitalized(picture.title)}"
            draw_text(painter, QRectF(10, 4, self.width() - 20, 18), title, current().muted)
            painter.translate(0, 26)
            picture.paint(painter)
            for row, key in enumerate(picture.legend):
                draw_legend(painter, [key], QPointF(picture.width + 12, 12 + 20 * row), _KEY_WIDTH)


def _row(step: Step, verdict: Verdict) -> list[Cell]:
    role = Role.WARNING if verdict.is_partial else _ROLES[verdict.status]
    words = {"same": f"same as {verdict.against}", "differs": f"differs from {verdict.against}"}
    result = words.get(verdict.status, verdict.status) + ", in part" * verdict.is_partial
    return [
        Cell(str(step.index), Role.MUTED),
        Cell(step.name, tooltip=str(step.spec or step.name)),
        Cell(f"{current().role(role).glyph} {result}", role),
        Cell(verdict.sentence, Role.MUTED),
    ]
