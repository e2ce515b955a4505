"""Which buffer a value is sure to be a view of, and which allocations it may be a view of.

A set of origins is an integer: a bit for each argument of the function and for each op result that may be
a new buffer, and three more.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import repeat
from operator import or_

from xdsl.dialects.builtin import AnyFloat, ComplexType, IndexType, IntegerType, NoneAttr, VectorType
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.buffer_views import root_of
from irlens.core.ir.semantics.constants import integer_of
from irlens.core.ir.semantics.nesting import returns_of
from irlens.core.ir.types import is_buffer
from irlens.core.reading.traits import OpsThat, traits_of
from irlens.passes.deallocation.joins import Join, Receiver, joins_of

PARTIAL = 1  # it may not start where its allocation does
FOREIGN = 2  # it may be a global, on the stack, or from an op that is not understood
SHIFTED = 4  # its address may not be its allocation's, so comparing addresses does not tell whose it is
MARKS = PARTIAL | FOREIGN | SHIFTED
FREES = ("memref.dealloc", "memref.realloc")
_ALLOCATIONS = OpsThat(lambda traits: traits.storage == "heap" and traits.effects)
_CALLS = ("func.call", "func.call_indirect")
_TAKES_OVER = re.compile(r"dealloc|free|global.store")


class Aliases:
    """Of one function, or of another op whose regions stand alone."""

    def __init__(self, top: Operation, callees: Mapping[Operation, "Aliases"]) -> None:
        self.top, self._callees = top, callees
        self.steps: list[Receiver] = []  # blocks and ops in the order of running, an op after its regions
        self.joins: dict[Receiver, Join] = {}  # by receiver
        self._gather(top)
        is_function = top.name == "func.func"
        self.arguments = tuple(top.regions[0].blocks[0].args) if is_function else ()
        self.returns = returns_of(top) if is_function else []
        self._origins: dict[SSAValue, int] = {x: (MARKS + 1) << at for at, x in enumerate(self.arguments)}
        self._first_site = (MARKS + 1) << len(self.arguments)
        self.sites: dict[SSAValue, int] = {}
        self.fresh: set[SSAValue] = set()  # sure to be new buffers, which no older value shares
        self.freed = 0  # by the program itself, in a way that is not followed
        self.escaped = 0
        self.escapes: dict[Operation, int] = {}
        self.results: list[int] = []
        self._roots = self._find_roots()

    def _gather(self, op: Operation) -> None:
        self.joins |= {receiver: join for join in joins_of(op) for receiver in join.receivers}
        for region in op.regions:
            for block in reachable_blocks(region):
                self.steps.append(block)
                for inner in block.ops:
                    if inner.regions:
                        self._gather(inner)
                    self.steps.append(inner)

    def origins(self, value: SSAValue) -> int:
        return self._origins.get(value, 0)

    def own(self, origins: int) -> int:
        """The new buffers among them."""
        return origins & -self._first_site

    def sites_of(self, value: SSAValue) -> int:
        return self.own(self.origins(value))

    def shared_by(self, roots: Iterable[SSAValue]) -> int:
        """The new buffers that these may be views of without owning them. A fresh one owns itself."""
        return self.own(self._union(root for root in roots if root not in self.fresh))

    def root(self, value: SSAValue) -> SSAValue:
        base = root_of(value)
        return self._roots.get(base, base)

    def _find_roots(self) -> dict[SSAValue, SSAValue]:
        """Assumes that a received value is always what it is at first, until another sender disproves it."""
        varying: set[tuple[Join, int]] = set()
        joins = [(step, self.joins[step]) for step in self.steps if step in self.joins]
        while True:
            self._roots = {}
            assumed: dict[tuple[Join, int], SSAValue] = {}
            for receiver, join in joins:
                first = join.sent(self._first_sender(join)) if join.senders else ()
                for number, (sent, value) in enumerate(zip(first, join.received(receiver), strict=False)):
                    if (join, number) not in varying and is_buffer(value.type):
                        self._roots[value] = assumed[join, number] = self.root(sent)
            wrong = {key for key, root in assumed.items() if not self._is_always(root, *key)}
            if not wrong:
                return self._roots
            varying |= wrong

    def _first_sender(self, join: Join) -> Operation:
        """A loop itself, or else the sender that runs first: neither is on a back edge."""
        if join.senders[0].regions or len(join.senders) == 1:
            return join.senders[0]
        return min(join.senders, key=self._positions.__getitem__)

    @cached_property
    def _positions(self) -> dict[Receiver, int]:
        return {step: at for at, step in enumerate(self.steps)}

    def _is_always(self, root: SSAValue, join: Join, number: int) -> bool:
        home = root.owner.parent_region()
        is_visible = home is not None and all(home.is_ancestor(each) for each in join.receivers)
        return is_visible and all(self.root(join.sent(sender)[number]) is root for sender in join.senders)

    def update(self) -> bool:
        """Takes in what is now known of the callees, and says whether callers have to do likewise."""
        before = self.results, self.freed, self.escaped
        while self._sweep():
            pass
        columns = zip(*(end.operands for end in self.returns), strict=True)
        self.results = [self._union(values) for values in columns]
        for origins in self.results * len(self.results):
            if origins & self.freed:  # it is all the program's to manage, or none of it
                self.freed |= self.own(origins)
        return before != (self.results, self.freed, self.escaped)

    def _sweep(self) -> bool:
        changed = False
        for step in self.steps:
            if isinstance(step, Operation):
                self._note_losses(step)
            for value, origins in self._sources(step):
                if origins & ~self.origins(value):
                    self._origins[value] = self.origins(value) | origins
                    changed = True
        return changed

    def _union(self, values: Iterable[SSAValue]) -> int:
        return reduce(or_, map(self.origins, values), 0)

    def _site(self, result: SSAValue) -> int:
        return self.sites.setdefault(result, self._first_site << len(self.sites))

    def _sources(self, step: Receiver) -> Iterator[tuple[SSAValue, int]]:
        if join := self.joins.get(step):
            for value, *sent in zip(join.received(step), *map(join.sent, join.senders), strict=True):
                yield value, self._union(sent)
        elif isinstance(step, Block):
            op = step.parent_op()
            held = [x for x in step.args if may_hold_memory(x) and x not in self.arguments]
            if op and held:
                passed = (value for use in step.uses for value in use.operation.operands)
                yield from zip(held, repeat(FOREIGN | self._union((*op.operands, *passed))))
        elif step in self._callees:
            yield from self._results_of_call(step, self._callees[step])
        else:
            yield from ((x, self._made_by(step, x)) for x in step.results if may_hold_memory(x))

    def _made_by(self, op: Operation, result: SSAValue) -> int:
        if is_buffer(result.type) and (op.name in _ALLOCATIONS or op.name in _CALLS):
            self.fresh.add(result)
            is_plain = op.name in _ALLOCATIONS or isinstance(
                getattr(result.type, "layout", NoneAttr()), NoneAttr
            )
            return self._site(result) | (0 if is_plain else PARTIAL)
        if traits_of(op.name).view == "same" or traits_of(op.name).selects:
            return self._union(op.operands)
        if root_of(result) is not result:
            is_shifted = op.name == "memref.view" and integer_of(op.operands[1]) != 0
            return self.origins(op.operands[0]) | PARTIAL | (SHIFTED if is_shifted else 0)
        inherited = self._union(value for inner in op.walk() for value in inner.operands)
        return FOREIGN | inherited | (PARTIAL if self.own(inherited) and is_buffer(result.type) else 0)

    def _results_of_call(self, call: Operation, callee: "Aliases") -> Iterator[tuple[SSAValue, int]]:
        pairs = list(zip(call.results, callee.results, strict=False))
        for result, theirs in pairs:
            sharing = [other for other, origins in pairs if callee.own(origins & theirs)]
            ours = theirs & MARKS | self._passed(call, callee, theirs)
            if theirs & callee.escaped:
                ours |= FOREIGN
            if sharing == [result] and callee.is_only_own(theirs) and is_buffer(result.type):
                self.fresh.add(result)
            else:
                self.fresh.discard(result)
            yield result, reduce(or_, map(self._site, sharing), ours)

    def is_only_own(self, origins: int) -> bool:
        return origins & ~(PARTIAL | SHIFTED) == self.own(origins) and not origins & self.escaped

    def _passed(self, call: Operation, callee: "Aliases", theirs: int) -> int:
        pairs = zip(call.operands, callee.arguments, strict=False)
        return self._union(operand for operand, argument in pairs if callee.origins(argument) & theirs)

    def _note_losses(self, op: Operation) -> None:
        """The buffers that the op frees, or keeps where they cannot be followed."""
        lost = 0
        if callee := self._callees.get(op):
            self.freed |= self._passed(op, callee, callee.freed) & ~MARKS
            lost = self._passed(op, callee, callee.escaped)
        elif op.name in FREES and not self.is_only_own(origins := self.origins(op.operands[0])):
            self.freed |= origins & ~MARKS
        elif op.name == "bufferization.dealloc":
            self.freed |= self._union(op.operands) & ~MARKS
        elif traits_of(op.name).element == "store" and is_buffer(op.operands[1].type):
            lost = self.origins(op.operands[0])
        elif op.name == "memref.extract_aligned_pointer_as_index":
            is_compared = all(use.operation.name == "arith.cmpi" for use in op.results[0].uses)
            lost = 0 if is_compared else self.origins(op.operands[0])
        elif op.name not in FREES and _TAKES_OVER.search(op_name(op)):
            lost = self._union(op.operands)
        if lost := lost & ~MARKS:
            self.escaped |= lost
            self.escapes[op] = lost


def may_hold_memory(value: SSAValue) -> bool:
    """A token, a pointer or a tensor can keep a buffer in use as well as a view can."""
    return not isinstance(value.type, IntegerType | IndexType | AnyFloat | ComplexType | VectorType)
