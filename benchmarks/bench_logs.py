"""Listing a 60 MB log, stepping through it, blame in a longer one, and the diff of a very long text."""

import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from make_logs import kept_log
from measure import IRLENS, Ratio, best_time, command_time, peak_megabytes

from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.logs.log import open_input
from irlens.core.reading.scanner import scan


def measure() -> Iterator[Ratio]:
    yield from _listing(kept_log("sixty.log", 18), kept_log("two.log", 2))
    yield from _blame(kept_log("forty-layers.log", 40))
    before, after = _long_texts(100_000)
    diffing = best_time(lambda: diff_texts.__wrapped__(before, after))
    outlining = best_time(lambda: (scan(before), scan(after)))
    yield Ratio("diff of 100,000 lines / outlining both texts", diffing, outlining, 1.5)


def _listing(large: Path, small: Path) -> Iterator[Ratio]:
    size, listing = large.stat().st_size / 1e6, command_time(*_steps(large))
    yield Ratio("listing the steps of a 60 MB log / md5sum", listing, command_time("md5sum", large), 10)
    yield Ratio("memory to list a 60 MB log / its size", peak_megabytes(*_steps(large)), size, 1, "MB")
    yield Ratio("listing a 60 MB log / an 8 MB log", listing, command_time(*_steps(small)), 9)
    name = "text and diff of a step of a 60 MB log, median / listing its steps"
    yield Ratio(name, _median_step(large), listing, 0.2)


def _blame(log: Path) -> Iterator[Ratio]:
    blame, size = [*IRLENS, "blame", str(log), "--cost", "ops"], log.stat().st_size / 1e6
    assert size >= 130
    blaming, listing = command_time(*blame), command_time(*_steps(log))
    yield Ratio("blame ops in a log of over 130 MB / listing its steps", blaming, listing, 10)
    yield Ratio("memory to blame in a log of over 130 MB / its size", peak_megabytes(*blame), size, 1, "MB")


def _steps(log: Path) -> list[str]:
    return [*IRLENS, "steps", str(log)]


def _median_step(path: Path) -> float:
    log, times = open_input(str(path)), []
    for index in random.Random(0).sample([step.index for step in log.steps[1:] if step.changed], 100):
        start = time.perf_counter()
        diff_texts(log.text(index - 1), log.text(index))
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _long_texts(lines: int) -> tuple[str, str]:
    """One function twice, with every value renumbered and one op in a hundred replaced."""
    choose, before, after = random.Random(0), [], []
    for n in range(1, lines):
        name, other = choose.choice(["addf", "mulf", "subf", "divf"]), choose.randrange(n)
        before.append(f"  %{n} = arith.{name} %{n - 1}, %{other} : f32\n")
        after.append(f"  %v{n} = arith.{name if n % 100 else 'remf'} %v{n - 1}, %v{other} : f32\n")
    return f"func.func @f(%0: f32) {{\n{''.join(before)}}}", f"func.func @f(%v0: f32) {{\n{''.join(after)}}}"
