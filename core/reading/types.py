"""Types as text: splitting them, and the shape and size of the shaped ones."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from irlens.core.reading.tokens import COMMENT, STRING
from irlens.core.support.phrasing import format_shape

# A list of numbers goes in one piece, since a constant may hold millions.
_NESTING = re.compile(rf"{STRING}|{COMMENT}|[-=]>|[<>]=|\[[\d\s.,eE+\-]*+\]|[<>()\[\]{{}},:]|\b(?:to|into)\b")
_SHAPED = re.compile(
    r"(tensor|memref|vector)<\s*+((?>(?:(?:\d{1,19}|\?|\*|\[\d{1,19}\])\s*x\s*)*))(.*)>", re.S
)
_TORCH = re.compile(r"!torch\.v?tensor<\s*+(?:\[([\d?, ]*+)\]|\*)\s*+,\s*+(.++)", re.S)
_PARENS = re.compile(rf"{STRING}|[()]")
_WIDTH = re.compile(r"(?:[su]?i|f|bf|tf)(\d{1,8})\w*")
_LAYOUTS = ("strided<", "affine_map<", "#map", "#ttcore.shard<", "#ttcore.view<", "#ttcore.interleaved<")
_ACCESSED_TENSOR = re.compile(r"![\w.]++<(\w++):(tensor<.*>)>")  # IREE's dispatch tensors
_LABEL_WIDTH = 36


@dataclass(frozen=True, slots=True)
class ShapedType:
    kind: str  # "tensor", "memref" or "vector"
    shape: tuple[int | None, ...] | None  # None if unranked
    element: str
    extras: tuple[str, ...]  # encoding, layout and memory space, as written

    @property
    def layout(self) -> str | None:
        """A memref's layout, or a tensor's encoding."""
        is_layout = self.kind != "memref" or len(self.extras) > 1
        return next((extra for extra in self.extras[:1] if is_layout or extra.startswith(_LAYOUTS)), None)

    @property
    def memory_space(self) -> str | None:
        return next((extra for extra in self.extras[-1:] if extra != self.layout), None)

    @property
    def bytes(self) -> int | None:
        return None if self.shape is None else total_bytes(self.shape, self.element)


def top_level_separators(text: str) -> Iterator[re.Match[str]]:
    """Each `,`, `:`, `->`, `to` and `into` that stands outside all brackets."""
    depth = 0
    for token in _NESTING.finditer(text):
        if token[0] in "<([{":
            depth += 1
        elif token[0] in ">)]}":
            depth -= 1
        elif depth == 0 and token[0] in (",", ":", "->", "to", "into"):
            yield token


def split_list(text: str) -> list[str]:
    """The items of a comma-separated list."""
    cuts = [-1, *(token.start() for token in top_level_separators(text) if token[0] == ","), len(text)]
    items = [text[cuts[n] + 1 : cuts[n + 1]].strip() for n in range(len(cuts) - 1)]
    return [item for item in items if item]


def in_parentheses(text: str) -> tuple[str, str] | None:
    """What the parentheses at the start hold, and what follows them."""
    depth = 0
    for token in _PARENS.finditer(text) if text.startswith("(") else ():
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0:
            return text[1 : token.start()], text[token.end() :]
    return None


@lru_cache(maxsize=4096)
def shaped_type(text: str) -> ShapedType | None:
    """Decodes a tensor, memref or vector type whose aliases are spelled out. Torch's tensors count."""
    if torch := _TORCH.fullmatch(text.strip()):
        sizes = ["*"] if torch[1] is None else torch[1].replace(",", " ").split()
        text = f"tensor<{'x'.join([*sizes, torch[2]])}"
    found = _SHAPED.fullmatch(text.strip())
    parts = split_list(found[3]) if found else []
    if not found or not parts:
        return None
    extents = [extent.strip() for extent in found[2].split("x")[:-1]]
    shape = None if "*" in extents else tuple(int(size) if size.isdigit() else None for size in extents)
    return ShapedType(found[1], shape, parts[0], tuple(parts[1:]))


def element_bytes(element: str) -> int | None:
    """Whole bytes that one element takes in a buffer."""
    if element == "index":
        return 8
    if element.startswith("complex<"):
        part = element_bytes(element[len("complex<") : -1])
        return part and 2 * part
    if vector := shaped_type(element):
        return vector.bytes
    width = _WIDTH.fullmatch(element)
    return storage_bytes(int(width[1])) if width else None


@lru_cache(maxsize=4096)
def short_type(text: str) -> str:
    """A type as a label: `128×64 f32`, `memref 8×8 f32 in space 1`, or the head of a long unknown type."""
    shaped = shaped_type(text)
    if shaped is None:
        text = " ".join(text.split())
        if wrapped := _ACCESSED_TENSOR.fullmatch(text):
            return f"{wrapped[1]} {short_type(wrapped[2])}"
        return text if len(text) <= _LABEL_WIDTH else text.partition("<")[0] + "<…>" * ("<" in text)
    shape = "*" if shaped.shape is None else format_shape(shaped.shape)
    kind = shaped.kind if shaped.kind != "tensor" or not shape else ""
    name = (shaped.memory_space or "").rstrip(">").rpartition("<")[2]
    space = name and f"in {'space ' * name[0].isdigit()}{name}"
    return " ".join(filter(None, (kind, shape, short_type(shaped.element), space)))


def element_count(shape: Sequence[int | None]) -> int | None:
    return None if None in shape else math.prod(size or 0 for size in shape)


def compatible(one: Sequence[int | None], other: Sequence[int | None]) -> bool:
    """Whether some sizes would fit both."""
    return len(one) == len(other) and all(a == b or None in (a, b) for a, b in zip(one, other, strict=True))


def total_bytes(shape: Sequence[int | None], element: str) -> int | None:
    return element_count([*shape, element_bytes(element)])


def storage_bytes(bits: int) -> int:
    """The next power of two, as LLVM lays out a buffer."""
    return 1 << max(0, (bits - 1).bit_length() - 3)
