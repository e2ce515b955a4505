"""The cf dialect. A branch sets its target's arguments and number; `Code.region` goes there."""

from collections.abc import Sequence
from itertools import accumulate

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.attributes import attribute, numbers_of, operand_groups
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import element_of
from irlens.core.simulator.stop import UNKNOWN, Stop


def _jump(code: Code, op: Operation, target: Block, arguments: Sequence[SSAValue]) -> None:
    region = target.parent
    assert region is not None
    code.assign(code.names(target.args), code.kept(op, arguments))
    code.line(f"{code.place_in(region)} = {region.get_block_index(target):d}")


@EXECUTION.register("cf.br")
def _branch(code: Code, op: Operation) -> None:
    _jump(code, op, op.successors[0], op.operands)


@EXECUTION.register("cf.cond_br")
def _conditional_branch(code: Code, op: Operation) -> None:
    (condition,), *arguments = operand_groups(op)
    headers = f"if {code.name(condition)}:", "else:"
    for header, target, passed in zip(headers, op.successors, arguments, strict=True):
        with code.under(header):
            _jump(code, op, target, passed)


@EXECUTION.register("cf.switch")
def _switch(code: Code, op: Operation) -> None:
    (flag,), by_default, by_case = operand_groups(op)
    default, *targets = op.successors
    starts = [0, *accumulate(numbers_of(op, "case_operand_segments"))]

    for case, value in enumerate(numbers_of(op, "case_values")):
        wanted = int(element_of(flag.type).wrap(value))
        with code.under(f"{'elif' if case else 'if'} +{code.name(flag)} == {wanted:d}:"):
            _jump(code, op, targets[case], by_case[starts[case] : starts[case + 1]])
    with code.under("else:" if targets else "if True:"):
        _jump(code, op, default, by_default)


@EXECUTION.register("cf.assert")
def _assert(code: Code, op: Operation) -> None:
    holds, failure = code.name(op.operands[0]), Stop("assertion", f"fails: {attribute(op, 'msg').data}")
    code.line(f"if {holds} is not {code.bind(UNKNOWN)} and not {holds}: raise {code.bind(failure)}")
