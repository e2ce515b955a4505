"""What every benchmark shares: timing, and a ratio with its target."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

IRLENS = (sys.executable, "-m", "irlens.app")


@dataclass(frozen=True)
class Ratio:
    """Two figures from one run. Each `bench_*.py` yields some from its `measure()`."""

    name: str
    ours: float
    reference: float
    at_most: float | None  # None for a figure that has no target
    unit: str = "s"

    @property
    def value(self) -> float:
        return self.ours / self.reference

    @property
    def holds(self) -> bool:
        return self.at_most is None or self.value <= self.at_most


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, which is the one least disturbed by other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command_time(*command: str | Path) -> float:
    """The best time of a whole process, start-up included."""
    return best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.PIPE).stdout


def peak_megabytes(*command: str | Path) -> float:
    """A child's peak counts its parent's memory at the fork, so a small process starts it."""
    child = "os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])"
    starter = f"import os, sys; print(os.wait4({child}, 0)[2].ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", starter, *command]).split()[-1]) * 1024 / 1e6
