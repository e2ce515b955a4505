"""The costs of one step."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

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
    return Measurement(tally, lambda: text, function, device).costs(next_passes, only)


class Measurement:
    """It starts with the costs that stand in the text, and adds those that need a run or a prediction."""

    def __init__(self, tally: Tally, text: Text, function: str | None, device: str | None) -> None:
        self.tally, self.text, self.function, self.device = tally, text, function, device
        self.actual: dict[str, int | None] = {name: tally.counts[name] for name in COSTS}
        self.actual |= dict.fromkeys(("peak_l1_bytes", *WORK))
        self.predicted: dict[str, int | None] = {}
        self.unknown: dict[str, str] = {}
        self.fits_l1: bool | None = None
        self.outside_cores = 0
        if tally.unsized:
            name, copies = (
                tally.unsized.most_common(1)[0][0],
                counted(tally.unsized.total(), "copy", "copies"),
            )
            self.actual["copied_bytes"] = None
            self.unknown["copied_bytes"] = f"the size or trip count of {copies} is not known ({name})"

    def costs(self, next_passes: Sequence[PassSpec], only: str | None) -> Costs:
        if only in (None, "peak_l1_bytes"):
            self._add_l1()
        if only is None or only in WORK:
            if self.tally.tensors:
                self._add_prediction(next_passes)
            if not self.predicted:
                self._add_work()
        known = self.tally.counts["copied_bytes"]
        return Costs(self.actual, self.predicted, self.unknown, known, self.fits_l1, self.outside_cores)

    @cached_property
    def _dialects(self) -> set[str]:
        return {name.partition(".")[0] for name in self.tally.names}

    def _add_l1(self) -> None:
        peak, why = None, ""
        if foreign := self._dialects - _UPSTREAM - _TENSTORRENT:
            why = f"the simulator does not model the memory of {_listed(foreign)}"
        elif "ttnn" in self._dialects or _may_use_l1(self.tally, self.text()):
            from irlens.core.costs.simulation import l1_use

            use = l1_use(self.text(), self.function, self.device)
            peak, self.fits_l1, why = use.peak, use.fits, use.why_unknown
        elif "ttir" in self._dialects:
            why = "TTIR is not placed in memory until it is lowered to TTNN"
        else:
            peak, self.fits_l1 = 0, True
        self.actual["peak_l1_bytes"] = peak
        if why:
            self.unknown["peak_l1_bytes"] = why

    def _add_work(self) -> None:
        if foreign := self._dialects - _UPSTREAM - _TENSTORRENT:
            why = f"the simulator does not count the work of {_listed(foreign)}"
        else:
            from irlens.core.costs.simulation import work_done

            ops, why = work_done(self.text(), self.function, self.device)
            if not why:
                total = TotalWork.of(ops)
                self.actual["dram_bytes"], why = total.dram_bytes, total.why_unknown
                self.actual["least_ns"] = None if total.least_ns is None else round(total.least_ns)
                self.outside_cores = len(outside_the_cores(ops))
        self.unknown |= {name: why for name in WORK if self.actual[name] is None}

    def _add_prediction(self, next_passes: Sequence[PassSpec]) -> None:
        if foreign := self._dialects - _UPSTREAM:
            self.unknown["predicted"] = f"{_listed(foreign)} is not bufferized here"
            return
        from irlens.core.costs.prediction import predict

        try:
            text = predict(self.text(), self.function, next_passes).text
        except Exception as error:  # IR that no verifier has seen can upset the rewrite in any way
            self.unknown["predicted"] = diagnostic_of(error).message
            return
        later = Measurement(tally_of(text, self.function), lambda: text, self.function, self.device)
        later._add_l1()
        later._add_work()
        self.actual |= {name: later.actual[name] for name in WORK}
        self.predicted = {name: _minus(later.actual[name], self.actual[name]) for name in _PREDICTED}
        self.unknown = later.unknown | self.unknown
        self.fits_l1, self.outside_cores = later.fits_l1, later.outside_cores


def _may_use_l1(tally: Tally, text: str) -> bool:
    is_spread = tally.counts["allocations"] and any(name in PARALLEL_LOOPS for name in tally.names)
    written = {type_at(text, found.start()) for found in _MEMREF.finditer(text)}
    aliases = Aliases(text)
    types = (shaped_type(aliases.expand(each)) for each in written if each)
    return bool(is_spread) or any(each and each.memory_space for each in types)


def _minus(later: int | None, now: int | None) -> int | None:
    return None if later is None or now is None else later - now


def _listed(dialects: set[str]) -> str:
    return f"the {min(dialects)} dialect"
