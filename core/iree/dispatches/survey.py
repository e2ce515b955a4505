"""All that is known of the dispatches of one text."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from irlens.core.iree.dispatches.kernels import Dispatch, find_dispatches, shorten_names
from irlens.core.iree.dispatches.launches import Launch, Launches
from irlens.core.iree.dispatches.reasons import Boundary, judge
from irlens.core.reading.layers.actions import callee_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import functions, ops_in, symbol_of
from irlens.core.support.collector import collector_paused

_MARKS = ("dispatch", "executable", "gpu.", "tt.func", "hal.interface", "translation_info")


@dataclass(eq=False)
class Survey:
    outline: Outline
    dispatches: list[Dispatch] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)

    @cached_property
    def boundaries(self) -> list[Boundary]:
        return [judge(crossing) for launch in self.launches for crossing in launch.inputs]

    @cached_property
    def launches_of(self) -> dict[Dispatch, list[Launch]]:
        found: dict[Dispatch, list[Launch]] = {each: [] for each in self.dispatches}
        for launch in self.launches:
            found[launch.dispatch].append(launch)
        return found

    @cached_property
    def _by_op(self) -> dict[Op, Dispatch]:
        return {each.op: each for each in self.dispatches}

    def dispatch_around(self, op: Op) -> Dispatch | None:
        """The one that holds the op, or that the op is."""
        return next(filter(None, map(self._by_op.get, (op, *op.ancestors()))), None)


@lru_cache(maxsize=4)
def survey_of(text: str, function: str | None = None) -> Survey:
    """With `function`, the dispatches that it launches or that it is, in any function that it calls too."""
    outline = outline_of(text)
    if function is not None:
        whole, scope = survey_of(text), _reached(outline, function)
        launches = [each for each in whole.launches if each.op in scope]
        launched = {each.dispatch for each in launches}
        return Survey(outline, [d for d in whole.dispatches if d in launched or d.op in scope], launches)
    if not any(mark in text for mark in _MARKS):
        return Survey(outline)
    with collector_paused():
        dispatches = list(find_dispatches(outline))
        launches = Launches(outline, dispatches).all
    shorten_names(dispatches)
    return Survey(outline, dispatches, launches)


def _reached(outline: Outline, function: str) -> set[Op]:
    names, ops = [function], set[Op]()
    defined = {symbol_of(outline, op) for op in functions(outline)}
    for name in names:
        inside = ops_in(outline, name)
        ops.update(inside)
        callees = dict.fromkeys(callee_of(outline, op) for op in inside if op.name.endswith(".call"))
        names += [each for each in callees if each and each in defined and each not in names]
    return ops
