"""The ub dialect. Poison is what unwritten memory holds."""

from xdsl.ir import Operation

from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import element_of, fixed_shape, is_scalar
from irlens.core.simulator.stop import Stop, unsupported


@EXECUTION.register("ub.poison")
def _poison(code: Code, op: Operation) -> None:
    type_ = op.results[0].type
    element, shape = element_of(type_), fixed_shape(type_)
    if shape is None:
        raise unsupported("its shape is not known")
    value = element.unwritten.item() if is_scalar(type_) else element.blank(shape)
    code.line(f"{code.name(op.results[0])} = {code.bind(value)}")


@EXECUTION.register("ub.unreachable")
def _unreachable(code: Code, op: Operation) -> None:
    raise Stop("undefined", "was reached")
