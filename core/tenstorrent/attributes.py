"""An op's attributes as text, read alike by its lowering, its memory rule and its kernel."""

import re
from collections.abc import Mapping, Sequence

_INTEGER = re.compile(r"(?<![\w.])-?\d+(?![\w.])")


class Malformed(ValueError):
    """What is wrong with an op, or is beyond irlens, as a phrase about "it"."""


class Attributes:
    """`texts` have their aliases spelled out."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    def has(self, key: str) -> bool:
        return key in self.texts

    def text(self, key: str) -> str:
        return self.texts.get(key, "")

    def flag(self, key: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(self.text(key), default)

    def integers(self, key: str, default: Sequence[int] | None = None) -> list[int]:
        """One integer, or a list of them in any spelling."""
        if not self.has(key):
            if default is None:
                raise Malformed(f"it has no '{key}'")
            return list(default)
        text = self.text(key)
        return [int(each) for each in _INTEGER.findall(text.partition(":")[0] if "dense<" in text else text)]

    def integer(self, key: str, default: int | None = None) -> int:
        found = self.integers(key, None if default is None else [default])
        if not found:
            raise Malformed(f"its '{key}' is no integer")
        return found[0]


def axes_of(written: Sequence[int], rank: int) -> list[int]:
    if not all(-rank <= axis < rank for axis in written):
        raise Malformed(f"it names an axis that a tensor of rank {rank} lacks")
    return [axis % rank for axis in written]
