"""Which rows the step list has: grouping, folding and filtering. It uses no Qt."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from irlens.core.reading.logs.phases import dispatch_of, long_phases
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.phrasing import counted

Kind = Literal["step", "off", "running", "waiting", "fold", "group", "dispatch", "phase"]
HOLDERS = ("fold", "group", "dispatch", "phase")
_SHORTEST_FOLD = 2


class Row(NamedTuple):
    """One of the `HOLDERS` stands for the steps from `step` to `last`, or for its `members` among them."""

    kind: Kind
    title: str
    step: Step | None = None
    last: int = -1
    position: int | None = None  # in the pipeline
    spec: PassSpec | None = None
    is_open: bool = False
    depth: int = 0
    changing: int = 0  # how many of a group's passes changed something
    members: Container[int] | None = None
    is_placed: bool = False  # a row above it says what it ran on

    @property
    def key(self) -> tuple[str, int]:
        return self.kind, self.step.index if self.step else -1

    def holds(self, index: int) -> bool:
        is_within = self.step is not None and self.step.index <= index <= self.last
        return is_within and (self.members is None or index in self.members)


@dataclass
class Outlook:
    """How the user has narrowed and folded a log."""

    sought: str = ""
    function: str | None = None
    folds_unchanged: bool = True
    toggled: set[tuple[str, int]] = field(default_factory=set)  # groups that are shut; others that are open
    only: Container[int] | None = None  # the steps that touch the chosen dispatch

    def admits(self, step: Step) -> bool:
        """A pass on the whole module concerns every function."""
        if self.only is not None and step.index not in self.only and not step.failed:
            return False
        if self.function and step.path and step.function != self.function and not step.failed:
            return False
        return not self.sought or all(
            word in f"{step.name} {step.scope}".lower() for word in self.sought.split()
        )


def step_row(step: Step, position: int | None = None, depth: int = 0, is_placed: bool = False) -> Row:
    title = f"before {step.name}" if step.before else step.name
    return Row("step", title, step, step.index, position, step.spec, False, depth, is_placed=is_placed)


def log_rows(steps: Sequence[Step], outlook: Outlook) -> Iterator[Row]:
    if outlook.sought:
        yield from map(step_row, filter(outlook.admits, steps))
        return
    if not (phases := long_phases(steps)):
        yield from _by_dispatch(list(filter(outlook.admits, steps)), outlook, 0)
        return
    for phase in phases:
        if members := list(filter(outlook.admits, steps[phase.steps.start : phase.steps.stop])):
            yield (row := _holder("phase", phase.name, members, outlook, 0))
            yield from _by_dispatch(members, outlook, 1) if row.is_open else ()


def _by_dispatch(steps: list[Step], outlook: Outlook, depth: int) -> Iterator[Row]:
    """With threads, the steps of several dispatches come mixed."""
    for is_inside, grouped in groupby(steps, key=lambda step: bool(dispatch_of(step))):
        if not is_inside:
            yield from _by_place(list(grouped), outlook, depth)
            continue
        dispatches: dict[str, list[Step]] = {}
        for step in grouped:
            dispatches.setdefault(dispatch_of(step), []).append(step)
        for name, members in dispatches.items():
            yield (row := _holder("dispatch", name, members, outlook, depth))
            yield from _folded(members, outlook, depth + 1, True) if row.is_open else ()


def _by_place(steps: list[Step], outlook: Outlook, depth: int) -> Iterator[Row]:
    loose: list[Step] = []  # a group in which nothing happens joins the folds around it
    for path, grouped in groupby(steps, key=lambda step: step.path):
        members = list(grouped)
        if not path or (outlook.folds_unchanged and all(map(_is_quiet, members))):
            loose += members
            continue
        yield from _folded(loose, outlook, depth, False)
        loose = []
        yield (row := _holder("group", place_of(members[0]), members, outlook, depth))
        yield from _folded(members, outlook, depth + 1, True) if row.is_open else ()
    yield from _folded(loose, outlook, depth, False)


def _holder(kind: Kind, title: str, members: list[Step], outlook: Outlook, depth: int) -> Row:
    first = members[0]
    return Row(
        kind,
        title,
        first,
        members[-1].index,
        is_open=((kind, first.index) in outlook.toggled) != (kind == "group"),
        depth=depth,
        changing=sum(step.changed for step in members),
        members={step.index for step in members},
    )


def place_of(step: Step) -> str:
    """The nested op that a pass ran on, by its symbol where it has one."""
    return "@" + step.scope.partition("@")[2] if "@" in step.scope else step.scope


def _folded(steps: list[Step], outlook: Outlook, depth: int, is_placed: bool) -> Iterator[Row]:
    for is_quiet, grouped in groupby(steps, key=_is_quiet):
        members, is_open = list(grouped), True
        if is_quiet and outlook.folds_unchanged and len(members) >= _SHORTEST_FOLD:
            title = f"{counted(len(members), 'pass', 'passes')}, no change"
            yield (row := _holder("fold", title, members, outlook, depth))
            is_open = row.is_open
        if is_open:
            yield from (step_row(step, None, depth, is_placed) for step in members)


def _is_quiet(step: Step) -> bool:
    return not (step.changed or step.failed or step.diagnostics or step.index == 0)
