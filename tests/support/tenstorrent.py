"""Writes and follows TTNN layout ops as plain text, without irlens's model, to check it from outside."""

import re
from itertools import product
from typing import NamedTuple

from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import expand_aliases
from irlens.core.tenstorrent.spelling import spell_element, spell_encoding
from support import pipelines

optimized = pipelines.after  # these tests use `after` for a tensor's state

SCALARS = {"u32": "ui32", "u16": "ui16", "u8": "ui8"}
MEMORIES = {
    "host": ("system_memory", "", (1, 1)),
    "dram": ("dram", "interleaved", (1, 1)),
    "l1": ("l1", "interleaved", (1, 1)),
    "height": ("l1", "height_sharded", (2, 1)),
    "width": ("l1", "width_sharded", (1, 4)),
    "block": ("l1", "block_sharded", (2, 2)),
    "banks": ("dram", "width_sharded", (1, 4)),
}


class State(NamedTuple):
    memory: str  # a key of MEMORIES
    tiled: bool
    dtype: str


def states(dtypes, memories=("host", "dram", "l1", "height", "width", "block")):
    """By default in the memories that every period has."""
    combinations = product(memories, (False, True), dtypes)
    return [State(*each) for each in combinations if each[1] or not each[2].startswith("bfp")]


def tensor_type(state, period="current", shape=(64, 128)):
    buffer, kind, grid = MEMORIES[state.memory]
    tile = f"!{'tt' if period == '2024' else 'ttcore'}.tile<32x32, {state.dtype}>"
    scalar = tile if state.dtype.startswith("bfp") else SCALARS.get(state.dtype, state.dtype)
    rows, columns = (
        -(-size // (n * (32 if state.tiled else 1))) for size, n in zip(shape, grid, strict=True)
    )
    start = f"<{grid[0]}x{grid[1]}>, memref<{rows}x{columns}x{tile if state.tiled else scalar}"
    if period == "2024":
        end = f"#tt.memory_space<{buffer.removesuffix('_memory')}>>" + (f", {kind}" if kind else "")
        encoding = f"#tt.layout<(d0, d1) -> (d0, d1), undef, {start}, {end}>"
    else:
        end = f"#ttnn.buffer_type<{buffer}>>" + (f", <{kind}>" if kind else "")
        if "sharded" in kind:
            x, y = (grid[1] - 1, grid[0] - 1) if state.memory == "block" else (max(grid) - 1, 0)
            end += f", core_ranges = <[#ttnn.core_range<(0,0), ({x},{y})>]>"
        encoding = f"#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), {start}, {end}>"
    return f"tensor<{shape[0]}x{shape[1]}x{scalar}, {encoding}>"


def state_of(type):
    """Reads back what a type, with aliases spelled out, says."""
    element, buffer, rest = re.search(r"memref<\d+x\d+x(.+?), #[\w.]+<(\w+)>>(.*)", type).groups()
    sharded = re.search(r"(height|width|block)_sharded", rest)
    memory = sharded[1] if sharded else "host" if buffer.startswith("system") else buffer
    memory = "banks" if sharded and buffer == "dram" else memory
    return State(memory, ".tile<" in element, re.search(r"(\w+)>?$", element)[1].replace("ui", "u"))


def all_in_one(result, operand, source, target, period="current", shape=(64, 128)):
    before, after = tensor_type(source, period, shape), tensor_type(target, period, shape)
    if period == "current":
        return f'{result} = "ttnn.to_tensor_spec"({operand}) : ({before}) -> {after}'
    buffer, kind, _ = MEMORIES[target.memory]
    asks = (
        f"dtype = #tt.supportedDataTypes<{target.dtype}>, "
        f"layout = #ttnn.layout<{'tile' if target.tiled else 'row_major'}>, "
        f"memory_config = #ttnn.memory_config<<{kind or 'none'}>, <{buffer}>, <<{shape[0]}x{shape[1]}>>>"
    )
    return f'{result} = "ttnn.composite_to_layout"({operand}) <{{{asks}}}> : ({before}) -> {after}'


def function(name, source, target, body, result, period="current", shape=(64, 128)):
    before, after = tensor_type(source, period, shape), tensor_type(target, period, shape)
    lines = [f"func.func @{name}(%x: {before}) -> {after} {{", *body, f"return {result} : {after}", "}\n"]
    return "\n".join(lines)


def spelled_out(text):
    """Without aliases, as `--mlir-print-local-scope` prints it."""
    outline = outline_of(text)
    return expand_aliases(outline, text[outline.ops[0].start :])


class Line(NamedTuple):
    result: str | None
    name: str
    operands: list[str]
    type: str  # of the result
    text: str


def bodies(text):
    """For each function, its TTNN ops and its return."""
    found = {}
    for name, body in re.findall(r"func\.func @(\w+)(.*?\n\s*return[^\n]*)", spelled_out(text), re.S):
        ops = re.finditer(r'(?:(%\w+) = )?"ttnn\.(\w+)"\(([^)]*)\).*|\breturn ([^:]*).*', body)
        found[name] = [
            Line(
                op[1],
                op[2] or "return",
                re.findall(r"%\w+", op[3] or op[4] or ""),
                op[0].split(") -> tensor")[-1],
                op[0],
            )
            for op in ops
        ]
    return found


def op_names(text):
    return re.findall(r'"ttnn\.(\w+)"', text)


def refusal(name, before, after, rules):
    """Why the device of that time would not make `after` from `before` with this op, if it would not."""
    changed = {field for field in State._fields if getattr(before, field) != getattr(after, field)}
    may_change = {"to_layout": {"tiled", "dtype"} if rules == "current" else {"tiled"}, "typecast": {"dtype"}}
    if changed - may_change.get(name, {"memory"}):
        return f"changes {changed}"
    ends = (before.memory == "host", after.memory == "host")
    if ends != {
        "to_device": (True, False),
        "from_device": (False, True),
        "to_memory_config": (False, False),
    }.get(name, ends):
        return "goes the wrong way"
    if after.dtype.startswith("bfp") and not after.tiled:
        return "makes row-major block floats"
    if name == "to_layout" and "dtype" in changed:
        is_fusable = after.tiled and "f" in before.dtype and "f" in after.dtype and not ends[0]
        if not is_fusable:
            return "casts"
    if ends[0] or name not in may_change:
        return None
    if rules == "2024":
        is_able = before.tiled if name == "typecast" else after.tiled and before.dtype == "bf16"
    else:
        is_able = name == "typecast" or {before.dtype, after.dtype} & {"bf16", "f32", "u32", "u16", "si32"}
    return None if is_able else "is beyond the device"


def spell_type(spec, syntax, device):
    sizes = "".join(f"{size}x" for size in spec.shape)
    return f"tensor<{sizes}{spell_element(spec.dtype, syntax)}, {spell_encoding(spec, syntax, device)}>"
