"""One TTNN op as the rules see it: layouts, and attributes as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from irlens.core.tenstorrent.layout import TensorSpec

_INTEGER = re.compile(r"(?<![\w.])-?\d{1,18}\b")
_FIELD = re.compile(r"(\w+)\s*=\s*((?:[^,<>\[\]()]|\([^()]*\)|<[^<>]*>)+)")


@dataclass(frozen=True, slots=True)
class Work:
    name: str
    inputs: tuple[TensorSpec, ...]  # the tensor operands, those on the host too, without a destination
    result: TensorSpec  # the first; for an op without one, its first operand
    attributes: tuple[tuple[str, str], ...] = ()  # with aliases spelled out

    def text(self, key: str) -> str:
        return next((text for name, text in self.attributes if name == key), "")

    def flag(self, key: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(self.text(key), default)

    def integers(self, key: str, default: Sequence[int] | None = None) -> tuple[int, ...]:
        """One integer, or a list of them in any spelling."""
        text = self.text(key)
        if not text and default is None:
            raise KeyError(key)
        if text.startswith("#"):  # such as #ttnn.shape<1x4x1>
            text = text.partition("<")[2].replace("x", " ")
        return tuple(map(int, _INTEGER.findall(text))) if text else tuple(default or ())

    def integer(self, key: str, default: int | None = None) -> int:
        return self.integers(key, None if default is None else [default])[0]

    def axis(self, key: str, default: int | None = None) -> int:
        """Of the first operand, counted from the front."""
        return self.integer(key, default) % max(1, len(self.inputs[0].shape))

    def config(self, key: str) -> "Config":
        """An attribute that is a list of `field = value`."""
        fields = _FIELD.findall(self.text(key))
        return Config({name.lower(): value.strip() for name, value in fields})

    def optional_inputs(self, count: int) -> list[TensorSpec | None]:
        """The operands after the first, with None for each that is left out."""
        sizes = self.integers("operandSegmentSizes", [1] * len(self.inputs))[1:]
        rest = iter(self.inputs[1:])
        return [next(rest, None) if size else None for size in (*sizes, *[0] * count)[:count]]


@dataclass(frozen=True, slots=True)
class Config:
    fields: dict[str, str]

    def text(self, key: str) -> str:
        return self.fields.get(key, "")

    def flag(self, key: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(self.text(key), default)

    def integers(self, key: str) -> tuple[int, ...]:
        return tuple(map(int, _INTEGER.findall(self.text(key))))

    def integer(self, key: str, default: int | None = None) -> int:
        found = self.integers(key)
        if not found and default is None:
            raise KeyError(key)
        return found[0] if found else default or 0
