"""`buffer-deallocation`: carries out what `ownership` plans."""

from dataclasses import dataclass
from itertools import count

from xdsl.dialects import affine, memref, scf
from xdsl.dialects.builtin import StringAttr, SymbolRefAttr, i1
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Block, Operation, Region

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.nesting import children, end_of
from irlens.core.ir.types import is_buffer
from irlens.passes.base import Notes, Pass, option
from irlens.passes.cleanup.dead_code import remove_unreachable_blocks
from irlens.passes.deallocation.aliases import MARKS, PARTIAL, Aliases
from irlens.passes.deallocation.copies import copy_of, copy_unless, whole_allocation
from irlens.passes.deallocation.flags import Flag, Flags, Received, Slot
from irlens.passes.deallocation.functions import Function, Functions
from irlens.passes.deallocation.joins import Join, branches_split
from irlens.passes.deallocation.ownership import Free, Ownership


@dataclass(frozen=True, kw_only=True)
class DeallocateBuffers(Pass):
    """Frees each buffer after its last use. A caller from outside the module owns what is returned to it."""

    private_function_dynamic_ownership: bool = option(
        True, help="Accepted for mlir-opt's pipelines; calls within the module never copy their results"
    )

    def run(self, program: Program, notes: Notes) -> None:
        for region in [region for op in program.module.walk() for region in op.regions]:
            if region.first_block is not region.last_block:
                remove_unreachable_blocks(region)
        with branches_split(program.module):
            _Deallocation(program, notes).apply()


class _Deallocation:
    def __init__(self, program: Program, notes: Notes) -> None:
        self._program, self._notes = program, notes
        functions = Functions(program.module)
        self._functions = functions.callees_first
        callees: dict[Operation, Aliases] = {}
        tops = [*(each.op for each in self._functions), *_other_bodies(program.module)]
        self._aliases = {top: Aliases(top, callees) for top in tops}
        callees |= {call: self._aliases[callee.op] for call, callee in functions.callee.items()}
        self._results: dict[Function, dict[int, Slot]] = {}
        self._plans: list[Ownership] = []
        self._flags = self._plan()
        while self._leave_unclear_frees():
            self._flags = self._plan()

    def _plan(self) -> Flags:
        while sum(each.update() for each in self._aliases.values()):
            pass
        by_op: dict[Operation, dict[int, Slot]] = {}
        for function in self._functions:
            join = Join(function.returns, list(function.calls), len(function.result_types))
            slots = {at: Slot(join) for at, type in enumerate(function.result_types) if is_buffer(type)}
            self._results[function] = slots
            by_op |= dict.fromkeys((*function.returns, *function.calls), slots)
        self._plans = [Ownership(each, by_op) for each in self._aliases.values()]
        for function in self._functions:
            self._settle_results(function)
        slots_of_results = (slot for slots in self._results.values() for slot in slots.values())
        return Flags([*(slot for plan in self._plans for slot in plan.slots), *slots_of_results])

    def _settle_results(self, function: Function) -> None:
        """A result that can only be a new buffer, and no earlier result, is owned whichever it is."""
        aliases = self._aliases[function.op]
        for end in function.returns:
            origins = [aliases.origins(value) for value in end.operands]
            for number, slot in self._results[function].items():
                mine = origins[number]
                rivals = origins[:number] + ([] if mine & aliases.freed else origins[number + 1 :])
                if aliases.is_only_own(mine) and not any(aliases.own(mine & each) for each in rivals):
                    slot.sent[end] = True

    def _leave_unclear_frees(self) -> bool:
        """Where the program frees what may not be owned there, those buffers are all its own to manage."""
        changed = False
        for plan in self._plans:
            aliases = plan.aliases
            for free in plan.given:
                origins = aliases.origins(free.buffer) & ~MARKS
                if origins & ~aliases.freed and not self._flags.constant(free.condition):
                    aliases.freed |= origins
                    changed = True
        return changed

    def apply(self) -> None:
        # Wrappers come first, so that their calls get every flag that is added to a function's results.
        returned = [each for function in self._functions for each in self._borrowed_results(function)]
        for plan in self._plans:
            self._report(plan)
            for free in plan.frees:
                self._free(free, plan.aliases)
        for end, number, flag in returned:
            self._copy_result(end, number, flag)
        self._flags.finish()
        for function, slots in self._results.items():
            if added := [i1 for slot in slots.values() if slot.values]:
                function.set_results(range(len(function.result_types)), added)

    def _report(self, plan: Ownership) -> None:
        aliases, name, decline = plan.aliases, self._program.value_name, self._notes.decline
        for op, lost in aliases.escapes.items():
            names = [name(value) for value, site in aliases.sites.items() if site & lost & ~aliases.freed]
            if names:
                decline(op, f"{', '.join(names)} is not freed: '{op_name(op)}' may keep or free it")
        for leak in plan.leaks:
            if isinstance(end := leak.place, Operation) and self._flags.constant(leak.condition) is not False:
                decline(end, f"{name(leak.buffer)} is not freed: it may be in use after '{op_name(end)}'")

    def _free(self, free: Free, aliases: Aliases) -> None:
        is_sure = self._flags.constant(free.condition)
        if is_sure is False:
            return
        anchor = free.place if isinstance(free.place, Operation) else _end_of_else(free.place)
        origin = free.buffer.owner if isinstance(free.buffer.owner, Operation) else anchor
        if not is_sure:
            condition, end = self._flags.value(free.condition, anchor), scf.YieldOp()
            Builder.before(anchor, origin).add(scf.IfOp(condition, [], Region(Block([end])), Region()))
            anchor = end
        build, buffer = Builder.before(anchor, origin), free.buffer
        if aliases.origins(buffer) & PARTIAL:
            buffer = whole_allocation(build, buffer)
        build.add(memref.DeallocOp.create(operands=[buffer]))

    def _borrowed_results(self, function: Function) -> list[tuple[Operation, int, Flag]]:
        """What may not be the function's to give to a caller that cannot be seen: where, and when it is."""
        if function.is_private and function.calls and not function.is_referenced:
            return []
        aliases = self._aliases[function.op]
        unmanaged = aliases.own(aliases.freed | aliases.escaped)
        slots = self._results[function].items()
        borrowed = {at: slot for at, slot in slots if slot.truths[1] and not aliases.results[at] & unmanaged}
        if not borrowed or not function.calls:
            return [
                (end, at, x.sent.get(end, False)) for at, x in borrowed.items() for end in function.returns
            ]
        call, end = _wrap(function)
        next(iter(borrowed.values())).join.receivers.append(call)
        return [(end, at, Received(slot, call)) for at, slot in borrowed.items()]

    def _copy_result(self, end: Operation, number: int, owned: Flag) -> None:
        build, buffer, is_owned = Builder.before(end), end.operands[number], self._flags.constant(owned)
        if is_owned is None:
            end.operands[number] = copy_unless(build, self._flags.value(owned, end), buffer)
        elif not is_owned:
            end.operands[number] = copy_of(build, buffer)


