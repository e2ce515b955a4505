"""A change that gives some ops the room that they lack. Each is tried before it is offered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from irlens.core.tenstorrent.flow import Tensor
from irlens.core.tenstorrent.placement.changes import companions, with_destinations
from irlens.core.tenstorrent.placement.overrides import SHARDINGS, why_fixed, with_layout
from irlens.core.tenstorrent.placement.replay import Moment, Replay, small_pool
from irlens.core.tenstorrent.sizes import footprint, tensor_bytes

_MOST_TRIED, _MOST_SPILLED = 4, 6


@dataclass(frozen=True, slots=True)
class Remedy:
    """The same override for each of some tensors. Without any, it is to free tensors earlier."""

    layout: str = ""
    tensors: tuple[Tensor, ...] = ()  # those to name to the user
    changed: tuple[Tensor, ...] = ()  # with their views and casts


class Remedies:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._flow = replay, replay.flow
        self.moments = list(replay.moments({}))
        self.pool = small_pool(self.moments)

    @cached_property
    def _groups(self) -> dict[Tensor, list[Tensor]]:
        return companions(self._flow, self._replay.ops)

    @cached_property
    def _when_freed_early(self) -> list[Moment]:
        replay = self._replay
        return list(Replay(self._flow, replay.function, replay.device, frees_early=True).moments({}))

    def find(self, tight: Sequence[Moment], suspects: dict[Tensor, int], room: int) -> Remedy | None:
        """One that leaves `room` bytes beside `l1_small` at those moments. `suspects` have their sizes."""
        replay, flow = self._replay, self._flow
        places = {replay.positions[moment.op] for moment in tight}
        if not replay.frees_early and self._cures(self._when_freed_early, 0, places, room, len(replay.ops)):
            return Remedy()
        occupants = {flow.destination(op): flow.results(op)[0] for op in replay.ops if flow.destination(op)}
        by_size = (occupants.get(each, each) for each in sorted(suspects, key=lambda each: -suspects[each]))
        movable = [
            each for each in by_size if not any(why_fixed(flow, t) for t in self._groups.get(each, [each]))
        ]
        for layout, tensors in self._candidates(tight, movable):
            changed = tuple(dict.fromkeys(each for tensor in tensors for each in self._groups[tensor]))
            specs = {each: with_layout(flow, each, layout, replay.device) for each in changed}
            changes = with_destinations(flow, specs)
            start = min(map(replay.birth, changes))
            end = max(*places, *(replay.last_uses[each] for each in changes))
            if self._cures(replay.moments(changes, self.moments[:start]), start, places, room, end):
                return Remedy(layout, tuple(tensors), changed)
        return None

    def _candidates(
        self, tight: Sequence[Moment], movable: list[Tensor]
    ) -> Iterator[tuple[str, list[Tensor]]]:
        """What keeps a tensor in L1 comes first, then the spill that adds the least traffic, then several."""
        flow, device, largest = self._flow, self._replay.device, movable[:_MOST_TRIED]
        at_work = {each for moment in tight for each in (*flow.inputs(moment.op), *flow.results(moment.op))}
        for tensor in largest:
            size = footprint(tensor.real, device).bytes_per_bank
            for layout in (*(f"{device.rows}x{device.columns}:{kind}" for kind in SHARDINGS), "interleaved"):
                spec = with_layout(flow, tensor, layout, device)
                new = footprint(spec, device).bytes_per_bank
                # An op needs no buffers of its own for an operand that is sharded as it wants it.
                if spec != tensor.real and (new < size or (new == size and tensor in at_work)):
                    yield layout, [tensor]
        for tensor in sorted(largest, key=lambda each: tensor_bytes(each.real) * (1 + len(flow.users(each)))):
            yield "dram", [tensor]
        for count in range(2, min(len(movable), _MOST_SPILLED) + 1):
            yield "dram", movable[:count]

    def _cures(self, moments: Iterable[Moment], start: int, places: set[int], room: int, end: int) -> bool:
        """It must also bring no new clash or doubt. Past `end`, once L1 is as it was, so is all the rest."""

        def is_short(place: int, pool: int) -> bool:
            spare, had_room = after[place].headroom - pool, self.moments[place].headroom >= self.pool
            return spare < room if place in places else spare < 0 and had_room

        after = list(self.moments)
        for place, moment in enumerate(moments, start):
            old, after[place] = self.moments[place], moment
            if is_short(place, 0) or moment.unknown > old.unknown:
                return False
            if place > end and moment.free.gaps == old.free.gaps:
                break
        pool = small_pool(after)  # other layouts need other tables
        return start <= min(places) and not any(is_short(place, pool) for place in range(len(after)))
