"""What a pass did to the program, in a few words."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from irlens.core.reading.changes.history import follow_op
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.kinds import is_constant, is_terminator, role_of
from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.values import values_of
from irlens.core.records.diagram import Role
from irlens.core.records.source import Site
from irlens.core.records.steps import Timeline
from irlens.core.support.phrasing import joined

_MOST_NAMES = 3


@dataclass(frozen=True, slots=True)
class Summary:
    phrase: str  # goes on from "which "
    sites: tuple[Site, ...] = ()
    step: int = 0  # whose text the sites are in


def summary_of(timeline: Timeline, step: int, involved: Collection[int], first_step: int) -> Summary:
    """`involved` are the step's ops that take part in the cost; a merge into one of them comes first."""
    before, after = timeline.text(step - 1), timeline.text(step)
    if merges := _merges(before, after):
        ops = outline_of(after).ops
        kept = min(merges, key=lambda op: (op not in involved, _dullness(ops[op])))
        if kept in involved or not match_ops(before, after).added:
            return _merged(timeline, step - 1, sorted(merges[kept]), first_step)
    return _rewrote(before, after, step)


def _merges(before: str, after: str) -> dict[int, set[int]]:
    """For each op of `after` that took over another's users, the ops of `before` that it stands for."""
    matching, old, new = match_ops(before, after), values_of(outline_of(before)), values_of(outline_of(after))
    stands_for = defaultdict(set)
    for match in matching.forward.values():
        for was, now in zip(old.operands[match.before], new.operands[match.after], strict=False):
            source, kept = was.value.op, now.value.op
            if source and kept and source.name == kept.name and not was.value.is_argument:
                stands_for[kept.index].add(source.index)
                if origin := matching.backward.get(kept.index):
                    stands_for[kept.index].add(origin.before)
    removed = set(matching.removed)
    return {kept: ops for kept, ops in stands_for.items() if len(ops) > 1 and ops & removed}


def _merged(timeline: Timeline, step: int, ops: list[int], first_step: int) -> Summary:
    """The ops are named by their lines in the earliest text that has them all."""
    name = outline_of(timeline.text(step)).ops[ops[0]].name
    while step > first_step:
        earlier, text = timeline.text(step - 1), timeline.text(step)
        matches = [follow_op(earlier, text, op, backward=True) for op in ops]
        found = {
            match.before for match in matches if match and outline_of(earlier).ops[match.before].name == name
        }
        if len(found) < len(ops):
            break
        step, ops = step - 1, sorted(found)
    outline = outline_of(timeline.text(step))
    sites = tuple(outline.site(outline.ops[op]) for op in ops)
    lines = [str(site.line) for site in sites]
    listed = joined(lines) if len(lines) < 7 else f"{', '.join(lines[:6])}, …"
    count = "two" if len(ops) == 2 else len(ops)
    place = f"step {step}" if step else "the input"
    return Summary(f"merged the {count} `{name}` ops on lines {listed} of {place} into one", sites, step)


def _rewrote(before: str, after: str, step: int) -> Summary:
    matching, old, new = match_ops(before, after), outline_of(before), outline_of(after)
    groups = {
        "added": [new.ops[op] for op in matching.added if new.ops[op].name != "builtin.module"],
        "removed": [old.ops[op] for op in matching.removed],
        "changed": [new.ops[match.after] for match in matching.forward.values() if match.changed],
    }
    said = [f"{verb} {_names(ops)}" for verb, ops in groups.items() if ops][:2]
    shown = sorted(groups["added"] or groups["changed"], key=_dullness)[:_MOST_NAMES]
    return Summary(" and ".join(said) or "moved ops", tuple(map(new.site, shown)), step)


def _names(ops: list[Op]) -> str:
    telling = [op for op in ops if _dullness(op) < 3] or ops
    counts = Counter(op.name for op in sorted(telling, key=_dullness))
    names = [f"{count} `{name}`" for name, count in counts.items()]
    return ", ".join([*names[:_MOST_NAMES], *["…"] * (len(names) > _MOST_NAMES)])


def _dullness(op: Op) -> int:
    if is_constant(op.name) or is_terminator(op) or op.name.endswith(".in_parallel"):
        return 3
    if op.dialect in ("arith", "math", "index") or op.name.endswith(".empty"):
        return 2
    return int(role_of(op.name) in (Role.VIEW, Role.PLAIN))
