"""What a dispatch's body sees as it runs on tensors: its bindings, and its place in the grid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.opaque import Hole, OpaqueOp
from irlens.core.ir.semantics.slices import dropped_dimensions
from irlens.core.iree.dispatches.ports import accessed_tensor
from irlens.core.iree.dispatches.signature import result_in
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.types import split_list
from irlens.core.simulator.code import Code
from irlens.core.simulator.elements import Array, declared_shape, element_of
from irlens.core.simulator.emitting.reshaping import check_reshape
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import Sizes, window
from irlens.core.simulator.ownership import shared
from irlens.core.simulator.stop import Stop, unsupported

_SLICE = re.compile(r"offsets = \[([^\]]*)\],\s*sizes = \[([^\]]*)\],\s*strides = \[([^\]]*)\]")
_BINDING_TYPE = re.compile(r"![\w.]*dispatch\.tensor<")


@dataclass(frozen=True, slots=True)
class Binding:
    array: Array  # contiguous if it is written, so that any shape is a view of it
    is_written: bool


class Grid:
    """The workgroup that is running, and how many there are, along x, y and z."""

    def __init__(self, machine: Machine) -> None:
        self.id: Sequence[int] = (0, 0, 0)
        self.count: Sequence[int] = (1, 1, 1)


def numbered_text(code: Code, op: Operation) -> str:
    """As `signature.numbered_text`, for a loaded op."""
    if not isinstance(op, OpaqueOp) or not op.form.pieces:
        raise unsupported("irlens runs it in its custom form, and not in generic form")
    words = []
    for piece in op.form.pieces:
        if isinstance(piece, Hole) and piece.kind != "operand":
            break
        words.append(piece if isinstance(piece, str) else f"%{piece.number}")
    return expand_aliases(code.machine.program.outline, "".join(words).removeprefix(op.form.name))


def with_sizes(shape: Sequence[int | None], dynamic: Sequence[SSAValue]) -> list[SSAValue | int]:
    given = iter(dynamic)
    if shape.count(None) != len(dynamic):
        raise unsupported("it does not give each dynamic size")
    return [next(given) if size is None else size for size in shape]


def result_shape(code: Code, op: Operation) -> str:
    """IREE's ops take the dynamic sizes of their result last."""
    shape = declared_shape(op.results[0].type)
    return code.tuple_of(with_sizes(shape, op.operands[len(op.operands) - shape.count(None) :]))


def emit_load(code: Code, op: Operation) -> None:
    arguments, static = _slice_arguments(code, op)
    result: Attribute = op.results[0].type
    dtype, dropped = element_of(result).dtype, dropped_dimensions(static, result)

    def load(binding: Binding, shape: Sizes, offsets: Sizes, sizes: Sizes, strides: Sizes) -> Array:
        tensor = _as_bound(binding.array, shape, dtype)
        if sizes:
            tile = np.broadcast_to(tensor[window(tensor, offsets, sizes, strides)], sizes)
            tensor = tile.reshape([size for axis, size in enumerate(sizes) if axis not in dropped])
        return tensor.copy() if binding.is_written and code.machine.values else shared(tensor.view())

    code.call(op, load, [code.name(op.operands[0]), *arguments])


def emit_store(code: Code, op: Operation) -> None:
    arguments, _ = _slice_arguments(code, op)

    def store(
        tile: Array, binding: Binding, shape: Sizes, offsets: Sizes, sizes: Sizes, strides: Sizes
    ) -> None:
        if not binding.is_written:
            raise Stop("undefined", "writes to a tensor that the dispatch may only read")
        tensor = _as_bound(binding.array, shape, tile.dtype)
        place = window(tensor, offsets, sizes, strides) if sizes else (...,)
        check_reshape(tile.shape, sizes or shape)
        if code.machine.values:
            tensor[place] = tile.reshape(sizes or shape)

    code.call(op, store, [*code.names(op.operands[:2]), *arguments])


def _slice_arguments(code: Code, op: Operation) -> tuple[list[str], list[SSAValue | int]]:
    """Expressions for the binding's shape and the slice's offsets, sizes and strides; and those sizes."""
    text = numbered_text(code, op)
    parts, start = _SLICE.search(text), _BINDING_TYPE.search(text)
    binding = result_in(text[start.start() :]) if start else None
    accessed = accessed_tensor(binding.type or "") if binding else None
    if not (parts and binding and accessed and accessed[1]):
        raise unsupported("irlens cannot read its slice or its binding's type")
    shape = with_sizes(accessed[1].shape or (), [op.operands[each] for each in binding.sizes])
    lists: list[list[SSAValue | int]] = [
        [op.operands[int(item[1:])] if item[0] == "%" else int(item) for item in split_list(part)]
        for part in parts.groups()
    ]
    return list(map(code.tuple_of, (shape, *lists))), lists[1]


def _as_bound(array: Array, shape: Sizes, dtype: np.dtype[np.generic]) -> Array:
    """A binding is bytes, which its launch may know by another shape or type."""
    if array.dtype != dtype:
        array = np.ascontiguousarray(array).reshape(-1).view(dtype)
    if prod(shape) < array.size:
        return array.reshape(-1)[: prod(shape)].reshape(shape)
    check_reshape(array.shape, shape)
    return array.reshape(shape)
