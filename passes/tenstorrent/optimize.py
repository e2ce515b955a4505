"""`ttnn-optimizer`: moves TTNN tensors as the user says, or wherever they fit."""

from dataclasses import dataclass
from itertools import filterfalse
from typing import Literal

from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import function_around, functions, is_private, runs_on_cpu
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import counted
from irlens.core.tenstorrent.decomposition import Request, decompose
from irlens.core.tenstorrent.flow import Tensor
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.lifetimes import has_frees, is_terminator, releases, sharing_of
from irlens.core.tenstorrent.placement.auto import place
from irlens.core.tenstorrent.placement.changes import Changes, wanted_by, with_destinations
from irlens.core.tenstorrent.placement.overrides import changes_of, ops_named, parse_override
from irlens.core.tenstorrent.placement.replay import Replay, small_pool
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.emitter import Emitter
from irlens.passes.tenstorrent.rewiring import frees_of


@dataclass(frozen=True, kw_only=True)
class Optimizer(Pass):
    """Changes where TTNN ops put their results: as it is told, or in L1 wherever they fit."""

    override_output_layout: tuple[str, ...] = option(
        (), help="Such as relu=8x8:l1:block_sharded:tile:bf16, or any part; an op by location or as line12"
    )
    memory: Literal["keep", "auto"] = option("keep", help="auto keeps in L1 what fits, and spills the rest")

    def __post_init__(self) -> None:
        for each in self.override_output_layout:
            parse_override(each)

    def run(self, program: Program, notes: Notes) -> None:
        emitter = Emitter(program, notes.device)
        flow, device = emitter.flow, emitter.device
        if not any(op.dialect == "ttnn" for op in program.outline.ops):
            message = "there are no TTNN ops; run convert-ttir-to-ttnn first"
            if self.override_output_layout:
                raise InputError(message)
            notes.decline(None, message)
            return
        overrides = list(map(parse_override, self.override_output_layout))
        changes = with_destinations(flow, changes_of(flow, overrides, device))
        for each in (each for each in overrides if each.grid):
            if not any(changes[flow.results(op)[0]].memory.is_sharded for op in ops_named(flow, each)):
                notes.decline(None, f"the grid of '{each.name}' has no effect, since it is not sharded")
        for function in filterfalse(runs_on_cpu, functions(program.outline)) if self.memory == "auto" else ():
            if any(op.dialect == "ttnn" for op in function.children()):
                changes |= _placed(emitter, function, changes, notes)
        _Changer(emitter, {tensor: spec for tensor, spec in changes.items() if spec != tensor.real}).apply()


def _placed(emitter: Emitter, function: Op, given: Changes, notes: Notes) -> Changes:
    flow = emitter.flow
    is_called = any(op.name.endswith((".call", ".load_cached", "_trace")) for op in flow.outline.ops)
    if is_called and is_private(flow.outline, function):
        return {}  # its caller may have filled L1 already
    replay = Replay(flow, function, emitter.device, frees_early=not has_frees(function))
    changes = place(replay, given)
    moments = list(replay.moments(changes))
    pool = small_pool(moments)
    for moment in moments:
        if moment.headroom < pool:
            short = counted(pool - moment.headroom, "byte")
            reason = f"'{moment.op.name}' lacks {short} of L1, though all that could be spilled is"
            notes.decline(emitter.operation(moment.op), reason)
    if unknown := [each.op for each in moments if each.unknown and each.op.dialect == "ttnn"]:
        others = f" and {counted(len(unknown) - 1, 'other op')}" if unknown[1:] else ""
        reason = f"the needs of '{unknown[0].name}'{others} are not known, so nothing is kept in L1 meanwhile"
        notes.decline(emitter.operation(unknown[0]), reason)
    return changes


class _Changer:
    def __init__(self, emitter: Emitter, changes: Changes) -> None:
        self._emitter, self._flow, self._changes = emitter, emitter.flow, changes
        self._types = {tensor: emitter.value(tensor.value).type for tensor in changes}
        sharing = sharing_of(self._flow)
        # Where `ttnn-deallocate` has nothing left to do, it will not run after this pass either.
        self._freeing = {
            function
            for function in functions(self._flow.outline)
            for block in function.blocks()
            if has_frees(function) or not releases(self._flow, sharing, block, False)
        }

    def apply(self) -> None:
        flow = self._flow
        for op in flow.outline.ops:
            changed = [each for each in dict.fromkeys(flow.inputs(op)) if each in self._changes]
            conversion = flow.conversions.get(op)
            if conversion and op.dialect == "ttnn" and (changed or conversion.result in self._changes):
                old = self._emitter.operation(op)
                source, result = self._spec(conversion.source), self._spec(conversion.result)
                made = self._converted(old, old.operands[0], source, result, conversion.result)
                self._emitter.replace(old.results[0], made)
                Rewriter.erase_op(old)
                continue
            for tensor in changed:
                self._restore(op, tensor)
            for tensor in flow.results(op):
                if tensor in self._changes:
                    self._retype(op, tensor)

    def _spec(self, tensor: Tensor) -> TensorSpec:
        return self._changes.get(tensor, tensor.real)

    def _retype(self, op: Op, tensor: Tensor) -> None:
        emitter, spec = self._emitter, self._changes[tensor]
        value, own = emitter.value(tensor.value), emitter.operation(op)
        Rewriter.replace_value_with_new_type(value, emitter.type(spec, value.type))
        request = emitter.requesting(spec)
        request["output_dtype"] = request["dtype"]
        for entries in (own.properties, own.attributes):
            entries.update({key: each for key, each in request.items() if key in entries})

    def _restore(self, op: Op, tensor: Tensor) -> None:
        """Converts the tensor back for a user that cannot take it as it now is."""
        emitter, spec = self._emitter, self._changes[tensor]
        wanted = wanted_by(self._flow, op, tensor, spec, emitter.device)
        if wanted == spec:
            return
        user, value = emitter.operation(op), emitter.value(tensor.value)
        made = self._converted(user, value, spec, wanted, tensor)
        user.operands = [made if each is value else each for each in user.operands]
        if function_around(op) in self._freeing and user.next_op and not is_terminator(op.name):
            emitter.free(made, user)
        elif function_around(op) in self._freeing and not frees_of(value):
            emitter.free(value, user.prev_op)

    def _converted(
        self, before: Operation, value: SSAValue, source: TensorSpec, target: TensorSpec, like: Tensor
    ) -> SSAValue:
        """With a primitive op where one is enough."""
        emitter, written = self._emitter, self._types.get(like) or self._emitter.value(like.value).type
        type = written if target == like.typed.spec else emitter.type(target, written)
        plan = decompose(Request(source, target), emitter.syntax.rules)
        if len(plan.steps) == 1:
            return emitter.step(before, plan, plan.steps[0], [value], source, type)
        return emitter.all_in_one(before, value, target, type)
