"""The scalar bodies that named structured ops leave unwritten."""

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.linalg.ops import YieldOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from irlens.core.dialects.linalg.table import ELEMENTWISE, OLD_ELEMENTWISE, ROWS
from irlens.core.ir.assembly.directives import enum_case
from irlens.core.ir.context import op_class

# For floats, for integers and for i1.
_BINARY = {
    "add": ("arith.addf", "arith.addi", "arith.ori"),
    "sub": ("arith.subf", "arith.subi", "arith.subi"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi"),
    "div": ("arith.divf", "arith.divsi", "arith.divsi"),
    "div_unsigned": ("arith.divf", "arith.divui", "arith.divui"),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": ("arith.maximumf", "arith.maxui", "arith.maxui"),
    "min_unsigned": ("arith.minimumf", "arith.minui", "arith.minui"),
}
_OTHERS = {"abs": "math.absf", "negf": "arith.negf", "select": "arith.select"}


def element_or_self(type: Any) -> Attribute:
    return type.element_type if isinstance(type, builtin.TensorType | builtin.MemRefType) else type  # type: ignore[no-any-return]


class Payload:
    """Builds a body whose arguments are the elements of the given operands."""

    def __init__(self, operands: Sequence[SSAValue]) -> None:
        self.block = Block(arg_types=[element_or_self(operand.type) for operand in operands])

    def emit(
        self, name: str, operands: Sequence[SSAValue], type: Attribute, **properties: Attribute
    ) -> SSAValue:
        op: Operation = op_class(name).create(operands=operands, result_types=[type], properties=properties)
        self._add(op)
        return op.results[0]

    def finish(self, result: SSAValue) -> Region:
        self._add(YieldOp.create(operands=[result]))
        return Region(self.block)

    def _add(self, op: Operation) -> None:
        if op.parent:  # the `ImplicitBuilder` of a pass that makes the named op has taken it
            op.parent.detach_op(op)
        self.block.add_op(op)

    def cast(self, value: SSAValue, is_unsigned: bool = False) -> SSAValue:
        """To the type of the output's elements."""
        source: Any = value.type
        target: Any = self.block.args[-1].type
        if source == target:
            return value
        sign = "u" if is_unsigned else "s"
        from_float, to_float = (isinstance(each, builtin.AnyFloat) for each in (source, target))
        if isinstance(source, builtin.IndexType) or isinstance(target, builtin.IndexType):
            name = "index_cast"
        elif from_float != to_float:
            name = f"fpto{sign}i" if from_float else f"{sign}itofp"
        elif source.bitwidth == target.bitwidth:
            raise ValueError(f"there is no cast from {source} to {target}")
        elif source.bitwidth < target.bitwidth:
            name = "extf" if from_float else f"ext{sign}i"
        else:
            name = "truncf" if from_float else "trunci"
        return self.emit(f"arith.{name}", [value], target)

    def apply(self, function: str, *operands: SSAValue) -> SSAValue:
        type: Any = operands[-1].type
        if function == "square":
            return self.apply("mul", *operands, *operands)
        if function == "reciprocal":
            one = self.emit("arith.constant", [], type, value=builtin.FloatAttr(1.0, type))
            return self.apply("div", one, *operands)
        if function not in _BINARY:
            return self.emit(_OTHERS.get(function, f"math.{function}"), operands, type)
        if isinstance(type, builtin.ComplexType):
            return self.emit(f"complex.{function}", operands, type)
        column = 0 if isinstance(type, builtin.AnyFloat) else 2 if type == builtin.i1 else 1
        return self.emit(_BINARY[function][column], operands, type)


def payload_of(name: str, operands: Sequence[SSAValue], properties: Mapping[str, Attribute]) -> Region:
    body = Payload(operands)
    *inputs, output = body.block.args
    is_unsigned = "cast" in properties and enum_case(properties["cast"]) == "cast_unsigned"
    kind = ROWS[name].payload if name in ROWS else "mac" if name == "linalg.contract" else None
    if name in ELEMENTWISE or name == "linalg.elementwise":
        return body.finish(body.apply(ELEMENTWISE.get(name) or enum_case(properties["kind"]), *inputs))
    if name in OLD_ELEMENTWISE:
        function = enum_case(properties["fun"]) if "fun" in properties else OLD_ELEMENTWISE[name]
        return body.finish(body.apply(function, *[body.cast(each, is_unsigned) for each in inputs]))
    if kind is None:  # fill, copy, transpose and broadcast
        return body.finish(body.cast(inputs[0], is_unsigned))
    if kind == "mac":
        factors = [body.cast(each, is_unsigned) for each in inputs]
    elif kind == "quantized":
        factors = [body.apply("sub", body.cast(inputs[n]), body.cast(inputs[n + 2])) for n in (0, 1)]
    else:
        return body.finish(body.apply(kind, output, body.cast(inputs[0], kind.endswith("_unsigned"))))
    return body.finish(body.apply("add", output, body.apply("mul", *factors)))
