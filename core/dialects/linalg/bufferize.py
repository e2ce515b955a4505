"""One model for all structured ops, and one for the others that fill their output. On buffers, they have
no results.
"""

from collections.abc import Sequence

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr, AffineMap

from irlens.core.dialects.linalg.packing import PACKINGS, Packing
from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Model, destination
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.building.generic import create_affine
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.types import is_tensor, sizes_of
from irlens.core.reading.traits import declared_in


@MODELS.register("linalg.*")
class StructuredOp(Model):
    is_plain = True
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


_WRITING = {
    name for name, traits in declared_in("linalg").items() if traits.effects and traits.effects.writes
}


@MODELS.register(*_WRITING.difference(PACKINGS))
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


@MODELS.register(*PACKINGS)
class Repacking(Model):
    def applies(self, op: Operation) -> bool:
        return Packing.of(op) is not None

    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=False) if index == 1 else Access(reads=True)


@RULES.register(*PACKINGS)
def repack(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """MLIR 22 has neither op on buffers, so each becomes a `linalg.generic` over its destination."""
    packing, (source, target) = Packing.of(op), operands[:2]
    assert packing is not None
    loops = [AffineExpr.dimension(n) for n in range(len(sizes_of(target.type)))]
    blocks, element = packing.blocks, Layout.of(target.type).element
    if packing.packs:
        within = dict(zip(blocks, loops[len(packing.order) :], strict=True))
        outer = [loops[packing.order.index(dim)] for dim in range(len(packing.order))]
        place = [at * blocks[dim] + within[dim] if dim in blocks else at for dim, at in enumerate(outer)]
    else:
        place = [loops[dim] // blocks[dim] if dim in blocks else loops[dim] for dim in packing.order]
        place += [loops[dim] % size for dim, size in blocks.items()]
    if packing.packs and packing.is_ragged:
        body = Block(arg_types=[element])
        builder.elementwise(
            [], target, body, _load_or_pad(builder, body, source, place, len(loops), operands[2])
        )
    else:
        body = Block(arg_types=[element] * 2)
        maps = AffineMap(len(loops), 0, tuple(place)), AffineMap.identity(len(loops))
        generic = builder.elementwise([source], target, body, body.args[0])
        generic.properties["indexing_maps"] = ArrayAttr(map(AffineMapAttr, maps))
    return [target]


def _load_or_pad(
    builder: Builder,
    body: Block,
    source: SSAValue,
    place: Sequence[AffineExpr],
    loops: int,
    padding: SSAValue,
) -> SSAValue:
    """Past the source's end, it loads the first element and takes the padding instead."""

    def add(op: Operation) -> SSAValue:
        body.add_op(op)
        return op.results[0]

    at, zero = [add(IndexOp(loop)) for loop in range(loops)], builder.index(0)
    indices, checks = [], []
    for index, size in zip(place, builder.sizes(source), strict=True):
        wanted = add(create_affine("affine.apply", AffineMap(loops, 0, (index,)), at))
        checks.append(
            add(arith.CmpiOp(wanted, builder.index(size) if isinstance(size, int) else size, "slt"))
        )
        indices.append(add(arith.SelectOp(checks[-1], wanted, zero)))
    value = add(memref.LoadOp.get(source, indices))
    for check in checks:
        value = add(arith.SelectOp(check, value, padding))
    return value
