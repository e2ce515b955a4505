"""Tile sizes worth trying for one op by itself."""

from contextlib import suppress
from itertools import zip_longest

from xdsl.ir import Operation

from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.loops import is_on_a_core
from irlens.core.ir.semantics.structured import structured
from irlens.core.records.device import Device
from irlens.core.scheduling.choices import Candidate
from irlens.core.scheduling.search import Loops, decide
from irlens.core.scheduling.tracing import UnboundedError, can_cut, trace
from irlens.core.support.rounding import ceil_div

_DYNAMIC_TILE = 32


def tilings_of(op: Operation, device: Device) -> list[tuple[tuple[int, ...], Candidate | None]]:
    """The best splits over the cores, each with its figures, or on a core the tiles that fit it; then each
    loop halved, for `scf.for`.
    """
    model = structured(op)
    if model is None:
        return []
    counts, decision = [count.most for count in trip_counts(op) or ()], None
    with suppress(UnboundedError):
        workload = trace([op], op, (), is_spread=not is_on_a_core(op)).workload
        decision = decide(workload, Loops(len(counts), len(counts)), device)
    found: list[tuple[tuple[int, ...], Candidate | None]] = []
    for each in (decision.chosen, *decision.runners_up) if decision else ():
        split, inner, steps = each.schedule.split, each.schedule.inner, each.schedule.reduction
        on_one_core = tuple(map(max, zip_longest(inner, steps, fillvalue=0)))
        found.append((split, each) if split else (on_one_core, None))
    for loop, count in enumerate(counts):
        if count != 1 and can_cut(model, loop):
            size = ceil_div(count, 2) if count else _DYNAMIC_TILE
            found.append((tuple(size * (n == loop) for n in range(len(counts))), None))
    return [each for each in dict.fromkeys(found) if each[0]]
