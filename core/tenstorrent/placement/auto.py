"""`memory=auto`: every result starts in L1, and at each op that gets too tight, one is spilled to DRAM."""

from collections.abc import Sequence
from itertools import islice

from irlens.core.tenstorrent.flow import Flow, Tensor
from irlens.core.tenstorrent.layout import DRAM, L1, Place, TensorSpec
from irlens.core.tenstorrent.ops import EMPTIES, Move
from irlens.core.tenstorrent.placement.changes import Changes, companions, with_destinations
from irlens.core.tenstorrent.placement.overrides import why_fixed
from irlens.core.tenstorrent.placement.replay import Moment, Replay

_MOST_TRIED = 4  # for one op, before the largest goes without a trial


def place(replay: Replay, given: Changes) -> dict[Tensor, TensorSpec]:
    """The changes, with those `given` among them. Nothing stays in L1 while an op of unknown needs runs."""
    flow, groups = replay.flow, companions(replay.flow, replay.ops)
    movable = {tensor for tensor in groups if tensor not in given and not why_fixed(flow, tensor)}
    movable -= {flow.destination(op) for op in replay.ops}
    movable = {tensor for tensor in movable if movable.issuperset(groups[tensor])}
    raised = (each for each in groups if each in movable and all(_may_rise(flow, t) for t in groups[each]))
    changes = with_destinations(flow, {**{tensor: tensor.real.with_memory(L1) for tensor in raised}, **given})
    # A destination's buffer is spilled through the result that occupies it.
    owners = {each: tensor for tensor in movable for each in with_destinations(flow, {tensor: tensor.real})}
    moments: list[Moment] = []
    while len(moments) < len(replay.ops):
        for moment in replay.moments(changes, moments):
            held = {owners[each]: size for each, size in moment.involved.items() if each in owners}
            if held and (moment.unknown or replay.is_tight(moment)):
                spilled = _to_spill(replay, changes, moments, {each: groups[each] for each in held}, held)
                changes |= spilled
                owners = {each: tensor for each, tensor in owners.items() if tensor not in spilled}
                del moments[min(map(replay.birth, spilled)) :]
                break
            moments.append(moment)
    return {tensor: spec for tensor, spec in changes.items() if spec != tensor.real}


def _may_rise(flow: Flow, tensor: Tensor) -> bool:
    """What is only fetched, or leaves the function, gains nothing from L1."""
    maker, conversion = flow.producer(tensor), flow.conversion_to(tensor)
    return (
        tensor.real.memory == DRAM
        and maker is not None
        and maker.name not in EMPTIES
        and (conversion is None or conversion.move in (Move.TYPECAST, Move.TO_LAYOUT))
        and all(user.dialect == "ttnn" and not user.regions for user in flow.users(tensor))
    )


def _spilling(replay: Replay, changes: Changes, group: Sequence[Tensor]) -> dict[Tensor, TensorSpec]:
    specs = {tensor: changes.get(tensor, tensor.real) for tensor in group}
    in_l1 = {tensor: spec.with_memory(DRAM) for tensor, spec in specs.items() if spec.place is Place.L1}
    return with_destinations(replay.flow, in_l1)


def _to_spill(
    replay: Replay,
    changes: Changes,
    before: Sequence[Moment],
    groups: dict[Tensor, list[Tensor]],
    sizes: dict[Tensor, int],
) -> dict[Tensor, TensorSpec]:
    """The tensor that is enough by itself and adds the least traffic for the time that it lives."""

    def traffic(tensor: Tensor) -> float:
        group = groups[tensor]
        life = max(replay.last_uses[each] for each in group) - replay.birth(tensor) + 1
        return sizes[tensor] * (1 + sum(len(replay.flow.users(each)) for each in group)) / life

    largest = sorted(sizes, key=lambda tensor: -sizes[tensor])[:_MOST_TRIED]
    for tensor in sorted(largest, key=traffic):
        spilled = _spilling(replay, changes, groups[tensor])
        start = min(map(replay.birth, spilled))
        *_, moment = islice(replay.moments({**changes, **spilled}, before[:start]), len(before) - start + 1)
        if not replay.is_tight(moment):
            return spilled
    return _spilling(replay, changes, groups[largest[0]])
