"""`ttnn-decompose-layouts`."""

from dataclasses import dataclass
from typing import Literal

from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.records.source import InputError
from irlens.core.tenstorrent.chains.context import Context
from irlens.core.tenstorrent.chains.shortcuts import can_stand_in
from irlens.core.tenstorrent.ops import LAYOUT_OPS, Move
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.emitter import Emitter
from irlens.passes.tenstorrent.rewiring import Rewiring


@dataclass(frozen=True, kw_only=True)
class DecomposeLayouts(Pass):
    """Splits each all-in-one layout op into the primitive ops that it needs."""

    rules: Literal["2024", "current"] | None = option(None, help="By default the IR's syntax decides")

    def run(self, program: Program, notes: Notes) -> None:
        emitter = Emitter(program)
        flow, context, rewiring = emitter.flow, Context(emitter.flow, self.rules), Rewiring(emitter)
        for op in program.outline.ops:
            conversion = flow.conversions.get(op)
            is_all_in_one = LAYOUT_OPS.get(op.name) is Move.ALL_IN_ONE
            if not (is_all_in_one or (conversion and context.needs_splitting(conversion))):
                continue
            old = emitter.operation(op)
            if op.dialect == "ttir":
                notes.decline(old, "this op is still TTIR; run convert-ttir-to-ttnn first")
                continue
            if conversion is None:
                why = "its shape is not static, or its layout is of a kind that irlens does not model"
                notes.decline(old, why)
                continue
            source, result = conversion.source, conversion.result
            plan = context.plan(source, result)
            if plan.steps:
                made = emitter.carry_out(plan, source, conversion)
                takes_any_type = all(user.dialect == "ttnn" for user in flow.users(result))
                if made.type != old.results[0].type and not takes_any_type:
                    message = f"'{op.name}' asks for {result.real}, but its users expect {result.typed.spec}"
                    raise InputError.at(program.site(old), message)
                emitter.replace(old.results[0], made)
                Rewriter.erase_op(old)
            elif can_stand_in(context, source, result):
                rewiring.forward(source, conversion)
                rewiring.remove(conversion)
            else:
                notes.decline(old, "it changes nothing, but its users need its type or a copy of their own")
        rewiring.finish()
