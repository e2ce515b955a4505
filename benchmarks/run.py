"""Runs every benchmark, or those whose file name holds one of the arguments."""

import multiprocessing
import sys
from importlib import import_module
from pathlib import Path

from measure import MissingInputError


def report(name: str) -> None:
    """Prints the ratios of one file, and exits 1 if one misses its target."""
    missed = False
    try:
        for ratio in import_module(name).measure():
            missed |= not ratio.holds
            print(
                f"{'ok     ' if ratio.holds else 'MISSED '} {ratio.name}: "
                f"{ratio.ours:.4g} / {ratio.reference:.4g} {ratio.unit} = {ratio.value:.3g}"
                + ("" if ratio.at_most is None else f" (at most {ratio.at_most:g})"),
                flush=True,
            )
    except MissingInputError as missing:
        print(f"SKIPPED the rest of {name}: {missing}", flush=True)
    sys.exit(missed)


def main(wanted: list[str]) -> int:
    """Each file gets a process, so that none finds another's caches or Qt, and a crash ends only one."""
    failed = False
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        if not wanted or any(word in path.stem for word in wanted):
            process = multiprocessing.get_context("spawn").Process(target=report, args=(path.stem,))
            process.start()
            process.join()
            failed |= process.exitcode != 0
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
