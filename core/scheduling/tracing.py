"""Follows a tile of a group's last op back through the group, to find what each op computes and moves."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from math import prod
from operator import mul

from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from irlens.core.dialects.linalg.reordering import order_obstacle
from irlens.core.dialects.linalg.tile import (
    cut_obstacle,
    output_loops,
    overwrites,
    step_along,
    tiles_are_disjoint,
)
from irlens.core.dialects.tensor.reshapes import Reshape, before_reshapes
from irlens.core.ir.semantics.arithmetic import flops_per_iteration, is_contraction
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.index_values import extents, trip_counts
from irlens.core.ir.semantics.slices import padding_of, reassociation
from irlens.core.ir.semantics.structured import Structured, is_linear, structured
from irlens.core.ir.tiling import Cut
from irlens.core.ir.types import element_size, shape_of
from irlens.core.scheduling.workload import Axis, Extent, Reach, Stage, Transfer, Workload

# A dynamic loop is planned for one stretch, and its tiles fit whatever its size is. The stretch is short
# where the static loops have enough parts for the cores, so that a batch of one keeps them busy too.
_LONG_STRETCH, _SHORT_STRETCH, _ENOUGH_PARTS = 256, 32, 64
LoopKey = tuple[bool, int]  # whether it is a reduction of the root, and its number
Shape = tuple[Extent, ...]


class UnboundedError(Exception):
    """A tile has no largest size. Holds the reason, as a clause."""


class _WholeError(Exception):
    """These axes cannot be cut after all."""

    def __init__(self, axes: Iterable[int]) -> None:
        self.axes = frozenset(axes)


@dataclass(frozen=True, slots=True)
class Traced:
    workload: Workload
    whole: frozenset[LoopKey]  # the loops that some op of the group keeps from being cut
    reshapes: tuple[Operation, ...]  # those between its ops
    feeders: frozenset[Operation]  # the ops and reshapes that make inputs of the root


def can_cut(model: Structured, loop: int) -> bool:
    return cut_obstacle(model, {loop: Cut()}) is None


def can_spread(model: Structured, loop: int) -> bool:
    is_parallel = model.iterators[loop] == "parallel"
    return is_parallel and can_cut(model, loop) and tiles_are_disjoint(model, loop, {})


def trace(ops: Sequence[Operation], root: Operation, whole: Collection[LoopKey], is_spread: bool) -> Traced:
    """`ops` are in the order of the text. All but the last have one result, which only they use."""
    kept = set(whole)
    while True:
        tracer = _Tracer(ops, root, kept)
        try:
            workload = tracer.workload(is_spread)
        except _WholeError as error:
            kept.update((tracer.axes[axis].is_reduction, tracer.axes[axis].loop) for axis in error.axes)
        else:
            feeders = frozenset(tracer.feeders - tracer.followers)
            return Traced(workload, frozenset(kept), tuple(tracer.reshapes), feeders)


class _Tracer:
    def __init__(self, ops: Sequence[Operation], root: Operation, whole: Collection[LoopKey]) -> None:
        self.ops, self.root = ops, root
        self.axes = [axis for axis in _axes(ops[-1], root) if (axis.is_reduction, axis.loop) not in whole]
        self.wanted: dict[SSAValue, Shape] = {}  # the tile of each value that the group makes
        self.read: dict[SSAValue, Shape] = {}  # and of each that it is given
        self.merged: dict[tuple[int, int], None] = {}
        self.reshapes: dict[Operation, None] = {}
        self.feeders: set[Operation] = set()
        self.followers: set[Operation] = set()  # those needed other than for an input of the root
        self.in_place: set[Operation] = set()  # ops whose result is the destination of another
        self.transfers: dict[Operation, dict[tuple[SSAValue, Shape], Transfer]] = {op: {} for op in ops}

    def workload(self, is_spread: bool) -> Workload:
        stages = {op: self._stage(op) for op in reversed(self.ops)}
        # A tile stays in L1 from one op to the next, so only its first reader fetches it.
        fetched: set[tuple[SSAValue, Shape]] = set()
        for op in self.ops:
            transfers = tuple(each for key, each in self.transfers[op].items() if key not in fetched)
            stages[op] = replace(stages[op], transfers=transfers)
            fetched.update(self.transfers[op])
        ordered, root = tuple(stages[op] for op in self.ops), self.ops.index(self.root)
        return Workload(tuple(self.axes), ordered, root, tuple(self.merged), is_spread)

    def _stage(self, op: Operation) -> Stage:
        model, is_last = structured(op), op is self.ops[-1]
        feeds_root = op in self.feeders and op not in self.followers
        if model is None:
            shape = self.wanted[op.results[0]]
            self._pad(op, shape)
            return Stage(_volume(shape), 0, False, _bytes(op.results[0], shape), True, feeds_root, ())
        loops, result = self._loops(model), Extent()
        for position, (value, indexing) in enumerate(zip(op.operands, model.indexing_maps, strict=True)):
            if not isinstance(value.type, ShapedType):
                continue
            sizes = [count.most for count in extents(value)]
            shape = tuple(_touched(*each, loops) for each in zip(indexing.results, sizes, strict=True))
            number = position - len(model.inputs)
            if number < 0:
                self._need(op, value, shape, feeds=op is self.root or op in self.feeders)
            else:
                result = _bytes(value, shape)
                self._output(model, number, shape)
        is_temporary = not is_last and op not in self.in_place
        flops, is_matrix = flops_per_iteration(model), is_contraction(model)
        return Stage(_volume(loops), flops, is_matrix, result, is_temporary, feeds_root, ())

    def _output(self, model: Structured, number: int, shape: Shape) -> None:
        op, value = model.op, model.outputs[number]
        is_made_here = before_reshapes(value).owner in self.transfers
        is_read = not (is_made_here or overwrites(model, number) or made_by(value, "tensor.empty"))
        if is_made_here:
            self._need(op, value, shape, feeds=op in self.feeders)
            assert isinstance(value.owner, Operation)
            self.in_place.add(value.owner)
        if is_read or op is self.ops[-1]:
            transfer = Transfer(_bytes(value, shape), is_read, is_written=op is self.ops[-1])
            # It is keyed by something of its own, since a destination never shares an input's stay in L1.
            self.transfers[op][model.body.args[len(model.inputs) + number], shape] = transfer

    def _loops(self, model: Structured) -> list[Extent]:
        op, loops = model.op, dict[int, Extent]()
        for number, axis in enumerate(self.axes):
            if op is (self.root if axis.is_reduction else self.ops[-1]):
                loops[axis.loop] = Extent(1, (Reach(number, axis.extent),))
        if op is not self.ops[-1]:
            for loop, extent in zip(output_loops(model, 0) or (), self.wanted[op.results[0]], strict=True):
                if loop is not None and extent.reaches:
                    if not can_cut(model, loop):
                        raise _WholeError(extent.axes)
                    loops[loop] = extent
            # Each tile along such an axis would take the same sums again.
            unused = {n for n, axis in enumerate(self.axes) if not axis.is_reduction}
            if "reduction" in model.iterators and (unused := unused - _volume(loops.values()).axes):
                raise _WholeError(unused)
        counts = trip_counts(op) or ()
        return [loops.get(loop) or _all_of(count.most) for loop, count in enumerate(counts)]

    def _need(self, user: Operation, value: SSAValue, shape: Shape, *, feeds: bool) -> None:
        maker = before_reshapes(value).owner
        if maker not in self.transfers:
            # Another op that needs all of what the root sums over has it in L1 anyway.
            known = self.read.setdefault(value, shape)
            stepped = {axis for axis in _differing(known, shape) if self.axes[axis].is_reduction}
            if stepped and any(value in op.operands for op in self.ops if op is not self.root):
                raise _WholeError(stepped)
            self.transfers[user][value, shape] = Transfer(_bytes(value, shape))
            return
        while True:
            op = value.owner
            assert isinstance(op, Operation)
            (self.feeders if feeds else self.followers).add(op)
            known = self.wanted.setdefault(value, shape)
            if _differing(known, shape):
                raise _WholeError(_differing(known, shape))
            if op is maker:
                return
            self.reshapes[op] = None
            value, shape = op.operands[0], self._through(Reshape(op), shape)

    def _through(self, reshape: Reshape, shape: Shape) -> Shape:
        """The tile of a reshape's source."""
        groups = reassociation(reshape.op)
        if reshape.expands:
            return tuple(self._merge([shape[dim] for dim in group]) for group in groups)
        sizes = [size or 0 for size in reshape.wide]
        grouped = ([sizes[dim] for dim in group] for group in groups)
        parts = [self._split(*each) for each in zip(shape, grouped, strict=True)]
        return tuple(extent for part in parts for extent in part) or (Extent(),) * len(sizes)

    def _merge(self, parts: Sequence[Extent]) -> Extent:
        for outer, within in combinations([part for part in parts if part.whole != 1], 2):
            if within.reaches:
                if not outer.plain or not within.plain:
                    raise _WholeError(within.axes)
                self.merged[outer.plain.axis, within.plain.axis] = None
        return _volume(parts)

    def _split(self, extent: Extent, sizes: Sequence[int]) -> list[Extent]:
        if not extent.reaches:
            return [Extent(size) for size in sizes]
        if sum(size != 1 for size in sizes) <= 1:
            return [Extent() if size == 1 else extent for size in sizes]
        if not extent.plain:
            raise _WholeError(extent.axes)
        axis = extent.plain.axis
        self.axes[axis] = replace(self.axes[axis], boxes=(*self.axes[axis].boxes, tuple(sizes)))
        return [
            Extent(1, (Reach(axis, size, inner=prod(sizes[dim + 1 :])),)) if size != 1 else Extent()
            for dim, size in enumerate(sizes)
        ]

    def _pad(self, op: Operation, shape: Shape) -> None:
        """Its source is copied straight into the padded tile, which the simulator charges to the reader."""
        source, parts = op.operands[0], []
        for extent, size, low, high in zip(shape, shape_of(source), *padding_of(op), strict=True):
            assert isinstance(low, int) and isinstance(high, int)
            size = extent.whole - low - high if size is None else size
            if (low or high) and extent.reaches:
                reach = extent.reaches[0]
                if extent != Extent(1, (reach,)) or reach.inner:
                    raise _WholeError(extent.axes)
                end = reach.step * (self.axes[reach.axis].extent - 1) + reach.window
                extent = Extent(1, (replace(reach, whole=size, padding=(low, max(0, end - low - size))),))
            parts.append(extent if extent.reaches else Extent(size))
        users = (use.operation for use in op.results[0].uses)
        reader = next((user for user in users if user in self.transfers), self.root)
        self.transfers[reader][op.results[0], shape] = Transfer(_bytes(source, parts), pad=self.ops.index(op))


