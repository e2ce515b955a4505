"""Every command, found by typing."""

from collections.abc import Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from irlens.views.widgets.layouts import column
from irlens.views.widgets.search_list import Choice, SearchList


class CommandPalette(QDialog):
    def __init__(self, actions: Sequence[QAction], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Commands")
        self._actions = [action for action in actions if action.isEnabled()]
        self.search = SearchList("Type a command")
        native = QKeySequence.SequenceFormat.NativeText
        choices = [Choice(x.text(), x.shortcut().toString(native), x.data() or "") for x in self._actions]
        self.search.set_choices(choices)
        self.search.field.returnPressed.connect(self._run)
        self.search.list.itemClicked.connect(self._run)
        self.setLayout(column(self.search, margins=(8, 8, 8, 8)))
        self.resize(520, 400)

    def _run(self) -> None:
        if (chosen := self.search.chosen) is not None:
            self.accept()
            self._actions[chosen].trigger()
