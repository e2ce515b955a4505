"""What a step costs, and who is to blame for it."""

from dataclasses import dataclass, field

from irlens.core.records.source import Site
from irlens.core.support.phrasing import counted, format_bytes, format_time


@dataclass(frozen=True, slots=True)
class Cost:
    name: str
    title: str
    noun: str = ""  # of what is counted; empty for bytes and time
    plural: str = ""
    of: str = ""  # as in "16 MiB of copying"

    def format(self, amount: int | None) -> str:
        if amount is None:
            return "?"
        if self.noun:
            return f"{amount:,}"
        return format_time(amount) if self.name == "least_ns" else format_bytes(amount)

    def signed(self, change: int) -> str:
        return ("+" if change >= 0 else "−") + self.format(abs(change))

    def phrase(self, amount: int) -> str:
        """As in "it added …"."""
        if self.noun:
            return counted(amount, self.noun, self.plural)
        return f"{self.format(amount)} of {self.of}"


COSTS = {
    cost.name: cost
    for cost in (
        Cost("ops", "Ops", "op"),
        Cost("allocations", "Allocations", "allocation"),
        Cost("copies", "Copies", "copy", "copies"),
        Cost("copied_bytes", "Bytes copied", of="copying"),
        Cost("layout_conversions", "Layout conversions", "layout conversion"),
        Cost("peak_l1_bytes", "Peak L1", of="L1"),
        Cost("dram_bytes", "DRAM traffic", of="DRAM traffic"),
        Cost("least_ns", "Least time", of="least time"),
    )
}
WORK = ("dram_bytes", "least_ns")  # on tensors, these are as they will be after bufferization


@dataclass(frozen=True, slots=True)
class Costs:
    """One step's costs, by the names of `COSTS`. None is unknown."""

    actual: dict[str, int | None]
    predicted: dict[str, int | None] = field(default_factory=dict)  # what bufferization would add
    unknown: dict[str, str] = field(default_factory=dict)  # why; under "predicted", why nothing is predicted
    known_copied_bytes: int = 0  # of the copies whose size and trip counts are known
    fits_l1: bool | None = None  # with what is predicted
    outside_cores: int = 0  # ops that are left on one core and in DRAM, while others are spread

    def total(self, name: str) -> int | None:
        """The actual cost and the predicted one together."""
        actual, predicted = self.actual[name], self.predicted.get(name, 0)
        return None if actual is None or predicted is None else actual + predicted

    def is_predicted(self, name: str) -> bool:
        return self.predicted.get(name, 0) != 0 or bool(name in WORK and self.predicted and self.actual[name])

    def format(self, name: str) -> str:
        """The total, with `≈` where some of it is predicted."""
        return "≈" * self.is_predicted(name) + COSTS[name].format(self.total(name))


@dataclass(frozen=True, slots=True)
class Jump:
    """The ops behind a change of one cost, the costliest first."""

    added: tuple[Site, ...] = ()  # in the step's text; for a predicted copy, the op that will need it
    removed: tuple[Site, ...] = ()  # in the text of the step before


@dataclass(frozen=True, slots=True)
class Cause:
    """Earlier passes without which the cost is lower. Several stand together if each of them suffices."""

    steps: tuple[int, ...]
    passes: tuple[str, ...]
    cost_without: int | None  # None if the pipeline then fails
    sentence: str  # `code` stands in backticks
    sites: tuple[Site, ...] = ()  # the ops that the sentence names, in the text of `sites_step`
    sites_step: int = 0


@dataclass(frozen=True, slots=True)
class Blame:
    cost: str
    value: int | None  # at the step that was asked about
    sentence: str
    inserted_by: str | None = None  # None if no pass added any of it
    step: int | None = None  # the inserter's
    sites: tuple[Site, ...] = ()  # what it inserted, in the text of `step`
    causes: tuple[Cause, ...] = ()
    enablers: tuple[Cause, ...] = ()  # without these the inserter fails or has nothing to work on
    remarks: tuple[str, ...] = ()
    reruns: int = 0

    @property
    def caused_by(self) -> list[str]:
        return list(dict.fromkeys(name for cause in self.causes for name in cause.passes))

    @property
    def enabled_by(self) -> list[str]:
        return list(dict.fromkeys(name for cause in self.enablers for name in cause.passes))

    @property
    def sentences(self) -> list[str]:
        return [self.sentence, *(each.sentence for each in (*self.causes, *self.enablers)), *self.remarks]
