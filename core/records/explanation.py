"""What a view is asked, and what it answers in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from irlens.core.records.diagram import AddPass, Role
from irlens.core.records.source import Site
from irlens.core.records.steps import PassSpec, Timeline


@dataclass(frozen=True, slots=True)
class ViewRequest:
    """One step's text, and the context in which to explain it."""

    text: str
    function: str | None = None  # None covers every function
    next_passes: tuple[PassSpec, ...] = ()  # the pipeline after this step
    previous_text: str | None = None
    made_by: PassSpec | None = None  # the built-in pass that turned `previous_text` into `text`
    device: str | None = None  # a device's name or file; None leaves it to the IR, else the default
    settings: tuple[tuple[str, str], ...] = ()  # values for the view's own settings
    # Each pass from the pipeline's last bufferization to this step, and the text it was given.
    history: tuple[tuple[str, PassSpec], ...] = ()
    in_sight: frozenset[int] | None = None  # if given, a picture needs only the ops of these indices
    by_tool: bool = False  # a tool made the bufferization in `history`
    log_step: tuple[Timeline, int] | None = None  # where the text is from, if from a log


@dataclass(frozen=True, slots=True)
class Mark:
    """A line that takes part in a finding, and its part: "definition", "write", "read"."""

    site: Site
    label: str = ""

    @property
    def caption(self) -> str:
        return f"{self.label}, line {self.site.line}" if self.label else f"line {self.site.line}"


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing worth knowing, as a sentence. The first mark is where it leads."""

    kind: str  # a word or two: "conflict", "removable"
    role: Role
    sentence: str  # `code` stands in backticks; everything else is plain text
    marks: tuple[Mark, ...] = ()
    bytes: int | None = None
    action: AddPass | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """An entry in an op's menu. Without an action it only informs."""

    label: str
    action: AddPass | None = None
    group: str = ""  # the submenu that it is in
    is_current: bool = False


@dataclass(frozen=True, slots=True)
class Explanation:
    """A view's answer: `data` for `--json`, `lines` for the terminal, findings for both and the window."""

    data: Mapping[str, Any] = field(default_factory=dict)
    lines: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    defaults: tuple[tuple[str, str], ...] = ()  # for each setting, the text that holds unless one is given