def _axes(last: Operation, root: Operation) -> list[Axis]:
    axes: list[Axis] = []
    for op, is_reduction in ((last, False), (root, True)):
        model = structured(op)
        assert model is not None
        for loop, count in enumerate(trip_counts(op) or ()):
            earlier = [axis.loop for axis in axes if axis.is_reduction]
            is_free = _can_step(model, loop, earlier) if is_reduction else can_spread(model, loop)
            if count.most != 1 and is_free:
                axes.append(Axis(loop, count.most or _LONG_STRETCH, is_reduction, count.most is None))
    if prod(axis.extent for axis in axes if not (axis.is_dynamic or axis.is_reduction)) < _ENOUGH_PARTS:
        return axes
    return [
        replace(axis, extent=_SHORT_STRETCH, is_split=False)
        if axis.is_dynamic and not axis.is_reduction
        else axis
        for axis in axes
    ]


def _can_step(model: Structured, loop: int, earlier: Sequence[int]) -> bool:
    """Whether a reduction can be taken in steps. A convolution's window is small, and stays whole."""
    indices = [index for each in model.indexing_maps for index in each.results if loop in index.used_dims()]
    return (
        model.iterators[loop] == "reduction"
        and all(isinstance(index, AffineDimExpr) for index in indices)
        and can_cut(model, loop)
        and not order_obstacle(model, {loop: 1})
        and not (earlier and order_obstacle(model, dict.fromkeys((*earlier, loop), 2)))
    )


