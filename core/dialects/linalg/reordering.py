"""Whether a structured op gives the same result when tiles change the order of its iterations."""

from collections.abc import Collection, Mapping
from itertools import combinations

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from irlens.core.ir.building.motion import inputs_of
from irlens.core.ir.semantics.buffer_views import same_view
from irlens.core.ir.semantics.overlap import Overlap, overlaps_itself
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.types import is_buffer

# Ops of one family may update an accumulator in any order. Float sums and products count, as in MLIR.
_FAMILIES = {
    **{f"arith.{name}{kind}": f"add{kind}" for name in ("add", "sub") for kind in "if"},
    **{f"arith.{name}": name for name in ("muli", "mulf", "andi", "ori", "xori")},
    **{f"arith.{end}{kind}": end + kind for end in ("min", "max") for kind in ("si", "ui", "imumf", "numf")},
    "complex.add": "addc",
    "complex.sub": "addc",
    "complex.mul": "mulc",
}


def order_obstacle(model: Structured, sizes: Mapping[int, int]) -> str | None:
    """Why these tile sizes could change the result; as a clause."""
    reordered = [n for n in range(len(model.outputs)) if _is_reordered(model, n, sizes)]
    if not reordered:
        return None
    sources = _accumulators_behind(model)
    for number, value in enumerate(model.yielded):
        seen = sources.get(value, frozenset()).intersection(reordered)
        if number not in reordered and not seen:
            continue
        # The last iteration stays the last, so an output that is only overwritten keeps its value.
        is_overwritten = not seen and _is_plain(model, number)
        if not is_overwritten and (seen != {number} or not _commutes(model, number, sources)):
            return (
                f"the tiles would update output {number} in another order, and its combiner is not known "
                "to be associative and commutative; tile only the first reduction loop"
            )
    return None


def overlap_obstacle(model: Structured, overlap: Overlap) -> str | None:
    """Tiling reorders iterations, which matters where one reads what another writes."""
    operands = zip((*model.inputs, *model.outputs), model.indexing_maps, strict=True)
    buffers = [(n, value, indexing) for n, (value, indexing) in enumerate(operands) if is_buffer(value.type)]
    for (_, first, first_map), (position, second, second_map) in combinations(buffers, 2):
        # Where an element is revisited, the other operand shows its running value.
        is_once = first_map.is_projected_permutation() and len(first_map.results) == first_map.num_dims
        in_step = is_once and first_map == second_map and same_view(first, second)
        if position >= len(model.inputs) and not in_step and overlap.possible(first, second):
            return "an output may overlap another operand, so the order of iterations could matter"
    if any(map(overlaps_itself, model.outputs)):
        return "the strides of an output let two indices name one element"
    loaded = [value for inner in model.body.walk() for value in inner.operands if is_buffer(value.type)]
    written = [output for output in model.outputs if is_buffer(output.type)]
    if any(overlap.possible(value, output) for value in loaded for output in written):
        return "its body loads from a buffer that it may write"
    return None


def partial_value_obstacle(model: Structured, number: int, loops: Collection[int]) -> str | None:
    """Why a tile of that output cannot be computed from only its own part of these loops."""
    for other in _accumulators_behind(model).get(model.yielded[number], ()):
        if not model.output_map(other).used_dims().issuperset(loops):
            return f"it reads the running value of output {other}, which depends on earlier tiles"
    return None


def _is_plain(model: Structured, number: int) -> bool:
    indices = model.output_map(number).results
    return all(isinstance(index, AffineDimExpr) or not index.used_dims() for index in indices)


def _is_reordered(model: Structured, number: int, sizes: Mapping[int, int]) -> bool:
    """Whether a loop that revisits an element is cut while an earlier such loop still runs in each tile."""
    indices, ranges = model.output_map(number).results, model.loop_ranges()
    fixed = {index.position for index in indices if isinstance(index, AffineDimExpr)}
    revisiting = [loop for loop, size in enumerate(ranges) if loop not in fixed and size not in (0, 1)]
    cut = [loop for loop in revisiting if loop in sizes and sizes[loop] < (ranges[loop] or sizes[loop] + 1)]
    return any(loop < max(cut, default=0) and sizes.get(loop) != 1 for loop in revisiting)


def _accumulators_behind(model: Structured) -> dict[SSAValue, frozenset[int]]:
    """For each value of the body, the outputs whose old element it depends on."""
    accumulators = model.body.args[len(model.inputs) :]
    sources: dict[SSAValue, frozenset[int]] = {each: frozenset({n}) for n, each in enumerate(accumulators)}
    for op in model.body.ops:
        behind = frozenset().union(*(sources.get(value, ()) for value in inputs_of(op)))
        sources.update(dict.fromkeys(op.results, behind))
    return sources


def _commutes(model: Structured, number: int, sources: Mapping[SSAValue, frozenset[int]]) -> bool:
    """Whether one chain of ops of one family leads from the accumulator to its new value."""
    value, families = model.yielded[number], set()
    while isinstance(op := value.owner, Operation):
        places = [place for place, each in enumerate(op.operands) if number in sources.get(each, ())]
        if op.name not in _FAMILIES or len(places) != 1 or (".sub" in op.name and places != [0]):
            return False
        families.add(_FAMILIES[op.name])
        value = op.operands[places[0]]
    return len(families) <= 1
