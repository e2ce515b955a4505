"""What tensor ops read, write and alias, and the allocations, views, loads and stores that they become."""

from collections.abc import Sequence
from itertools import product

from xdsl.dialects.builtin import IndexType, IntegerAttr, i64
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, Untouched, View, destination
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.slices import as_slice, padding_of, reassociation
from irlens.core.ir.semantics.windows import Index, Span, literal_window, same_window, window_of
from irlens.core.ir.types import shape_of, sizes_of

_INTO_SLICE = "copies a tensor that was computed elsewhere into its slice"
_SAME_ON_BUFFERS = {"tensor.dim": "memref.dim", "tensor.rank": "memref.rank", "tensor.extract": "memref.load"}
MODELS.register("tensor.extract", "tensor.from_elements", "tensor.splat", "tensor.concat")(Model)
MODELS.register("tensor.cast", "tensor.expand_shape", "tensor.reshape")(View)
MODELS.register("tensor.dim", "tensor.rank")(Untouched)


@MODELS.register("tensor.empty")
class Empty(Model):
    is_plain = True

    def leaves_undefined(self, op: Operation) -> bool:
        return True


@MODELS.register("tensor.generate", "tensor.pad")
class Generator(Model):
    def repeats(self, op: Operation) -> bool:
        return True


@MODELS.register("tensor.collapse_shape")
class Collapse(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True, aliases=(Alias(op.results[0]),))  # some layouts force a copy


@MODELS.register("tensor.extract_slice")
class ExtractSlice(Model):
    is_plain = True

    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[0], equivalent=False),))


@MODELS.register("tensor.insert")
class Insert(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=True)


@MODELS.register("tensor.insert_slice")
class InsertSlice(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], self._keeps_some(op)) if index else Access(reads=True)

    def inserts(self, op: Operation) -> bool:
        return True

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        taken = made_by(value, "tensor.extract_slice")
        is_of_target = bool(taken) and taken.operands[0] is op.operands[1]
        return is_of_target and literal_window(taken) == literal_window(op)

    def _keeps_some(self, op: Operation) -> bool:
        spans = zip(literal_window(op), shape_of(op.operands[1]), strict=True)
        return any(size is None or span != Span(0, size) for span, size in spans)


@MODELS.register("tensor.parallel_insert_slice")
class ParallelInsertSlice(InsertSlice):
    def access(self, op: Operation, index: int) -> Access:
        # What it does not overwrite stays in the loop's result, which counts as a read.
        return Access(self._keeps_some(op), True, pinned="nature") if index else Access(reads=True)

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        """A part that any of the loop's insertions overwrites, however its bounds are spelled."""
        taken, shared = made_by(value, "tensor.extract_slice"), op.operands[1]
        if not taken:
            return False
        insertions = [each for each in (op.parent.ops if op.parent else ()) if each.name == op.name]
        return taken.operands[0] is shared and any(
            each.operands[1] is shared and same_window(window_of(taken), window_of(each))
            for each in insertions
        )


