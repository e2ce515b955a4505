"""What bufferization would do to the tensors of a text, with the cost of each new buffer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from networkx.utils import UnionFind
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.analyses.buffers.cost import Cost, cost_of
from irlens.core.analyses.buffers.handovers import handovers
from irlens.core.bufferization.analysis import Plan, make_plan
from irlens.core.bufferization.empty_tensors import eliminate_empty_tensors
from irlens.core.bufferization.groups import Group
from irlens.core.bufferization.options import Options
from irlens.core.bufferization.recording import copied_result
from irlens.core.bufferization.records import CopyCause, Decision
from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.bufferization.sharing import Sharing
from irlens.core.engine.loader import Program, load
from irlens.core.records.source import Diagnostic, InputError, Site
from irlens.core.semantics.buffer_views import same_view
from irlens.core.semantics.loops import loop_of
from irlens.core.semantics.nesting import nearest_site, owner_of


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


@dataclass(frozen=True, slots=True)
class Shared:
    """Tensors that will live in one buffer, in the order of the text."""

    function: str
    values: tuple[SSAValue, ...]
    writable: bool


class Tensors:
    """`shown` holds the outline indices of the ops to report on."""

    def __init__(self, program: Program, options: Options, shown: set[int]) -> None:
        self._program = program
        if options.init_tensor_elimination:
            eliminate_empty_tensors(program, options)
        plan = make_plan(program, options)
        self.functions = [each for each in plan.analysis.functions if each.site]
        lines = {program.outline.ops[index].line for index in shown}
        self.errors = [error for error in plan.analysis.errors if error.line in lines]
        self.operands: list[Operand] = []
        self.buffers: list[Shared] = []
        for function in plan.graph.calls:
            sharing, name = plan.sharings[function], plan.graph.names.get(function, "")
            flow = sharing.flow
            for each in sorted(flow.all_operands(), key=lambda each: each.place.start):
                decision, site = plan.decisions[each.op, each.index], nearest_site(program, each.op)
                if site and site.op in shown:
                    cost = (
                        cost_of(each.op, copied_result(flow, each) or each.value) if decision.cause else None
                    )
                    aliases = tuple(alias.value for alias in each.access.aliases)
                    self.operands.append(Operand(each.op, site, decision, aliases, cost))
            for values, writable in _shared(plan, sharing):
                if (site := nearest_site(program, owner_of(values[0]))) and site.op in shown:
                    self.buffers.append(Shared(name, values, writable))
        self.operands.sort(key=lambda each: each.site.op)
        self.own_copies: list[OwnCopy] = []
        self.rewrite_error: Diagnostic | None = None

    def rehearse(self, function: str | None, options: Options, shown: set[int]) -> None:
        """Some copies and errors come from the rewrite and not from a decision, so a twin is rewritten."""
        try:
            causes = bufferize(load(self._program.outline.text, function), options)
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
                self.own_copies.append(OwnCopy(cause.site, reason, cost_of(op, *op.operands)))


def _shared(plan: Plan, sharing: Sharing) -> Iterator[tuple[tuple[SSAValue, ...], bool]]:
    """The analysis keeps a loop's arguments apart from what they start as, though the buffer is the same."""
    groups, order = sharing.groups, sharing.flow.order
    joined: UnionFind[Group] = UnionFind(groups.values())
    for op in order.places:
        loop = loop_of(op)
        pairs: list[tuple[SSAValue, SSAValue]] = (
            list(zip(loop.carried, op.results, strict=False)) if loop else []
        )
        for each in handovers(op) if loop or op.name == "scf.while" else ():
            decision = plan.decisions.get((each.giver, each.operand))
            if decision and not decision.cause and isinstance(each.target.owner, Block) and not each.is_round:
                pairs.append((each.target, each.source))
        for pair in pairs:
            joined.union(*(groups[value] for value in pair if value in groups))
    for parts in sorted(joined.to_sets(), key=lambda parts: min(part.first for part in parts)):
        values = sorted((value for part in parts for value in part.values), key=order.position)
        yield tuple(values), all(part.read_only is None for part in parts)


def _is_own(copy: Operation, cause: CopyCause) -> bool:
    return cause.decision is None and copy.parent is not None and not same_view(*copy.operands[:2])
