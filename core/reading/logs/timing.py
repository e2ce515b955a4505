"""Reads the report of `--mlir-timing`, as a tree, a list or JSON, and ties its rows to a log's steps."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from irlens.core.records.steps import Step
from irlens.core.records.timing import PassTime, Timing

_REPORT = re.compile(
    r"^(?:===-+===\n *\.\.\. Execution time report \.\.\.\n.*?%\)  Total$"
    r'|\[\n\{"(?:user|wall)": .*?"name": "Total"\}\n\])',
    re.MULTILINE | re.DOTALL,
)
# With threads, a column of user time comes before that of wall time.
_ROW = re.compile(r"^.*?(?P<seconds>-?\d+\.\d+) \( *-?[\d.]+%\)  (?P<indent> *+)(?P<name>[^\d\n-].*)", re.M)
_JSON_ROW = re.compile(
    r'^(?P<indent> *)\{.*"wall": \{"duration": *(?P<seconds>-?\d+\.\d+).*?"name": "(?P<name>[^"\n]*)"', re.M
)
_NO_PASS = re.compile(r"\(A\) .*|'.*' Pipeline|Pipeline Collection.*|root|Rest|Total")
# IREE's passes whose pipelines the report lists beside them, and not below.
_RUNS_OTHERS = re.compile(
    r"Pipeline|Inliner|FixedPointIterator|JitGlobals|LowerExecutableTarget|(All|Configure|LinkTarget)Executables"
    r"|ExecutableVariants"
)


class _Entry(NamedTuple):
    name: str
    seconds: float
    depth: int


def cut_report(output: str) -> tuple[str, str]:
    """The output without the report, and the report."""
    found = _REPORT.search(output) if "Total" in output else None
    return (output[: found.start()] + output[found.end() :], found[0]) if found else (output, "")


def apply_report(report: str, steps: list[Step], names: Mapping[str, str]) -> Timing:
    """Gives the steps their times. `names` has the argument of each pass by its class."""
    rows = (_JSON_ROW if report.startswith("[") else _ROW).finditer(report)
    entries = [_Entry(row["name"].strip(), float(row["seconds"]), len(row["indent"])) for row in rows]
    by_name: dict[str, list[_Entry]] = defaultdict(list)
    for entry in entries:
        if not _NO_PASS.fullmatch(entry.name):
            by_name[names.get(entry.name, entry.name)].append(entry)
    dumps: dict[str, list[Step]] = defaultdict(list)
    for step in steps:
        dumps[step.name].append(step)
    parents = {
        entry.name
        for entry, following in pairwise(entries)
        if following.depth > entry.depth and not following.name.startswith("(A) ")
    }
    passes = []
    for name, own in by_name.items():
        runs = [step for step in dumps[name] if not step.before] or dumps[name]
        for step in _timed(runs, own):
            steps[step.index] = step
        runs_others = own[0].name in parents or bool(_RUNS_OTHERS.search(own[0].name))
        seconds = sum(each.seconds for each in own)
        passes.append(PassTime(name, seconds, tuple(step.index for step in runs), runs_others))
    passes.sort(key=lambda each: (each.runs_others, -each.seconds))
    return Timing(entries[-1].seconds if entries else 0, tuple(passes))


def _timed(runs: Sequence[Step], entries: Sequence[_Entry]) -> Iterator[Step]:
    """A row sums a pass over all the ops that it ran on, so only a run on the top module has its own."""
    tops, top_entries = [step for step in runs if not step.path], [each for each in entries if not each.depth]
    if len(tops) == len(top_entries):
        for step, entry in zip(tops, top_entries, strict=True):
            yield replace(step, seconds=entry.seconds, is_mean=False)
        runs, entries = [step for step in runs if step.path], [each for each in entries if each.depth]
    total = sum(each.seconds for each in entries)
    for step in runs if entries else ():
        yield replace(step, seconds=total / len(runs), is_mean=len(runs) > 1)
