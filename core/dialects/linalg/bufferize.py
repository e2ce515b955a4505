"""One model for all structured ops, and one for the others that fill their output. On buffers, they have
no results.
"""

from xdsl.ir import Operation
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineMap

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Model, destination
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.types import is_tensor, sizes_of


@MODELS.register("linalg.*")
class StructuredOp(Model):
    _parts: Structured

    def applies(self, op: Operation) -> bool:
        parts = structured(op)
        if parts:
            self._parts = parts
        return parts is not None

    def access(self, op: Operation, index: int) -> Access:
        parts = self._parts
        arguments = parts.body.args
        used = index < len(arguments) and arguments[index].first_use is not None
        if index < len(parts.inputs):
            return Access(reads=used)
        earlier = op.operands[len(parts.inputs) : index]
        result = op.results[sum(is_tensor(operand.type) for operand in earlier)]
        shape = sizes_of(result.type)
        return destination(result, reads=used or not _covers(parts.indexing_maps[index], shape))

    def repeats(self, op: Operation) -> bool:
        return True

    def is_elementwise(self, op: Operation, read: int, write: int) -> bool:
        parts = self._parts
        identity = AffineMap.identity(len(parts.iterators))
        maps = parts.indexing_maps
        return "reduction" not in parts.iterators and maps[read] == maps[write] == identity


def _covers(indexing: AffineMap, shape: tuple[int | None, ...]) -> bool:
    """Whether every element is written. One that writes only a diagonal keeps the rest."""
    loops = [
        expression
        for expression, size in zip(indexing.results, shape, strict=True)
        if not (isinstance(expression, AffineConstantExpr) and size == 1)
    ]
    return all(isinstance(loop, AffineDimExpr) for loop in loops) and len(set(loops)) == len(loops)


@MODELS.register("linalg.softmax", "linalg.fill_rng_2d")
class Overwriting(Model):
    def access(self, op: Operation, index: int) -> Access:
        is_output = index == len(op.operands) - 1
        return destination(op.results[0], reads=False) if is_output else Access(reads=True)


@RULES.register("linalg.*")
def on_buffers(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """The same op without results, each of which is now in the buffer of its destination."""
    for region in op.regions:
        rewriter.rewrite_region(region)
    builder.remake(operands, [])
    return [operands[index] for index, access in rewriter.accesses(op).items() if access.writes]
