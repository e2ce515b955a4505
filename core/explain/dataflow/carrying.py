"""How values pass into, around and out of an op's regions."""

import re

from irlens.core.reading.kinds import is_terminator
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.traits import PARENT, Flow, traits_of
from irlens.core.reading.values import Value, values_of

_BOUND_TO = re.compile(r"\s*+(?>:[^=,()]*+|)=\s*+")
_CAPTURED_AS = re.compile(r"\s++as\s++")


def initial_values(outline: Outline, op: Op) -> dict[Value, Value]:
    """For each argument of the op's first region that starts as an operand, that operand."""
    values = values_of(outline)
    arguments, operands = values.entry_arguments(op), values.operands[op.index]
    traits = traits_of(op.name)
    if traits.flow and traits.is_loop:
        count = len(arguments) if traits.flow is Flow.WHILE else len(values.results[op.index])
        if PARENT not in traits.flow.successors(len(op.regions)) or not count:
            return {}
        return dict(zip(arguments[-count:], (use.value for use in operands[-count:]), strict=False))
    if op.name == "flow.dispatch.workgroups":
        # Its arguments follow the operands in the first parentheses, by position.
        opening, closing = (outline.text.find(bracket, op.name_end) for bracket in "()")
        listed = (use.value for use in operands if opening < use.start < closing)
        return dict(zip(arguments, listed, strict=False))
    starts = {use.start: use.value for use in operands}
    captured = {
        found.end(): use.value for use in operands if (found := _CAPTURED_AS.match(outline.text, use.end))
    }
    pairs = {}
    for argument in arguments:
        bound = _BOUND_TO.match(outline.text, argument.start + len(argument.name))
        if source := captured.get(argument.start) or (bound and starts.get(bound.end())):
            pairs[argument] = source
    return pairs


def leaving_ops(outline: Outline, op: Op, number: int) -> list[Op]:
    """The ops inside `op` that give its result of that number."""
    values = values_of(outline)
    flow = traits_of(op.name).flow
    successors = flow.successors(len(op.regions)) if flow else {}
    regions = [region for at, region in enumerate(op.regions) if PARENT in successors.get(at, (PARENT,))]
    last_ops = [block.ops[-1] for region in regions for block in region.blocks if block.ops]
    if last_ops and flow is Flow.FORALL:
        shared = list(initial_values(outline, op))[number : number + 1]
        return [use.op for value in shared for use in value.uses if use.op.parent is last_ops[0]]
    return [
        last
        for last in last_ops
        if values.operands[last.index] and (is_terminator(last) or traits_of(last.name).yields)
    ]
