"""A place for a pane that is imported and built only once it is needed, so that the window starts sooner."""

import pkgutil
from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from irlens.views.widgets.layouts import column

Pane = TypeVar("Pane", bound=QWidget)


class Holder(QWidget, Generic[Pane]):
    def __init__(self, class_name: str, connect: Callable[[Pane], object]) -> None:
        """`class_name` is as in `package.module:Class`. `connect` gets the pane once it is built."""
        super().__init__()
        self._class_name, self._connect = class_name, connect
        self._layout = column()
        self.setLayout(self._layout)

    @cached_property
    def pane(self) -> Pane:
        pane: Pane = pkgutil.resolve_name(self._class_name)()
        self._layout.addWidget(pane)
        self._connect(pane)
        return pane

    def showEvent(self, event: QShowEvent) -> None:
        self.pane.show()
        self._layout.activate()
