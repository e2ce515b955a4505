"""Tensor types and layout attributes of any period, read from text whose aliases are spelled out."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from irlens.core.reading.types import shaped_type, split_list
from irlens.core.records.device import Core
from irlens.core.tenstorrent.dtypes import DType, dtype_named
from irlens.core.tenstorrent.layout import DRAM, HOST, PLACES, TILE, CoreRange, MemoryConfig, TensorSpec

_ENCODING = re.compile(r"#(?:tt\.layout|ttnn\.ttnn_layout)<(.*)>", re.S)
_ALIAS = re.compile(r"#[A-Za-z_][\w$]*")
_TILE_TYPE = re.compile(r"!tt(?:core)?\.tile<\s*\d+\s*x\s*\d+\s*,\s*(\w+)\s*>")
_GRID = re.compile(r"(?:#[\w.]+)?<\s*(\d{1,9})\s*x\s*(\d{1,9})\b")
_KIND = re.compile(r"\b(interleaved|single_bank|(?:height|width|block|nd)_sharded)\b")
# An alias that was never defined still says by its name what it stands for: `#dram`, `#l1_`.
_BUFFER = re.compile(r"[<#]\s*(system_memory|system|mmio|dram|l1_small|l1|trace)(?:_?\d*)\b")
_CORE_RANGE = re.compile(r"\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)\s*,\s*\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)")
_LAST_WORD = re.compile(r"\b(\w++)\s*+>++\s*$")


@dataclass(frozen=True, slots=True)
class TensorType:
    """What a type says, which need not be true."""

    spec: TensorSpec
    element: str
    encoding: str = ""  # empty where the type has none
    written_shard: tuple[int, int] | None = None  # the memref's shape, in elements
    written_grid: tuple[int, int] = (1, 1)
    is_guess: bool = False  # the encoding is an alias that was never defined


@lru_cache(maxsize=8192)
def decode_type(text: str) -> TensorType | None:
    """None for all but static tensors of a known dtype whose encoding, if any, the model covers."""
    tensor = shaped_type(text)
    if not tensor or tensor.kind != "tensor" or tensor.shape is None or None in tensor.shape:
        return None
    shape = tuple(size or 0 for size in tensor.shape)
    dtype, tiled = _element(tensor.element)
    encoding = tensor.extras[0] if tensor.extras else ""
    if found := _ENCODING.fullmatch(encoding):
        return _decode_encoding(shape, tensor.element, encoding, split_list(found[1]))
    if dtype and not encoding:
        return TensorType(TensorSpec(shape, dtype, tiled), tensor.element)
    if dtype and _ALIAS.fullmatch(encoding):
        return TensorType(TensorSpec(shape, dtype, True, DRAM), tensor.element, encoding, is_guess=True)
    return None


def _element(text: str) -> tuple[DType | None, bool]:
    tile = _TILE_TYPE.fullmatch(text)
    return dtype_named(tile[1] if tile else text), bool(tile)


def _decode_encoding(
    shape: tuple[int, ...], element: str, encoding: str, fields: list[str]
) -> TensorType | None:
    at = next((n for n, field in enumerate(fields) if field.startswith("memref<")), None)
    memref = shaped_type(fields[at]) if at is not None else None
    if at is None or not memref or memref.shape is None or None in memref.shape:
        return None
    dtype, tiled = _element(memref.element)
    buffer = _buffer(memref.extras[-1]) if memref.extras else "system_memory"
    if not dtype or not buffer:
        return None
    written = next(filter(None, map(_GRID.match, fields[:at])), None)
    grid = (max(1, int(written[1])), max(1, int(written[2]))) if written else (1, 1)
    *outer, last = (size or 0 for size in (1, *memref.shape))
    rows, columns = (size * (TILE if tiled else 1) for size in (prod(outer), last))
    rest = ", ".join(fields[at + 1 :])
    spec = TensorSpec(shape, dtype, tiled, _memory(buffer, rest, grid)).with_shard((rows, columns))
    return TensorType(spec, element, encoding, (rows, columns), grid)


def _buffer(text: str) -> str | None:
    found = _BUFFER.search(text)
    return found and (found[1] if found[1] in PLACES else "system_memory")


def _memory(buffer: str, text: str, grid: tuple[int, int]) -> MemoryConfig:
    if buffer == "system_memory":
        return HOST
    kind = found[1] if (found := _KIND.search(text)) else "interleaved"
    if not kind.endswith("_sharded"):
        return MemoryConfig(buffer, kind)
    corners = (map(int, each) for each in _CORE_RANGE.findall(text))
    ranges = tuple(CoreRange(Core(x0, y0), Core(x1, y1)) for x0, y0, x1, y1 in corners)
    return MemoryConfig(buffer, kind, grid, ranges, "col_major" in text)


@lru_cache(maxsize=4096)
def decode_memory_config(text: str, typed: MemoryConfig) -> MemoryConfig | None:
    """A `#ttnn.memory_config`. It has no grid, so where it agrees with the result's type, that is used."""
    buffer = _buffer(text) if text.startswith("#ttnn.memory_config<") else None
    if not buffer:
        return None
    memory = _memory(buffer, text, typed.grid)
    if (memory.buffer, memory.kind) == (typed.buffer, typed.kind):
        return typed
    if not memory.core_ranges:
        return memory
    cores, (first, last) = sum(each.core_count for each in memory.core_ranges), memory.core_ranges[0]
    grids = {"height_sharded": (cores, 1), "width_sharded": (1, cores)}
    rows, columns = grids.get(memory.kind, (last.y - first.y + 1, last.x - first.x + 1))
    return _memory(buffer, text, (max(1, rows), max(1, columns)))


def decode_dtype(text: str) -> DType | None:
    """A `#tt.supportedDataTypes<…>`."""
    found = _LAST_WORD.search(text)
    return dtype_named(found[1]) if found else None


def decode_tiling(text: str) -> bool | None:
    """Whether a `#ttnn.layout<…>` asks for tiles."""
    found = _LAST_WORD.search(text)
    return {"tile": True, "row_major": False}.get(found[1]) if found else None
