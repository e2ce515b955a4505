"""What the bufferization models of IREE's ops share. The ops stay opaque, so they are read as text."""

import re

from xdsl.ir import Operation

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import Access, Model, destination
from irlens.core.ir.bufferizable.rewriting import Rewriter, Values
from irlens.core.ir.opaque import OpaqueOp, op_name

STORED = "copies its source, which was computed elsewhere, to the binding"
_ON_THE_HOST = re.compile(r"(flow|hal)\.tensor\..*|flow\.dispatch(\.workgroups)?")


def written(op: Operation) -> str:
    """In custom form its text, and in generic form its properties."""
    assert isinstance(op, OpaqueOp)
    return op.text or " ".join(f"{name} = {value}" for name, value in (op.properties | op.attributes).items())


class OnTheHost(Model):
    """Stream places the tensors between dispatches, so the bufferizer decides nothing about them."""

    def applies(self, op: Operation) -> bool:
        return _ON_THE_HOST.fullmatch(op_name(op)) is not None


class DestinationStyle(Model):
    """Each result is the buffer of one of the last operands."""

    def applies(self, op: Operation) -> bool:
        outs = op.operands[len(op.operands) - len(op.results) :]
        return bool(op.results) and [each.type for each in outs] == list(op.result_types)

    def access(self, op: Operation, index: int) -> Access:
        result = index - len(op.operands) + len(op.results)
        return destination(op.results[result], reads=True) if result >= 0 else Access(reads=True)


def in_place(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """Only the copies around the op are of interest, so it is not remade."""
    return operands[-len(op.results) :]


def passed_on(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return operands[: len(op.results)]
