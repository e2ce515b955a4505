"""Turns the table of commands into Qt's actions and menus."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcutEvent
from PySide6.QtWidgets import QMenu, QWidget

from irlens.app.window.commands import MENUS, OP_MENU, STEP_MENU, Command
from irlens.core.records.examples import examples
from irlens.views.controls import action_button
from irlens.views.style import MODES, icon
from irlens.views.widgets.layouts import clear

if TYPE_CHECKING:
    from irlens.app.presenters.registry import PaneCommand
    from irlens.app.window.main_window import MainWindow
    from irlens.app.window.workspace import Workspace

Items = list[tuple[str, Callable[[], object]]]
_LONGEST_ITEM = 110


class _Action(QAction):
    def event(self, event: QEvent) -> bool:
        # On many keyboards `}` is also Shift+], which Qt would refuse as ambiguous.
        if isinstance(event, QShortcutEvent):
            self.trigger()
            return True
        return super().event(event)


def _of_pane(pane: str, command: PaneCommand) -> Command:
    def run(w: Workspace) -> None:
        w.panes.show_pane(pane)
        command.run(w.panes.presenters[pane])

    return Command(
        command.name, command.title, command.keys, run, lambda w: command.enabled(w.panes.presenters[pane])
    )


class Actions(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._commands: dict[QAction, Command] = {}
        self.named: dict[str, QAction] = {}
        self._workspace: Workspace | None = None
        self.menus = {title: self._menu(title, rows) for title, rows in MENUS.items()}
        self.menus["Ask"].aboutToShow.connect(lambda: window.workspace)
        themes = QActionGroup(self)
        for mode in MODES:
            themes.addAction(self.named[mode]).setCheckable(True)
            self.named[mode].setChecked(mode == window.settings.theme)
        self.update()

    def bind(self, workspace: Workspace) -> None:
        """Adds the panes' own commands, icons, and the keys that work in some panes only."""
        from irlens.app.presenters.registry import PANES

        self._workspace, panes = workspace, workspace.panes
        for pane in PANES:
            self.menus["Ask"].addSeparator()  # Qt shows none that parts nothing
            self.menus["Ask"].addActions([self._action(_of_pane(pane.name, x), "Ask") for x in pane.commands])
        holders: dict[str, list[QWidget]] = {
            "steps": [panes.steps.list],
            "ops": [panes.ir.view, panes.graph_tabs, panes.tabs["inspector"]],
        }
        for action, command in self._commands.items():
            if command.icon:
                action.setIcon(icon(command.icon))
            if command.scope != "window":
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
                for scope in command.scope.split(" and "):
                    for holder in holders[scope]:
                        holder.addAction(action)
        panes.steps.list.customContextMenuRequested.connect(self._show_step_menu)

    def update(self) -> None:
        workspace = self._workspace
        for action, command in self._commands.items():
            action.setEnabled(bool(command.enabled(workspace)) if workspace else command.is_always_enabled)
            if workspace and command.checked:
                action.setChecked(bool(command.checked(workspace)))

    def offer_result_buttons(self) -> None:
        """One for each command that belongs to the tab of the results that is in sight."""
        assert self._workspace
        panes = self._workspace.panes
        clear(panes.result_buttons)
        for name, text in panes.result.buttons.items():
            self.named[name].setIconText(text)
            button = action_button(self.named[name])
            panes.result_buttons.addWidget(button)
            button.show()
        self.update()

    def add_op_entries(self, menu: QMenu) -> None:
        """Each shows its key. The last two are about passes, so a lone input has neither."""
        names = list(OP_MENU)
        for name in names if len(self._window.workspace.document.steps) > 1 else names[:-2]:
            action = self.named[name]
            menu.addAction(f"{OP_MENU[name]}\t{action.shortcut().toString()}", action.trigger)

    def show_palette(self) -> None:
        from irlens.views.palette import CommandPalette

        self.update()
        palette = CommandPalette(list(self.named.values()), self._window)
        palette.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        palette.open()

    def _menu(self, title: str, rows: list[Command | str | None]) -> QMenu:
        menu = self._window.menuBar().addMenu(f"&{title}")
        menu.aboutToShow.connect(self.update)
        for row in rows:
            if row is None:
                menu.addSeparator()
            elif isinstance(row, str):
                submenu = menu.addMenu(row)
                submenu.aboutToShow.connect(partial(self._fill, submenu))
            else:
                menu.addAction(self._action(row, title))
        return menu

    def _action(self, command: Command, menu: str) -> QAction:
        action = _Action(command.title, self, checkable=command.checked is not None, iconVisibleInMenu=False)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
        action.setToolTip(f"{command.title} ({command.keys.split()[0]})" if command.keys else command.title)
        action.setData(menu)
        action.triggered.connect(partial(self._run, command))
        self._commands[action], self.named[command.name] = command, action
        return action

    def _run(self, command: Command, _checked: bool = False) -> None:
        command.run(self._window.workspace)
        self.update()

    def _fill(self, submenu: QMenu) -> None:
        workspace = self._window.workspace
        items: dict[str, Callable[[], Items]] = {
            "Recent files": lambda: [
                (path, partial(workspace.files.open_path, path)) for path in workspace.settings.recent
            ],
            "Examples": lambda: [
                (each.title, partial(workspace.files.open_example, each.name)) for each in examples()
            ],
            "From a RUN line": lambda: [
                (text, partial(workspace.pipeline.use, text)) for text in workspace.document.input.run_lines
            ],
        }
        submenu.clear()
        for title, act in items[submenu.title()]():
            item = submenu.addAction(title[:_LONGEST_ITEM].replace("&", "&&"))
            item.triggered.connect(lambda _=False, act=act: act())
        if submenu.isEmpty():
            submenu.addAction("None").setEnabled(False)

    def _show_step_menu(self, point: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.named[name] for name in STEP_MENU])
        menu.popup(self._window.workspace.panes.steps.list.viewport().mapToGlobal(point))
