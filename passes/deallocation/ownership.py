"""Decides where each buffer is freed, without changing the program.

At any moment one value owns each live buffer. An owner is freed after the last use of anything that may be
a view of it. If such a view leaves the block, the ownership goes with it; and a loop or a choice takes over
the buffers that nothing else needs, so that it can free those that it replaces.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import TypeAlias

from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.semantics.nesting import block_of, children
from irlens.core.ir.types import is_buffer
from irlens.core.reading.kinds import SEQUENTIAL_LOOPS
from irlens.passes.deallocation.aliases import FREES, SHIFTED, Aliases
from irlens.passes.deallocation.flags import Both, Either, Flag, Not, Received, Same, Slot
from irlens.passes.deallocation.joins import Join, Receiver, only_continues
from irlens.passes.deallocation.liveness import Liveness

Owners: TypeAlias = dict[SSAValue, Flag]
Roots: TypeAlias = dict[SSAValue, None]  # a set with an order, so that the output is always the same


@dataclass(frozen=True)
class Free:
    buffer: SSAValue
    condition: Flag
    place: Operation | Region  # the op to go before, or an `else` that has yet to be written


class Ownership:
    """The plan for one function. `results` has the slots of each function's results, by call or return."""

    def __init__(self, aliases: Aliases, results: Mapping[Operation, Mapping[int, Slot]]) -> None:
        self.aliases, self._results = aliases, results
        self.frees: list[Free] = []
        self.given: list[Free] = []  # those that the program has already: right only if surely owned
        self.leaks: list[Free] = []
        self.slots: list[Slot] = []
        self._unmanaged = aliases.freed | aliases.escaped
        self._joins = {sender: join for join in aliases.joins.values() for sender in join.senders}
        self._slots: dict[Join, dict[int | SSAValue, Slot]] = {}
        self._captured: dict[Operation, Roots] = {}
        self._live_in: dict[Block, Roots] = {}
        self._inherited: dict[Block, Owners] = {}
        if aliases.sites:
            for region in aliases.top.regions:
                self._plan_region(region, {})

    def _uses(self, op: Operation) -> Roots:
        roots = dict.fromkeys(
            self.aliases.root(value) for value in op.operands if self.aliases.sites_of(value)
        )
        return roots | self._used_inside(op) if op.regions else roots

    def _used_inside(self, op: Operation) -> Roots:
        if op not in self._captured:
            used = (root for each in children(op) for root in self._uses(each))
            self._captured[op] = {x: None for x in used if not op.is_ancestor(x.owner)}
        return self._captured[op]

    def _plan_region(self, region: Region, owners: Owners) -> None:
        blocks = reachable_blocks(region)
        self._find_live_in(blocks[1:])
        for block in blocks:
            held = self._inherited.pop(block, {}) if block.prev_block else dict(owners)
            self._plan_block(block, held | self._arriving(block))

    def _find_live_in(self, blocks: list[Block]) -> None:
        for block in blocks:
            used = (root for op in block.ops for root in self._uses(op))
            self._live_in[block] = {root: None for root in used if block_of(root) is not block}
        changed = bool(blocks)
        while changed:
            changed = False
            for block in reversed(blocks):
                live, size = self._live_in[block], len(self._live_in[block])
                live |= {root: None for root in self._live_out(block) if block_of(root) is not block}
                changed |= len(live) > size

    def _live_out(self, block: Block) -> Roots:
        successors = block.last_op.successors if block.last_op else ()
        return {root: None for each in successors for root in self._live_in[each]}

    def _slots_of(self, join: Join) -> dict[int | SSAValue, Slot]:
        """One for each buffer that stays in use across a branch, and then for each that varies."""
        if join not in self._slots:
            first = join.receivers[0]
            staying = self._live_in.get(first, {}) if isinstance(first, Block) else {}
            received = enumerate(join.received(first))
            keys: list[int | SSAValue] = [root for root in staying if is_buffer(root.type)]
            keys += (
                at
                for at, x in received
                if is_buffer(x.type) and self.aliases.sites_of(x) and self.aliases.root(x) is x
            )
            self._slots[join] = {key: Slot(join) for key in keys}
            self.slots += self._slots[join].values()
        return self._slots[join]

    def _arriving(self, receiver: Receiver) -> Owners:
        if join := self.aliases.joins.get(receiver):
            values, slots = join.received(receiver), self._slots_of(join).items()
            return {values[key] if isinstance(key, int) else key: Received(x, receiver) for key, x in slots}
        if isinstance(receiver, Block):
            return {}
        returned, sites = self._results.get(receiver, {}), self.aliases.sites
        made = (x for x in receiver.results if is_buffer(x.type) and sites.get(x, 0) & ~self._unmanaged)
        return {x: Received(returned[x.index], receiver) if x.index in returned else True for x in made}

    def _plan_block(self, block: Block, owners: Owners) -> None:
        if (end := block.last_op) is None:
            return
        last = {root: op for op in block.ops for root in self._uses(op)}
        last |= dict.fromkeys(self._live_out(block), end)
        live = {root for root in last if block_of(root) is not block or root.owner is block}
        liveness = Liveness(self.aliases, live, owners)
        for op in block.ops:
            self.frees += (Free(root, owners.pop(root), op) for root in liveness.unneeded())
            liveness.end(root for root in self._uses(op) if last[root] is op and op is not end)
            if op.regions:
                self._plan_inside(op, owners, liveness)
            if op.name in FREES:
                root = self.aliases.root(op.operands[0])
                self.given.append(Free(op.operands[0], owners.pop(root, False), op))
            arriving = self._arriving(op) if op.results else {}
            owners |= arriving
            liveness.begin([result for result in op.results if result in last], arriving)
        self._leave(end, owners)

    def _plan_inside(self, op: Operation, owners: Owners, liveness: Liveness) -> None:
        aliases, moved = self.aliases, Owners()
        if op.name in SEQUENTIAL_LOOPS and (join := self._joins.get(op)):
            inside = self._used_inside(op)
            needed = liveness.shared() | aliases.shared_by(inside)
            for key, slot in self._slots_of(join).items():
                root = aliases.root(join.sent(op)[key]) if isinstance(key, int) else key
                if root in owners and root not in inside and not liveness.needs(root, needed):
                    slot.sent[op] = owners.pop(root)
        elif op.name not in SEQUENTIAL_LOOPS and (join := aliases.joins.get(op)):
            wanted = aliases.shared_by(op.results[at] for at in self._slots_of(join) if isinstance(at, int))
            wanted |= reduce(or_, (aliases.sites_of(x.operands[0]) for x in op.walk() if x.name in FREES), 0)
            needed = liveness.shared() | aliases.shared_by(x for x in op.results if not is_buffer(x.type))
            handed_back = {aliases.root(result) for result in op.results}
            for root in list(owners) if wanted else ():
                is_wanted = aliases.sites_of(root) & wanted and root not in handed_back
                if is_wanted and not liveness.needs(root, needed):
                    moved[root] = owners.pop(root)
        for region in op.regions:
            if not region.blocks:  # a missing `else`
                self.frees += (Free(root, flag, region) for root, flag in moved.items())
            self._plan_region(region, moved)

    def _leave(self, end: Operation, owners: Owners) -> None:
        if end.successors and all(map(only_continues, end.successors)):
            self._inherited |= {block: dict(owners) for block in end.successors}
            return
        passed: list[tuple[SSAValue, Slot]] = []
        if end.name == "func.return":
            passed = [(end.operands[at], slot) for at, slot in self._results.get(end, {}).items()]
        elif join := self._joins.get(end):
            slots = self._slots_of(join).items()
            passed = [(join.sent(end)[key] if isinstance(key, int) else key, slot) for key, slot in slots]
        else:
            self.leaks += (Free(root, flag, end) for root, flag in owners.items())
            return
        self._hand_over(end, owners, [(self.aliases.root(value), slot) for value, slot in passed])

    def _hand_over(self, end: Operation, owners: Owners, passed: list[tuple[SSAValue, Slot]]) -> None:
        for root, slot in passed:
            slot.sent[end] = owners.pop(root, False)
        assert end.parent is not None
        hidden = self.aliases.shared_by(
            x for x in (*end.operands, *self._live_out(end.parent)) if not is_buffer(x.type)
        )
        for owner, flag in owners.items():
            stays = bool(self.aliases.sites_of(owner) & hidden)
            for root, slot in passed:
                if self.aliases.sites_of(owner) & self.aliases.shared_by([root]):
                    # What is owned already is another buffer, since each has one owner.
                    goes = Both(Both(flag, Not(slot.sent[end])), Same(owner, root))
                    slot.sent[end], flag = Either(slot.sent[end], goes), Both(flag, Not(goes))
                    stays |= bool((self.aliases.origins(owner) | self.aliases.origins(root)) & SHIFTED)
            (self.leaks if stays else self.frees).append(Free(owner, flag, end))
