"""Tensor types and layout attributes as text, in the syntax of a given period."""

from math import prod

from irlens.core.records.device import Device
from irlens.core.support.rounding import ceil_div
from irlens.core.tenstorrent.dtypes import DType
from irlens.core.tenstorrent.layout import TILE, Place, TensorSpec
from irlens.core.tenstorrent.sizes import core_ranges
from irlens.core.tenstorrent.syntax import Syntax


def spell_element(dtype: DType, syntax: Syntax) -> str:
    return dtype.scalar or _tile_type(dtype, syntax)


def _tile_type(dtype: DType, syntax: Syntax) -> str:
    return f"!{syntax.core}.tile<{TILE}x{TILE}, {dtype}>"


def spell_buffer(buffer: str, syntax: Syntax) -> str:
    if syntax.encoding == "tt.layout":
        return f"#tt.memory_space<{buffer.removesuffix('_memory')}>"
    return f"#ttnn.buffer_type<{buffer}>"


def spell_encoding(spec: TensorSpec, syntax: Syntax, device: Device) -> str:
    grid, shard = _grid_and_shard(spec, syntax, device)
    element = _tile_type(spec.dtype, syntax) if spec.tiled else spell_element(spec.dtype, syntax)
    fields = [
        _flattening(spec),
        *(["undef"] if syntax.encoding == "tt.layout" else []),
        f"<{grid[0]}x{grid[1]}>",
        f"memref<{shard[0]}x{shard[1]}x{element}, {spell_buffer(spec.memory.buffer, syntax)}>",
    ]
    if kind := spec.memory.kind:
        fields.append(f"<{kind}>" if syntax.encoding == "ttnn_layout" else kind)
    if spec.memory.is_sharded and syntax.has_core_ranges:
        fields.append(f"core_ranges = {_core_range_set(spec, device)}")
    return f"#{'tt.layout' if syntax.encoding == 'tt.layout' else 'ttnn.ttnn_layout'}<{', '.join(fields)}>"


def _grid_and_shard(
    spec: TensorSpec, syntax: Syntax, device: Device
) -> tuple[tuple[int, int], tuple[int, int]]:
    """As the encoding has them: the shard counts tiles if the tensor is tiled."""
    rows, columns = (ceil_div(size, TILE if spec.tiled else 1) for size in spec.shard)
    if spec.place is Place.L1 and spec.memory.kind == "interleaved" and not syntax.types_lie:
        return (device.rows, device.columns), (1, ceil_div(rows * columns, device.core_count))
    return spec.memory.grid, (rows, columns)


def _flattening(spec: TensorSpec) -> str:
    rank, shape = len(spec.shape), spec.padded_shape
    strides = [prod(shape[axis + 1 : -1]) for axis in range(rank - 1)]
    terms = [f"d{axis}" if stride == 1 else f"d{axis} * {stride}" for axis, stride in enumerate(strides)]
    inputs = ", ".join(f"d{axis}" for axis in range(rank))
    return f"({inputs}) -> ({' + '.join(terms) or 0}, {f'd{rank - 1}' if rank else 0})"


def _core_range_set(spec: TensorSpec, device: Device) -> str:
    ranges = (f"#ttnn.core_range<({a.x},{a.y}), ({b.x},{b.y})>" for a, b in core_ranges(spec, device))
    return f"<[{', '.join(ranges)}]>"


def spell_request(spec: TensorSpec, syntax: Syntax, device: Device) -> dict[str, str]:
    """The attributes with which an op asks for `spec`."""
    return {
        "dtype": f"#{syntax.core}.supportedDataTypes<{spec.dtype}>",
        "layout": f"#ttnn.layout<{'tile' if spec.tiled else 'row_major'}>",
        "memory_config": f"#ttnn.memory_config<{', '.join(_memory_fields(spec, syntax, device))}>",
    }


def _memory_fields(spec: TensorSpec, syntax: Syntax, device: Device) -> list[str]:
    memory, (rows, columns) = spec.memory, _grid_and_shard(spec, syntax, device)[1]
    if syntax.memory_config == "kind first":
        return [f"<{memory.kind or 'none'}>", f"<{memory.buffer}>", f"<<{rows}x{columns}>>"]
    buffer, kind = spell_buffer(memory.buffer, syntax), [f"<{memory.kind}>"] if memory.kind else []
    if syntax.memory_config == "shard shape":
        return [buffer, f"<<{rows}x{columns}>>", *kind]
    if not memory.is_sharded:
        return [buffer, *kind]
    order, (rows, columns) = "col_major" if memory.column_major else "row_major", spec.shard
    shard = f"#ttnn.shard_spec<{_core_range_set(spec, device)}, <{rows}x{columns}>, <{order}>>"
    return [buffer, *kind, shard]
