"""Layers from the shape of the graph: places that all data flows through, and what lies between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from math import ceil

from networkx.utils import UnionFind

from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.layers.layer import Layer, contents_of
from irlens.core.reading.layers.repeats import mark_odd_ones, number_blocks, resembles, with_runs
from irlens.core.reading.layers.units import Unit

MOST_PARTS = 24  # in one layer; more are gathered into stages
_LARGEST_BLOCK = 30  # parts between two cuts; in a longer stretch, the longest edges are taken for skips
_STAGE = 8
_UPSAMPLING = ("resize", "transposed conv")

Grouping = Callable[[list[Layer]], list[Layer]]


def leaf(unit: Unit) -> Layer:
    return Layer(unit.role or unit.action.word, [unit], is_named=bool(unit.role))


def arrange(parts: list[Layer], loose: Grouping | None = None) -> list[Layer]:
    """The parts, in order, gathered into blocks and runs. `loose` gathers those that are left between."""
    return finish(list(map(_fork, _stretches(cells(parts), loose is not None))), loose)


def finish(parts: list[Layer], loose: Grouping | None = None) -> list[Layer]:
    """Finds the runs among the parts, and keeps their number small."""
    grouped: list[Layer] = []
    for is_whole, group in groupby(parts, lambda part: part.is_block and part.kind is Kind.CONV):
        members = list(group)
        grouped += with_runs(members, _period, longest=1) if is_whole else members
    if loose and any(part.repeats > 1 for part in grouped):
        grouped = _with_stages(loose(grouped))
    parts = with_runs(grouped, _period)
    if loose:
        parts = with_runs(loose(parts), _period, longest=2)
    mark_odd_ones(parts)
    number_blocks(parts)
    while len(parts) > MOST_PARTS:
        size = ceil(len(parts) / min(ceil(len(parts) / _STAGE), MOST_PARTS // 2))
        parts = [_stage(parts[at : at + size]) for at in range(0, len(parts), size)]
    return parts


def _with_stages(parts: list[Layer]) -> list[Layer]:
    """Where runs regularly start with a block that changes the shape, the two make a stage."""
    starts = {place for place, pair in enumerate(pairwise(parts)) if resembles(*pair)}
    if len(starts) < 2:
        return parts
    return [
        _period(parts[place : place + 2], "stage") if place in starts else part
        for place, part in enumerate(parts)
        if place - 1 not in starts
    ]


def _stage(parts: list[Layer]) -> Layer:
    if len(parts) == 1:
        return parts[0]
    ends = parts[0], parts[-1]
    name = " to ".join(each.name for each in ends) if all(each.is_named for each in ends) else ""
    stage = Layer.around(name, parts)
    if len(parts) > MOST_PARTS:
        stage.split = partial(finish, parts)
    return stage


def _period(parts: Sequence[Layer], name: str = "block") -> Layer:
    """One repeat of a run."""
    units = [unit for part in parts for unit in part.units]
    name = "stage" if sum(part.is_block for part in parts) > 1 else name
    name = "layer" if any(map(_attends, units)) else name
    return Layer(name, units, partial(_inside_period, parts), is_block=True)


def _inside_period(parts: Sequence[Layer]) -> list[Layer]:
    """A transformer's sublayers are drawn with their norms and skips around them."""
    opened = [
        each
        for part in parts
        for each in (part.split() if part.name in ("attention block", "feed-forward block") else [part])
    ]
    return finish(opened)


def _attends(unit: Unit) -> bool:
    if unit.action.word == "softmax":
        return any(user.action.word == "matmul" for user in unit.users)
    return unit.action.word == "attention"


def cells(parts: list[Layer]) -> list[Layer]:
    """A convolution or a linear layer, with the norm and the activation that follow it."""
    ending_in: dict[Unit, list[Layer]] = {}
    found = []
    for part in parts:
        first = part.units[0]
        cell = ending_in.get(first.inputs[0]) if len(first.inputs) == 1 else None
        follows = cell and part.kind in (Kind.NORM, Kind.ACTIVATION) and len(part.units) == 1
        if cell and follows and len(first.inputs[0].users) == 1 and _may_follow(cell[-1].kind, part.kind):
            cell.append(part)
        else:
            found.append(cell := [part])
        may_go_on = len(cell) > 1 or part.kind >= Kind.MATMUL or part.kind is Kind.NORM
        if may_go_on and len(part.units) == 1 and first.action.word != "matmul":
            ending_in[first] = cell
    return [cell[0] if len(cell) == 1 else Layer.around("", cell) for cell in found]


def _may_follow(earlier: Kind, later: Kind) -> bool:
    return earlier is Kind.CONV or (later is Kind.ACTIVATION and earlier is not Kind.ACTIVATION)


def _users(parts: Sequence[Layer]) -> list[list[int]]:
    """For each part, the places of the later parts that use it."""
    places = {unit: place for place, part in enumerate(parts) for unit in part.units}
    return [
        sorted({at for unit in part.units for user in unit.users if (at := places.get(user, 0)) > place})
        for place, part in enumerate(parts)
    ]


