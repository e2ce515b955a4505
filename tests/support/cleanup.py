"""What a program consists of, and what its `@main() -> i64` comes to."""

from collections import Counter

from irlens.core.reading.scanner import outline_of
from irlens.core.simulator.run import simulate


def op_counts(text):
    return Counter(op.name for op in outline_of(text).ops)


def outcome(text):
    """The number, and the leaks. A use after free or a double free fails."""
    run = simulate(text, "main")
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    return int(run.results[0].value), [x.message for x in run.findings if x.message.startswith("leak")]
