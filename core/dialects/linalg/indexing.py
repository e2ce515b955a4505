"""The operands, indexing maps and iterators of a structured op, whichever way it spells them."""

from functools import lru_cache
from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap

from irlens.core.dialects.linalg.table import ELEMENTWISE, OLD_ELEMENTWISE, ROWS, Row
from irlens.core.ir.assembly.syntax import InvalidOp, check_types, check_yields
from irlens.core.ir.semantics.structured import STRUCTURES, Structured, loop_ranges
from irlens.core.ir.types import shape_of, static_shape
from irlens.core.ir.verbatim import holds
from irlens.core.support.memo import per_object

STRUCTURED = frozenset(
    {*ROWS, *ELEMENTWISE, *OLD_ELEMENTWISE}
    | {f"linalg.{name}" for name in ("generic", "contract", "elementwise", "fill", "copy")}
    | {f"linalg.{name}" for name in ("map", "reduce", "transpose", "broadcast")}
)


def input_count(op: Any) -> int:
    if "operandSegmentSizes" in op.properties:
        return int.from_bytes(op.properties["operandSegmentSizes"].data.data[:4], "little")
    return len(op.operands) // 2 if op.name == "linalg.reduce" else len(op.operands) - 1


@STRUCTURES.register(*STRUCTURED)
def _structure(op: Operation) -> Structured:
    operands, count = (*op._operands,), input_count(op)
    inputs, outputs = operands[:count], operands[count:]
    maps = indexing_maps(op)
    return Structured(op, inputs, outputs, maps, iterators(op, maps), op.regions[0].block)


def indexing_maps(op: Any) -> tuple[AffineMap, ...]:
    if "indexing_maps" in op.properties:
        return _maps_in(op.properties["indexing_maps"])
    return default_maps(op)


@per_object
def _maps_in(array: Any) -> tuple[AffineMap, ...]:
    return tuple(each.data for each in array.data)


def default_maps(op: Any) -> tuple[AffineMap, ...]:
    if row := ROWS.get(op.name):
        return _row_maps(op.name, _per_window(op, "strides", row), _per_window(op, "dilations", row))
    shapes = list(map(static_shape, op.operand_types))
    rank = len(shapes[0 if op.name == "linalg.reduce" else -1] or ())
    everything = _projection(rank, *range(rank))
    if op.name == "linalg.transpose":
        permutation = op.properties["permutation"].get_values()
        return _projection(rank, *[permutation.index(n) for n in range(rank)]), everything
    if op.name in ("linalg.broadcast", "linalg.reduce"):
        left_out = op.properties["dimensions"].get_values()
        rest, count = _projection(rank, *[n for n in range(rank) if n not in left_out]), input_count(op)
        return (
            (rest, everything) if op.name == "linalg.broadcast" else (everything,) * count + (rest,) * count
        )
    return tuple([_projection(rank) if shape is None else everything for shape in shapes])


def iterators(op: Any, maps: tuple[AffineMap, ...] = ()) -> tuple[str, ...]:
    """Giving its indexing maps saves looking them up."""
    if op.name == "linalg.generic":
        return _iterators_in(op.properties["iterator_types"])
    return _iterators_writing((maps or indexing_maps(op))[-1])


@per_object
def _iterators_in(array: Any) -> tuple[str, ...]:
    return tuple(str(each.data.value) for each in array.data)


@per_object
def _iterators_writing(output: AffineMap) -> tuple[str, ...]:
    written = {dim for result in output.results for dim in result.used_dims()}
    return tuple("parallel" if n in written else "reduction" for n in range(output.num_dims))


def check_structured(op: Operation) -> None:
    operands, count = tuple(op._operands), input_count(op)
    if any(static_shape(value.type) is None and holds(value.type) for value in operands):
        raise ValueError("the type of an operand is not known")
    loops = len(iterators(op, maps := indexing_maps(op)))
    if len(maps) != len(operands) or any(map.num_dims != loops for map in maps):
        raise InvalidOp(op, f"needs an indexing map over {loops} loops for each of its operands")
    sizes = loop_ranges(operands, maps)
    for number, (operand, map) in enumerate(zip(operands, maps, strict=True)):
        shape = shape_of(operand)
        if len(shape) != len(map.results):
            raise InvalidOp(
                op, f"needs rank {len(map.results)} for operand {number}, which is {operand.type}"
            )
        for size, result in zip(shape, map.results, strict=True):
            if isinstance(result, AffineDimExpr) and size not in (None, sizes[result.position]):
                problem = f"has {size} in operand {number} where another operand has {sizes[result.position]}"
                raise InvalidOp(op, f"has shapes that do not agree: it {problem}")
    outputs = operands[count:]
    check_types(op, "has the results", op.result_types, [x.type for x in outputs if x.type.name == "tensor"])
    arguments = op.regions[0].block.arg_types
    if len(arguments) != len(operands):
        raise InvalidOp(op, f"has {len(arguments)} block arguments for {len(operands)} operands")
    check_yields(op, "linalg.yield", arguments[count:])


@lru_cache(maxsize=256)
def _projection(rank: int, *loops: int) -> AffineMap:
    return AffineMap(rank, 0, tuple(map(AffineDimExpr, loops)))


def _per_window(op: Any, name: str, row: Row) -> tuple[int, ...]:
    given = op.get_attr_or_prop(name) if row.window else None
    return (1,) * len(row.window) if given is None else tuple(given.get_values())


@lru_cache(maxsize=256)
def _row_maps(name: str, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[AffineMap, ...]:
    return ROWS[name].maps(list(strides), list(dilations))
