"""MLIR's syntax for `math`."""

from typing import Any

from xdsl.dialects import arith, math

from irlens.core.dialects.arith.ops import FASTMATH, booleans_like
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.syntax import adopt, define

_TESTS = ("math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
OPS = [
    define("math.erfc", "operand", "result", "fastmath?"),
    *(define(name, "operand", "result", "fastmath?") for name in _TESTS),
]


def _adopt(kind: Any) -> None:
    definition = kind.get_irdl_definition()
    takes_floats = "fastmath" in definition.properties
    operands = ", ".join(f"${n}" for n in range(len(definition.operands)))
    types = "@0, @1" if kind.name == "math.fpowi" else "@0"
    rules: Any = {"*": ("0", booleans_like) if kind.name in _TESTS else "0"}
    syntax = Format(f" {operands}{FASTMATH if takes_floats else ''}{{}} : {types}", rules)
    defaults = {"fastmath": arith.FastMathFlagsAttr("none")}
    adopt(kind, syntax, defaults=defaults)


for _kind in (*math.Math.operations, *OPS):
    _adopt(_kind)
