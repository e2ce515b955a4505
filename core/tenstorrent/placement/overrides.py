"""`override-output-layout`, as in tt-mlir: `name=8x8:l1:block_sharded:tile:bf16`, or any part of that."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import location_of
from irlens.core.reading.tokens import STRING
from irlens.core.records.device import Device
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import format_shape, suggestion
from irlens.core.tenstorrent.constraints import broken_by_tensor
from irlens.core.tenstorrent.dtypes import DTYPES, DType, dtype_named
from irlens.core.tenstorrent.flow import Flow, Tensor
from irlens.core.tenstorrent.layout import MemoryConfig, TensorSpec
from irlens.core.tenstorrent.ops import IN_PLACE, RESHAPES
from irlens.core.tenstorrent.sizes import sharded
from irlens.core.tenstorrent.state import compute
from irlens.core.tenstorrent.syntax import Syntax

OPTION = "override-output-layout"
INPUT_LINE = "input-line"  # with a number, the location of an op that was on that line of the input
SHARDINGS = ("height_sharded", "width_sharded", "block_sharded")
_WORDS: dict[str, tuple[str, object]] = {
    **{word: ("buffer", word) for word in ("dram", "l1")},
    **{word: ("kind", word) for word in ("interleaved", *SHARDINGS)},
    "tile": ("tiled", True),
    "row_major": ("tiled", False),
}
_GRID = re.compile(r"([1-9]\d{0,5})x([1-9]\d{0,5})")
_LINE = re.compile(r"(?:line[-_:]?)?([1-9]\d{0,8})")
_NAME = re.compile(rf"({STRING})(?!\s*:\s*\d)")  # a file's name has a line after it
_PLAIN_NAME = re.compile(r"[\w./-]+")
_HELPERS = RESHAPES | {"ttnn.permute"}  # what a lowering puts before the op that does the work


@dataclass(frozen=True, slots=True)
class Override:
    """What is None stays as it is."""

    name: str
    grid: tuple[int, int] | None = None
    buffer: str | None = None
    kind: str | None = None
    tiled: bool | None = None
    dtype: DType | None = None


def line_named(name: str) -> int | None:
    found = _LINE.fullmatch(name)
    return int(found[1]) if found else None


def parse_override(text: str) -> Override:
    name, _, parts = text.rpartition("=")
    if not name or not parts:
        raise InputError(f"'{OPTION}' takes NAME=LAYOUT, such as relu=8x8:l1:block_sharded, not '{text}'")
    fields: dict[str, object] = {}
    for part in parts.split(":"):
        word = part.strip().lower().replace("-", "_")
        if grid := _GRID.fullmatch(word):
            key, value = "grid", (int(grid[1]), int(grid[2]))
        elif word in _WORDS or dtype_named(word):
            key, value = _WORDS.get(word, ("dtype", dtype_named(word)))  # type: ignore[assignment]
        else:
            others = f"; a part is a grid such as 8x8, a dtype, or one of {', '.join(_WORDS)}"
            hint = suggestion(word, [*_WORDS, *DTYPES]) or others
            raise InputError(f"'{text}' has the unknown part '{part}'{hint}")
        if fields.setdefault(key, value) != value:
            raise InputError(f"in '{text}', '{part}' contradicts an earlier part")
    return Override(name.strip("\"' "), **fields)  # type: ignore[arg-type]


def with_layout(flow: Flow, tensor: Tensor, layout: str, device: Device) -> TensorSpec:
    """What the override `name=<layout>` would make of the tensor."""
    return _overridden(tensor.real, parse_override(f"it={layout}"), device, flow.syntax)


def _overridden(spec: TensorSpec, override: Override, device: Device, syntax: Syntax) -> TensorSpec:
    """Unless told otherwise, shards are in L1, DRAM is interleaved, and a block float is tiled."""
    dtype = override.dtype or spec.dtype
    tiled = (spec.tiled or dtype.is_block_float) if override.tiled is None else override.tiled
    spec, old = spec.with_dtype(dtype).with_tiling(tiled), spec.memory
    if not (override.buffer or override.kind or override.grid):
        return spec
    kind = override.kind or (old.kind if override.buffer != "dram" and old.is_sharded else "interleaved")
    buffer = override.buffer or ("l1" if kind in SHARDINGS else "dram" if spec.on_host else old.buffer)
    if kind not in SHARDINGS:
        return spec.with_memory(MemoryConfig(buffer))
    if (buffer, kind) == (old.buffer, old.kind) and not override.grid:
        return spec
    whole = (device.rows, device.columns) if buffer == "l1" else (1, device.dram_banks)
    grid = override.grid or whole
    is_too_large = any(map(int.__gt__, grid, whole)) if kind == "block_sharded" else prod(grid) > prod(whole)
    if is_too_large and buffer == "l1":
        raise InputError(f"the grid of '{override.name}' is larger than the device's {format_shape(whole)}")
    return sharded(spec, MemoryConfig(buffer, kind, grid), whole[1] if syntax.has_core_ranges else None)


def changes_of(flow: Flow, overrides: Iterable[Override], device: Device) -> dict[Tensor, TensorSpec]:
    """The new layout of each op's first result. A later override of the same op adds to an earlier one."""
    changes: dict[Tensor, TensorSpec] = {}
    for override in overrides:
        for op in ops_named(flow, override):
            tensor = flow.results(op)[0]
            spec = _overridden(changes.get(tensor, tensor.real), override, device, flow.syntax)
            why = broken_by_tensor(spec, device) or why_fixed(flow, tensor)
            first = next((each.real for each in flow.inputs(op)), None)
            if op not in flow.conversions and compute(op.name, {}, first, spec, flow.syntax) != spec:
                why = why or "in the TTNN of its time, an op that is given tiles makes tiles"
            if why:
                raise InputError.at(flow.outline.site(op), f"'{override.name}' cannot be {spec}: {why}")
            changes[tensor] = spec
    return changes


