"""Fills a large scene a little at a time, so that the window keeps answering."""

import time
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer

from irlens.core.records.layout import Layout
from irlens.views.graph.scene import GraphScene

_SLICE_SECONDS = 0.012


class SceneLoader(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._work: tuple[GraphScene, Iterator[None], Callable[[GraphScene], object]] | None = None
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._add_slice)

    @property
    def is_busy(self) -> bool:
        return self._work is not None

    def load(self, layout: Layout, done: Callable[[GraphScene], object]) -> None:
        scene = GraphScene(layout, filled=False)
        self._work = scene, scene.fill(), done
        self._add_slice()

    def abandon(self) -> None:
        self._work = None

    def _add_slice(self) -> None:
        if self._work is None:
            return
        (scene, filling, done), deadline = self._work, time.monotonic() + _SLICE_SECONDS
        if any(time.monotonic() > deadline for _ in filling):
            self._timer.start()
        else:
            self._work = None
            done(scene)
