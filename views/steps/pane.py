"""The Steps pane: a search field, the list, and the details of the step on show."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QWidget

from irlens.views.controls import action_button
from irlens.views.steps.details import StepDetails
from irlens.views.steps.step_list import StepList
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.text import ElidedLabel, plain_label


class StepsPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.list, self.details = StepList(), StepDetails()
        self.search = QLineEdit(placeholderText="Search passes", clearButtonEnabled=True)
        self.search.setAcceptDrops(False)
        self.title = plain_label("Steps", "muted")
        self.title.setContentsMargins(10, 0, 10, 0)
        self._buttons = row(self.title, None, margins=(0, 2, 4, 2), spacing=0)
        self._search_row = QWidget(visible=False)
        self._search_row.setLayout(row(self.search, margins=(6, 0, 6, 5)))
        self.all_steps, self._dispatch = QPushButton("All"), ElidedLabel()
        self.all_steps.setToolTip("Show the steps of all dispatches again")
        self._dispatch_row = QWidget(visible=False)
        self._dispatch_row.setLayout(
            row(self._dispatch, self.all_steps, margins=(10, 0, 6, 5), grow=self._dispatch)
        )
        above = self._buttons, self._search_row, self._dispatch_row
        self.setLayout(column(*above, _rule(), self.list, _rule(), self.details, grow=self.list))
        self.setFocusProxy(self.list)

    def sizeHint(self) -> QSize:
        return QSize(230, 400)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.details.fit()

    def add_buttons(self, *actions: QAction) -> None:
        for action in actions:
            self._buttons.addWidget(action_button(action))

    def begin_search(self) -> None:
        self._search_row.show()
        self.search.setFocus()
        self.search.selectAll()

    def show_dispatch(self, name: str) -> None:
        self._dispatch.setText(f"Only {name[max(name.rfind('dispatch_'), 0) :]}")
        self._dispatch_row.setVisible(bool(name))

    def offer_search(self, offered: bool) -> None:
        self._search_row.setVisible(offered or bool(self.search.text()))


def _rule() -> QFrame:
    rule = QFrame()
    rule.setStyleSheet("background: palette(mid)")
    rule.setFixedHeight(1)
    return rule
