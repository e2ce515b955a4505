"""A place for a pane that is imported and built only once it is needed, so that the window starts sooner."""

import pkgutil
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from irlens.views.widgets.layouts import column

Pane = TypeVar("Pane", bound=QWidget)


class Holder(QWidget, Generic[Pane]):
    made = Signal()

    def __init__(self, class_name: str) -> None:
        """`class_name` is as in `package.module:Class`."""
        super().__init__()
        self._class_name = class_name
        self._pane: Pane | None = None
        self._layout = column()
        self.setLayout(self._layout)

    @property
    def pane(self) -> Pane:
        if self._pane is None:
            self._pane = pane = pkgutil.resolve_name(self._class_name)()
            self._layout.addWidget(pane)
            self.made.emit()
        assert self._pane is not None
        return self._pane

    def showEvent(self, event: QShowEvent) -> None:
        self.pane.show()
        self._layout.activate()
