"""The costs of one step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from irlens.core.costs.tally import Tally, tally_of
from irlens.core.reading.kinds import PARALLEL_LOOPS
from irlens.core.reading.statements import Aliases
from irlens.core.reading.types import shaped_type
from irlens.core.reading.value_types import type_at
from irlens.core.records.costs import COSTS, WORK, Costs
from irlens.core.records.failures import diagnostic_of
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.core.records.work import TotalWork, outside_the_cores
from irlens.core.support.phrasing import counted

# Another compiler's dialects bring their own bufferization and their own memories.
_UPSTREAM = frozenset(
    {"affine", "arith", "bufferization", "builtin", "cf", "complex", "func", "index", "linalg", "math"}
    | {"memref", "ml_program", "scf", "tensor", "transform", "ub", "vector"}
)
_TENSTORRENT = frozenset({"tt", "ttcore", "ttir", "ttnn"})
Text = Callable[[], str]  # in a log it takes time, and another compiler's IR does not need it
_MEMREF = re.compile(r"memref<")
_PREDICTED = ("allocations", "copies", "copied_bytes", "peak_l1_bytes")


def measure_costs(
    text: str,
    function: str | None = None,
    device: str | None = None,
    next_passes: Sequence[PassSpec] = (),
    *,
    only: str | None = None,
) -> Costs:
    """Never raises. With `only`, just that actual cost is sure to be measured."""
    try:
        tally = tally_of(text, function, only)
    except InputError as error:
        return Costs(dict.fromkeys(COSTS), unknown=dict.fromkeys(COSTS, error.diagnostic.message))
    return costs_from(tally, lambda: text, function, device, next_passes, only)


def costs_from(
    tally: Tally,
    text: Text,
    function: str | None,
    device: str | None,
    next_passes: Sequence[PassSpec],
    only: str | None,
) -> Costs:
    costs = _written(tally)
    if only in (None, "peak_l1_bytes"):
        costs = _with_l1(costs, tally, text, function, device)
    if only is None or only in WORK:
        if tally.tensors:
            costs = _with_prediction(costs, tally, text, function, device, next_passes)
        if not costs.predicted:
            costs = _with_work(costs, tally, text, function, device)
    return costs


def _written(tally: Tally) -> Costs:
    actual: dict[str, int | None] = {name: tally.counts[name] for name in COSTS}
    actual |= dict.fromkeys(("peak_l1_bytes", *WORK))
    unknown = {}
    if tally.unsized:
        name, count = tally.unsized.most_common(1)[0][0], tally.unsized.total()
        actual["copied_bytes"] = None
        unknown["copied_bytes"] = (
            f"the size or trip count of {counted(count, 'copy', 'copies')} is not known ({name})"
        )
    return Costs(actual, {}, unknown, tally.counts["copied_bytes"])


def _with_l1(costs: Costs, tally: Tally, text: Text, function: str | None, device: str | None) -> Costs:
    dialects = _dialects(tally)
    if foreign := dialects - _UPSTREAM - _TENSTORRENT:
        peak, fits, why = None, None, f"the simulator does not model the memory of {_listed(foreign)}"
    elif "ttnn" in dialects or _may_use_l1(tally, text()):
        from irlens.core.costs.simulation import l1_use

        use = l1_use(text(), function, device)
        peak, fits, why = use.peak, use.fits, use.why_unknown
    elif "ttir" in dialects:
        peak, fits, why = None, None, "TTIR is not placed in memory until it is lowered to TTNN"
    else:
        peak, fits, why = 0, True, ""
    unknown = costs.unknown | ({"peak_l1_bytes": why} if why else {})
    return replace(costs, actual=costs.actual | {"peak_l1_bytes": peak}, unknown=unknown, fits_l1=fits)


def _with_work(costs: Costs, tally: Tally, text: Text, function: str | None, device: str | None) -> Costs:
    if foreign := _dialects(tally) - _UPSTREAM - _TENSTORRENT:
        why = f"the simulator does not count the work of {_listed(foreign)}"
        return replace(costs, unknown=costs.unknown | dict.fromkeys(WORK, why))
    from irlens.core.costs.simulation import work_done

    ops, why = work_done(text(), function, device)
    total = TotalWork(None, None, None, why) if why else TotalWork.of(ops)
    work = {
        "dram_bytes": total.dram_bytes,
        "least_ns": None if total.least_ns is None else round(total.least_ns),
    }
    unknown = costs.unknown | {name: total.why_unknown for name in WORK if work[name] is None}
    return replace(
        costs, actual=costs.actual | work, unknown=unknown, outside_cores=len(outside_the_cores(ops))
    )


def _may_use_l1(tally: Tally, text: str) -> bool:
    is_spread = tally.counts["allocations"] and any(name in PARALLEL_LOOPS for name in tally.names)
    written = {type_at(text, found.start()) for found in _MEMREF.finditer(text)}
    aliases = Aliases(text)
    types = (shaped_type(aliases.expand(each)) for each in written if each)
    return bool(is_spread) or any(each and each.memory_space for each in types)


def _with_prediction(
    costs: Costs,
    tally: Tally,
    text: Text,
    function: str | None,
    device: str | None,
    next_passes: Sequence[PassSpec],
) -> Costs:
    if foreign := _dialects(tally) - _UPSTREAM:
        return replace(
            costs, unknown=costs.unknown | {"predicted": f"{_listed(foreign)} is not bufferized here"}
        )
    from irlens.core.costs.prediction import predict

    try:
        bufferized = predict(text(), function, next_passes).text
    except Exception as error:  # IR that no verifier has seen can upset the rewrite in any way
        return replace(costs, unknown=costs.unknown | {"predicted": diagnostic_of(error).message})
    later = measure_costs(bufferized, function, device, only="peak_l1_bytes")
    later = _with_work(later, tally_of(bufferized, function), lambda: bufferized, function, device)
    return replace(
        costs,
        actual=costs.actual | {name: later.actual[name] for name in WORK},
        predicted={name: _minus(later.actual[name], costs.actual[name]) for name in _PREDICTED},
        unknown=later.unknown | costs.unknown,
        fits_l1=later.fits_l1,
        outside_cores=later.outside_cores,
    )


def _minus(later: int | None, now: int | None) -> int | None:
    return None if later is None or now is None else later - now


def _dialects(tally: Tally) -> set[str]:
    return set(map(_dialect, tally.names))


@lru_cache(maxsize=4096)
def _dialect(name: str) -> str:
    return name.partition(".")[0]


def _listed(dialects: set[str]) -> str:
    return f"the {min(dialects)} dialect"
