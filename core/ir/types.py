"""What kind of type this is, and its sizes."""

from collections.abc import Sequence

from xdsl.dialects.builtin import (
    ContainerType,
    MemRefType,
    ShapedType,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, SSAValue

from irlens.core.reading.types import element_bytes, element_count
from irlens.core.support.memo import per_object


@per_object
def is_tensor(type_: Attribute) -> bool:
    return isinstance(type_, TensorType | UnrankedTensorType)


@per_object
def is_buffer(type_: Attribute) -> bool:
    return isinstance(type_, MemRefType | UnrankedMemRefType)


@per_object
def static_shape(type: Attribute) -> tuple[int | None, ...] | None:
    """A ranked type's sizes, with None for each that is dynamic."""
    if not isinstance(type, ShapedType):
        return None
    return tuple(None if size < 0 else size for size in type.get_shape())


def sizes_of(type_: Attribute) -> tuple[int | None, ...]:
    """Empty for a type that has no rank."""
    return static_shape(type_) or ()


def shape_of(value: SSAValue) -> tuple[int | None, ...]:
    return static_shape(value.type) or ()


@per_object
def element_size(type_: Attribute) -> int | None:
    """The bytes of one element of a tensor or buffer."""
    return _bytes_of_scalar(type_.get_element_type()) if isinstance(type_, ContainerType) else None


@per_object
def _bytes_of_scalar(type_: Attribute) -> int | None:
    return element_bytes(str(type_))


def bytes_of(shape: Sequence[int | None], like: Attribute) -> int | None:
    """For that many elements of the tensor type `like`."""
    return element_count([*shape, element_size(like)]) if isinstance(like, TensorType) else None
