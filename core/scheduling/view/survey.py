"""The decisions that a step's text holds."""

from dataclasses import dataclass
from functools import lru_cache

from irlens.core.reading.layers.hierarchy import layers_of
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.source import Site
from irlens.core.scheduling.choices import PLAN, UNSPREAD, Decision


@dataclass(frozen=True, slots=True)
class Planned:
    """One kind of group, with all of its repeats."""

    name: str
    decision: Decision
    root: str  # its op name
    roots: tuple[Site, ...]
    ops: tuple[int, ...]  # outline indices
    layer: str  # the innermost layers around its first root

    @property
    def least_ns(self) -> float | None:
        each = self.decision.chosen.least_ns
        return None if each is None else each * len(self.roots)


@dataclass(frozen=True, slots=True)
class Survey:
    groups: tuple[Planned, ...] = ()
    unspread: tuple[tuple[Site, str, str], ...] = ()  # each op, its name, and why, as a clause

    @property
    def least_ns(self) -> float | None:
        times = [group.least_ns for group in self.groups]
        return None if None in times else sum(each or 0 for each in times)


def _layer(text: str, site: Site) -> str:
    """A run is named by the repeat that the op is in, unless that is the op alone."""
    around = layers_of(outline_of(text)).around(site.op)
    names = [
        layer.parent.name if layer.parent and layer.parent.repeats > 1 and layer.size == 1 else layer.name
        for layer in around
        if layer.repeats == 1
    ]
    return "/".join([name for name in names if not name.startswith("@")][-2:])


@lru_cache(maxsize=2)
def survey_of(text: str, function: str | None) -> Survey:
    if PLAN not in text and UNSPREAD not in text:
        return Survey()
    # Imported late: any other text is answered without loading xDSL.
    from irlens.core.ir import live
    from irlens.core.ir.attributes import string_of
    from irlens.core.ir.semantics.labels import group_name
    from irlens.core.scheduling.plans import read_plans

    program, shown = live.shared(text), {op.index for op in ops_in(outline_of(text), function)}
    sites = {op: site for op in program.module.walk() if (site := program.site(op)) and site.op in shown}
    members: dict[str, list[int]] = {}
    for op, site in sites.items():
        members.setdefault(group_name(op), []).append(site.op)
    groups = []
    for plan in read_plans(program.module):
        if roots := tuple(sites[op] for op in plan.roots if op in sites):
            ops, layer = tuple(members[plan.name]), _layer(text, roots[0])
            groups.append(Planned(plan.name, plan.decision, plan.roots[0].name, roots, ops, layer))
    unspread = [(site, op.name, cause) for op, site in sites.items() if (cause := string_of(op, UNSPREAD))]
    return Survey(tuple(groups), tuple(unspread))
