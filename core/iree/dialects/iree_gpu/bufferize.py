"""Barriers pass their tensors on in the same buffers."""

from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint
from xdsl.rewriter import Rewriter as Edits

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import IREE_MODELS, Access, Alias, Model, View
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.ir.types import is_tensor
from irlens.core.iree.bufferizing import passed_on

IREE_MODELS.register("iree_gpu.buffer_resource_cast")(View)
RULES.register("iree_gpu.value_barrier", "iree_gpu.buffer_resource_cast")(passed_on)


@IREE_MODELS.register("iree_gpu.value_barrier")
class ValueBarrier(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[index]),))


@IREE_MODELS.register("iree_gpu.barrier_region")
class BarrierRegion(Model):
    def applies(self, op: Operation) -> bool:
        blocks = [block for region in op.regions for block in region.blocks]
        return len(blocks) == 1 and len(blocks[0].args) == len(op.operands)

    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.regions[0].block.args[index]),), pinned="nature")


@IREE_MODELS.register("iree_gpu.yield")
class Yield(Model):
    def applies(self, op: Operation) -> bool:
        return (parent := op.parent_op()) is not None and len(parent.results) == len(op.operands)

    def access(self, op: Operation, index: int) -> Access:
        parent = op.parent_op()
        assert parent is not None
        return Access(reads=True, aliases=(Alias(parent.results[index]),), pinned="nature")


@RULES.register("iree_gpu.barrier_region")
def inlined(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """Only the copies are of interest, so the barriers are left out."""
    block = op.regions[0].block
    for argument, buffer in zip(list(block.args), operands, strict=True):
        if is_tensor(argument.type):
            rewriter.same_as[rewriter.retype(argument, Layout.of(buffer.type))] = rewriter.root(buffer)
    rewriter.rewrite_region(op.regions[0], yields_buffers=True)
    end = end_of(block)
    Edits.inline_block(block, InsertPoint.before(op), operands)
    results = list(end.operands)
    Edits.erase_op(end)
    return results
