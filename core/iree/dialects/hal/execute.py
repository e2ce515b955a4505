"""IREE's hal dialect. Devices answer queries and create executables; work sent to them is not executed."""

from math import prod

from xdsl.ir import Operation

from irlens.core.ir.attributes import attribute
from irlens.core.ir.opaque import op_name
from irlens.core.iree.abi import dimension_asked, imported, is_buffer_view
from irlens.core.iree.conditions import asked_by
from irlens.core.iree.dialects.hal.ops import create_operands
from irlens.core.iree.inventory import referenced
from irlens.core.iree.platform import answer
from irlens.core.iree.runtime import Runtime, physical
from irlens.core.reading.types import compatible
from irlens.core.simulator.arguments import HELD_TENSOR
from irlens.core.simulator.code import EXECUTION, HANDLES, OPAQUE_EXECUTION, Code
from irlens.core.simulator.elements import Array, Scalar, declared_shape, element_of, is_scalar, read_constant
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import Stop, Unknown, unsupported
from irlens.core.support.phrasing import format_shape


@EXECUTION.register("hal.devices.count")
def _count(code: Code, op: Operation) -> None:
    code.assign(code.names(op.results), code.names([len(code.machine.state(Runtime).platform)]))


@EXECUTION.register("hal.devices.get")
def _get(code: Code, op: Operation) -> None:
    platform = code.machine.state(Runtime).platform
    code.call(op, lambda number: platform[number] if 0 <= number < len(platform) else None)


@EXECUTION.register("hal.device.query")
def _query(code: Code, op: Operation) -> None:
    asked, element, default = asked_by(op), element_of(op.results[1].type), attribute(op, "default_value")
    otherwise = (0, 0) if default is None else (1, read_constant(default))  # a default counts as an answer

    def query(device: object) -> tuple[int, Scalar]:
        value = answer(physical(device), *asked)
        if value is None:
            return otherwise
        return 1, (element.array(value) if element.is_float else element.wrap(int(value))).item()

    code.call(op, query)


@EXECUTION.register("hal.executable.create")
def _create(code: Code, op: Operation) -> None:
    runtime, target = code.machine.state(Runtime), attribute(op, "executable_target")
    names = target.root_reference.data, "::@".join(each.data for each in target.nested_references)
    device, _, constants = create_operands(op)
    operands = [code.name(device), code.tuple_of(constants)]
    code.call(op, lambda device, values: runtime.create(op, device, *names, values), operands)


@EXECUTION.register("hal.executable.lookup")
def _lookup(code: Code, op: Operation) -> None:
    runtime, name = code.machine.state(Runtime), referenced(op, "executable")
    code.call(op, lambda device: runtime.look_up(op, device, name))


@OPAQUE_EXECUTION.register("hal.tensor.import")
def _import(code: Code, op: Operation) -> None:
    """A buffer view is the array itself. Work runs in order, so there is no fence to wait for."""
    view, type_ = next(filter(is_buffer_view, op.operands), None), op.results[0].type
    if view is None:
        raise unsupported("irlens imports only a !hal.buffer_view")
    element, declared = element_of(type_), declared_shape(type_)

    def import_(array: Array | Unknown) -> Array:
        if isinstance(array, Unknown):
            array.refuse()
        if array.dtype.itemsize != element.dtype.itemsize:
            raise Stop("assertion", f"is given elements of {array.dtype}, not of {element.name}")
        if not compatible(declared, array.shape):
            if None in declared or prod(size or 0 for size in declared) != array.size:
                raise Stop("assertion", f"is given a buffer view of {format_shape(array.shape)}")
            array = array.reshape([size or 0 for size in declared])
        return array.view(element.dtype)

    code.call(op, import_, code.kept(op, [view]))


@OPAQUE_EXECUTION.register("hal.tensor.export", "hal.tensor.barrier", "hal.tensor.alias")
def _pass_on(code: Code, op: Operation) -> None:
    tensors = [each for each in op.operands if not str(each.type).startswith("!hal.")]
    code.assign(code.names(op.results), code.kept(op, tensors[: len(op.results)]))


@OPAQUE_EXECUTION.register("hal.buffer_view.dim")
def _dim(code: Code, op: Operation) -> None:
    axis = dimension_asked(op)
    code.call(op, lambda view: view if isinstance(view, Unknown) else view.shape[axis])


@OPAQUE_EXECUTION.register("hal.*")
def leave_out(code: Code, op: Operation) -> None:
    """Buffers, fences and command buffers. Their results can be passed around, but not looked at."""
    name = op_name(op)
    if op.regions or op.successors or not all(is_scalar(each.type) for each in (*op.operands, *op.results)):
        raise unsupported("irlens has no definition of it")
    if ".dispatch" in name or ".execute" in name:
        code.machine.report(code.machine.program.module, "dispatches are not executed")
    result = code.bind(Unknown(f"depends on the result of {name}, which irlens does not simulate"))
    code.assign(code.names(op.results), [result] * len(op.results))


HELD_TENSOR.register("hal.buffer_view")(imported)


@HANDLES.register("hal.*")
def _handle(machine: Machine, name: str) -> object:
    return Unknown(f"depends on the contents of a !{name}, which irlens does not simulate")


@HANDLES.register("hal.device")
def _first_device(machine: Machine, name: str) -> object:
    return next(iter(machine.state(Runtime).platform), None)
