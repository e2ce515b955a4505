"""One TTNN op as the rules see it: layouts, and attributes as text."""

import re
from dataclasses import dataclass

from irlens.core.tenstorrent.attributes import Attributes, axes_of
from irlens.core.tenstorrent.layout import TensorSpec

_FIELD = re.compile(r"(\w+)\s*=\s*([^,<>]*(?:<[^<>]*>)?)")


@dataclass(frozen=True)
class Work(Attributes):
    name: str
    inputs: tuple[TensorSpec, ...]  # the tensor operands, those on the host too, without a destination
    result: TensorSpec  # the first; for an op without one, its first operand
    attributes: tuple[tuple[str, str], ...] = ()  # with aliases spelled out

    def __post_init__(self) -> None:
        object.__setattr__(self, "texts", dict(self.attributes))

    def axes(self, *keys: str) -> list[int]:
        """Those of the first operand that the attributes name, counted from the front."""
        written = [axis for key in keys for axis in self.integers(key, [])]
        return axes_of(written, max(1, len(self.inputs[0].shape)))

    def config(self, key: str) -> Attributes:
        """An attribute that is a list of `field = value`."""
        return Attributes({name.lower(): value.strip() for name, value in _FIELD.findall(self.text(key))})

    def optional_inputs(self, count: int) -> list[TensorSpec | None]:
        """The operands after the first, with None for each that is left out."""
        sizes = self.integers("operandSegmentSizes", [1] * len(self.inputs))[1:]
        rest = iter(self.inputs[1:])
        return [next(rest, None) if size else None for size in (*sizes, *[0] * count)[:count]]
