"""What linalg's ops need beyond the agreement of their loops, which `indexing.py` checks."""

from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap

from irlens.core.dialects.linalg.indexing import STRUCTURED, indexing_maps, input_count, iterators
from irlens.core.ir.assembly.verifying import (
    Problems,
    Size,
    Type,
    castable_shapes,
    distinct_dimensions,
    permutation,
    rule,
    same_elements,
    shaped,
    sizes_in,
)
from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.structured import loop_ranges
from irlens.core.ir.verbatim import differ
from irlens.core.support.rounding import ceil_div

_EXACT_SHAPES = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast")
_SHAPED = "tensor|memref"


@rule(" ".join(STRUCTURED), "scalar|vector|tensor|memref -> tensor")
def _structured(op: Any, *types: Type) -> Problems:
    operands, maps = types[: len(op.operands)], indexing_maps(op)
    if {"tensor", "memref"} <= {each.kind for each in operands}:
        yield "needs either tensors or memrefs, not both"
    if any(each.kind == "scalar" for each in operands[input_count(op) :]):
        yield "needs a tensor or a memref for each output"
    for number, (each, argument) in enumerate(zip(operands, op.regions[0].block.arg_types, strict=True)):
        if each.kind != "vector" and differ(each.element, argument):
            yield f"has the block argument {argument} for operand {number}, which is {each}"
    if any(each.num_symbols for each in maps):
        yield "cannot have symbols in its indexing maps"
    plain = {index.position for each in maps for index in each.results if isinstance(index, AffineDimExpr)}
    if missing := set(range(maps[0].num_dims if maps else 0)) - plain:
        yield f"has no operand that gives the size of loop {min(missing)}"
    if any(not isinstance(index, AffineDimExpr) for each in maps for index in each.results):
        yield from _within_operands(op, operands, maps)
    if op.name in ("linalg.transpose", "linalg.broadcast"):
        yield from same_elements(*operands)
    if op.name in ("linalg.map", "linalg.reduce"):
        for inner in op.regions[0].block.ops:  # the short form leaves them out of the text
            inner.verify_()
    if op.name in _EXACT_SHAPES:
        whole = max(operands, key=lambda each: each.rank)
        sizes = dict(zip(maps[operands.index(whole)].results, whole.shape, strict=True))
        for each, indexing in zip(operands, maps, strict=True):
            yield from shaped("operand", each, map(sizes.get, indexing.results))
    if op.name == "linalg.fill" and operands[0].kind != "scalar":
        yield f"needs a scalar to fill with, not {operands[0]}"


def _within_operands(op: Operation, operands: tuple[Type, ...], maps: tuple[AffineMap, ...]) -> Problems:
    sizes = loop_ranges(op.operands, maps)
    if not all(sizes):
        return
    corners = [0] * len(sizes), [(size or 0) - 1 for size in sizes]
    for number, (operand, indexing) in enumerate(zip(operands, maps, strict=True)):
        for size, index in zip(operand.shape, indexing.results, strict=True):
            ends = [index.eval(corner, []) for corner in corners]
            if size and not 0 <= min(ends) <= max(ends) < size:
                yield f"reaches from {min(ends)} to {max(ends)} in a dimension of {size} of operand {number}"


@rule("linalg.index", "-> index")
def _index(op: Any, _: Type) -> Problems:
    outer = op.parent_op()
    if outer and outer.name in STRUCTURED:
        yield from distinct_dimensions("loop", [op.dim.value.data], len(iterators(outer)))
    elif outer and outer.name == "func.func":
        yield "has to be in a structured op"


@rule("linalg.softmax", f"{_SHAPED} -> tensor")
def _softmax(op: Any, source: Type, target: Type, *results: Type) -> Problems:
    yield from castable_shapes(source, target)
    yield from distinct_dimensions("dimension", [op.dimension.value.data], source.rank)
    if [each.whole for each in results] != [target.whole] * (target.kind == "tensor"):
        yield f"needs a result like its output, {target}, if that is a tensor"


@rule("linalg.pack linalg.unpack", f"{_SHAPED} {_SHAPED} scalar -> tensor")
def _pack(op: Any, source: Type, target: Type, *rest: Type) -> Problems:
    plain, packed = (source, target) if op.name == "linalg.pack" else (target, source)
    tiled, tiles = numbers_of(op, "inner_dims_pos"), sizes_in(op, "static_inner_tiles")
    order = numbers_of(op, "outer_dims_perm") or list(range(plain.rank))
    has_padding = getattr(op, "padding_value", None) is not None
    yield from same_elements(source, *rest[:has_padding])
    yield from distinct_dimensions("inner_dims_pos", tiled, plain.rank)
    yield from permutation("outer_dims_perm", order, plain.rank)
    if len(tiles) != len(tiled) or any(tile is not None and tile <= 0 for tile in tiles):
        yield f"needs a positive tile size for each of its {len(tiled)} tiled dimensions"
    if packed.rank != plain.rank + len(tiles):
        yield f"needs rank {plain.rank + len(tiles)} for its packed operand, not {packed}"
    outer: list[Size] = list(plain.shape)
    for dim, tile in zip(tiled, tiles, strict=True):
        size = outer[dim]
        if size and tile and size % tile and op.name == "linalg.pack" and not has_padding:
            yield f"needs a padding value, since {tile} does not divide {size}"
        # Older versions of MLIR allow more tiles than are needed.
        least, given = (
            None if size is None or tile is None else ceil_div(size, tile),
            packed.shape[order.index(dim)],
        )
        outer[dim] = max(least, given) if least is not None and given is not None else None
    yield from shaped("packed operand", packed, (*(outer[dim] for dim in order), *tiles), loosely=True)
