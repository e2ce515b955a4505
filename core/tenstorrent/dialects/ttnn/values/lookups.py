"""Ops that read or write elements by index, or find their indices."""

from typing import Any

import numpy as np

from irlens.core.simulator.elements import Array
from irlens.core.simulator.memrefs import check_index_arrays
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened

_COMBINERS: dict[str, np.ufunc] = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


@kernel("embedding")
def _embedding(call: Call, indices: Array, table: Array) -> Array:
    rows, table = widened(indices).astype(np.int64), table.reshape(-1, table.shape[-1])
    check_index_arrays(table[:, 0], [rows])
    return table[rows]


def _along(call: Call, x: Array, indices: Array) -> tuple[Array, ...]:
    """The places that `indices` name along `dim`. On the other axes each keeps its own."""
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[call.value("dim")] = widened(indices).astype(np.int64)
    check_index_arrays(x, places)
    return tuple(places)


@kernel("gather")
def _gather(call: Call, x: Array, indices: Array) -> Array:
    """Torch's gather. Until 2026 TTIR's was StableHLO's, which takes slices and clamps their starts."""
    if call.has("dim"):
        return x[_along(call, x, indices)]
    if call.integers("operand_batching_dims", []):
        raise unsupported("it has batching dimensions")
    sizes, offsets, mapped = (call.integers(key) for key in ("slice_sizes", "offset_dims", "start_index_map"))
    starts, vector = widened(indices).astype(np.int64), call.value("index_vector_dim")
    starts = np.moveaxis(starts, vector, 0) if vector < starts.ndim else starts[None]
    starts, grid = np.expand_dims(starts, [axis + 1 for axis in offsets]), np.indices(call.shape, sparse=True)
    kept = [axis for axis in range(x.ndim) if axis not in call.integers("collapsed_slice_dims", [])]
    places: list[Any] = [0] * x.ndim
    for axis, offset in zip(kept, offsets, strict=True):
        places[axis] = grid[offset]
    for axis, start in zip(mapped, starts, strict=True):
        places[axis] = places[axis] + np.clip(start, 0, x.shape[axis] - sizes[axis])
    return np.asarray(x[tuple(places)])


@kernel("scatter")
def _scatter(call: Call, x: Array, indices: Array, updates: Array) -> Array:
    if not call.has("dim"):
        raise unsupported("irlens computes only the scatter that has a 'dim'")
    how = call.text("scatter_reduce_type").partition("<")[2].strip("> ")
    places, result = _along(call, x, indices), widened(x).copy()
    updates = widened(updates)[tuple(map(slice, indices.shape))]
    if how in _COMBINERS:
        _COMBINERS[how].at(result, places, updates)
    elif how in ("", "invalid"):
        result[places] = updates
    else:
        raise unsupported(f"irlens does not know the reduction '{how[:40]}'")
    return result


@kernel("sort", "topk")
def _sort(call: Call, x: Array) -> Any:
    """Values and their indices. Equal values keep their order."""
    axis, keys = call.value("dim", -1), widened(x)
    descends = call.value("largest", 1) if call.name.endswith("topk") else call.value("descending", 0)
    order = np.argsort(-keys if descends else keys, axis, kind="stable")
    order = order.take(range(call.value("k", x.shape[axis])), axis)
    return np.take_along_axis(x, order, axis), order
