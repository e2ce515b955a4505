"""The vector dialect. A vector is an array that is never changed."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.tensor.execute import from_elements
from irlens.core.ir.assembly.directives import enum_case, mixed
from irlens.core.ir.attributes import attribute, numbers_of, operand_groups
from irlens.core.simulator.code import EXECUTION, ONLY_MAKES_VALUES, Code
from irlens.core.simulator.elements import (
    Array,
    Element,
    Scalar,
    as_scalar,
    element_of,
    fixed_shape,
    is_scalar,
)
from irlens.core.simulator.emitting.affine_maps import plain_dimension
from irlens.core.simulator.emitting.combiners import Combiner
from irlens.core.simulator.emitting.elementwise import Kernel, elementwise, float_kernel
from irlens.core.simulator.emitting.fused import fused_multiply_add
from irlens.core.simulator.emitting.transfers import emit_read, emit_write, lane_noter
from irlens.core.simulator.memrefs import (
    Shaped,
    Sizes,
    check_index_arrays,
    check_indices,
    contents,
    contents_to_write,
    row_major,
    window,
)
from irlens.core.simulator.printing import emit_print
from irlens.core.simulator.stop import UNKNOWN, unsupported
from irlens.core.simulator.structured.contraction import contract
from irlens.core.simulator.structured.space import Access, loop_sizes

ONLY_MAKES_VALUES.register("vector.*")(True)

Maker = Callable[[Operation, Element, Sizes], Kernel]

EXECUTION.register("vector.from_elements")(from_elements)
EXECUTION.register("vector.print")(emit_print)
elementwise("vector.fma")(lambda op: float_kernel(op, fused_multiply_add))


def _on_values(*names: str) -> Callable[[Maker], Maker]:
    """For ops without effects. The maker is given the result's element type and shape."""

    def register(make: Maker) -> Maker:
        def emit(code: Code, op: Operation) -> None:
            result = op.results[0].type
            element, is_one = element_of(result), is_scalar(result)
            function = make(op, element, fixed_shape(result) or ())

            def run(*values: Array | Scalar) -> Array | Scalar:
                computed = element.array(function(*values))
                return as_scalar(computed) if is_one else computed

            mask = _mask_around(op)
            if code.machine.values:
                code.call(op, run, code.names([*op.operands, *mask]))
            else:
                code.assign(code.names(op.results), [code.bind(UNKNOWN)])

        EXECUTION.register(*names)(emit)
        return make

    return register


def _mask_around(op: Operation) -> Sequence[SSAValue]:
    parent = op.parent_op()
    return parent.operands[:1] if parent and parent.name == "vector.mask" else ()


@EXECUTION.register("vector.mask")
def _mask(code: Code, op: Operation) -> None:
    """The op inside finds the mask by itself."""
    code.region(op.regions[0], code.names(op.results))
    if len(op.operands) > 1 and code.machine.values:
        code.call(op, np.where, code.names([op.operands[0], op.results[0], op.operands[1]]))


def _enabled(code: Code, op: Operation, own: SSAValue) -> str:
    return " & ".join(code.names([own, *_mask_around(op)])) if code.machine.values else code.name(own)


@EXECUTION.register("vector.transfer_read", "vector.transfer_write")
def _transfer(code: Code, op: Operation) -> None:
    groups = operand_groups(op)
    axes = [plain_dimension(result) for result in attribute(op, "permutation_map").data.results]
    promised = [bool(each) for each in numbers_of(op, "in_bounds")] or [False] * len(axes)
    # A mask's axes are in the order of the memref's dimensions, without the broadcast ones.
    real = sorted(axis for axis in axes if axis is not None)
    order = [real.index(axis) for axis in axes if axis is not None]
    spread = tuple(None if axis is None else slice(None) for axis in axes)
    mask = "True"
    for value in (*groups[3], *_mask_around(op)):
        turn = code.bind(lambda lanes: lanes.transpose(order)[spread] if order else lanes.all())
        mask = f"{turn}({code.name(value)})"
    if op.name == "vector.transfer_read":
        (source,), indices, (padding,), _ = groups
        emit_read(code, op, source, code.names(indices), axes, promised, mask, code.name(padding))
    else:
        _, (target,), indices, _ = groups
        emit_write(code, op, target, code.names(indices), axes, promised, mask)


@EXECUTION.register("vector.load")
def _load(code: Code, op: Operation) -> None:
    emit_read(code, op, op.operands[0], code.names(op.operands[1:]))


