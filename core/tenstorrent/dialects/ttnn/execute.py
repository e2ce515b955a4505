"""TTNN."""

from xdsl.ir import Operation

from irlens.core.ir.attributes import attribute, numbers_of
from irlens.core.simulator.calls import Calls, has_body, result_types
from irlens.core.simulator.code import EXECUTION, HANDLES, OPAQUE_EXECUTION, Code
from irlens.core.tenstorrent.dialects.ttnn import memory, values  # noqa: F401
from irlens.core.tenstorrent.ops import DEALLOCATIONS, IN_PLACE, LAYOUT_OPS
from irlens.core.tenstorrent.runtime.operations import Computation, Conversion
from irlens.core.tenstorrent.runtime.runtime import Runtime
from irlens.core.tenstorrent.runtime.tensors import Held, Tensor

HANDLES.register("ttnn.device")(lambda machine, _: machine.device)


@EXECUTION.register("ttnn.*")
@OPAQUE_EXECUTION.register("ttnn.*")
def tensor_op(code: Code, op: Operation) -> None:
    prepared = (Conversion if op.name in LAYOUT_OPS else Computation)(code.machine.state(Runtime), op)
    operands = code.names(prepared.operands)
    if op.name in IN_PLACE and operands and not op.results:  # a plain array cannot be changed in place
        code.line(f"{operands[0]} = {code.bind(prepared)}({', '.join(operands)})")
    else:
        code.call(op, prepared, operands)


@EXECUTION.register("ttnn.get_device")
def _get_device(code: Code, op: Operation) -> None:
    code.call(op, lambda: code.machine.device, [])


@EXECUTION.register("ttnn.capture_or_execute_trace")
def _capture_trace(code: Code, op: Operation) -> None:
    """A first run, which captures. The callee ends with the results, after other buffers that stay."""
    machine, reference = code.machine, attribute(op, "capture_callee")
    runtime, calls = machine.state(Runtime), machine.state(Calls)
    callee = calls.symbol(op, reference) if reference and not machine.values else None
    given = op.operands[1:]
    if not (
        callee
        and has_body(callee)
        and callee.regions[0].blocks[0].arg_types == tuple(each.type for each in given)
        and tuple(result_types(callee))[-len(op.results) :] == op.result_types
    ):
        tensor_op(code, op)
        return

    def capture(*arguments: Held) -> list[Held]:
        kept = calls.call(callee, *arguments)
        for each in kept:
            runtime.keep(each)
        return runtime.lend(op, kept[len(kept) - len(op.results) :])

    code.call_for_all(op, capture, code.names(given))


@EXECUTION.register(*DEALLOCATIONS)
def _deallocate(code: Code, op: Operation) -> None:
    runtime = code.machine.state(Runtime)
    maker, force = runtime.maker(op), bool(numbers_of(op, "force"))

    def deallocate(tensor: Held) -> None:
        if isinstance(tensor, Tensor):
            runtime.release(maker, tensor, force)

    code.call(op, deallocate, [code.name(op.operands[0])])
