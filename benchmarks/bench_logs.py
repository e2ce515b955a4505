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


def measure() -> Iterator[Ratio]:
    large, small = kept_log("sixty.log", 18), kept_log("two.log", 2)
    size, listing = large.stat().st_size, command_time(*_steps(large))
    yield Ratio(f"list a {size / 1e6:.0f} MB log / md5sum", listing, command_time("md5sum", large), 10)
    yield Ratio("memory to list it / its size", peak_megabytes(*_steps(large)), size / 1e6, 1, "MB")
    growth = size / small.stat().st_size
    yield Ratio(
        f"list it / a log {growth:.1f} times smaller", listing, command_time(*_steps(small)), 1.2 * growth
    )
    yield Ratio("text and diff of a step, median / 100 ms", _median_step(large), 0.1, 1)
    long = kept_log("forty-layers.log", 40)
    blame, size = [*IRLENS, "blame", str(long), "--cost", "ops"], long.stat().st_size / 1e6
    assert size >= 130
    yield Ratio(
        f"blame ops in a {size:.0f} MB log / list it", command_time(*blame), command_time(*_steps(long)), 10
    )
    yield Ratio("memory to blame / its size", peak_megabytes(*blame), size, 1, "MB")
    before, after = _long_texts(100_000)
    yield Ratio("diff of 100,000 lines / 1 s", best_time(lambda: diff_texts.__wrapped__(before, after)), 1, 1)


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