def _touched(index: AffineExpr, size: int | None, loops: Sequence[Extent]) -> Extent:
    """The part of one dimension of an operand."""
    cut = sorted(loop for loop in index.used_dims() if loops[loop].reaches)
    if not cut:
        return _all_of(size)
    if isinstance(index, AffineDimExpr):
        return loops[index.position]
    if len(cut) > 1:
        raise _WholeError(_volume(loops[loop] for loop in cut[1:]).axes)
    reach = loops[cut[0]].plain
    if reach is None or not is_linear(index):
        raise _WholeError(loops[cut[0]].axes)
    window = index.eval([0 if loop in cut else each.whole - 1 for loop, each in enumerate(loops)], []) + 1
    step = step_along(index, cut[0], len(loops))
    return Extent(1, (Reach(reach.axis, size or step * (reach.whole - 1) + window, step, window),))


def _differing(first: Shape, second: Shape) -> set[int]:
    return {
        axis for one, other in zip(first, second, strict=True) if one != other for axis in (one * other).axes
    }


def _all_of(size: int | None) -> Extent:
    if size is None:
        raise UnboundedError(
            "a dimension that cannot be cut has a dynamic size, so no tile is sure to fit L1"
        )
    return Extent(size)


def _volume(parts: Iterable[Extent]) -> Extent:
    return reduce(mul, parts, Extent())


def _bytes(value: SSAValue, shape: Iterable[Extent]) -> Extent:
    size = element_size(value.type)
    if size is None:
        raise UnboundedError(f"the size of an element of `{value.type}` is not known")
    return Extent(size) * _volume(shape)