@RULES.register(*_SAME_ON_BUFFERS)
def query(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [builder.value(_SAME_ON_BUFFERS[op.name], operands, op.results[0].type)]


@RULES.register("tensor.insert")
def insert(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    builder.effect("memref.store", *operands)
    return [operands[1]]


@RULES.register("tensor.cast")
def cast(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [builder.cast(operands[0], Layout.of(operands[0].type).shaped_like(op.results[0].type))]


def _part(builder: Builder, op: Operation, buffer: SSAValue) -> SSAValue:
    part = as_slice(op)
    return builder.subview(buffer, part.offsets, part.sizes, part.strides, part.dropped)


@RULES.register("tensor.extract_slice")
def extract_slice(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [_part(builder, op, operands[0])]


@RULES.register("tensor.insert_slice")
def insert_slice(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    source, destination = operands[:2]
    if not _is_there_already(rewriter, op, source, destination):
        builder.copy(source, _part(builder, op, destination), _INTO_SLICE)
    return [destination]


@RULES.register("tensor.parallel_insert_slice")
def parallel_insert_slice(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """The insertions of one iteration count as simultaneous, but their copies come one after another."""
    source, destination = operands[:2]
    if _is_there_already(rewriter, op, source, destination):
        return []
    end = op.parent_op() or op
    builder = rewriter.builder(end, op)
    part = _part(builder, op, destination)
    first, written = rewriter.parallel_writes.setdefault(end, (builder.inserted[-1], set()))
    written.add(rewriter.alias_set(op, 1))
    if rewriter.alias_set(op, 0) in written:
        source = rewriter.builder(first, op).duplicate(
            source, "saves its source before an insertion overwrites it"
        )
    builder.copy(source, part, _INTO_SLICE)
    return []


def _is_there_already(rewriter: Rewriter, op: Operation, source: SSAValue, destination: SSAValue) -> bool:
    source, destination = rewriter.root(source), rewriter.root(destination)
    view = made_by(source, "memref.subview")
    return source is destination or (
        bool(view)
        and rewriter.root(view.operands[0]) is destination
        and same_window(window_of(view), window_of(op))
    )


@RULES.register("tensor.expand_shape")
def expand(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    layout = Layout.of(operands[0].type).expanded(sizes_of(op.results[0].type), reassociation(op))
    return [builder.value("memref.expand_shape", operands, layout.type, **op.properties)]


@RULES.register("tensor.collapse_shape")
def collapse(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    source, shape, groups = operands[0], sizes_of(op.results[0].type), reassociation(op)
    layout = Layout.of(source.type).collapsed(shape, groups)
    if layout is None:
        source = builder.duplicate(source, "merges dimensions that may not lie end to end in its buffer")
        layout = Layout.of(op.results[0].type, Layout.of(source.type).space)
    return [builder.value("memref.collapse_shape", [source], layout.type, **op.properties)]


@RULES.register("tensor.reshape")
def reshape(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    layout = Layout.of(operands[0].type)
    source = builder.convert(operands[0], layout.contiguous(), "to reshape")
    reshaped = Layout.of(op.results[0].type, layout.space)
    return [builder.value("memref.reshape", [source, operands[1]], reshaped.type)]


def _new(builder: Builder, op: Operation, dynamic_sizes: Sequence[SSAValue]) -> SSAValue:
    return builder.allocate(builder.default_layout(op.results[0].type), dynamic_sizes)


@RULES.register("tensor.empty")
def empty(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [_new(builder, op, operands)]


@RULES.register("tensor.splat")
def splat(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    builder.fill(operands[0], buffer := _new(builder, op, operands[1:]))
    return [buffer]


@RULES.register("tensor.from_elements")
def from_elements(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    buffer = _new(builder, op, [])
    points = product(*(range(size or 0) for size in sizes_of(buffer.type)))
    for element, point in zip(operands, points, strict=True):
        builder.effect("memref.store", element, buffer, *map(builder.index, point))
    return [buffer]


@RULES.register("tensor.generate")
def generate(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    _generate(rewriter, builder, op, buffer := _new(builder, op, operands))
    return [buffer]


def _generate(rewriter: Rewriter, builder: Builder, op: Operation, buffer: SSAValue) -> None:
    """Sets each element of the buffer to what the op's region yields for its indices."""
    rewriter.rewrite_region(op.regions[0])
    old, body = op.regions[0].block, Block(arg_types=[Layout.of(buffer.type).element])
    *payload, end = old.ops
    if not payload and end.operands[0].owner is not old:
        builder.fill(end.operands[0], buffer)
        return
    for argument in old.args:
        if argument.first_use:
            dim = {"dim": IntegerAttr(argument.index, i64)}
            body.add_op(index := builder.create("linalg.index", [], [IndexType()], dim))
            argument.replace_all_uses_with(index.results[0])
    body.add_ops(map(old.detach_op, payload))
    builder.elementwise([], buffer, body, end.operands[0])


@RULES.register("tensor.pad")
def pad(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    source = operands[0]
    low, high = padding_of(op)
    sizes, layout = builder.sizes(source), Layout.of(op.results[0].type, Layout.of(source.type).space)
    totals = zip(layout.sizes, low, sizes, high, strict=True)
    buffer = builder.allocate(layout, [builder.sum(*terms) for known, *terms in totals if known is None])
    _generate(rewriter, builder, op, buffer)
    inside = builder.subview(buffer, low, sizes, [1] * len(sizes))
    builder.copy(source, inside, "copies its source into a larger buffer")
    return [buffer]


@RULES.register("tensor.concat")
def concat(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    dim, parts = numbers_of(op, "dim"), [builder.sizes(each) for each in operands]
    offsets: list[Index] = [0]
    for sizes in parts:
        offsets.append(builder.sum(offsets[-1], sizes[dim]))
    spaces = {Layout.of(each.type).space for each in operands}
    tensor = op.results[0].type
    layout = Layout.of(tensor, spaces.pop()) if len(spaces) == 1 else builder.default_layout(tensor)
    buffer = builder.allocate_sized(layout, [*parts[0][:dim], offsets[-1], *parts[0][dim + 1 :]])
    for source, sizes, offset in zip(operands, parts, offsets, strict=False):
        start = [offset if each == dim else 0 for each in range(len(sizes))]
        part = builder.subview(buffer, start, sizes, [1] * len(sizes))
        builder.copy(source, part, "copies each of its parts into one buffer")
    return [buffer]
