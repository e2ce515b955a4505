"""What kind of type this is, and its sizes."""

from xdsl.dialects.builtin import MemRefType, TensorType, UnrankedMemRefType, UnrankedTensorType
from xdsl.ir import Attribute

from irlens.core.semantics.slices import static_shape


def is_tensor(type_: Attribute) -> bool:
    return isinstance(type_, TensorType | UnrankedTensorType)


def is_buffer(type_: Attribute) -> bool:
    return isinstance(type_, MemRefType | UnrankedMemRefType)


def sizes_of(type_: Attribute) -> tuple[int | None, ...]:
    """Empty for a type that has no rank."""
    return static_shape(type_) or ()
