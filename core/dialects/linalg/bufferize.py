"""One model for all structured ops, and one for the others that fill their output. On buffers, they have
no results.
"""

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from irlens.core.dialects.linalg.packing import PACKINGS, Packing
from irlens.core.dialects.linalg.tile import output_loops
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
        # An op that writes only a diagonal keeps the rest.
        return destination(result, reads=used or output_loops(parts, index - len(parts.inputs)) is None)

    def repeats(self, op: Operation) -> bool:
        return True

    def is_elementwise(self, op: Operation, read: int, write: int) -> bool:
        parts = self._parts
        identity = AffineMap.identity(len(parts.iterators))
        maps = parts.indexing_maps
        return "reduction" not in parts.iterators and maps[read] == maps[write] == identity


_WRITTEN = {
    name: traits.effects.writes
    for name, traits in declared_in("linalg").items()
    if traits.effects and traits.effects.writes
}


@MODELS.register(*_WRITTEN)
class Overwriting(Model):
    def applies(self, op: Operation) -> bool:
        return op.name not in PACKINGS or Packing.of(op) is not None

    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=False) if index in _WRITTEN[op.name] else Access(reads=True)


@RULES.register("linalg.*")
def on_buffers(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """The same op without results, each of which is now in the buffer of its destination."""
    for region in op.regions:
        rewriter.rewrite_region(region)
    builder.remake(operands, [])
    return [operands[index] for index, access in rewriter.accesses(op).items() if access.writes]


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
    read = AffineMap(len(loops), 0, tuple(place))
    if packing.packs and packing.is_ragged:
        body = Block(arg_types=[element])
        value = _load_or_pad(builder, body, source, read, operands[2])
        builder.elementwise([], target, body, value)
    else:
        body = Block(arg_types=[element] * 2)
        maps = read, AffineMap.identity(len(loops))
        generic = builder.elementwise([source], target, body, body.args[0])
        generic.properties["indexing_maps"] = ArrayAttr(map(AffineMapAttr, maps))
    return [target]


def _load_or_pad(
    builder: Builder, body: Block, source: SSAValue, read: AffineMap, padding: SSAValue
) -> SSAValue:
    """Past the source's end, it loads the first element and takes the padding instead."""

    def add(op: Operation) -> SSAValue:
        body.add_op(op)
        return op.results[0]

    at, zero = [add(IndexOp(loop)) for loop in range(read.num_dims)], builder.index(0)
    indices, checks = [], []
    for index, size in zip(read.results, builder.sizes(source), strict=True):
        wanted = add(create_affine("affine.apply", AffineMap(read.num_dims, 0, (index,)), at))
        checks.append(add(arith.CmpiOp(wanted, builder.index(size), "slt")))
        indices.append(add(arith.SelectOp(checks[-1], wanted, zero)))
    value = add(memref.LoadOp.get(source, indices))
    for check in checks:
        value = add(arith.SelectOp(check, value, padding))
    return value
