"""The bar across the window: what is open, what runs on it, and with what."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QToolBar, QToolButton

from irlens.views.steps.pipeline_field import PipelineField
from irlens.views.style import icon

_NAME_WIDTH = 170


class Chooser(QComboBox):
    """Labels with a value each. It signals only what the user chooses."""

    chosen = Signal(object)

    def __init__(self, purpose: str, characters: int) -> None:
        super().__init__(maxVisibleItems=24)
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self._choices: Sequence[tuple[str, object]] = ()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(lambda number: self.chosen.emit(self._choices[number][1]))

    def offer(self, choices: Sequence[tuple[str, object]], value: object) -> None:
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems([label for label, _ in choices])
            longest = max((label for label, _ in choices), key=len, default="")
            self.view().setMinimumWidth(min(self.fontMetrics().horizontalAdvance(longest) + 44, 700))
        self.setCurrentIndex(next((n for n, choice in enumerate(choices) if choice[1] == value), 0))


class Toolbar(QToolBar):
    def __init__(self) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setIconSize(QSize(16, 16))
        self.file = _menu_button("Open", "open")
        self.module = Chooser("Module of this file", 9)
        self.function = Chooser("Function", 9)
        self.engine = Chooser("What runs the passes", 8)
        self.pipeline = PipelineField()
        buttons = QPushButton("Run"), QPushButton("Check"), QPushButton("Fit to device")
        self.run, self.check, self.fit = buttons
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.run.setProperty("primary", True)
        self.check.setToolTip("Simulate every step, to find a pass that changes the result (K)")
        self.fit.setToolTip("Tile, fuse and bufferize the whole model so that it runs out of L1 (Shift+F)")
        self.device = Chooser("Simulated device", 7)
        self.export = _menu_button("Export", "export")
        self.addWidget(self.file)
        self._module_slot: QAction = self.addWidget(self.module)
        for widget in (self.function, self.engine, self.pipeline, *buttons, self.device, self.export):
            self.addWidget(widget)

    def set_menus(self, file: QMenu, export: QMenu) -> None:
        self.file.setMenu(file)
        self.export.setMenu(export)

    def show_name(self, name: str) -> None:
        elided = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
        self.file.setText(elided.replace("&", "&&") or "Open")

    def offer_modules(self, labels: Sequence[str], chosen: int) -> None:
        self.module.offer([(label, number) for number, label in enumerate(labels)], chosen)
        self._module_slot.setVisible(len(labels) > 1)


def _menu_button(text: str, icon_name: str) -> QToolButton:
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setText(text)
    button.setIcon(icon(icon_name))
    button.setIconSize(QSize(16, 16))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
