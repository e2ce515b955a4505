"""Names the groups, decides each kind once, and keeps the decisions in the IR for the later steps."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FloatAttr, IntegerAttr, StringAttr, f64, i64
from xdsl.ir import Attribute, Operation

from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.labels import LABEL, group_name, label_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.records.device import Device
from irlens.core.records.source import InputError
from irlens.core.scheduling.choices import PLAN, UNSPREAD, Candidate, Decision, Schedule
from irlens.core.scheduling.groups import Group, form_groups, is_product
from irlens.core.scheduling.search import decide
from irlens.core.support.phrasing import suggestion
from irlens.core.support.progress import report_progress

LAST, INPUT, OTHER = ".out", ".in", ".mid"  # after a group's name, which alone labels its root
_COUNTS = ("cores", "dram_bytes", "l1_bytes")  # the fields of a `Candidate` that are integers


@dataclass(frozen=True, slots=True)
class Plan:
    """The decision for one kind of group."""

    name: str
    decision: Decision
    roots: tuple[Operation, ...]  # one for each repeat
    labels: frozenset[str]


def write_plans(
    program: Program, device: Device, pins: Mapping[str, Schedule]
) -> list[tuple[Operation, str]]:
    """Labels the ops of each group. Gives those that are not spread over the cores, each with why."""
    for op in program.module.walk():
        for key in (LABEL, PLAN, UNSPREAD):
            op.attributes.pop(key, None)
    grouping = form_groups(program.module, device)
    kinds: dict[Hashable, list[Group]] = {}
    for group in grouping.groups:
        kinds.setdefault((group.traced.workload, group.loops, group.root.name), []).append(group)
    counts, names = Counter[str](), []
    for number, groups in enumerate(kinds.values(), 1):
        report_progress(f"Choosing tiles for group {number} of {len(kinds)}")
        first, noun = groups[0], _noun(groups[0].root)
        counts[noun] += 1
        names.append(name := f"{noun}{counts[noun]}")
        try:
            decision = decide(first.traced.workload, first.loops, device, pins.get(name))
        except InputError as error:
            raise InputError(f"'{name}' cannot be pinned to {pins[name]}: {error}") from None
        if decision is None:
            grouping.unspread += [(group.root, "no tiles that were tried fit L1") for group in groups]
        elif decision.chosen.schedule != Schedule(()):
            program.add_alias(f"#{name}_plan", plan := _attribute(decision))
            for group in groups:
                _label(group, name)
                group.root.attributes[PLAN] = plan
    for name in pins.keys() - names:
        raise InputError(f"there is no group '{name}' to pin{suggestion(name, names)}")
    for op, cause in grouping.unspread:
        if not is_opaque(op):
            op.attributes[UNSPREAD] = StringAttr(cause)
    return grouping.unspread


def read_plans(module: Operation) -> list[Plan]:
    roots: dict[str, list[Operation]] = {}
    labels: dict[str, set[str]] = {}
    for op in filter(label_of, module.walk()):
        labels.setdefault(group_name(op), set()).add(label_of(op))
        if PLAN in op.attributes:
            roots.setdefault(group_name(op), []).append(op)
    return [
        Plan(name, _decision(name, ops[0].attributes[PLAN]), tuple(ops), frozenset(labels[name]))
        for name, ops in roots.items()
    ]


def _noun(root: Operation) -> str:
    model = structured(root)
    assert model is not None
    if found := re.search("conv|pool", root.name):
        return found[0]
    return "matmul" if is_product(model) else "reduce" if "reduction" in model.iterators else "map"


def _label(group: Group, name: str) -> None:
    for op in (*group.ops, *group.traced.reshapes):
        part = LAST if op is group.last else INPUT if op in group.traced.feeders else OTHER
        op.attributes[LABEL] = StringAttr(name if op is group.root else name + part)


def _attribute(decision: Decision) -> Attribute:
    def entry(candidate: Candidate) -> DictionaryAttr:
        numbers = {name: getattr(candidate, name) for name in _COUNTS}
        fields: dict[str, Attribute] = {name: IntegerAttr(min(n, 2**62), i64) for name, n in numbers.items()}
        fields |= {"tiles": StringAttr(str(candidate.schedule)), "bound": StringAttr(candidate.bound)}
        if candidate.least_ns is not None:
            fields["least_ns"] = FloatAttr(round(candidate.least_ns, 2), f64)
        return DictionaryAttr(dict(sorted(fields.items())))

    chosen = "pinned" if decision.is_pinned else "chosen"
    runners_up = ArrayAttr(map(entry, decision.runners_up))
    return DictionaryAttr(
        {chosen: entry(decision.chosen), "limit": StringAttr(decision.limit), "runners_up": runners_up}
    )


def _decision(name: str, attribute: Any) -> Decision:
    def candidate(entry: Any) -> Candidate:
        fields = entry.data
        counts = {name: int(fields[name].value.data) for name in _COUNTS}
        least_ns = float(fields["least_ns"].value.data) if "least_ns" in fields else None
        schedule = Schedule.parse(fields["tiles"].data)
        return Candidate(schedule, least_ns=least_ns, bound=str(fields["bound"].data), **counts)

    try:
        fields, is_pinned = attribute.data, "pinned" in attribute.data
        chosen, others = fields["pinned" if is_pinned else "chosen"], fields["runners_up"].data
        runners_up = tuple(map(candidate, others))
        return Decision(candidate(chosen), runners_up, str(fields["limit"].data), is_pinned)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"the `{PLAN}` of group '{name}' is not as `form-groups` writes it") from None
