"""TTNN."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.semantics.execution.ttir import tensor_op
from irlens.core.simulator.attributes import attribute, numbers
from irlens.core.simulator.code import EXECUTION, HANDLES, OPAQUE_EXECUTION, Code
from irlens.core.simulator.tenstorrent.runtime import Runtime
from irlens.core.simulator.tenstorrent.tensors import Tensor
from irlens.core.tenstorrent.ops import DEALLOCATIONS

EXECUTION.register("ttnn.*")(tensor_op)
OPAQUE_EXECUTION.register("ttnn.*")(tensor_op)
HANDLES.register("ttnn.device")(lambda machine, _: machine.device)


@EXECUTION.register("ttnn.get_device")
def _get_device(code: Code, op: Operation) -> None:
    code.call(op, lambda: code.machine.device, [])


@EXECUTION.register(*DEALLOCATIONS)
def _deallocate(code: Code, op: Operation) -> None:
    runtime = code.machine.state(Runtime)
    maker, force = runtime.maker(op), bool(numbers(attribute(op, "force")))

    def deallocate(tensor: Any) -> None:
        if isinstance(tensor, Tensor):
            runtime.release(maker, tensor, force)

    code.call(op, deallocate, [code.name(op.operands[0])])
