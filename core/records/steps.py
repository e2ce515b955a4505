"""Passes as users spell them, and the steps that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol, TypeGuard

from irlens.core.records.source import Diagnostic

BUFFERIZE = "one-shot-bufferize"
IREE_BUFFERIZE = "iree-codegen-iree-comprehensive-bufferize"


def is_bufferizer(name: str) -> bool:
    return name.endswith((BUFFERIZE, IREE_BUFFERIZE))


@dataclass(frozen=True, slots=True)
class PassSpec:
    """One pass of a pipeline. A flag has the value None.

    `anchors` are the ops that the pass is nested under, outermost first, the top module left out.
    """

    name: str
    options: tuple[tuple[str, str | None], ...] = ()
    anchors: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = [key if value is None else f"{key}={value}" for key, value in self.options]
        return f"{self.name}{{{' '.join(words)}}}" if words else self.name

    def with_option(self, option: str, value: str) -> "PassSpec":
        return replace(self, options=tuple((dict(self.options) | {option: value}).items()))


@dataclass(frozen=True, slots=True)
class OptionInfo:
    """What a form needs to know to offer one option of a pass."""

    name: str
    kind: Literal["flag", "integer", "number", "text", "list", "choice"]
    default: str = ""
    choices: tuple[str, ...] = ()
    required: bool = False
    help: str = ""


@dataclass(frozen=True, slots=True)
class PassInfo:
    name: str
    summary: str
    options: tuple[OptionInfo, ...]
    origin: str  # "irlens", "xDSL", or the name of a tool


@dataclass(frozen=True, slots=True)
class Step:
    """What is known of a step without reading its text."""

    index: int
    name: str  # the pass's argument, or "input"
    changed: bool = False
    failed: bool = False
    spec: PassSpec | None = None
    diagnostics: tuple[Diagnostic, ...] = ()  # errors, and notes on what the pass declined to do
    tool_output: str = ""  # an external tool's standard error
    command: str = ""  # a shell command that makes this step from the one before
    scope: str = ""  # in a log, the nested op that the pass ran on
    seconds: float | None = None
    path: tuple[str, ...] = ()  # in a log, the ops from below the top module down to `scope`
    function: str = ""  # in a log, the function that the pass ran on, without its `@`
    options: str = ""  # in a log, the options of the pass, where its header has them
    before: bool = False  # in a log, the dump was printed before its pass ran
    uncertain: str = ""  # in a log, why the rebuilt program may differ from the real one
    is_mean: bool = False  # in a log, `seconds` is the mean over several runs of the pass

    @property
    def affects_costs(self) -> bool:
        """What is predicted changes with the bufferizer, even where the IR does not."""
        return self.index == 0 or self.changed or self.name.endswith(BUFFERIZE)

    @property
    def error(self) -> Diagnostic | None:
        """The first one. A step of a log can have failed without any."""
        return next((each for each in self.diagnostics if each.severity == "error"), None)


class Timeline(Protocol):
    """The steps of one module. Text is asked for by index, since a log reads it only on demand."""

    @property
    def steps(self) -> Sequence[Step]: ...

    def text(self, index: int) -> str:
        """The whole program at that step. A failed built-in pass keeps the text that it was given."""
        ...


class Patched(Timeline, Protocol):
    def patch(self, index: int) -> tuple[str, str] | None:
        """The nested op that this step replaced, before and after, if that is all that it changed."""
        ...


def is_patched(timeline: Timeline | None) -> TypeGuard[Patched]:
    return hasattr(timeline, "patch")
