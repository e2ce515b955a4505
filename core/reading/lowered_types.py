"""The sizes of the LLVM and SPIR-V types that a lowered kernel keeps its buffers in, without padding."""

import re

from irlens.core.reading.types import element_bytes, split_list

_ARRAY = re.compile(
    r"(?:!llvm\.|!spirv\.)?array<(\d{1,12})\s*x\s*(.*?)(?:,\s*stride\s*=\s*(\d{1,12}))?>", re.S
)
_STRUCT = re.compile(r"(?:!llvm\.|!spirv\.)?struct<[^(]*\((.*)\)[^)]*>", re.S)
_DECORATIONS = re.compile(r"\s*\[[^\[\]]*\]\Z")
_DEEPEST = 16


def lowered_bytes(type: str, depth: int = 0) -> int | None:
    if depth > _DEEPEST:
        return None
    if array := _ARRAY.fullmatch(type):
        size = int(array[3]) if array[3] else lowered_bytes(array[2], depth + 1)
        return size and int(array[1]) * size
    if struct := _STRUCT.fullmatch(type):
        sizes = [lowered_bytes(_DECORATIONS.sub("", each), depth + 1) for each in split_list(struct[1])]
        return None if None in sizes else sum(filter(None, sizes))
    return 8 if type.removeprefix("!llvm.").startswith("ptr") else element_bytes(type)
