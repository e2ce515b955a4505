"""What to do about a copy, or a needless buffer. A pass is tried before it is offered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.foreign import ELIMINATE
from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.bufferization.tracing import moves_data
from irlens.core.bufferization.view.cost import format_size, size_of
from irlens.core.bufferization.view.tensors import Tensors
from irlens.core.ir import live
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.nesting import owner_of
from irlens.core.ir.semantics.slices import slice_of
from irlens.core.reading.traits import traits_of
from irlens.core.records.bufferization import CopyCause, Decision
from irlens.core.records.diagram import AddPass, Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import InputError, on_line
from irlens.core.support.phrasing import counted

_SLICE = "tensor.extract_slice"


class Remedy(NamedTuple):
    sentence: str = ""
    action: AddPass | None = None


NO_REMEDY = Remedy()


@dataclass
class Remedies:
    """For the copies that bufferizing `text` makes."""

    text: str
    function: str | None
    options: Options
    may_eliminate: bool = True

    def of(self, cause: CopyCause) -> Remedy:
        if cause.decision:
            program = live.shared(self.text, self.function)
            return Remedy(_own_fill(cause.decision) or _carried_slice(program, cause.decision))
        if not (self.may_eliminate and cause.site and "tensor.empty" in self.text):
            return NO_REMEDY
        now, then = self._trial
        if then[cause.site.op] >= now[cause.site.op] or then.total() >= now.total():
            return NO_REMEDY
        left = f"{counted(then.total(), 'copy', 'copies')} of {now.total():,}"
        sentence = (
            f"The source starts as a `tensor.empty`: run `{ELIMINATE}` before bufferization, and "
            f"`canonicalize` after it. When irlens tried that pass, it left {left}."
        )
        return Remedy(sentence, AddPass(ELIMINATE, "Compute straight into the destination"))

    @cached_property
    def _trial(self) -> list[Counter[int]]:
        """The copies of each op, without the pass and with it."""
        eliminating = replace(self.options, init_tensor_elimination=True)
        try:
            return [self._copies(self.options), self._copies(eliminating)]
        except InputError:
            return [Counter(), Counter()]

    def _copies(self, options: Options) -> Counter[int]:
        causes = bufferize(live.private(self.text, self.function), options)
        return Counter(cause.site.op if cause.site else -1 for op, cause in causes.items() if moves_data(op))


def _own_fill(decision: Decision) -> str:
    if decision.conflict and (shared := decision.conflict.definition).op == "linalg.fill":
        if decision.conflict.loop:
            return f"Move the `linalg.fill` of `{shared.name}` into the loop, to give each iteration one."
        return (
            f"Give each user of `{shared.name}` a `linalg.fill` of its own, and run no `cse` between that "
            "and bufferization."
        )
    return ""


def _carried_slice(program: Program, decision: Decision) -> str:
    """A loop carries a tensor, and its body still slices the one from outside."""
    conflict = decision.conflict
    for use in (decision.use, conflict.write, conflict.read) if conflict else ():
        if not (op := use.site and program.op_at(use.site.op)) or use.operand >= len(op.operands):
            continue
        value = op.operands[use.operand]
        while isinstance(value.owner, Operation) and value.owner.name == _SLICE:
            value = value.owner.operands[0]
        users = [each.operation for each in value.uses]
        for loop in filter(None, map(loop_of, users)):
            taken = next((each for each in users if each.name == _SLICE and loop.op.is_ancestor(each)), None)
            if taken and loop.carried:
                outer, carried = map(program.value_name, (value, loop.carried[loop.inits.index(value)]))
                return (
                    f"The slice{on_line(program.site(taken))} is taken of `{outer}`, which the loop carries "
                    f"as `{carried}`. Slice `{carried}` instead, if no earlier iteration writes that part."
                )
    return ""


def unused_results(program: Program, tensors: Tensors) -> Iterator[Finding]:
    """Loops that assemble a whole tensor from its tiles, in a buffer of its own, for an unused result."""
    shared = {value: buffer.values for buffer in tensors.buffers for value in buffer.values}
    for operand in tensors.operands:
        loop, init = loop_of(operand.op), operand.value
        if not (loop and loop.carried and operand.decision.writes):
            continue
        number = operand.decision.use.operand - len(loop.op.operands) + len(loop.inits)
        is_scratch = not operand.decision.reads or loop.is_parallel
        tiles = list(_tiles_of(loop.carried[number]))
        if loop.op.results[number].first_use or not is_scratch or not tiles:
            continue
        first = shared.get(init, (init,))[0]
        if operand.cost or traits_of(owner_of(first).name).is_empty:
            whole, tile = size_of(init), max(map(size_of, tiles), key=lambda size: size.most or 0)
            sentence = (
                f"`{program.value_name(init)}` needs a buffer of {format_size(whole)} only because "
                f"`{loop.op.name}`{on_line(operand.site)} carries it to result {number}, which nothing uses. "
                f"Drop that result, and give each iteration a `tensor.empty` of {format_size(tile)}."
            )
            marks = [Mark(operand.site, "loop")]
            marks += [Mark(site, "definition") for site in [program.site(owner_of(first))] if site]
            if tile != whole:
                yield Finding("unused result", Role.WARNING, sentence, tuple(marks), whole.most)


def _tiles_of(carried: SSAValue) -> Iterator[SSAValue]:
    """The parts of it that are written, also by inner loops."""
    for use in carried.uses:
        if (part := slice_of(use.operation)) and part.whole is carried and use.index == 1:
            yield part.part
        elif (inner := loop_of(use.operation)) and carried in inner.inits and inner.carried:
            yield from _tiles_of(inner.carried[inner.inits.index(carried)])
