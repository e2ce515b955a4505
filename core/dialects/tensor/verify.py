"""The shapes and element types that tensor's ops need. memref's ops share some of the rules."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import (
    Problems,
    Type,
    castable_shapes,
    distinct_dimensions,
    rule,
    same_elements,
    shaped,
    sizes_in,
    spell_shape,
    typed,
)
from irlens.core.ir.attributes import numbers_of
from irlens.core.reading.types import element_count

typed("tensor.empty", "index -> tensor")
typed("tensor.extract", "tensor index ->")
typed("tensor.insert", "_ tensor index ->")
typed("tensor.rank", "anytensor ->")


@rule("tensor.extract_slice", "tensor index -> tensor")
@rule("tensor.insert_slice tensor.parallel_insert_slice", "tensor tensor index ->")
def slice_shape(op: Operation, *types: Type) -> Problems:
    """The part has the slice's sizes, but for any that are 1."""
    whole, part = (types[1], types[0]) if "insert" in op.name else (types[0], types[-1])
    sizes = sizes_in(op, "static_sizes")
    yield from same_elements(whole, part)
    if any(size is not None and size < 0 for size in (*sizes, *sizes_in(op, "static_offsets"))):
        yield "has a negative offset or size"
    left = list(part.shape)
    for size in sizes:
        if left and left[0] == size:
            left.pop(0)
        elif size != 1:
            left.append(size)
            break
    if left:
        yield f"takes a slice of the shape {spell_shape(sizes)}, which does not give {part}"


@rule("tensor.collapse_shape tensor.expand_shape", "tensor index -> tensor")
def regrouped_shape(op: Any, source: Type, *types: Type) -> Problems:
    result, expands = types[-1], "expand" in op.name
    split, merged = (result, source) if expands else (source, result)
    yield from same_elements(source, result)
    if split.rank < merged.rank:
        yield f"cannot {'expand' if expands else 'collapse'} {source} into {result}"
    groups = [[split.shape[dim] for dim in group] for group in numbers_of(op, "reassociation")]
    yield from shaped("source" if expands else "result", merged, map(element_count, groups))
    if expands and len(sizes := sizes_in(op, "static_output_shape")) != result.rank:
        yield f"has the output shape {spell_shape(sizes)} for {result}"
    if expands and sizes_in(op, "static_output_shape").count(None) != len(op.operands) - 1:
        yield "does not have an operand for each dynamic size of its output shape"


@rule("tensor.reshape", "anytensor tensor -> anytensor")
def reshape(op: Operation, source: Type, sizes: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    if sizes.rank != 1 or sizes.number not in ("int", "index"):
        yield f"needs a list of integers for its shape, not {sizes}"
    if result.is_ranked and sizes.shape != (result.rank,):
        yield f"needs {result.rank} sizes for {result}, not {sizes}"
    counts = {element_count(each.shape) if each.is_ranked else None for each in (source, result)}
    if source.kind == "tensor" and len(counts - {None}) > 1:
        yield f"needs as many elements in {result} as in {source}"


@rule("tensor.dim", "anytensor index -> index")
def dimension(op: Operation, source: Type, *_: Type) -> Problems:
    if source.is_ranked and not source.rank:
        yield f"asks for a size of {source}, which has none"


@rule("tensor.cast", "anytensor -> anytensor")
def _cast(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    yield from castable_shapes(source, result)


@rule("tensor.bitcast", "anytensor -> anytensor")
def _bitcast(op: Operation, source: Type, result: Type) -> Problems:
    yield from castable_shapes(source, result)
    if {"index", "complex"} & {source.number, result.number} or source.bits != result.bits:
        yield f"needs integers or floats of one width, not {source} and {result}"


def _index_arguments(op: Operation, result: Type) -> Problems:
    if [each.name for each in op.regions[0].block.arg_types] != ["index"] * result.rank:
        yield f"needs an index argument in its body for each dimension of {result}"


@rule("tensor.pad", "tensor index -> tensor")
def _pad(op: Operation, source: Type, *types: Type) -> Problems:
    result, low, high = types[-1], sizes_in(op, "static_low"), sizes_in(op, "static_high")
    if not len(low) == len(high) == source.rank == result.rank:
        yield f"needs a low and a high padding, and a size in its result, for each dimension of {source}"
    parts = zip(low, source.shape, high, result.shape, strict=True)
    sizes = (given if None in rest else sum(each or 0 for each in rest) for *rest, given in parts)
    yield from shaped("result", result, sizes)
    yield from _index_arguments(op, result)


@rule("tensor.generate tensor.splat", "-> tensor")
def _filled(op: Operation, *types: Type) -> Problems:
    result, given = types[-1], len(op.operands) - (op.name == "tensor.splat")
    if given != result.shape.count(None):
        yield f"is given {given} sizes for {result}"
    if op.regions:
        yield from _index_arguments(op, result)


@rule("tensor.from_elements", "-> tensor")
def _from_elements(op: Operation, *types: Type) -> Problems:
    if element_count(types[-1].shape) != len(op.operands):
        yield f"is given {len(op.operands)} elements for {types[-1]}"


@rule("tensor.concat", "tensor -> tensor")
def _concat(op: Any, *types: Type) -> Problems:
    *parts, result = types
    axis = op.properties["dim"].value.data
    yield from same_elements(*types)
    yield from distinct_dimensions("dim", [axis], result.rank)
    for part in parts:
        sizes = (None if dim == axis else size for dim, size in enumerate(result.shape))
        yield from shaped("input", part, sizes, loosely=True)
    lengths = [part.shape[axis] for part in parts]
    if None not in lengths and result.shape[axis] not in (None, total := sum(each or 0 for each in lengths)):
        yield f"joins {total} elements along dimension {axis}, which does not give {result}"


@rule("tensor.gather tensor.scatter", "tensor -> tensor")
def _gather(op: Operation, *types: Type) -> Problems:
    is_gather = op.name == "tensor.gather"
    (whole, indices, part) = types if is_gather else (types[1], types[2], types[0])
    dims = numbers_of(op, "gather_dims" if is_gather else "scatter_dims")
    yield from same_elements(whole, part)
    yield from distinct_dimensions("coordinates", dims, whole.rank)
    if indices.number not in ("int", "index") or indices.shape[-1:] != (len(dims),):
        yield f"needs {len(dims)} integer coordinates in the last dimension of {indices}"
    kept = [1 if dim in dims else size for dim, size in enumerate(whole.shape)]
    if part.rank < indices.rank - 1 + whole.rank:
        kept = [size for dim, size in enumerate(whole.shape) if dim not in dims]
    yield from shaped("result" if is_gather else "source", part, (*indices.shape[:-1], *kept))
    if not is_gather and types[-1].whole != whole.whole:
        yield f"has a result of {types[-1]} for a destination of {whole}"