@EXECUTION.register("vector.store")
def _store(code: Code, op: Operation) -> None:
    emit_write(code, op, op.operands[1], code.names(op.operands[2:]))


@EXECUTION.register("vector.maskedload")
def _masked_load(code: Code, op: Operation) -> None:
    *indices, mask, otherwise = code.names(op.operands[1:])
    emit_read(code, op, op.operands[0], indices, mask=mask, otherwise=otherwise)


@EXECUTION.register("vector.maskedstore")
def _masked_store(code: Code, op: Operation) -> None:
    *indices, mask = code.names(op.operands[1:-1])
    emit_write(code, op, op.operands[0], indices, mask=mask, vector=op.operands[-1])


def _scattered(value: Shaped, start: Sizes, steps: Array, mask: Array) -> tuple[Array, ...]:
    """The indices of the enabled lanes, which count on through the elements in row-major order."""
    places = np.dot(start, row_major(value.shape)) + steps[mask].astype(np.int64)
    check_index_arrays(contents(value).reshape(-1), [places])
    return np.unravel_index(places, value.shape)


@EXECUTION.register("vector.gather")
def _gather(code: Code, op: Operation) -> None:
    base, *indices, steps, mask, otherwise = op.operands
    has_values, note = code.machine.values, lane_noter(code, op, writes=False)

    def gather(value: Shaped, start: Sizes, lanes: Array, enabled: Array, filler: Array) -> Array:
        array, vector = contents(value), filler.copy()
        if has_values:
            places = _scattered(value, start, lanes, enabled)
            vector[enabled] = array[places]
            note(value, places)
        return vector

    lanes = [code.name(steps), _enabled(code, op, mask), code.name(otherwise)]
    code.call(op, gather, [code.name(base), code.tuple_of(indices), *lanes])


@EXECUTION.register("vector.scatter")
def _scatter(code: Code, op: Operation) -> None:
    base, *indices, steps, mask, stored = op.operands
    has_values, note = code.machine.values, lane_noter(code, op, writes=True)

    def scatter(value: Shaped, start: Sizes, lanes: Array, enabled: Array, vector: Array) -> Array:
        array = contents_to_write(value)
        if has_values:
            places = _scattered(value, start, lanes, enabled)
            array[places] = vector[enabled]
            note(value, places)
        return array

    target = code.overwritten(op, base) if op.results and has_values else code.name(base)
    lanes = [code.name(steps), _enabled(code, op, mask), code.name(stored)]
    code.call(op, scatter, [target, code.tuple_of(indices), *lanes])


@EXECUTION.register("vector.to_elements")
def _to_elements(code: Code, op: Operation) -> None:
    def split(vector: Array) -> list[Scalar]:
        return list(map(as_scalar, vector.ravel())) if code.machine.values else [UNKNOWN] * len(op.results)

    code.call_for_all(op, split, code.names(op.operands))


_on_values("vector.broadcast", "vector.splat")(
    lambda op, _, shape: lambda value: np.broadcast_to(value, shape)
)
_on_values("vector.shape_cast")(lambda op, _, shape: lambda vector: vector.reshape(shape))
_on_values("vector.step")(lambda op, _, shape: lambda: np.arange(shape[0]))
_on_values("vector.interleave")(lambda op, _, shape: lambda *pair: np.stack(pair, -1).reshape(shape))


@_on_values("vector.transpose")
def _transpose(op: Operation, element: Element, shape: Sizes) -> Kernel:
    order = numbers_of(op, "permutation")
    return lambda vector: vector.transpose(order)


@_on_values("vector.bitcast")
def _bitcast(op: Operation, element: Element, shape: Sizes) -> Kernel:
    if not (element.is_native and element_of(op.operands[0].type).is_native):
        raise unsupported("its elements are not whole bytes")
    return lambda vector: np.ascontiguousarray(vector).view(element.dtype).reshape(shape)


@_on_values("vector.shuffle")
def _shuffle(op: Operation, element: Element, shape: Sizes) -> Kernel:
    chosen = numbers_of(op, "mask")  # -1 is poison, which is put last
    return lambda *pair: np.concatenate([*map(np.atleast_1d, pair), element.blank([1, *shape[1:]])])[chosen]


@_on_values("vector.create_mask", "vector.constant_mask")
def _create_mask(op: Operation, element: Element, shape: Sizes) -> Kernel:
    constant = numbers_of(op, "mask_dim_sizes")

    def create(*ends: int) -> Array:
        mask = np.zeros(shape or 1, bool)
        mask[tuple(slice(max(0, end)) for end in ends or constant)] = True
        return mask.reshape(shape)

    return create


