"""IREE's flow dialect: dispatches on tensors at each stage of their forming, and the ops between them."""

import re
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, Region

from irlens.core.dialects.tensor.execute import emit_filled
from irlens.core.ir.attributes import attribute
from irlens.core.ir.opaque import OpaqueOp, op_name
from irlens.core.ir.semantics.nesting import children
from irlens.core.ir.types import is_tensor
from irlens.core.iree.bindings import (
    Binding,
    Grid,
    emit_load,
    emit_store,
    numbered_text,
    result_shape,
    with_sizes,
)
from irlens.core.iree.dialects.util.execute import pass_on
from irlens.core.iree.dispatches.signature import Signature, signature_in
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import CALL_STEPS, OPAQUE_EXECUTION, Code, as_tuple
from irlens.core.simulator.elements import Array, Element, Scalar, declared_shape, element_of
from irlens.core.simulator.emitting import accesses
from irlens.core.simulator.emitting.reshaping import reshape
from irlens.core.simulator.memrefs import Sizes, check_indices, check_sizes, window
from irlens.core.simulator.ownership import shared
from irlens.core.simulator.stop import unsupported

_KEEP_VALUES = ("tensor.tie_shape", "tensor.clone", "tensor.transfer", "tensor.barrier", "tensor.encode")
_AXIS = re.compile(r"\[\s*([012])\s*\]")

OPAQUE_EXECUTION.register(*(f"flow.{each}" for each in (*_KEEP_VALUES, "dispatch.tie_shape")))(pass_on)
OPAQUE_EXECUTION.register("flow.dispatch.workload.ordinal")(pass_on)
OPAQUE_EXECUTION.register("flow.dispatch.tensor.load")(emit_load)
OPAQUE_EXECUTION.register("flow.dispatch.tensor.store")(emit_store)
OPAQUE_EXECUTION.register("flow.tensor.trace")(lambda code, op: None)


@OPAQUE_EXECUTION.register("flow.dispatch.region")
def _region(code: Code, op: Operation) -> None:
    assert isinstance(op, OpaqueOp)
    # The custom form writes the region that counts workgroups first.
    code.region(op.regions[-1 if op.form.pieces else 0], code.names(op.results))


@OPAQUE_EXECUTION.register("flow.dispatch.workgroups")
def _workgroups(code: Code, op: Operation) -> None:
    body, *counting = op.regions
    signature = signature_in(numbered_text(code, op))
    _launch(code, op, signature, code.function(body.block), body, next(iter(counting), None))


@OPAQUE_EXECUTION.register("flow.dispatch")
def _dispatch(code: Code, op: Operation) -> None:
    signature, calls = signature_in(numbered_text(code, op)), code.machine.state(Calls)
    executable, name = calls.symbol(op, SymbolRefAttr(signature.callee[0])), signature.callee[-1]
    parts = [each for outer in children(executable) for each in (outer, *children(outer))]
    named = [each for each in parts if getattr(attribute(each, "sym_name"), "data", None) == name]
    kernel = next((each for each in named if each.name == "func.func" and has_body(each)), None)
    if kernel is None:
        raise unsupported(f"@{name} has no body on tensors")
    counting = next((each.regions[0] for each in named if each is not kernel and has_body(each)), None)
    body = code.bind(lambda *arguments: calls.call(kernel, *arguments))
    _launch(code, op, signature, body, kernel.regions[0], counting)


def _launch(
    code: Code, op: Operation, signature: Signature, function: str, body: Region, counting: Region | None
) -> None:
    """The body takes the arguments, and then a binding for each result that is not tied to one of them."""
    machine, grid = code.machine, code.machine.state(Grid)
    given = [op.operands[each] for each in signature.arguments]
    places: list[int] = []  # of each result among the body's arguments
    fresh, shapes = list[Element](), list[str]()
    for value, result in zip(op.results, signature.results, strict=True):
        if result.tied is None:
            places.append(len(given) + len(fresh))
            fresh.append(element_of(value.type))
        else:
            tied = [n for n, each in enumerate(given) if each is op.operands[result.tied] and n not in places]
            writable = (n for n in tied if "readonly" not in str(body.blocks[0].args[n].type))
            places.append(next(writable, tied[0]))
        sizes = [op.operands[each] for each in result.sizes]
        is_sized = result.type is not None or sizes
        shapes.append(code.tuple_of(with_sizes(declared_shape(value.type), sizes)) if is_sized else "None")
    are_tensors = [is_tensor(each.type) for each in given]

    def own(array: Array) -> Binding:
        return Binding(np.array(array, order="C") if machine.values else array, True)

    def launch(
        run: Callable[..., Any], count: Sizes, arguments: Sequence[Any], *sizes: Sizes | None
    ) -> list[Array]:
        bound = [
            own(each) if number in places else Binding(each, False) if are_tensors[number] else each
            for number, each in enumerate(arguments)
        ]
        new = (shape or () for place, shape in zip(places, sizes, strict=True) if place >= len(given))
        for element, shape in zip(fresh, new, strict=True):
            machine.check_size(shape, element)
            bound.append(own(element.blank(shape)))
        check_sizes(count)
        machine.spend(prod(count) * CALL_STEPS)
        grid.count = (*count, 1, 1, 1)
        for point in np.ndindex(*count):
            grid.id = (*point, 0, 0, 0)
            run(*bound)
        arrays = (bound[place].array for place in places)
        return [
            each if shape is None else reshape(each, shape) for each, shape in zip(arrays, sizes, strict=True)
        ]

    count = "()"  # a body that never asks where it is does all of the work
    if any(op_name(each) == "flow.dispatch.workgroup.id" for each in body.walk()):
        count = code.tuple_of(op.operands[each] for each in signature.workload)
        count = f"{code.function(counting.block)}(*{count})" if counting and counting.blocks else count
    code.call_for_all(op, launch, [function, count, as_tuple(code.kept(op, given)), *shapes])


