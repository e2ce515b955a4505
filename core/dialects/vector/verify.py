"""The shapes and element types that vector's ops need."""

from collections import Counter
from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr

from irlens.core.ir.assembly.directives import enum_case
from irlens.core.ir.assembly.verifying import (
    Problems,
    Type,
    distinct_dimensions,
    permutation,
    rule,
    same_elements,
    shaped,
    sizes_in,
    type_of,
    typed,
)
from irlens.core.ir.attributes import numbers_of

typed("vector.fma", "floats -> vector")
typed("vector.splat", "scalar -> vector")
typed("vector.step", "-> indices")


def _dimension(index: AffineExpr) -> int:
    return index.position if isinstance(index, AffineDimExpr) else -1


def _combines(op: Operation, vector: Type) -> Problems:
    kind = enum_case(op.properties["kind"]) if "kind" in op.properties else "add"
    if kind not in ("add", "mul") and kind.endswith("f") != (vector.number == "float"):
        yield f"cannot combine {vector.element} by {kind}"


def _addresses(op: Any, source: Type, vector: Type) -> Problems:
    if len(op.indices) != source.rank:
        yield f"has {len(op.indices)} indices for {source}"
    if source.element.name != "vector":
        yield from same_elements(source, vector)


@rule("vector.load vector.maskedload", "memref _ -> vector")
def _load(op: Any, source: Type, *types: Type) -> Problems:
    yield from _addresses(op, source, types[-1])
    if op.name == "vector.maskedload":
        yield from _masked(*types[-3:])


@rule("vector.store", "vector memref index ->")
def _store(op: Any, vector: Type, target: Type, *_: Type) -> Problems:
    return _addresses(op, target, vector)


@rule("vector.maskedstore", "memref _ ->")
def _masked_store(op: Any, target: Type, *types: Type) -> Problems:
    yield from _addresses(op, target, types[-1])
    yield from _masked(*types[-2:])


def _masked(mask: Type, vector: Type, *others: Type) -> Problems:
    if mask.kind != "vector" or str(mask.element) != "i1":
        yield f"needs a vector of i1 for its mask, not {mask}"
    yield from shaped("mask", mask, vector.shape)
    if any(each.whole != vector.whole for each in others):
        yield f"needs the type of its result, {others[0]}, for its pass-through value"


@rule("vector.mask", "mask _ ->")
def _mask_region(op: Operation, mask: Type, *_: Type) -> Problems:
    inner = op.regions[0].block.first_op
    if inner and inner.name in ("vector.reduction", "vector.multi_reduction"):
        yield from shaped("mask", mask, type_of(inner.operands[0].type).shape)
    elif inner and inner.name in ("vector.transfer_read", "vector.transfer_write", "vector.gather"):
        lanes = type_of((inner.operands if "write" in inner.name else inner.results)[0].type)
        # A transfer's map may reorder the mask's dimensions, and drop those that it broadcasts.
        if mask.shape != (1,) and not Counter(mask.shape) <= Counter(lanes.shape):
            yield f"cannot mask {lanes} by {mask}"


@rule("vector.gather vector.scatter", "tensor|memref _ ->")
def _gather(op: Any, source: Type, *types: Type) -> Problems:
    steps, mask, vector, *results = types[len(op.indices) :]
    yield from _addresses(op, source, vector)
    yield from _masked(mask, vector, *(results if op.name == "vector.gather" else ()))
    yield from shaped("indices", steps, vector.shape)
    if steps.number == "float":
        yield f"needs integers for its indices, not {steps}"


@rule("vector.transfer_read vector.transfer_write", "->")
def _transfer(op: Any, *types: Type) -> Problems:
    source, vector = (types[0], types[-1]) if op.name == "vector.transfer_read" else (types[1], types[0])
    mapping = op.permutation_map.data
    if source.kind not in ("tensor", "memref") or vector.kind != "vector":
        yield f"cannot transfer between {source} and {vector}"
    if len(op.indices) != source.rank or mapping.num_dims != source.rank:
        yield f"needs {source.rank} indices, and a map from as many dimensions, for {source}"
    if source.element.name != "vector" and len(mapping.results) != vector.rank:
        yield f"needs a map to the {vector.rank} dimensions of {vector}"
    row = vector.shape[-1] or 0 if vector.rank else 1
    if {source.number, vector.number} <= {"int", "float"} and row * vector.bits % source.bits:
        yield f"needs whole elements of {source} in each row of {vector}"
    if len(op.in_bounds) != len(mapping.results):
        yield f"needs {len(mapping.results)} entries in `in_bounds`"
    broadcasts = AffineConstantExpr(0) if op.name == "vector.transfer_read" else None
    dims = [_dimension(each) for each in mapping.results if each != broadcasts]
    yield from distinct_dimensions("map", dims, source.rank)