def _stretches(parts: list[Layer], counts_arguments: bool) -> list[list[Layer]]:
    """Cuts wherever one part gives all that the later ones need. Masks and long skips do not count."""
    users, ends = _users(parts), []
    used = {place for each in users for place in each}
    _drop_skips(parts, users)
    entry = _users_of_first_argument(parts) if counts_arguments else []
    pending = [(0, len(parts), len(parts))]
    while pending:
        start, stop, longest = pending.pop()
        reaches = [
            max([at for at in users[place] if at - place <= longest and at < stop], default=0)
            for place in range(start, stop)
        ]
        entering = users[start - 1] if start else entry
        skip = max([at for at in entering if at < min(stop, start + longest)], default=0)
        before = list(accumulate(reaches, max, initial=skip))
        cuts = [at for at in range(start + 1, stop) if before[at - start - (at in used)] < at]
        for first, last in pairwise([start, *cuts, stop]):
            if last - first > _LARGEST_BLOCK and longest > 3:
                pending.append((first, last, min(longest, last - first) * 2 // 3))
            else:
                ends.append((first, last))
    stretches: list[list[Layer]] = []
    for first, last in sorted(ends):
        is_activation = last - first == 1 and parts[first].kind is Kind.ACTIVATION
        if is_activation and stretches and len(stretches[-1]) > 1 and _is_add(stretches[-1][-1]):
            stretches[-1].append(parts[first])
        elif last > first:
            stretches.append(parts[first:last])
    return stretches


def _drop_skips(parts: list[Layer], users: list[list[int]]) -> None:
    """Edges to each of several like blocks, as from an encoder, and those across the bottom of a U."""
    ups = list(accumulate((part.units[0].action.word.startswith(_UPSAMPLING) for part in parts), initial=0))
    for place, later in enumerate(users):
        if later and later[-1] - place > 2:
            far = [at for at in later if at - later[0] > _STAGE]
            is_shared = any(parts[at].signature == parts[later[0]].signature for at in far)
            users[place] = [] if is_shared else [at for at in later if ups[at] == ups[min(place + 2, at)]]


def _users_of_first_argument(parts: list[Layer]) -> list[int]:
    first = [vertex for unit in parts[0].units for vertex in unit.vertices + unit.extras] if parts else []
    arguments = [each for vertex in first for each in vertex.inputs[:1] if each.is_argument]
    users = {user for each in arguments for user in each.users}
    return [
        place
        for place, part in enumerate(parts[:_LARGEST_BLOCK])
        if any(not users.isdisjoint(unit.vertices + unit.extras) for unit in part.units)
    ]


def _is_add(part: Layer) -> bool:
    """Fusion may have made the sum part of a norm."""
    unit = part.units[0]
    is_fused = len(unit.inputs) > 1 and (unit.action.kind is Kind.NORM or bool(unit.fused))
    return len(part.units) == 1 and (is_fused or "add" in unit.action.word.split(", "))


def _fork(parts: list[Layer]) -> Layer:
    """What lies between two cuts: paths that part and meet again."""
    if len(parts) == 1:
        return parts[0]
    units = [unit for part in parts for unit in part.units]
    join = len(parts) - 1 - (parts[-1].kind is Kind.ACTIVATION)
    kinds = [each.kind for unit in units for each in (unit.action, *unit.fused)]
    is_residual, attentions = _is_add(parts[join]), sum(map(_attends, units))
    name = ""
    if attentions == 1:
        name = "attention"
    elif not attentions and is_residual and Kind.CONV in kinds:
        name = "residual block"
    elif not attentions and kinds.count(Kind.MATMUL) in (2, 3) and Kind.ACTIVATION in kinds:
        name = "feed-forward" if is_residual else ""
    elif is_residual and Kind.MATMUL in kinds:
        name = "residual block"
    elif units[-1].action.word == "concat" and max(kinds) >= Kind.MATMUL:
        name = "concat block"
    if name not in ("attention", "feed-forward"):
        is_block = max(kinds) >= Kind.MATMUL
        return Layer(name or contents_of(units), units, partial(_branches, parts, join), is_block=is_block)
    lead = next(place for place, part in enumerate(parts) if part.kind >= Kind.SOFTMAX)
    if not is_residual or parts[join].kind >= Kind.MATMUL:
        return Layer.around(name, parts, is_block=True)
    core = Layer.around(name, parts[lead:join])
    return Layer.around(f"{name} block", [*parts[:lead], core, *parts[join:]], is_block=True)


def _branches(parts: list[Layer], join: int) -> list[Layer]:
    """Each path up to the join is arranged by itself."""
    joined: UnionFind[int] = UnionFind(range(join))
    for place, users in enumerate(_users(parts[:join])):
        joined.union(place, *users)
    found: list[Layer] = []
    for places in sorted(map(sorted, joined.to_sets())):
        stretches = _stretches([parts[place] for place in places], False)
        found += stretches[0] if len(stretches) == 1 else map(_fork, stretches)
    return finish(found + parts[join:])


def name_projections(units: Sequence[Unit]) -> None:
    """The linear layers around each attention get the names that everyone gives them."""
    unit_of = {vertex: unit for unit in units for vertex in unit.vertices}
    for unit in filter(_attends, units):
        if unit.action.kind is Kind.ATTENTION:
            operands, last = unit.vertices[0].inputs[:3], unit
        else:
            last = next(user for user in unit.users if user.action.word == "matmul")
            scores = _nearest(unit, "matmul")
            operands = [*scores.vertices[0].inputs[:2], last.vertices[0].inputs[-1]] if scores else []
        found = [_nearest(unit_of.get(operand), "linear") for operand in operands]
        if len(found) == 3 and len(set(found)) in (1, 3):
            names = ("query", "key", "value") if len(set(found)) == 3 else ("query, key, value",)
            outputs = [user for user in last.users if user.action.word == "linear"]
            for projection, name in zip([*found, *outputs[:1]], [*(names * 3)[:3], "output"], strict=False):
                if projection:
                    projection.role = name


def _nearest(unit: Unit | None, word: str) -> Unit | None:
    """Looks back through light units."""
    near = [unit] if unit else []
    for each in near:
        if each.action.word == word:
            return each
        near += each.inputs if each.action.kind < Kind.EMBEDDING and len(near) < 12 else ()
    return None
