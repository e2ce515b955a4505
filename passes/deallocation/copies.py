"""New buffers for the results that a caller has to own, and the way to free a view."""

from xdsl.dialects import arith, bufferization, memref, scf
from xdsl.dialects.builtin import IndexType
from xdsl.ir import SSAValue

from irlens.core.ir.assembly.syntax import assemble
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.generic import create_mixed
from irlens.core.ir.folding.shapes import facts_of, new_cast
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.windows import Index


def whole_allocation(build: Builder, view: SSAValue) -> SSAValue:
    if facts_of(view.type) is None:
        return view
    layout = Layout.of(view.type)
    types = [Layout(layout.element, (), layout.space).type, *[IndexType()] * (1 + 2 * len(layout.sizes))]
    op = build.add(memref.ExtractStridedMetaDataOp.create(operands=[view], result_types=types))
    for result in op.results:
        result.name_hint = "base"
    return op.results[0]


def copy_unless(build: Builder, owned: SSAValue, buffer: SSAValue) -> SSAValue:
    ends = scf.YieldOp(buffer), scf.YieldOp(buffer)
    choice = build.add(scf.IfOp(owned, [buffer.type], [ends[0]], [ends[1]]))
    ends[1].operands[0] = copy_of(Builder.before(ends[1], choice), buffer)
    return choice.results[0]


def copy_of(build: Builder, buffer: SSAValue) -> SSAValue:
    """A new buffer of the same type and with the same elements."""
    if facts_of(buffer.type) is None:
        clone = bufferization.CloneOp.create(operands=[buffer], result_types=[buffer.type])
        return build.add(clone).results[0]
    layout = Layout.of(buffer.type)
    sizes = [build.extent(buffer, dim) if size is None else size for dim, size in enumerate(layout.sizes)]
    if layout.contiguous().can_be_cast_to(layout):
        copy = _allocate(build, layout.contiguous(), sizes)
    else:
        copy = _allocate_strided(build, layout, sizes)
    build.add(memref.CopyOp.create(operands=[buffer, copy]))
    return copy if copy.type == buffer.type else build.add(new_cast(copy, buffer.type)).results[0]


def _allocate(build: Builder, layout: Layout, sizes: list[Index]) -> SSAValue:
    dynamic = [build.value(size) for size, fixed in zip(sizes, layout.sizes, strict=True) if fixed is None]
    return build.add(assemble(memref.AllocOp, [dynamic, []], [layout.type]), "returned").results[0]


def _allocate_strided(build: Builder, layout: Layout, sizes: list[Index]) -> SSAValue:
    """A flat buffer with room for the strides and the offset that the type fixes."""
    length: Index = 1
    for size, stride in zip(sizes, layout.strides, strict=True):
        if stride is not None and stride > 0:
            length = build.maximum(lambda a, n, step=stride: (a + (n - 1) * step, 1), length, size)
    strides: list[Index] = []
    for size, stride in zip(sizes[::-1], layout.strides[::-1], strict=True):
        strides.insert(0, length if stride is None else stride)
        if stride is None and isinstance(length, int) and isinstance(size, int):
            length *= size
        elif stride is None:
            length = build.add(arith.MuliOp(build.value(length), build.value(size))).result
    offset = layout.offset or 0
    length = build.apply(lambda a: a + offset, length)
    flat = Layout(layout.element, (length if isinstance(length, int) else None,), layout.space)
    known = [[each if isinstance(each, int) else None for each in group] for group in (sizes, strides)]
    type = Layout(layout.element, tuple(known[0]), layout.space).strided(known[1], offset).type
    lists: dict[str, list[Index]] = {
        "static_offsets": [offset],
        "static_sizes": sizes,
        "static_strides": strides,
    }
    view = create_mixed(memref.ReinterpretCastOp, [_allocate(build, flat, [length])], lists, [type])
    return build.add(view).results[0]
