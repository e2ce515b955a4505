"""The types that math's ops take."""

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import Problems, Type, castable_shapes, rule, typed

typed("math.*", "floats ->")
typed("math.absi math.ctlz math.cttz math.ctpop math.ipowi", "ints|indices ->")


@rule("math.fpowi", "floats ints|indices ->")
def _power(op: Operation, base: Type, exponent: Type, result: Type) -> Problems:
    yield from castable_shapes(base, exponent)
