"""`form-groups` and `tile-groups`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.core.scheduling.choices import Schedule
from irlens.core.scheduling.plans import INPUT, LAST, Plan, read_plans, write_plans
from irlens.core.simulator.device import load_device
from irlens.passes.base import Notes, Pass, Planner, option

PIN_HELP = "Tiles that groups have to take, as in matmul2:64x32 or conv1:0x8x7x0/0x4x0x0"


def parse_pins(pins: Iterable[str]) -> dict[str, Schedule]:
    pairs = [pin.partition(":") for pin in pins]
    for name in (name for name, colon, _ in pairs if not colon):
        raise InputError(f"the pin '{name}' needs a group and its tiles, as in matmul2:64x32")
    return {name: Schedule.parse(tiles) for name, _, tiles in pairs}


@dataclass(frozen=True, kw_only=True)
class FormGroups(Pass):
    """Labels the ops that are to share a loop nest, and chooses the tiles of each such group."""

    pin: tuple[str, ...] = option((), help=PIN_HELP)

    def __post_init__(self) -> None:
        parse_pins(self.pin)

    def run(self, program: Program, notes: Notes) -> None:
        device = load_device(notes.device)
        for op, cause in write_plans(program, device, parse_pins(self.pin)):
            notes.decline(op, f"`{op_name(op)}` is not spread over the cores: {cause}")


@dataclass(frozen=True, kw_only=True)
class TileGroups(Planner):
    """Expands into the tiling and fusion steps that `form-groups` chose."""

    def expand(self, program: Program, notes: Notes) -> Sequence[PassSpec]:
        plans = read_plans(program.module)
        if not plans:
            notes.decline(None, "nothing is tiled: `form-groups` has not labelled any op")
        # Once every group's last op is in a loop, the only labelled ops left to fuse are its own.
        steps = [
            _tile(_last(plan), split).with_option("loop", "forall")
            for plan in plans
            if (split := plan.decision.chosen.schedule.split)
        ]
        if any(len(plan.labels) > 1 for plan in plans):
            steps.append(_fuse(["*"]))
        return [*steps, *(step for plan in plans for step in _within_a_core(plan))]


def _within_a_core(plan: Plan) -> Iterator[PassSpec]:
    schedule = plan.decision.chosen.schedule
    inputs = plan.labels & {plan.name + INPUT}
    if schedule.inner:
        yield _tile(_last(plan), schedule.inner)
        if others := plan.labels - {_last(plan)} - (inputs if schedule.early else set()):
            yield _fuse(others)
    if schedule.reduction:
        yield _tile(plan.name, schedule.reduction)
        if inputs and not schedule.early:
            yield _fuse(inputs)


def _last(plan: Plan) -> str:
    return plan.name + LAST if plan.name + LAST in plan.labels else plan.name


def _tile(label: str, sizes: Sequence[int]) -> PassSpec:
    return PassSpec("tile-linalg", (("op", label), ("sizes", ",".join(map(str, sizes)))))


def _fuse(labels: Iterable[str]) -> PassSpec:
    return PassSpec("fuse-producers", (("producer", ",".join(sorted(labels))), ("level", "1")))
