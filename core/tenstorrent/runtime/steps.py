"""What an op does on the device, in order, and how a rule writes that down."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from irlens.core.records.device import Core, Device
from irlens.core.support.op_table import Registry
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.sizes import footprint


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    """A tensor within one op: an operand, a temporary or the result."""

    spec: TensorSpec
    label: str = ""
    viewed: "Value | None" = None

    @property
    def owner(self) -> "Value":
        """The one whose buffer this is."""
        return self.viewed or self

    def seen_as(self, spec: TensorSpec) -> "Value":
        return Value(spec, self.label, self.owner)

    def reshaped(self, *shape: int) -> "Value":
        return self.seen_as(self.spec.with_shape(shape).with_shard(self.spec.own_shard))


@dataclass(frozen=True, slots=True)
class Allocate:
    value: Value


@dataclass(frozen=True, slots=True)
class Free:
    value: Value


@dataclass(frozen=True, slots=True)
class Program:
    name: str
    cores: tuple[Core, ...]
    circular: tuple[int, ...]  # bytes on its fullest core, without those that lie over a sharded tensor


Step = Allocate | Free | Program


@dataclass(frozen=True, slots=True)
class Scratch:
    """Sizes are in bytes on one core."""

    steps: tuple[Step, ...]
    result: Value  # it is allocated once, at its place among the steps
    input: Value | None = None  # the first operand, which a step may free
    cores: tuple[Core, ...] = ()  # those that any of its programs runs on
    small_bytes: int = 0  # of the `l1_small` pool, kept for as long as the op's programs are cached
    least_room: int = 0  # with less room below the lowest tensor, it would choose smaller blocks
    unknown: str = ""  # why its steps are not known


class NoRule(Exception):
    """The rules do not cover this form of the op. The text says which form, as in `on sharded operands`."""


def l1_bytes(spec: TensorSpec, device: Device) -> int:
    return footprint(spec, device).bytes_per_bank if spec.place is Place.L1 else 0


class Launcher:
    """Takes down an op's steps. Temporaries that a rule does not free go when the op ends."""

    def __init__(self, device: Device, room: int) -> None:
        self.device, self._room, self.least_room = device, room, 0
        self.steps: list[Step] = []
        self.live: list[Value] = []
        self.small_bytes = 0

    def has_room(self, size: int) -> bool:
        """Whether so much fits below the lowest tensor. Some ops take smaller blocks if it does not."""
        size += sum(l1_bytes(value.spec, self.device) for value in self.live)
        if size < self._room:
            self.least_room = max(self.least_room, size + 1)
        return size < self._room

    def new(self, spec: TensorSpec, label: str) -> Value:
        value = Value(spec, label)
        self.steps.append(Allocate(value))
        self.live.append(value)
        return value

    def program(self, name: str, cores: int | Sequence[Core], *circular: int) -> None:
        """A count of cores stands for the first so many, or all if there are fewer."""
        chosen = self.device.cores[: max(1, cores)] if isinstance(cores, int) else tuple(cores)
        self.steps.append(Program(name, chosen, tuple(filter(None, circular))))

    def drop(self, *values: Value) -> None:
        """Frees those that are temporaries."""
        for value in values:
            if value.owner in self.live:
                self.free(value)

    def free(self, value: Value) -> None:
        """Even an operand."""
        if (step := Free(value.owner)) not in self.steps:
            self.steps.append(step)
        if value.owner in self.live:
            self.live.remove(value.owner)


# By the TTNN op's name without its dialect. Called as `(launcher, work, *operands)`, a rule launches the
# programs and returns the result.
RULES = Registry[Callable[..., Value]]()
rule = RULES.register
