"""Chooses, once for each op, the fastest way to run it that gives what its loops would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from xdsl.ir import Block, SSAValue

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.assertions import is_assertion
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.reading.traits import traits_of
from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.emitting.combiners import KIND_OF_OP, Combiner
from irlens.core.simulator.memrefs import Shaped, Sizes
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.structured.contraction import contract
from irlens.core.simulator.structured.payload import Payload, captured_values, needed_ops, producer
from irlens.core.simulator.structured.space import Access, loop_indices, part, pieces

_PIECE = 2**20  # iterations evaluated at once, which bounds the memory for intermediate values
_FACTOR_PIECE = 2**24  # elements of one factor of a contraction, such as a convolution's unrolled input
_ITERATIONS_PER_STEP = 50
_PRODUCTS_PER_STEP = 10_000
_STEPS_PER_TURN = 200


@dataclass(frozen=True)
class _Reduction:
    """An output that the body only ever combines with a term, which may be a product."""

    combiner: Combiner
    axes: tuple[int, ...]
    factors: tuple[SSAValue, ...]


class VectorizedBody:
    def __init__(
        self, body: Block, accesses: Sequence[Access], outputs: int, loops: int, observer: Observer | None
    ) -> None:
        self._body, self._accesses, self._loops = body, accesses, loops
        self._outputs = range(len(accesses) - outputs, len(accesses))
        self.captured = captured_values(body)
        index_ops = [op for op in body.ops if traits_of(op.name).is_loop_index]
        self._indexed = [numbers_of(op, "dim") for op in index_ops]
        given = [*body.args, *(op.results[0] for op in index_ops), *self.captured]
        yielded = list(end_of(body).operands)
        self._payload = Payload(body, given, yielded, observer)
        self._conditions = [Payload(body, given, op.operands) for op in body.ops if is_assertion(op)]
        written = [accesses[place] for place in self._outputs]
        self._in_turn = [
            loop for loop in range(loops) if any(loop not in each.separating for each in written)
        ]
        found = [self._reduction(*each) for each in zip(self._outputs, written, yielded, strict=True)]
        self._reductions = [each for each in found if each] if self._in_turn and all(found) else []
        factors = [factor for each in self._reductions for factor in each.factors]
        self._terms = Payload(body, given, factors, observer)
        self._is_contraction = [len(each.factors) for each in self._reductions] == [2]

    def assertions_hold(self, views: Sequence[Array], captured: Sequence[Shaped], sizes: Sizes) -> bool:
        """In their order, since one may guard what the next computes."""
        views = self._with_indices(views, sizes)
        return all(
            np.all(condition([*piece, *captured])[0])
            for condition in self._conditions
            for piece in pieces(views, _PIECE, together=True)
        )

    def run(
        self, views: Sequence[Array], captured: Sequence[Shaped], sizes: Sizes, spend: Callable[[int], None]
    ) -> None:
        views, in_turn = self._with_indices(views, sizes), self._in_turn
        if self._reductions:
            spend(prod(sizes) // (_PRODUCTS_PER_STEP if self._is_contraction else _ITERATIONS_PER_STEP))
            self._reduce(views, captured)
            return
        spend(prod(sizes) // _ITERATIONS_PER_STEP + prod(sizes[loop] for loop in in_turn) * _STEPS_PER_TURN)
        for point in product(*(range(sizes[loop]) for loop in in_turn)):
            cut = views
            for loop, index in zip(in_turn, point, strict=True):
                cut = [part(view, loop, index, index + 1) for view in cut]
            self._map(cut, captured)

    def run_in_order(
        self, arrays: Sequence[Array], captured: Sequence[Shaped], sizes: Sizes, spend: Callable[[int], None]
    ) -> None:
        """One iteration at a time, for an output that shares memory with something else."""
        spend(prod(sizes) * _STEPS_PER_TURN)
        for point in product(*map(range, sizes)):
            views = [array[*each.at(*point), ...] for each, array in zip(self._accesses, arrays, strict=True)]
            self._map([*views, *(np.array(point[loop]) for loop in self._indexed)], captured)

    def _with_indices(self, views: Sequence[Array], sizes: Sizes) -> list[Array]:
        indices = loop_indices(sizes) if self._indexed else ()
        return [*views, *(indices[loop] for loop in self._indexed)]

    def _map(self, views: Sequence[Array], captured: Sequence[Shaped]) -> None:
        for piece in pieces(views, _PIECE, together=False):
            results = self._payload([*piece, *captured])
            if len(results) > 1:  # one may be a view of the output that another replaces
                results = [result.copy() for result in results]
            for place, result in zip(self._outputs, results, strict=True):
                piece[place][...] = result

    def _reduce(self, views: Sequence[Array], captured: Sequence[Shaped]) -> None:
        is_contraction = self._is_contraction
        for piece in pieces(views, _FACTOR_PIECE if is_contraction else _PIECE, together=not is_contraction):
            shape = tuple(map(max, *(view.shape for view in piece), (1,) * self._loops))
            factors = iter(self._terms([*piece, *captured]))
            for place, reduction in zip(self._outputs, self._reductions, strict=True):
                total, combiner = piece[place], reduction.combiner
                first, *others = (next(factors) for _ in reduction.factors)
                if others:
                    term = contract(first, others[0], reduction.axes, shape, combiner.element)
                    if combiner.element.is_native:
                        total += term
                    else:
                        total[...] = combiner.combine(total, term)
                else:
                    total[...] = combiner.reduce(total, np.broadcast_to(first, shape), reduction.axes)

    def _reduction(self, place: int, access: Access, yielded: SSAValue) -> _Reduction | None:
        body, total = self._body, self._body.args[place]
        op = producer(yielded, body)
        kind = KIND_OF_OP.get(op.name) if op else None
        if not op or not kind or total not in op.operands or access.used != access.separating:
            return None
        term = op.operands[1] if op.operands[0] is total else op.operands[0]
        if needed_ops(body, [term])[1].intersection(body.args[place] for place in self._outputs):
            return None
        combiner = Combiner(kind, element_of(total.type))
        axes = tuple(loop for loop in range(self._loops) if loop not in access.used)
        inner = producer(term, body)
        if inner and combiner.kind == "add" and KIND_OF_OP.get(inner.name) == "mul":
            if combiner.rounds_often:
                return None  # taking the summed loops in turn is faster than accumulating every product
            if combiner.element.bits > 1:
                return _Reduction(combiner, axes, tuple(inner.operands))
        return _Reduction(combiner, axes, (term,))
