"""What `--mlir-timing` says of a compiler's passes."""

from dataclasses import dataclass

from irlens.core.records.steps import Step
from irlens.core.support.phrasing import counted, format_time


@dataclass(frozen=True, slots=True)
class PassTime:
    name: str  # the pass's argument; its class, as the report has it, if the log holds no dump of it
    seconds: float  # of wall time, over all its runs
    steps: tuple[int, ...]  # its dumps
    runs_others: bool  # the time of the passes that it runs is included


@dataclass(frozen=True, slots=True)
class Timing:
    seconds: float
    passes: tuple[PassTime, ...]  # the slowest first, and last those that run others

    @property
    def sentence(self) -> str:
        total = f"Compiling took {format_seconds(self.seconds)}, printing the dumps included."
        for slowest in self.passes[:1]:
            runs = f" in {counted(len(slowest.steps), 'run')}" * bool(slowest.steps)
            return f"The slowest pass is {slowest.name}: {format_seconds(slowest.seconds)}{runs}. {total}"
        return total

    def share(self, timed: PassTime) -> str:
        return f"{timed.seconds / self.seconds:.1%}" if self.seconds else ""


def format_seconds(seconds: float) -> str:
    """The report counts in tenths of a millisecond."""
    return format_time(seconds * 1e9) if seconds >= 1e-4 else "<0.1 ms"


def time_of(step: Step) -> str:
    """With `≈` for a mean. Nothing for a step that took no time to speak of."""
    return "≈" * step.is_mean + format_seconds(step.seconds) if step.seconds and step.seconds >= 1e-4 else ""
