"""Lets long work say how far it is, without knowing who listens."""

from collections.abc import Callable

listeners: list[Callable[[str], object]] = []


def report_progress(activity: str) -> None:
    """The window shows it in its status bar: "Trying tile 3 of 9"."""
    for listener in listeners:
        listener(activity)