@OPAQUE_EXECUTION.register("flow.dispatch.workgroup.id", "flow.dispatch.workgroup.count")
def _place_in_grid(code: Code, op: Operation) -> None:
    grid, axis = code.machine.state(Grid), _AXIS.search(numbered_text(code, op))
    if axis is None:
        raise unsupported("its dimension is not 0, 1 or 2")
    part = op_name(op).rpartition(".")[2]
    code.call(op, lambda: getattr(grid, part)[int(axis[1])])


@OPAQUE_EXECUTION.register("flow.tensor.reshape")
def _reshape(code: Code, op: Operation) -> None:
    code.call(op, reshape, [*code.kept(op, op.operands[:1]), result_shape(code, op)])


@OPAQUE_EXECUTION.register("flow.tensor.bitcast")
def bitcast(code: Code, op: Operation) -> None:
    source, target = (element_of(each.type) for each in (op.operands[0], op.results[0]))
    if any(each.bits % 8 or not (each.is_float or each.is_native) for each in (source, target)):
        raise unsupported("irlens does not pack elements of less than a byte")

    def cast(tensor: Array, shape: Sizes) -> Array:
        return reshape(np.ascontiguousarray(tensor).reshape(-1).view(target.dtype), shape)

    code.call(op, cast, [*code.kept(op, op.operands[:1]), result_shape(code, op)])


@OPAQUE_EXECUTION.register("flow.tensor.empty", "flow.tensor.alloca")
def _empty(code: Code, op: Operation) -> None:
    emit_filled(code, op, result_shape(code, op))


@OPAQUE_EXECUTION.register("flow.tensor.splat")
def _splat(code: Code, op: Operation) -> None:
    emit_filled(code, op, result_shape(code, op), code.name(op.operands[0]))


def _rank(op: Operation, operand: int) -> int:
    return len(declared_shape(op.operands[operand].type))


@OPAQUE_EXECUTION.register("flow.tensor.slice")
def _slice(code: Code, op: Operation) -> None:
    def cut(tensor: Array, offsets: Sizes, sizes: Sizes, shape: Sizes) -> Array:
        return reshape(shared(tensor)[window(tensor, offsets, sizes, [1] * tensor.ndim)], shape)

    rank, indices = _rank(op, 0), op.operands[1:]
    lists = map(code.tuple_of, (indices[:rank], indices[rank : 2 * rank]))
    code.call(op, cut, [code.name(op.operands[0]), *lists, result_shape(code, op)])


@OPAQUE_EXECUTION.register("flow.tensor.update")
def _update(code: Code, op: Operation) -> None:
    def update(tile: Array, tensor: Array, offsets: Sizes) -> Array:
        sizes = (*[1] * (tensor.ndim - tile.ndim), *tile.shape)
        place = window(tensor, offsets, sizes, [1] * tensor.ndim)
        if code.machine.values:
            tensor = tensor.copy()
            tensor[place] = tile
        return tensor

    numbered_text(code, op)  # the generic form has its operands in another order
    code.call(op, update, [*code.names(op.operands[:2]), code.tuple_of(op.operands[2:][: _rank(op, 1)])])


@OPAQUE_EXECUTION.register("flow.tensor.load")
def _load(code: Code, op: Operation) -> None:
    accesses.emit_load(code, op, op.operands[0], code.names(op.operands[1:][: _rank(op, 0)]))


@OPAQUE_EXECUTION.register("flow.tensor.store")
def _store(code: Code, op: Operation) -> None:
    def store(value: Scalar, tensor: Array, place: tuple[int, ...]) -> Array:
        check_indices(tensor, place)
        if code.machine.values:
            tensor = tensor.copy()
            tensor[place] = value
        return tensor

    code.call(op, store, [*code.names(op.operands[:2]), code.tuple_of(op.operands[2:][: _rank(op, 1)])])


@OPAQUE_EXECUTION.register("flow.dispatch.workgroup_count_from_slice")
def one_workgroup(code: Code, op: Operation) -> None:
    """Code generation has yet to choose the count, so the body does all of the work."""
    code.assign(code.names(op.results), code.names([1] * len(op.results)))
