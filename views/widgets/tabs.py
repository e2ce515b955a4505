"""Tabs for a pane that may be too narrow for all of them."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QTabWidget, QToolButton, QWidget

from irlens.views.widgets.layouts import row
from irlens.views.widgets.text import text_button

_TAB_PADDING = 20  # on both sides together, as the style sheet has it


class OverflowTabs(QTabWidget):
    """Those that do not fit are in a menu. The one in front always shows."""

    def __init__(self) -> None:
        super().__init__()
        self.more, self.menu = text_button("More", "The tabs that do not fit"), QMenu(self)
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._tools = row(self.more, spacing=0)
        corner = QWidget()
        corner.setLayout(self._tools)
        self.setCornerWidget(corner)
        self.more.hide()
        self.currentChanged.connect(self._fit)

    def add_tool(self, button: QWidget) -> None:
        self._tools.addWidget(button)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        metrics, current = self.tabBar().fontMetrics(), self.currentIndex()
        widths = [metrics.horizontalAdvance(self.tabText(at)) + _TAB_PADDING for at in range(self.count())]
        button = self.more.sizeHint().width()
        room = self.width() - self._tools.sizeHint().width() + (0 if self.more.isHidden() else button)
        shown = list(range(self.count()))
        if sum(widths) > room:
            while len(shown) > 1 and sum(widths[at] for at in shown) > room - button:
                shown.pop(-2 if shown[-1] == current else -1)
        self.menu.clear()
        for at in range(self.count()):
            self.tabBar().setTabVisible(at, at in shown)  # the widget's own would change the page
            if at not in shown:
                self.menu.addAction(self.tabText(at), partial(self.setCurrentIndex, at))
        self.more.setVisible(not self.menu.isEmpty())
