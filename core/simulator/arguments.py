"""The values that a run starts with: the user's arrays, and seeded random ones for the rest."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.semantics.domains import ANY, Domain
from irlens.core.ir.types import is_buffer
from irlens.core.ir.verbatim import TextType
from irlens.core.reading.types import compatible
from irlens.core.records.source import InputError
from irlens.core.simulator.code import HANDLES
from irlens.core.simulator.elements import Array, declared_shape, element_of, is_scalar
from irlens.core.simulator.machine import CALLER, Machine
from irlens.core.simulator.random_values import random_values
from irlens.core.simulator.vendors import vendors
from irlens.core.simulator.weights import Weights
from irlens.core.support.op_table import OpTable
from irlens.core.support.phrasing import counted, format_shape

DYNAMIC_SIZE = 16
SIZES_ASSUMED = f"dynamic sizes are taken to be {DYNAMIC_SIZE} where no input gives them"
# By the name of a dialect's type: the tensor that a function makes of such an argument.
HELD_TENSOR = OpTable[Callable[[SSAValue], SSAValue | None]]("execute")


def make_arguments(
    machine: Machine, function: Operation, inputs: Sequence[Array | None], seed: int
) -> list[object]:
    parameters = function.regions[0].blocks[0].args
    if len(inputs) > len(parameters):
        message = (
            f"the function takes {counted(len(parameters), 'argument')}, but {len(inputs)} inputs are given"
        )
        raise InputError.at(machine.program.site(function), message)
    given = [*inputs, *[None] * (len(parameters) - len(inputs))]
    return [
        _argument(machine, function, parameter, array, (seed, place))
        for place, (parameter, array) in enumerate(zip(parameters, given, strict=True))
    ]


def handle_name(type_: Attribute) -> str:
    """`hal.device` for `!hal.device`; nothing for a type whose values are data, or not known."""
    name = type_.data.meaning.removeprefix("!").partition("<")[0] if isinstance(type_, TextType) else ""
    return name if HANDLES.get(name) else ""


def random_input(parameter: SSAValue, seed: Sequence[int], restricted: Mapping[Hashable, Domain]) -> Array:
    """Values that are valid for the program. `restricted` is what `domains` says of its module."""
    type_ = data_type(parameter)
    shape = tuple(DYNAMIC_SIZE if size is None else size for size in declared_shape(type_))
    return random_values(element_of(type_), shape, seed, restricted.get(parameter, ANY))


def data_type(parameter: SSAValue) -> Attribute:
    """Its own, unless it is a handle that the function makes a tensor of."""
    unwrap = HELD_TENSOR.get(handle_name(parameter.type))
    return ((unwrap and unwrap(parameter)) or parameter).type


def _argument(
    machine: Machine, function: Operation, parameter: SSAValue, given: Array | None, seed: tuple[int, int]
) -> object:
    type_ = data_type(parameter)
    if name := handle_name(type_):
        if given is not None:
            machine.report(
                function, f"input {seed[1] + 1} is not used: a !{name} has no contents here", "warning"
            )
        make = HANDLES.get(name)
        assert make is not None
        return make(machine, name)
    element = element_of(type_)
    if given is not None:
        try:
            given = _converted(np.asarray(given), type_)
        except ValueError as error:
            name = machine.program.value_name(parameter)
            message = f"input {seed[1] + 1} does not fit {name} of type {type_}: {error}"
            raise InputError.at(machine.program.site(function), message) from None
        shape = given.shape
    else:
        declared = declared_shape(type_)
        shape = tuple(DYNAMIC_SIZE if size is None else size for size in declared)
        if None in declared:
            machine.report(function, SIZES_ASSUMED)
    machine.check_size(shape, element)
    if given is None and (machine.values or is_scalar(type_)):
        given = random_input(parameter, seed, machine.state(Weights).domains)
    if given is not None and is_scalar(type_):
        return given.item()
    values = np.broadcast_to(given, shape) if given is not None and machine.values else element.blank(shape)
    if not is_buffer(type_):
        held: object = values
        for vendor in vendors():
            held = vendor.argument(machine, function, parameter, held)
        return held
    memref = machine.allocator(function, parameter, type_, CALLER)(shape)
    if machine.values:
        memref.array[...] = values
    return memref


def _converted(given: Array, type_: Attribute) -> Array:
    """Raises ValueError where the array is not one of the type."""
    element = element_of(type_)
    if is_scalar(type_) and given.size == 1:
        given = given.reshape(())
    if not type_.name.startswith("unranked") and not compatible(declared_shape(type_), given.shape):
        raise ValueError(f"its shape is {format_shape(given.shape) or 'that of a scalar'}")
    dtype, wanted = given.dtype.newbyteorder("="), element.dtype
    if dtype == wanted and element.is_native:
        return element.array(given)
    is_as_wide = dtype.itemsize == wanted.itemsize
    if element.is_float:
        # A .npy file has no name for bf16 or f8: they come as raw bytes, or as f32 to be rounded.
        is_foreign = wanted.type.__module__ != "numpy"
        if is_foreign and dtype.kind == "V" and not dtype.names and is_as_wide:
            return given.view(wanted)
        if dtype.kind == "f" and (is_scalar(type_) or (is_foreign and dtype == np.float32)):
            return element.array(given)
    elif dtype.kind in "iubO" and (is_scalar(type_) or element.bits > 64 or is_as_wide):
        half = 1 << (element.bits - 1)
        if given.size and not -half <= int(given.min()) <= int(given.max()) < 2 * half:
            raise ValueError(f"it holds numbers that {element.name} cannot")
        return element.wrap(given)
    raise ValueError(f"its dtype is {dtype}, not {wanted}")
