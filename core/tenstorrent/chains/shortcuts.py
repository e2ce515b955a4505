"""The shortest way to what a chain of layout ops makes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from irlens.core.reading.outline import Op
from irlens.core.reading.types import shaped_type
from irlens.core.tenstorrent.chains.context import Context
from irlens.core.tenstorrent.constraints import broken_by_move
from irlens.core.tenstorrent.decomposition import Decomposition
from irlens.core.tenstorrent.dtypes import DType, dtype_named, lossy_detour
from irlens.core.tenstorrent.flow import Conversion, Tensor
from irlens.core.tenstorrent.layout import Place
from irlens.core.tenstorrent.ops import CREATIONS, Move
from irlens.core.tenstorrent.state import convert

REACH = 12  # how many ops one shortcut can span
_SMALL_INTEGER = re.compile(r"(\d+(?:\.\d*)?(?:e[+-]?\d+)?)\s*(?::.*)?")
_MAKES_ONLY = {"ttnn.full": ("fill_value",), "ttnn.arange": ("start", "end", "step")}


@dataclass(frozen=True, slots=True)
class Shortcut:
    """Another way to `last.result`, from an earlier tensor."""

    source: Tensor
    last: Conversion
    cost: int  # in ops. With none, the source itself stands in for the result.
    plan: Decomposition | None = None  # new ops to make it. Without them, `last` itself reads the source.
    retypes_source: bool = False  # the op that creates the source makes the result instead
    rounds_through: DType | None = None  # taking it changes values, by leaving out this dtype
    spill: tuple[Conversion, Conversion] | None = None  # taking it undoes this spill and reload


class Shortcuts:
    """Over one chain. `earlier` are the conversions that led to its source, which it may reach back over."""

    def __init__(self, context: Context, earlier: Sequence[Conversion], own: Sequence[Conversion]) -> None:
        self._context, self._flow = context, context.flow
        self._path = [*earlier[-REACH:], *own]
        self._first = len(self._path) - len(own)
        self._tensors = [self._path[0].source, *(each.result for each in self._path)]
        self._options = [list(self._options_to(end)) for end in range(self._first + 1, len(self._tensors))]

    def best(self, lossy: bool, spills: bool) -> tuple[Shortcut, ...]:
        """The cheapest way from start to end, where each op that stays as it is counts as a shortcut too."""
        ways: dict[Tensor, tuple[int, tuple[Shortcut, ...]]] = {}
        for options in self._options:
            for option in options:
                if (option.rounds_through and not lossy) or (option.spill and not spills):
                    continue
                cost, way = ways.get(option.source, (0, ()))
                known = ways.get(option.last.result)
                if known is None or cost + option.cost < known[0]:
                    ways[option.last.result] = (cost + option.cost, (*way, option))
        return ways[self._tensors[-1]][1]

    def _options_to(self, end: int) -> Iterator[Shortcut]:
        """The first is to keep the op as it is, so that it wins a tie."""
        last = self._path[end - 1]
        starts = [n for n in range(max(0, end - REACH), end) if self._may_read(n)]
        yield Shortcut(last.source, last, 1)
        for start in reversed(starts):
            yield from self._shortcuts(start, end)

    def bypass(self) -> Shortcut | None:
        """A way for the chain's first op to skip a cast before the chain that it only undoes."""
        first = self._path[self._first]
        if first.result.real.dtype == first.source.real.dtype:
            return None
        undone = (o for o in self._options[0] if o.source is not first.source and not o.plan)
        safe = (o for o in undone if not o.rounds_through and not o.spill)
        return next((o for o in safe if o.source.real.dtype == first.result.real.dtype), None)

    def _may_read(self, start: int) -> bool:
        """The inner tensors of earlier chains, and what they are created from, may go when those fold."""
        tensor = self._tensors[start]
        maker = self._flow.producer(tensor)
        may_go = maker is not None and (maker in self._flow.conversions or maker.name in CREATIONS)
        is_inner = start < self._first and may_go and len(self._flow.users(tensor)) == 1
        return not is_inner and not self._flow.is_overwritten(tensor)

    def _shortcuts(self, start: int, end: int) -> Iterator[Shortcut]:
        source, last, skipped = self._tensors[start], self._path[end - 1], self._path[start:end]
        if any(self._flow.is_overwritten(each.result) for each in skipped[:-1]):
            return
        detour = lossy_detour([tensor.real.dtype for tensor in self._tensors[start : end + 1]])
        spill = self._spill(skipped)
        if source.real == last.result.real:
            if can_stand_in(self._context, source, last.result):
                yield Shortcut(source, last, 0, rounds_through=detour, spill=spill)
            return
        if start == self._first and self._can_be_created(skipped):
            rounds = detour or self._created_in(source, last.result)
            yield Shortcut(source, last, 0, retypes_source=True, rounds_through=rounds, spill=spill)
        if len(skipped) > 1 and self._can_read(last, source):
            yield Shortcut(source, last, 1, rounds_through=detour, spill=spill)
        elif len(skipped) > 1 and all(
            each.move is not Move.ALL_IN_ONE and each.op.dialect == "ttnn" for each in skipped
        ):
            plan = self._context.plan(source, last.result)
            yield Shortcut(source, last, len(plan.steps), plan, rounds_through=detour, spill=spill)

    def _can_read(self, last: Conversion, source: Tensor) -> bool:
        """Whether the op would make the same from another operand."""
        flow, result = self._flow, last.result
        attributes = flow.attributes(last.op)
        move, made = convert(last.op.name, attributes, source.real, result.typed.spec, flow.syntax)
        stays_primitive = last.move is Move.ALL_IN_ONE or move is not Move.ALL_IN_ONE
        is_legal = not broken_by_move(move, source.real, made, self._context.rules)
        return made == result.real and stays_primitive and is_legal

    def _spill(self, skipped: Sequence[Conversion]) -> tuple[Conversion, Conversion] | None:
        """Two of the ops between which the tensor waits outside L1 while other work is done."""
        source, last = skipped[0].source, skipped[-1]
        if source.real.place is Place.L1:
            if any(user.index > last.op.index for user in self._flow.users(source)):
                return None  # it stays in L1 all the while
            waits_in = {Place.DRAM, Place.HOST}
        elif last.result.real.place is Place.L1:
            waits_in = {Place.DRAM}
        else:
            return None
        for out, back in pairwise(skipped):
            if out.result.real.place in waits_in and self._context.work_between(out.op, back.op):
                return out, back
        return None

    def _can_be_created(self, skipped: Sequence[Conversion]) -> bool:
        source, last = skipped[0].source, skipped[-1]
        maker = self._flow.producer(source)
        if not maker or maker.name not in CREATIONS or len(self._flow.users(source)) > 1:
            return False
        if last.result.real.on_host and maker.name == "ttnn.rand":
            return False
        waits = last.result.real.place is Place.L1 and self._context.work_between(maker, last.op)
        are_all_in_one = all(each.move is Move.ALL_IN_ONE and each.op.dialect == "ttnn" for each in skipped)
        return are_all_in_one and not waits

    def _created_in(self, source: Tensor, result: Tensor) -> DType | None:
        """The source's dtype, if creating its values in that dtype rounds them."""
        maker, dtype = self._flow.producer(source), source.real.dtype
        if maker is None or dtype == result.real.dtype or dtype.name == "f32":
            return None
        return None if self._makes_exactly(maker, dtype) else dtype

    def _makes_exactly(self, maker: Op, dtype: DType) -> bool:
        attributes = self._flow.attributes(maker)
        if maker.name == "ttnn.constant":
            written = shaped_type(attributes.get("value", "").rpartition(":")[2])
            return written is not None and dtype_named(written.element) == dtype
        texts = (attributes.get(key, "") for key in _MAKES_ONLY.get(maker.name, ()))
        numbers = [float(found[1]) if (found := _SMALL_INTEGER.fullmatch(text)) else 0.5 for text in texts]
        return all(number.is_integer() and number < 2**dtype.digits for number in numbers)


def can_stand_in(context: Context, tensor: Tensor, other: Tensor) -> bool:
    """For two tensors of equal contents: whether the users of `other` can be given `tensor`."""
    flow = context.flow
    takes_any_type = all(user.dialect == "ttnn" for user in flow.users(other))
    is_overwritten = flow.is_overwritten(tensor) or flow.is_overwritten(other)
    return (tensor.typed == other.typed or takes_any_type) and not is_overwritten
