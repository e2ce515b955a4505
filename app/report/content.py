"""What goes into a report. These are plain records, which cross to and from a worker."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from irlens.core.records.costs import Blame, Costs
from irlens.core.records.explanation import Finding
from irlens.core.records.layout import Layout
from irlens.core.records.steps import Step

if TYPE_CHECKING:
    from irlens.core.records.trace import Run


@dataclass(frozen=True, slots=True)
class StepDiff:
    step: int
    lines: tuple[str, ...]  # as `diff -u` has them
    added: int
    removed: int
    left_out: int  # lines


@dataclass(frozen=True, slots=True)
class ViewPart:
    """`layout` is None, and `error` says why, where the view cannot use the text."""

    name: str
    layout: Layout | None
    findings: tuple[Finding, ...] = ()
    left_out: int = 0  # findings
    error: str = ""


@dataclass(frozen=True, slots=True)
class DevicePart:
    run: Run


Part = StepDiff | ViewPart | DevicePart


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    command: str  # makes this report again
    pipeline: str
    steps: tuple[Step, ...]
    costs: tuple[Costs | None, ...]
    diffs: tuple[StepDiff, ...]
    views: tuple[ViewPart, ...]
    notes: str = ""
    step: int | None = None  # the one that the views show; None is the last
    blame: Blame | None = None
    device: DevicePart | None = None


def report_command(path: str, options: Iterable[tuple[str, object]]) -> str:
    """An option whose value is None is left out, and one whose value is True stands alone."""
    words = [str(word) for option in options if option[1] is not None for word in option if word is not True]
    return shlex.join(["irlens", "export", "report", path, *words, "-o", "report.html"])