@rule("vector.broadcast", "scalar|vector -> vector")
def _broadcast(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    pairs = zip(reversed(source.shape), reversed(result.shape), strict=False)
    if source.rank > result.rank or any(size not in (1, wanted) for size, wanted in pairs):
        yield f"cannot stretch {source} to {result}"


@rule("vector.shape_cast", "vector -> vector")
def _shape_cast(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    if source.element_count != result.element_count:
        yield f"needs as many elements in {result} as in {source}"


@rule("vector.bitcast", "vector -> vector")
def _bitcast(op: Operation, source: Type, result: Type) -> Problems:
    is_alike = source.rank == result.rank and source.shape[:-1] == result.shape[:-1]
    if not is_alike or source.element_count * source.bits != result.element_count * result.bits:
        yield f"needs as many bits in each row of {result} as of {source}"


@rule("vector.transpose", "vector -> vector")
def _transpose(op: Operation, source: Type, result: Type) -> Problems:
    order = numbers_of(op, "permutation")
    yield from same_elements(source, result)
    yield from permutation("order", order, source.rank)
    yield from shaped("result", result, (source.shape[dim] for dim in order))


@rule("vector.extract vector.insert", "scalar|vector -> scalar|vector")
def _at_position(op: Operation, *types: Type) -> Problems:
    whole, part = (types[0], types[-1]) if op.name == "vector.extract" else (types[1], types[0])
    position = sizes_in(op, "static_position")
    yield from same_elements(whole, part)
    if whole.kind != "vector" or len(position) > whole.rank:
        yield f"has {len(position)} indices for {whole}"
    if any(
        at is not None and not -1 <= at < (size or 0) for at, size in zip(position, whole.shape, strict=False)
    ):
        yield f"has a position outside {whole}"
    if op.name == "vector.insert":
        if part.rank and part.rank + len(position) != whole.rank:
            yield f"has {len(position)} indices to put {part} into {whole}"
    elif part.shape != (1,) or len(position) < whole.rank:
        yield from shaped("part", part, whole.shape[len(position) :])


@rule("vector.extract_strided_slice vector.insert_strided_slice", "vector -> vector")
def _slice(op: Operation, *types: Type) -> Problems:
    is_extract, offsets = "extract" in op.name, numbers_of(op, "offsets")
    whole, part = types if is_extract else (types[1], types[0])
    sizes = numbers_of(op, "sizes") if is_extract else [*[1] * (whole.rank - part.rank), *part.shape]
    ones = [1] * (len(sizes) if is_extract else part.rank)
    yield from same_elements(whole, part)
    if not len(offsets) == len(sizes) <= whole.rank or numbers_of(op, "strides") != ones:
        yield f"needs offsets, and strides of 1, that fit {part} in {whole}"
    if not all(
        0 <= at <= (end or 0) - (n or 0) for at, n, end in zip(offsets, sizes, whole.shape, strict=False)
    ):
        yield f"has a slice that leaves {whole}"
    if is_extract:
        yield from shaped("result", part, (*sizes, *whole.shape[len(sizes) :]))


@rule("vector.create_mask vector.constant_mask", "index -> mask")
def _mask(op: Operation, *types: Type) -> Problems:
    result, ends = types[-1], numbers_of(op, "mask_dim_sizes")
    if len(ends or op.operands) != max(result.rank, 1):
        yield f"needs a size for each dimension of {result}"
    if not all(0 <= end <= (size or 0) for end, size in zip(ends, result.shape, strict=False)):
        yield f"has a size outside {result}"


@rule("vector.from_elements", "scalar -> vector")
def _from_elements(op: Operation, *types: Type) -> Problems:
    if types[-1].element_count != len(op.operands):
        yield f"is given {len(op.operands)} elements for {types[-1]}"


@rule("vector.reduction vector.multi_reduction", "vector scalar|vector -> scalar|vector")
def _reduction(op: Operation, source: Type, *types: Type) -> Problems:
    dims = numbers_of(op, "reduction_dims") if "multi" in op.name else [0]
    yield from same_elements(source, types[-1])
    yield from _combines(op, source)
    yield from distinct_dimensions("reduction", dims, max(source.rank, 1))
    yield from shaped("result", types[-1], (size for dim, size in enumerate(source.shape) if dim not in dims))


@rule("vector.outerproduct", "vector scalar|vector -> vector")
def _outer_product(op: Operation, left: Type, right: Type, *types: Type) -> Problems:
    yield from same_elements(left, right, *types)
    yield from _combines(op, left)
    if left.rank != 1 or right.rank > 1:
        yield f"needs factors of one dimension, not {left} and {right}"


@rule("vector.contract", "vector vector scalar|vector ->")
def _contract(op: Any, *types: Type) -> Problems:
    maps, loops, sizes = [each.data for each in op.indexing_maps], len(op.iterator_types), dict[int, Any]()
    if len(maps) != 3 or any(each.num_dims != loops for each in maps):
        yield f"needs an indexing map over {loops} loops for each of its operands"
    yield from same_elements(*types[:2])
    yield from _combines(op, types[2])
    for operand, mapping in zip(types, maps, strict=False):
        dims = list(map(_dimension, mapping.results))
        yield from distinct_dimensions("indexing maps", dims, loops)
        sizes = dict(zip(dims, operand.shape, strict=False)) | sizes
        yield from shaped("operand", operand, map(sizes.get, dims))
