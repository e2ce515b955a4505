"""Layouts, and changes between them, in words."""

from collections.abc import Sequence

from irlens.core.support.phrasing import counted, format_shape
from irlens.core.tenstorrent.flow import Tensor
from irlens.core.tenstorrent.layout import TensorSpec


def short_name(op_name: str) -> str:
    return op_name.removeprefix("ttnn.")


def first_of(tensors: Sequence[Tensor]) -> str:
    """Its name, and how many others there are."""
    others = len(tensors) - 1
    return f"`{tensors[0].value.name}`" + (f" (and {counted(others, 'other')})" if others else "")


def in_words(spec: TensorSpec, has_layout: bool) -> str:
    return str(spec if has_layout else spec.dtype)


def changes(source: TensorSpec, result: TensorSpec) -> list[str]:
    """Verb phrases: `tilizes`, `casts f32 to bf16`."""
    found = []
    if source.place is not result.place:
        start, end = ("the host" if spec.on_host else spec.place for spec in (source, result))
        sharding = f" ({result.memory.sharding})" if result.memory.is_sharded else ""
        found.append(f"moves the tensor from {start} to {end}{sharding}")
    elif source.memory.sharding != result.memory.sharding:
        found.append(f"goes from {source.memory.sharding} to {result.memory.sharding}")
    elif source.memory != result.memory:
        found.append(f"moves the tensor to {'other cores' if result.memory.is_sharded else 'another pool'}")
    if source.tiled != result.tiled:
        found.append("tilizes" if result.tiled else "untilizes")
    if source.dtype != result.dtype:
        rounding = "" if result.dtype.holds(source.dtype) else " with some loss"
        found.append(f"casts {source.dtype} to {result.dtype}{rounding}")
    if not found and source.shard != result.shard:
        found.append(f"changes the shard to {format_shape(result.shard)}")
    return found


def contrast(typed: TensorSpec, real: TensorSpec) -> tuple[str, str]:
    """The two states, each by the traits in which it differs from the other."""

    def traits(spec: TensorSpec) -> tuple[str, ...]:
        memory = spec.memory if typed.place is real.place else spec.place
        return (
            "tiled" if spec.tiled else "row-major",
            spec.dtype.name,
            "on the host" if spec.on_host else f"in {memory}",
        )

    differing = [(a, b) for a, b in zip(traits(typed), traits(real), strict=True) if a != b]
    said, found = zip(*differing or [("on some cores", "on others")], strict=True)
    return " ".join(said), " ".join(found)
