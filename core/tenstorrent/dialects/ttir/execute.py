"""TTIR. Its tensors take device memory once they have a layout."""

from xdsl.ir import Operation

from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.tenstorrent.ops import LAYOUT_OPS
from irlens.core.tenstorrent.runtime.operations import Computation, Conversion
from irlens.core.tenstorrent.runtime.runtime import Runtime


@EXECUTION.register("ttir.*")
def tensor_op(code: Code, op: Operation) -> None:
    prepared = (Conversion if op.name in LAYOUT_OPS else Computation)(code.machine.state(Runtime), op)
    code.call(op, prepared, code.names(prepared.operands))
