"""The tabs that register themselves. Each module of this package is imported before the window is built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from irlens.app.presenters.base import Presenter

Area = Literal["results", "op"]  # the tabs below the text and the graph, or those beside them


class PanePresenter(Presenter):
    """It is made from the `Workbench` alone, and makes its own `widget`."""

    counted = Signal(int)  # for the title of its tab
    widget: QWidget


@dataclass(frozen=True)
class PaneCommand:
    """An item of the Ask menu. Its pane comes into sight, and then `run` gets the presenter."""

    name: str
    title: str
    keys: str = ""
    run: Callable[[Any], object] = lambda presenter: None
    enabled: Callable[[Any], object] = lambda presenter: presenter.document.steps


@dataclass(frozen=True)
class PaneType:
    name: str  # sessions store it
    area: Area
    rank: int
    commands: Sequence[PaneCommand]
    buttons: Mapping[str, str]
    presenter: type[PanePresenter]


PANES: list[PaneType] = []
Registered = TypeVar("Registered", bound=type[PanePresenter])


def register_pane(
    name: str,
    area: Area,
    rank: int = 100,
    commands: Sequence[PaneCommand] = (),
    buttons: Mapping[str, str] | None = None,
) -> Callable[[Registered], Registered]:
    """Tabs stand in the order of their ranks. `buttons` are commands, by name, with a short text for each."""

    def register(presenter: Registered) -> Registered:
        PANES.append(PaneType(name, area, rank, commands, buttons or {}, presenter))
        PANES.sort(key=lambda pane: pane.rank)
        return presenter

    return register