def why_fixed(flow: Flow, tensor: Tensor) -> str | None:
    """Why the tensor's layout cannot be changed."""
    maker = flow.producer(tensor)
    if maker is None or maker.dialect != "ttnn" or maker.regions or not tensor.has_layout:
        return "no TTNN op makes it"
    if any(user.name in IN_PLACE and flow.inputs(user)[0] is tensor for user in flow.users(tensor)):
        return "it is changed in place"
    if (destination := flow.destination(maker)) is None:
        return None
    is_fresh = (empty := flow.producer(destination)) and empty.name == "ttnn.empty"
    return None if is_fresh and len(flow.users(destination)) == 1 else "it occupies another tensor's buffer"


def ops_named(flow: Flow, override: Override) -> Sequence[Op]:
    by_name = _by_name(flow)
    if override.name in by_name:
        return by_name[override.name]
    if (line := line_named(override.name)) is None:
        if override.name.startswith(INPUT_LINE):
            number = override.name.removeprefix(INPUT_LINE)
            raise InputError(f"the op on line {number} left no TTNN op to change")
        hint = suggestion(override.name, by_name) or "; an op without one is named by its line, as in line12"
        raise InputError(f"no op has the location '{override.name}'{hint}")
    if found := [op for op in flow.outline.ops if op.line == line and _has_layout(flow, op)]:
        return found
    raise InputError(f"no op with a layout to change starts on line {line}, or has that name")


def names_of(flow: Flow, ops: Sequence[Op]) -> list[str]:
    """Names that stand for just these ops: a location's where it does, since that outlasts edits."""
    by_name, names = _by_name(flow), []
    for op in ops:
        name = next(location_names(flow, op), "")
        named = by_name.get(name, ()) if _PLAIN_NAME.fullmatch(name) else ()
        names.append(name if op in named and set(named) <= set(ops) else _by_line(op.line, by_name))
    return list(dict.fromkeys(names))


def _by_line(line: int, taken: dict[str, list[Op]]) -> str:
    return next(name for name in (f"line{line}", str(line), f"line_{line}") if name not in taken)


def location_names(flow: Flow, op: Op) -> Iterator[str]:
    """Outermost first."""
    location = location_of(flow.outline, op) or ""
    for string in re.finditer(STRING, location):
        if _NAME.match(location, string.start()):
            yield string[0][1:-1]


def _has_layout(flow: Flow, op: Op) -> bool:
    return any(each.has_layout for each in flow.results(op)[:1])


@lru_cache(maxsize=2)
def _by_name(flow: Flow) -> dict[str, list[Op]]:
    """All that a TTIR op became have its location. Those that only prepare its operands are left out."""
    named: dict[str, list[Op]] = defaultdict(list)
    destinations = {flow.destination(op) for op in flow.outline.ops}
    for op in flow.outline.ops:
        if _has_layout(flow, op) and flow.results(op)[0] not in destinations:
            for name in dict.fromkeys(location_names(flow, op)):
                named[name].append(op)
    for name, ops in named.items():
        computing = [op for op in ops if op not in flow.conversions]
        first = next((place for place, op in enumerate(computing) if op.name not in _HELPERS), None)
        named[name] = ops[-1:] if first is None else computing[first:]
    return dict(named)
