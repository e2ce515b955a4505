"""The menu that a right click on an op opens, in any pane: remedies, and passes that change that op."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.ops import choices_for
from irlens.app.presenters.base import Presenter
from irlens.app.worker.pool import Work
from irlens.core.records.diagram import AddPass
from irlens.core.records.explanation import Choice
from irlens.views.code.code_view import CodeView

_WORD = re.compile(r"[^{} ]+")


class OpMenu(Presenter):
    """A pane selects the op under the pointer, and lets the event pass on to here."""

    def __init__(self, bench: Workbench, *panes: QWidget) -> None:
        super().__init__(bench)
        self.contributors: list[Callable[[QMenu], object]] = []  # each adds its entries for the selected op
        self.menu: QMenu | None = None  # while it is open
        self._channel = bench.workers.channel(Work.OPS, keep=8)
        self.document.page_changed.connect(self._close)
        for pane in panes:
            pane.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            pane.customContextMenuRequested.connect(partial(self._ask, pane))

    def _ask(self, pane: QWidget, point: QPoint) -> None:
        place = (pane.viewport() if isinstance(pane, CodeView) else pane).mapToGlobal(point)
        _select_under(pane, point, place)
        request, op = self.document.request(), self.selection.op
        show = partial(self._show, pane, place)
        if request is None or op is None or (isinstance(pane, CodeView) and not pane.isReadOnly()):
            show(())
        else:
            self._channel.ask(partial(choices_for, request, op), show, lambda cause: show(()))

    def _show(self, pane: QWidget, place: QPoint, choices: Sequence[Choice]) -> None:
        self._close()
        menu = QMenu(pane)
        if site := self.selection.site:
            remedies = dict.fromkeys(each.action for each in self.bench.findings.about(site) if each.action)
            for action in remedies:
                self._add(menu, Choice(_told_apart(action, remedies), action))
            menu.addSeparator()
            groups = {
                title: menu.addMenu(title) for title in dict.fromkeys(c.group for c in choices) if title
            }
            for choice in choices:
                self._add(groups.get(choice.group, menu), choice)
            for contribute in self.contributors:
                menu.addSeparator()
                contribute(menu)
        if isinstance(pane, CodeView):
            editing = pane.createStandardContextMenu()
            editing.setParent(menu, editing.windowFlags())
            menu.addSeparator()
            menu.addActions(editing.actions())
        if menu.isEmpty():
            menu.deleteLater()
            return
        self.menu = menu
        menu.aboutToHide.connect(self._forget)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(place)

    def _add(self, menu: QMenu, choice: Choice) -> None:
        entry = menu.addAction(choice.label.replace("&", "&&"))
        entry.setCheckable(bool(choice.group))
        entry.setChecked(choice.is_current)
        entry.setEnabled(choice.action is not None or choice.is_current)
        if choice.action and not choice.is_current:
            entry.triggered.connect(partial(self.bench.add_pass, choice.action))

    def _forget(self) -> None:
        self.menu = None

    def _close(self) -> None:
        """Its entries name ops of the step that it was opened on."""
        self._channel.drop()
        if self.menu:
            self.menu.close()


def _told_apart(action: AddPass, others: Iterable[AddPass]) -> str:
    """Among passes with one label, each shows the options that are its own."""
    alike = [set(_WORD.findall(each.spelling)) for each in others if each.label == action.label]
    own = [word for word in _WORD.findall(action.spelling) if not all(word in each for each in alike)]
    return f"{action.label}\t{' '.join(own)}".strip()


def _select_under(pane: QWidget, point: QPoint, place: QPoint) -> None:
    if isinstance(pane, CodeView):
        if pane.isReadOnly() and not pane.textCursor().hasSelection():
            pane.setTextCursor(pane.cursorForPosition(point))
            pane.picked.emit(*pane.cursor_place())
        return
    table = child.parent() if (child := pane.childAt(point)) else None
    if isinstance(table, QAbstractItemView):
        index = table.indexAt(table.viewport().mapFromGlobal(place))
        if index.isValid():
            table.clicked.emit(index)
