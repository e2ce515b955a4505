"""Which rows the step list has: grouping, folding and filtering. It uses no Qt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.phrasing import counted

Kind = Literal["step", "off", "running", "waiting", "fold", "group"]
_SHORTEST_FOLD = 2


class Row(NamedTuple):
    """A fold or a group stands for the steps from `step` to `last`."""

    kind: Kind
    title: str
    step: Step | None = None
    last: int = -1
    position: int | None = None  # in the pipeline
    spec: PassSpec | None = None
    is_open: bool = False
    is_nested: bool = False
    changing: int = 0  # how many of a group's passes changed something

    @property
    def key(self) -> tuple[str, int]:
        return self.kind, self.step.index if self.step else -1


@dataclass
class Outlook:
    """How the user has narrowed and folded a log."""

    sought: str = ""
    function: str | None = None
    folds_unchanged: bool = True
    toggled: set[tuple[str, int]] = field(default_factory=set)  # folds that are open, groups that are shut

    def admits(self, step: Step) -> bool:
        """A pass on the whole module concerns every function."""
        if self.function and step.path and step.function != self.function and not step.failed:
            return False
        return not self.sought or all(
            word in f"{step.name} {step.scope}".lower() for word in self.sought.split()
        )


def step_row(step: Step, position: int | None = None, is_nested: bool = False) -> Row:
    title = f"before {step.name}" if step.before else step.name
    return Row("step", title, step, step.index, position, step.spec, False, is_nested)


def log_rows(steps: Sequence[Step], outlook: Outlook) -> Iterator[Row]:
    admitted = filter(outlook.admits, steps) if outlook.sought or outlook.function else steps
    if outlook.sought:
        yield from map(step_row, admitted)
        return
    loose: list[Step] = []  # a group in which nothing happens joins the folds around it
    for path, grouped in groupby(admitted, key=lambda step: step.path):
        members = list(grouped)
        if not path or (outlook.folds_unchanged and all(map(_is_quiet, members))):
            loose += members
            continue
        yield from _folded(loose, outlook, False)
        loose, first = [], members[0]
        is_open = ("group", first.index) not in outlook.toggled
        changing = sum(step.changed for step in members)
        yield Row("group", place_of(first), first, members[-1].index, is_open=is_open, changing=changing)
        if is_open:
            yield from _folded(members, outlook, True)
    yield from _folded(loose, outlook, False)


def place_of(step: Step) -> str:
    """The nested op that a pass ran on, by its symbol where it has one."""
    return "@" + step.scope.partition("@")[2] if "@" in step.scope else step.scope


def _folded(steps: list[Step], outlook: Outlook, is_nested: bool) -> Iterator[Row]:
    for is_quiet, grouped in groupby(steps, key=_is_quiet):
        members, is_open = list(grouped), True
        if is_quiet and outlook.folds_unchanged and len(members) >= _SHORTEST_FOLD:
            is_open = ("fold", members[0].index) in outlook.toggled
            title = f"{counted(len(members), 'pass', 'passes')}, no change"
            yield Row("fold", title, members[0], members[-1].index, is_open=is_open, is_nested=is_nested)
        if is_open:
            yield from (step_row(step, None, is_nested) for step in members)


def _is_quiet(step: Step) -> bool:
    return not (step.changed or step.failed or step.diagnostics or step.index == 0)