def _other_bodies(module: Operation) -> list[Operation]:
    """The outermost ops with regions that neither are nor hold a `func.func`, such as a `util.func`."""
    found: list[Operation] = []
    for op in children(module):
        if op.regions and not isinstance(op, FuncOp):
            found += _other_bodies(op) if any(isinstance(each, FuncOp) for each in op.walk()) else [op]
    return found


def _end_of_else(region: Region) -> Operation:
    if not region.blocks:
        end = scf.YieldOp() if isinstance(region.parent, scf.IfOp) else affine.YieldOp.get()
        region.add_block(Block([end]))
    return end_of(region.block)


def _wrap(function: Function) -> tuple[Operation, Operation]:
    """Makes the function private for the calls in the module, and gives its name to one that calls it.

    A copy in the function itself would hide from those calls that a result is one of their own buffers.
    """
    inner, wrapper = function.op, function.op.clone_without_regions()
    assert inner.parent is not None
    taken = {op.properties.get("sym_name") for op in inner.parent.ops}
    names = (StringAttr(f"{function.name}_body{number or ''}") for number in count())
    name = next(name for name in names if name not in taken)
    inner.properties |= {"sym_name": name, "sym_visibility": StringAttr("private")}
    inner.attributes = {}
    block = Block(arg_types=inner.body.blocks[0].arg_types)
    for old, new in zip(inner.args, block.args, strict=True):
        new.name_hint = old.name_hint
    call = CallOp(name.data, block.args, function.result_types)
    block.add_ops([call, end := ReturnOp(*call.results)])
    wrapper.body.add_block(block)
    inner.parent.insert_op_after(wrapper, inner)
    for each in function.calls:
        each.properties["callee"] = SymbolRefAttr(name)
    function.calls.append(call)
    return call, end
