"""Runs every benchmark, or those whose file name holds one of the arguments."""

import sys
from importlib import import_module
from pathlib import Path


def main(wanted: list[str]) -> int:
    missed = 0
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        if wanted and not any(word in path.stem for word in wanted):
            continue
        for ratio in import_module(path.stem).measure():
            missed += not ratio.holds
            print(
                f"{'ok    ' if ratio.holds else 'MISSED'} {ratio.name}: "
                f"{ratio.ours:.4g} / {ratio.reference:.4g} {ratio.unit} = {ratio.value:.3g}"
                + ("" if ratio.at_most is None else f" (at most {ratio.at_most:g})"),
                flush=True,
            )
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
