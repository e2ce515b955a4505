"""Looks ahead, for the type of a block argument whose later values have no buffers yet."""

from collections.abc import Container

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization.analysis import AnalysisState
from irlens.core.bufferization.flow import Flow, Operand
from irlens.core.support.search import search


def will_be_contiguous(
    state: AnalysisState, flow: Flow, operand: Operand, trusted: Container[SSAValue]
) -> bool:
    """Whether its buffer is sure to have the identity layout, given that the `trusted` tensors' have."""

    def is_new(each: Operand) -> bool:
        return state.decisions[each.op, each.index].new_buffer != "none"

    def onwards(value: SSAValue) -> list[SSAValue]:
        feeders = () if value in trusted else flow.feeders.get(value, ())
        return [each.value for each, _ in feeders if not is_new(each)]

    def keeps_layout(value: SSAValue) -> bool:
        if value in trusted:
            return True
        if isinstance(value.owner, Block) and value.owner.prev_block is None:
            return False
        if isinstance(value.owner, Operation) and not flow.model(value).contiguous_results:
            return False
        return all(alias.equivalent or is_new(each) for each, alias in flow.feeders.get(value, ()))

    return is_new(operand) or all(map(keeps_layout, search([operand.value], onwards)))
