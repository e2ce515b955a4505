"""How contents flow between the tensors of one function, before anything is decided."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from xdsl.dialects.builtin import TensorType, UnrankedTensorType
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization.order import Order, Place
from irlens.core.bufferization.relevance import Slot, irrelevant_operands
from irlens.core.bufferization.summaries import Summary
from irlens.core.ir.bufferizable.model import UNKNOWN, Access, Alias, Model, is_left_out, model_of
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.types import is_tensor
from irlens.core.support.search import search


@dataclass(eq=False, slots=True)
class Operand:
    """A tensor operand."""

    place: Place
    index: int
    value: SSAValue
    access: Access
    reads: bool

    @property
    def op(self) -> Operation:
        return self.place.op

    @property
    def is_assumed(self) -> bool:
        return self.place.model is UNKNOWN

    @property
    def is_of_terminator(self) -> bool:
        """By its place, which stays when the op is rewritten."""
        return self.place.block is not None and self.place.end == self.place.block.end


class Flow:
    """`summaries` has the calls whose callee is known."""

    def __init__(self, root: Operation, options: Options, summaries: Mapping[Operation, Summary]) -> None:
        self.root = root
        self.summaries = summaries
        self.order = Order(root, lambda op: UNKNOWN if is_left_out(op, options) else model_of(op, options))
        self.operands: dict[Operation, dict[int, Operand]] = {}
        self.uses: defaultdict[SSAValue, list[Operand]] = defaultdict(list)
        self.feeders: defaultdict[SSAValue, list[tuple[Operand, Alias]]] = defaultdict(list)
        self.values: list[SSAValue] = [
            each for block in self.order.blocks for each in block.args if is_tensor(each.type)
        ]
        for op, place in self.order.places.items():
            if op is not root:
                self.values += (result for result in op.results if is_tensor(result.type))
                self._add_operands(place)
        self.read_values = self._find_read_values()
        self._origins: dict[SSAValue, tuple[SSAValue, ...]] = {}

    def _add_operands(self, place: Place) -> None:
        op, summary = place.op, self.summaries.get(place.op)
        for index, value in enumerate(op.operands):
            if is_tensor(value.type) and self.order.knows(value):
                access = summary.access(op, index) if summary else place.model.access(op, index)
                if isinstance(value.type, UnrankedTensorType) and place.model is not UNKNOWN:
                    access = replace(access, pinned=access.pinned or "promises")  # it cannot be allocated
                operand = Operand(place, index, value, access, access.reads)
                self.operands.setdefault(op, {})[index] = operand
                self.uses[value].append(operand)
                for alias in access.aliases:
                    self.feeders[alias.value].append((operand, alias))

    def all_operands(self) -> Iterator[Operand]:
        return (operand for of_op in self.operands.values() for operand in of_op.values())

    def _find_read_values(self) -> set[SSAValue]:
        """The tensors that are read, themselves or through views. This settles `Operand.reads` too."""
        waiting = {each.access.reads_if_read: each for each in self.all_operands()}

        def onwards(value: SSAValue) -> Iterator[SSAValue]:
            if initial := waiting.get(value):
                initial.reads = True
                yield initial.value
            yield from (each.value for each, _ in self.feeders.get(value, ()) if not each.access.writes)

        return set(search([each.value for each in self.all_operands() if each.reads], onwards))

    def needs_contents(self, operand: Operand) -> bool:
        """Whether the op reads the operand, or passes it on to one that does."""
        if operand.reads or operand.access.writes:
            return operand.reads
        return any(alias.value in self.read_values for alias in operand.access.aliases)

    def copied_result(self, operand: Operand) -> SSAValue | None:
        """An op that only makes one view is better served by a copy of that view, which may be smaller."""
        aliases = operand.access.aliases
        if operand.access.writes or len(aliases) != 1:
            return None
        view = aliases[0].value
        is_own = view.owner is operand.op and len(self.feeders[view]) == 1
        return view if is_own and isinstance(view.type, TensorType) else None

    def may_change(self, write: Operand) -> bool:
        """False for a tensor that a loop carries and that nothing in the loop writes."""
        carried = write.access.writes_if_written
        return not carried or not self._written_values.isdisjoint(carried)

    @cached_property
    def _written_values(self) -> set[SSAValue]:
        """The tensors that may be written, themselves or through aliases."""
        writes = [each for each in self.all_operands() if each.access.writes]
        initial = {argument: each.value for each in writes for argument in each.access.writes_if_written}

        def onwards(value: SSAValue) -> list[SSAValue]:
            sources = [each.value for each, _ in self.feeders.get(value, ())]
            return [*sources, initial[value]] if value in initial else sources

        return set(search([each.value for each in writes if not each.access.writes_if_written], onwards))

    def matters(self, operand: Operand) -> bool:
        """Whether wrong contents in it could change what the function returns or does."""
        return (operand.op, operand.index) not in self._irrelevant

    @cached_property
    def _irrelevant(self) -> set[Slot]:
        return irrelevant_operands(self.order.places)

    def model(self, value: SSAValue) -> Model:
        return self.order.owner(value).model

    def is_writable(self, value: SSAValue) -> bool:
        owner = value.owner
        if isinstance(owner, Operation) and (summary := self.summaries.get(owner)):
            return owner.results.index(value) not in summary.read_only_results
        return self.model(value).is_writable(value)

    def twins(self, value: SSAValue) -> list[SSAValue]:
        """The other results of a call for which the callee returns the very same tensor."""
        call = value.owner
        if not isinstance(call, Operation) or call not in self.summaries:
            return []
        pairs = ([call.results[index] for index in pair] for pair in self.summaries[call].same_results)
        return [each for pair in pairs if value in pair for each in pair if each is not value]

    def definitions(self, value: SSAValue) -> list[SSAValue]:
        """The last writes that give the tensor its contents; none if those are undefined."""
        return [origin for origin in self.origins(value) if not self._is_undefined(origin)]

    def _is_undefined(self, value: SSAValue) -> bool:
        return isinstance(value.owner, Operation) and self.model(value).leaves_undefined(value.owner)

    def origins(self, value: SSAValue) -> tuple[SSAValue, ...]:
        """The nearest writes or allocations behind the tensor."""
        known, pending, entered = self._origins, [value], set()
        while pending:
            top = pending[-1]
            sources = [] if top in known else self._passed_through(top)
            if top not in entered and (missing := [each for each in sources if each not in known]):
                entered.add(top)  # unreachable blocks may define values in a circle
                pending += missing
            elif pending.pop() not in known:
                found = dict.fromkeys(origin for each in sources for origin in known.get(each, ()))
                known[top] = (top,) if not found or self._writes_inside(top, tuple(found)) else tuple(found)
        return known[value]

    def _passed_through(self, value: SSAValue) -> list[SSAValue]:
        feeders = [] if isinstance(value.owner, Block) else self.feeders.get(value, [])
        return [] if any(each.access.writes for each, _ in feeders) else [each.value for each, _ in feeders]

    def _writes_inside(self, result: SSAValue, origins: tuple[SSAValue, ...]) -> bool:
        place = self.order.owner(result)
        defined = [origin for origin in origins if not self._is_undefined(origin)]
        if place.op in self.summaries and not defined:  # the callee may return a buffer of its own instead
            return not any(alias.equivalent for _, alias in self.feeders[result])
        return any(place.start < self.order.position(origin) <= place.end for origin in defined)
