"""Slices and reshapes, as far as tensors and memrefs have them in common."""

from collections.abc import Sequence
from math import prod

from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation

from irlens.core.ir.assembly.directives import mixed
from irlens.core.ir.attributes import attribute
from irlens.core.ir.semantics.slices import Slice, as_slice
from irlens.core.reading.types import compatible
from irlens.core.simulator.code import Code
from irlens.core.simulator.elements import Array, declared_shape
from irlens.core.simulator.memrefs import Shaped, Sizes, check_sizes
from irlens.core.simulator.stop import Stop
from irlens.core.support.phrasing import format_shape


def slice_arguments(code: Code, op: Operation) -> tuple[Slice, list[str]]:
    """The slice, and expressions for its offsets, sizes and strides."""
    parts = as_slice(op)
    return parts, [code.tuple_of(each) for each in (parts.offsets, parts.sizes, parts.strides)]


def collapsed(shape: Sizes, groups: Sequence[Sequence[int]]) -> list[int]:
    return [prod(shape[axis] for axis in group) for group in groups]


def expanded_sizes(code: Code, op: Operation) -> str:
    return code.tuple_of(mixed(attribute(op, "static_output_shape"), op.operands[1:]))


def check_reshape(old: Sizes, new: Sizes) -> None:
    check_sizes(new)
    if prod(old) != prod(new):
        raise Stop("out of bounds", f"cannot make {format_shape(new)} elements out of {format_shape(old)}")


def reshape(tensor: Array, shape: Sizes) -> Array:
    check_reshape(tensor.shape, shape)
    return tensor.reshape(shape)


def check_same_shape(source: Sizes, target: Sizes) -> None:
    if tuple(source) != tuple(target):
        raise Stop("out of bounds", f"puts {format_shape(source)} elements into {format_shape(target)}")


def emit_cast(code: Code, op: Operation) -> None:
    result = op.results[0].type

    claimed = declared_shape(result) if isinstance(result, ShapedType) else None

    def cast(value: Shaped) -> Shaped:
        if claimed is not None and not compatible(claimed, value.shape):
            raise Stop("undefined", f"casts {format_shape(value.shape)} elements to {format_shape(claimed)}")
        return value

    code.call(op, cast)


def emit_dim(code: Code, op: Operation) -> None:
    def dim(value: Shaped, axis: int) -> int:
        if not 0 <= axis < len(value.shape):
            raise Stop(
                "out of bounds", f"asks for dimension {axis} of {format_shape(value.shape)}", index=axis
            )
        return value.shape[axis]

    code.call(op, dim, code.names(op.operands))


def emit_rank(code: Code, op: Operation) -> None:
    code.line(f"{code.name(op.results[0])} = len({code.name(op.operands[0])}.shape)")
