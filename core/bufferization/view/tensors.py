"""What bufferization would do to the tensors of a text, with the cost of each new buffer."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.analysis import analysis_state
from irlens.core.bufferization.empty_tensors import eliminate_empty_tensors
from irlens.core.bufferization.placement import Shared, placed_operands, shared_buffers
from irlens.core.bufferization.rewrite.module import bufferize, is_foregone
from irlens.core.bufferization.view.cost import Cost, cost_of
from irlens.core.ir import live
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.buffer_views import same_view
from irlens.core.ir.semantics.nesting import nearest_site, owner_of
from irlens.core.records.bufferization import CopyCause, Decision
from irlens.core.records.source import Diagnostic, InputError, Site


@dataclass(frozen=True, slots=True)
class Operand:
    op: Operation
    site: Site
    decision: Decision
    aliases: tuple[SSAValue, ...]  # the values that go on in its buffer, or in the new one
    cost: Cost | None  # None unless it is refused its own buffer

    @property
    def value(self) -> SSAValue:
        return self.op.operands[self.decision.use.operand]

    @property
    def outcome(self) -> Literal["in place", "copy", "new buffer", "out of place"]:
        """An op that stays on tensors is only "out of place": whoever bufferizes it will decide."""
        if self.decision.new_buffer == "none":
            return "in place" if self.decision.in_place else "out of place"
        return "copy" if self.decision.new_buffer == "copy" else "new buffer"


@dataclass(frozen=True, slots=True)
class OwnCopy:
    """A copy that an op makes however its operands are placed, as `tensor.concat` does."""

    site: Site
    reason: str
    cost: Cost
    cause: CopyCause


class Tensors:
    """`shown` holds the outline indices of the ops to report on."""

    def __init__(self, program: Program, options: Options, shown: set[int]) -> None:
        self._program = program
        if options.init_tensor_elimination:
            eliminate_empty_tensors(program, options)
        state = analysis_state(program, options)
        self.functions = {each.site: each for each in state.analysis.functions if each.site}
        self.shown_functions = {site: each for site, each in self.functions.items() if site.op in shown}
        lines = {program.outline.ops[index].line for index in shown}
        self.errors = [error for error in state.analysis.errors if error.line in lines]
        self.operands: list[Operand] = []
        for op, decision, aliases, sized_like in placed_operands(state):
            if (site := nearest_site(program, op)) and site.op in shown:
                cost = cost_of(op, sized_like) if decision.cause else None
                self.operands.append(Operand(op, site, decision, aliases, cost))
        self.buffers: list[Shared] = [
            each
            for each in shared_buffers(state)
            if (site := nearest_site(program, owner_of(each.values[0]))) and site.op in shown
        ]
        self.operands.sort(key=lambda each: each.site.op)
        self._is_foregone = is_foregone(state, options)
        self.own_copies: list[OwnCopy] = []
        self.rewrite_error: Diagnostic | None = None

    def rehearse(self, function: str | None, options: Options, shown: set[int]) -> None:
        """Some copies and errors come from the rewrite and not from a decision, so a twin is rewritten."""
        if self._is_foregone:
            return
        try:
            causes = bufferize(live.private(self._program.text, function), options)
        except InputError as error:
            self.rewrite_error = error.diagnostic
            return
        own = [(op, cause) for op, cause in causes.items() if _is_own(op, cause)]
        totals, seen = Counter(cause for _, cause in own), Counter[CopyCause]()
        for op, cause in own:
            seen[cause] += 1
            which = f" ({seen[cause]} of {totals[cause]})" if totals[cause] > 1 else ""
            if cause.site and cause.site.op in shown:
                reason = f"{cause.reason.removesuffix('.')}{which}."
                self.own_copies.append(OwnCopy(cause.site, reason, cost_of(op, *op.operands), cause))


def _is_own(copy: Operation, cause: CopyCause) -> bool:
    return cause.decision is None and copy.parent is not None and not same_view(*copy.operands[:2])