def _position(op: Operation, vector: Array, dynamic: Sequence[Any]) -> tuple[Any, ...]:
    place: list[Any] = [*mixed(attribute(op, "static_position"), dynamic)]
    check_indices(vector, place + [0] * (vector.ndim - len(place)))
    return (*place, ...)


@_on_values("vector.extract")
def _extract(op: Operation, element: Element, shape: Sizes) -> Kernel:
    return lambda vector, *dynamic: vector[_position(op, vector, dynamic)].reshape(shape)


@_on_values("vector.insert")
def _insert(op: Operation, element: Element, shape: Sizes) -> Kernel:
    def insert(value: Array | Scalar, vector: Array, *dynamic: int) -> Array:
        result = vector.copy()
        result[_position(op, vector, dynamic)] = value
        return result

    return insert


@_on_values("vector.extract_strided_slice")
def _extract_slice(op: Operation, element: Element, shape: Sizes) -> Kernel:
    offsets = numbers_of(op, "offsets")
    offsets += [0] * (len(shape) - len(offsets))
    return lambda vector: vector[window(vector, offsets, shape, [1] * len(shape))]


@_on_values("vector.insert_strided_slice")
def _insert_slice(op: Operation, element: Element, shape: Sizes) -> Kernel:
    offsets = numbers_of(op, "offsets")

    def insert(tile: Array, vector: Array) -> Array:
        result, sizes = vector.copy(), [1] * (vector.ndim - tile.ndim) + list(tile.shape)
        result[window(vector, offsets, sizes, [1] * vector.ndim)] = tile
        return result

    return insert


def _combiner(op: Operation, element: Element) -> Combiner:
    kind = attribute(op, "kind")
    return Combiner(enum_case(kind) if kind else "add", element)


def _fold(
    combiner: Combiner, start: Array | Scalar, terms: Array, axes: tuple[int, ...], mask: Sequence[Array]
) -> Array:
    kept = [1 if axis in axes else size for axis, size in enumerate(terms.shape)]
    terms = np.where(mask[0], terms, combiner.identity) if mask else terms
    return combiner.reduce(combiner.element.array(start).reshape(kept), terms, axes)


@_on_values("vector.reduction", "vector.multi_reduction")
def _reduction(op: Operation, element: Element, shape: Sizes) -> Kernel:
    combiner, has_start = _combiner(op, element), len(op.operands) > 1
    axes = (0,) if op.name == "vector.reduction" else tuple(numbers_of(op, "reduction_dims"))

    def reduce(vector: Array, *rest: Any) -> Array:
        # LLVM starts a sum at +0, where the identity is -0.
        start = rest[0] if has_start else 0 if combiner.kind == "add" else combiner.identity
        return _fold(combiner, start, np.atleast_1d(vector), axes, rest[has_start:]).reshape(shape)

    return reduce


@_on_values("vector.outerproduct")
def _outer_product(op: Operation, element: Element, shape: Sizes) -> Kernel:
    combiner, multiplier = _combiner(op, element), Combiner("mul", element)

    def outer(
        left: Array, right: Array | Scalar, total: Array | None = None, mask: Array | bool = True
    ) -> Array:
        product = multiplier.combine(left[:, None] if len(shape) == 2 else left, element.array(right))
        return product if total is None else np.where(mask, combiner.combine(total, product), total)

    return outer


@_on_values("vector.contract")
def _contract(op: Operation, element: Element, shape: Sizes) -> Kernel:
    maps = [each.data for each in attribute(op, "indexing_maps")]
    accesses, combiner = [Access(each) for each in maps], _combiner(op, element)
    axes = tuple(loop for loop in range(maps[0].num_dims) if loop not in accesses[2].used)

    def run(left: Array, right: Array, start: Array | Scalar, *mask: Array) -> Array:
        arrays = [element.array(left), element.array(right), element.array(start).copy()]
        sizes = loop_sizes(accesses, arrays, maps[0].num_dims)
        first, second, total = (each.view(array, sizes) for each, array in zip(accesses, arrays, strict=True))
        if combiner.kind == "add" and not combiner.rounds_often and not mask:
            total[...] = combiner.combine(total, contract(first, second, axes, sizes, element))
        else:
            total[...] = _fold(combiner, total, Combiner("mul", element).combine(first, second), axes, mask)
        return arrays[2]

    return run
