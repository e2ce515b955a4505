"""Makes the ops on buffers that the rules need, all in front of one op."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count

from xdsl.dialects.arith import AddiOp
from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerAttr, IntegerType, NoneAttr, TensorType, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap

from irlens.core.ir.assembly.syntax import segment_sizes
from irlens.core.ir.attributes import string_of
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.building.generic import create_generic, create_slice
from irlens.core.ir.building.types import subview_type
from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.constants import looking_through
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import nearest_site
from irlens.core.ir.semantics.slices import slice_of
from irlens.core.ir.semantics.windows import Index, Span
from irlens.core.records.bufferization import CopyCause, Decision
from irlens.core.records.source import InputError, on_line

WRAPPER = "bufferization.to_tensor"  # stands for a tensor that has been replaced


@dataclass
class Ledger:
    """What one rewrite has made so far."""

    program: Program
    options: Options
    made: list[Operation] = field(default_factory=list)
    copies: dict[Operation, CopyCause] = field(default_factory=dict)
    constants: dict[tuple[Block | None, int], SSAValue] = field(default_factory=dict)
    returned_arguments: dict[Operation, dict[int, int]] = field(default_factory=dict)  # by function, result
    globals: dict[tuple[Operation, Attribute, Attribute], Attribute] = field(default_factory=dict)
    _symbols: dict[Block, set[str]] = field(default_factory=dict)

    def free_symbol(self, body: Block, stem: str) -> str:
        if body not in self._symbols:
            self._symbols[body] = {string_of(op, "sym_name") for op in body.ops}
        taken = self._symbols[body]
        name = next(each for each in chain([stem], (f"{stem}_{n}" for n in count())) if each not in taken)
        taken.add(name)
        return name


@cache
def _i64(number: int) -> Attribute:
    return IntegerAttr(number, i64)


def segments(*counts: int) -> dict[str, Attribute]:
    return {"operandSegmentSizes": segment_sizes(counts)}


class Builder:
    """New ops go before `anchor`. They take the location of `origin`, and errors point there."""

    def __init__(self, ledger: Ledger, anchor: Operation, origin: Operation | None = None) -> None:
        self.ledger, self.anchor, self.origin = ledger, anchor, origin or anchor
        self.inserted: list[Operation] = []

    def error(self, message: str) -> InputError:
        site = nearest_site(self.ledger.program, self.origin)
        return InputError.at(site, f"'{op_name(self.origin)}' {message}")

    def insert(self, op: Operation) -> Operation:
        assert self.anchor.parent is not None
        op.location = self.origin.location
        self.anchor.parent.insert_op_before(op, self.anchor)
        self.ledger.made.append(op)
        self.inserted.append(op)
        return op

    def create(
        self,
        name: str,
        operands: Sequence[SSAValue] = (),
        types: Sequence[Attribute] = (),
        properties: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        kind = self.ledger.program.context.get_op(name)
        return kind.create(
            operands=operands, result_types=types, properties=properties or {}, regions=regions
        )

    def value(
        self, name: str, operands: Sequence[SSAValue], type_: Attribute, /, **properties: Attribute
    ) -> SSAValue:
        return self.insert(self.create(name, operands, [type_], properties)).results[0]

    def effect(self, name: str, *operands: SSAValue) -> Operation:
        return self.insert(self.create(name, operands))

    def remake(
        self, operands: Sequence[SSAValue], types: Sequence[Attribute], **properties: Attribute
    ) -> Operation:
        """An op like the anchor, which gives up its regions to it."""
        old = self.anchor
        new = type(old).create(
            operands=operands,
            result_types=types,
            properties=old.properties | properties,
            attributes=old.attributes,
            successors=old.successors,
            regions=[old.detach_region(region) for region in old.regions],
        )
        return self.insert(new)

    def index(self, number: Index) -> SSAValue:
        if not isinstance(number, int):
            return number
        key, constants = (self.anchor.parent, number), self.ledger.constants
        if key not in constants or self.anchor is not self.origin:  # then it may come before the known one
            constants[key] = self.value(
                "arith.constant", [], IndexType(), value=IntegerAttr(number, IndexType())
            )
        return constants[key]

    def sum(self, *terms: Index) -> Index:
        numbers = sum(term for term in terms if isinstance(term, int))
        values = [term for term in terms if not isinstance(term, int)]
        if not values:
            return numbers
        total, *rest = values + ([self.index(numbers)] if numbers else [])
        for term in rest:
            total = self.insert(AddiOp(total, term)).results[0]
        return total

    def sizes(self, buffer: SSAValue) -> list[Index]:
        shape, source = Layout.of(buffer.type).sizes, buffer.owner
        if isinstance(source, Operation) and source.name == "memref.alloc":
            given = iter(source.operands)
            return [next(given) if size is None else size for size in shape]
        if isinstance(source, Operation) and (part := slice_of(source)):
            return [size for dim, size in enumerate(part.sizes) if dim not in part.dropped]
        return [
            self.value("memref.dim", [buffer, self.index(dim)], IndexType()) if size is None else size
            for dim, size in enumerate(shape)
        ]

    def default_layout(self, tensor: Attribute) -> Layout:
        """Contiguous, for a tensor whose memory space nothing else gives."""
        options = self.ledger.options
        if options.must_infer_memory_space:
            raise self.error("needs a buffer whose memory space cannot be inferred (must-infer-memory-space)")
        has_encoding = options.use_encoding_for_memory_space and isinstance(tensor, TensorType)
        return Layout.of(
            tensor, tensor.encoding if has_encoding and isinstance(tensor, TensorType) else NoneAttr()
        )

    def alignment(self) -> dict[str, Attribute]:
        alignment = self.ledger.options.buffer_alignment
        return {"alignment": _i64(alignment)} if alignment else {}

    def allocate(self, layout: Layout, dynamic_sizes: Sequence[Index]) -> SSAValue:
        if layout.shape is None:
            raise self.error("needs a new buffer for an unranked tensor; cast it to a ranked one first")
        sizes = [self.index(size) for size in dynamic_sizes]
        return self.value("memref.alloc", sizes, layout.type, **self.alignment(), **segments(len(sizes), 0))

    def allocate_sized(self, layout: Layout, sizes: Sequence[Index]) -> SSAValue:
        return self.allocate(
            layout, [size for size, known in zip(sizes, layout.sizes, strict=True) if known is None]
        )

    def duplicate(self, buffer: SSAValue, why: str | Decision, layout: Layout | None = None) -> SSAValue:
        """A new buffer, with the contents unless the decision says that they are not needed."""
        new = self.allocate_sized(layout or Layout.of(buffer.type).contiguous(), self.sizes(buffer))
        if isinstance(why, str) or why.new_buffer == "copy":
            self.copy(buffer, new, why)
        return new

    def copy(self, source: SSAValue, target: SSAValue, why: str | Decision) -> None:
        layout = Layout.of(target.type)
        if self.ledger.options.use_linalg_copy and None not in (layout.shape, Layout.of(source.type).shape):
            body = Block(arg_types=[layout.element] * 2)
            op = self.elementwise([source], target, body, body.args[0])
        else:
            op = self.effect("memref.copy", source, target)
        site = self.ledger.program.site(self.origin)
        self.ledger.copies[op] = (
            CopyCause(site, f"`{op_name(self.origin)}`{on_line(site)} {why}.")
            if isinstance(why, str)
            else CopyCause(why.use.site, why.reason, why)
        )

    def fill(self, element: SSAValue, buffer: SSAValue) -> None:
        if not isinstance(element.type, IntegerType | IndexType | AnyFloat):
            self.elementwise([], buffer, Block(arg_types=[element.type]), element)
            return
        body = Block(arg_types=[element.type] * 2)
        body.add_op(self.create("linalg.yield", body.args[:1]))
        self.insert(self.create("linalg.fill", [element, buffer], [], segments(1, 1), [Region(body)]))

    def elementwise(
        self, inputs: Sequence[SSAValue], output: SSAValue, body: Block, element: SSAValue
    ) -> Operation:
        """A `linalg.generic` that sets each element of `output` to what `body` computes."""
        rank = len(Layout.of(output.type).sizes)
        body.add_op(self.create("linalg.yield", [element]))
        maps = [AffineMap.identity(rank)] * (len(inputs) + 1)
        return self.insert(create_generic([*inputs, output], 1, Region(body), maps, ["parallel"] * rank))

    def cast(self, buffer: SSAValue, layout: Layout) -> SSAValue:
        if buffer.type == layout.type:
            return buffer
        source = looking_through(buffer, "memref.cast")
        if source.type == layout.type:
            return source
        return self.value("memref.cast", [buffer], layout.type)

    def convert(self, buffer: SSAValue, layout: Layout, purpose: str) -> SSAValue:
        """A cast where that is sure to be right, else a copy."""
        for candidate in (buffer, looking_through(buffer, "memref.cast")):
            if Layout.of(candidate.type).can_be_cast_to(layout):
                return self.cast(candidate, layout)
        plain = layout.contiguous() if layout.contiguous().can_be_cast_to(layout) else layout
        if not plain.is_contiguous and None in (plain.offset, *plain.strides):
            raise self.error(f"needs a {layout.type} {purpose}, which cannot be made from a {buffer.type}")
        why = f"needs a `{layout.type}` {purpose}, which a `{buffer.type}` cannot be cast to"
        return self.cast(self.duplicate(buffer, why, plain), layout)

    def subview(
        self,
        buffer: SSAValue,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        steps: Sequence[Index],
        dropped: Collection[int] = (),
    ) -> SSAValue:
        window = tuple(map(Span, offsets, sizes, steps))
        kind = self.ledger.program.context.get_op("memref.subview")
        view = create_slice(kind, [buffer], window, subview_type(buffer.type, window, dropped))
        return self.insert(view).results[0]
