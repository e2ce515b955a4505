"""The table of views."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from irlens.core.records.diagram import Diagram
    from irlens.core.records.explanation import Explanation, ViewRequest


class Analysis(Protocol):
    """What a view's `view.py` defines. Both raise `InputError` on text that they cannot use."""

    def explain(self, request: ViewRequest) -> Explanation: ...

    def draw(self, request: ViewRequest) -> Diagram: ...


@dataclass(frozen=True, slots=True)
class Setting:
    """A piece of text that a view lets the user edit, or give as a file with `--NAME`."""

    name: str
    title: str
    help: str


@dataclass(frozen=True, slots=True)
class View:
    name: str
    title: str
    question: str
    package: str  # below `irlens.core`; it holds `view.py`, and may hold `sections.py` and `choices.py`
    settings: tuple[Setting, ...] = ()
    is_summary: bool = False  # it is short for a model of any size, so it is drawn in layers only on request
    reads_earlier_steps: bool = False

    def load(self) -> Analysis:
        # Imported late, so that the window and the outline-only views start without xDSL.
        return cast(Analysis, import_module(f"irlens.core.{self.package}.view"))

    def extra(self, name: str) -> ModuleType | None:
        """Its `sections.py` or its `choices.py`, if it has one."""
        module = f"irlens.core.{self.package}.{name}"
        return import_module(module) if find_spec(module) else None


_PLATFORM = Setting("platform", "Platform", "The physical devices present at start-up, as TOML")

# What layers can be coloured by. `explain.figures` measures them.
FIGURES = {
    "weights": "weights",
    "copied-bytes": "copied bytes",
    "l1-peak": "L1 peak",
    "flop": "FLOP",
    "dram-bytes": "DRAM traffic",
    "time": "least time",
}

VIEWS = {
    view.name: view
    for view in (
        View("dataflow", "Dataflow", "Which op feeds which?", "explain.dataflow"),
        View("loops", "Loops", "How are the loops nested, and what does each tile touch?", "explain.loops"),
        View("fusion", "Fusion", "What can be fused, and where?", "fusion.view"),
        View("buffers", "Buffers", "Why is there a copy?", "bufferization.view", reads_earlier_steps=True),
        View("layouts", "Layouts", "Are these layout ops needed?", "tenstorrent.view"),
        View(
            "devices",
            "Devices",
            "Which executable is loaded on which device?",
            "iree.view.devices",
            (_PLATFORM,),
        ),
        View("schedule", "Schedule", "Which tiles were chosen, and why?", "scheduling.view", is_summary=True),
        View(
            "dispatches",
            "Dispatches",
            "What runs together, and why not more?",
            "iree.view.dispatches",
            is_summary=True,
        ),
    )
}
VIEW_KEYS = dict(zip(VIEWS, [*"1234560", "Shift+D"], strict=False))  # the result panes have 7 to 9
