"""Changes the results and operands of an op in place, so that it keeps its line in the text."""

from collections.abc import Container, Iterable, Sequence
from itertools import islice

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues
from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.syntax import segment_sizes

BRANCHES = ("cf.br", "cf.cond_br", "cf.switch")


def redirect(old: SSAValue, new: SSAValue) -> None:
    """Unlike xDSL's `replace_all_uses_with`, it leaves the name of `new` alone."""
    for use in tuple(old.uses):
        use.operation.operands[use.index] = new


def remove(op: Operation) -> None:
    Rewriter.erase_op(op, safe_erase=False)


def add_result(op: Operation, type: Attribute) -> SSAValue:
    op.results = SSAValues((*op.results, OpResult(type, op, len(op.results))))
    return op.results[-1]


def drop_results(op: Operation, numbers: Container[int]) -> None:
    op.results = SSAValues(tuple(result for result in op.results if result.index not in numbers))
    for index, result in enumerate(op.results):
        result.index = index


def drop_arguments(block: Block, numbers: Container[int], first: int = 0) -> None:
    """The numbers count from the argument `first`."""
    for argument in reversed(block.args):
        if argument.index - first in numbers:
            block.erase_arg(argument, safe_erase=False)


def drop_operands(op: Operation, numbers: Container[int], first: int = 0) -> None:
    """The numbers count from the operand `first`, where the op's last group of operands starts."""
    _set_last_group(op, [value for at, value in enumerate(op.operands) if at - first not in numbers])


def append_operand(op: Operation, value: SSAValue) -> None:
    _set_last_group(op, [*op.operands, value])


def _set_last_group(op: Operation, operands: Sequence[SSAValue]) -> None:
    op.operands = operands
    if isinstance(segments := op.properties.get("operandSegmentSizes"), DenseArrayBase):
        others = segments.get_values()[:-1]
        op.properties["operandSegmentSizes"] = segment_sizes((*others, len(operands) - sum(others)))


def branch_operands(branch: Operation) -> list[list[SSAValue]]:
    """What a `cf` branch passes to each of its successors."""
    passed = iter(branch.operands[branch.name != "cf.br" :])
    return [list(islice(passed, len(block.args))) for block in branch.successors]


def set_branch_operands(branch: Operation, groups: Sequence[Sequence[SSAValue]]) -> None:
    sizes = tuple(map(len, groups))
    branch.operands = [*branch.operands[: branch.name != "cf.br"], *(x for group in groups for x in group)]
    if branch.name == "cf.cond_br":
        branch.properties["operandSegmentSizes"] = segment_sizes((1, *sizes))
    elif branch.name == "cf.switch":
        branch.properties["operandSegmentSizes"] = segment_sizes((1, sizes[0], sum(sizes[1:])))
        branch.properties["case_operand_segments"] = segment_sizes(sizes[1:])


def replace_op(op: Operation, values: Iterable[SSAValue]) -> None:
    """Gives the users of its results these values, and removes it."""
    for result, value in zip(op.results, values, strict=True):
        redirect(result, value)
    remove(op)
