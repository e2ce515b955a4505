"""MLIR's syntax for `arith`, with its flags and predicates."""

import re
from typing import Any

from xdsl.dialects import arith, builtin
from xdsl.ir import Attribute, Operation

from irlens.core.ir.assembly.directives import keywords
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import (
    RENAMED,
    Check,
    Custom,
    Syntax,
    adopt,
    assemble,
    check_types,
    define,
)
from irlens.core.ir.verbatim import TextAttr

FASTMATH = "(? fastmath$fastmath:#arith.fastmath?)"
_OVERFLOW = "(? overflow$overflowFlags:#arith.overflow?)"
_WHOLE_NUMBER = re.compile(r"-?\d+\s*:")
_EXACT = "(? exact$isExact:unit?)"
_ROUNDING = "(? $roundingmode:rounding?)"
_ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()  # noqa: SIM905

RENAMED.update({"arith.maxf": "arith.maximumf", "arith.minf": "arith.minimumf"})


def booleans_like(type: Attribute) -> Attribute:
    if isinstance(type, builtin.VectorType):
        return builtin.VectorType(builtin.i1, type.shape, type.scalable_dims)
    if isinstance(type, builtin.TensorType):
        return builtin.TensorType(builtin.i1, type.shape, type.encoding)
    return (
        builtin.UnrankedTensorType(builtin.i1) if isinstance(type, builtin.UnrankedTensorType) else builtin.i1
    )


def _parse_constant(parser: OpParser, kind: Any) -> Operation:
    entries = parser.parse_rest(kind)
    start = parser.pos
    value: Any = parser.parse_attribute()
    if isinstance(value, builtin.FloatAttr) and _WHOLE_NUMBER.match(parser.lexer.input.content, start):
        raise parser.broken(f"a constant of {value.type} needs a decimal point", start)
    if isinstance(value, TextAttr):
        raise ValueError("its value is of a kind that irlens does not read")
    return assemble(arith.ConstantOp, [], [value.type], entries | {"value": value})


def _print_constant(printer: OpPrinter, op: Operation) -> None:
    printer.print_rest(op, ("value",))
    printer.write(" ", printer.spell(op.properties["value"]))


def _check_constant(op: Any) -> None:
    check_types(op, "has a result of", op.result_types, [op.value.type])


def _parse_select(parser: OpParser, kind: Any) -> Operation:
    position, operands, entries = parser.pos, parser.parse_operand_list(), parser.parse_rest(kind)
    parser.require(":")
    *condition, type = parser.parse_type_list()
    values = parser.resolve_operands(operands, [*(condition or [builtin.i1]), type, type], position)
    return assemble(arith.SelectOp, [values], [type], entries)


def _print_select(printer: OpPrinter, op: Operation) -> None:
    printer.write(" ", printer.name_all(op.operands))
    printer.print_rest(op)
    printer.write(
        " : ", printer.types_of(op.operands[2:] if op.operands[0].type == builtin.i1 else op.operands[::2])
    )


OPS = [
    define("arith.remf", "lhs rhs", "result"),
    define("arith.index_castui", "input", "result"),
]
_CLASSES: dict[str, Any] = {op.name.removeprefix("arith."): op for op in (*arith.Arith.operations, *OPS)}
_NO_FLAGS: dict[str, Attribute] = {
    "fastmath": arith.FastMathFlagsAttr("none"),
    "overflowFlags": arith.IntegerOverflowAttr("none"),
}
_SAME = {"*": "r"}
_BINARY, _BINARY_FLOAT = Format(" $0, $1{} : @r", _SAME), Format(f" $0, $1{FASTMATH}{{}} : @r", _SAME)
_CAST = "{} : @0 to @r"
_COMPARED: Any = {"1": "0", "r": ("0", booleans_like)}
_rounding = keywords(_ROUNDING_MODES, builtin.i32)

_INTEGER_WORD, _FLOAT_WORD = keywords(INTEGER_PREDICATES), keywords(FLOAT_PREDICATES)


def _adopt(names: str, syntax: Syntax, properties: str = "", check: Check | None = None) -> None:
    """`properties` are those that xDSL may lack."""
    for name in names.split():
        adopt(_CLASSES[name], syntax, properties, check, defaults=_NO_FLAGS, is_local=check is None)


_adopt("constant", Custom(_parse_constant, _print_constant), check=_check_constant)
_adopt("select", Custom(_parse_select, _print_select))
_adopt("addi subi muli shli", Format(f" $0, $1{_OVERFLOW}{{}} : @r", _SAME))
_adopt("divsi divui shrsi shrui", Format(f" $0, $1{_EXACT}{{}} : @r", _SAME), "isExact")
_adopt("floordivsi ceildivsi ceildivui remsi remui mului_extended mulsi_extended", _BINARY)
_adopt("minsi maxsi minui maxui andi ori xori", _BINARY)
_adopt("addui_extended", Format(" $0, $1{} : @r, @r1", _SAME))
_adopt("addf subf mulf divf remf minimumf maximumf minnumf maxnumf", _BINARY_FLOAT, "fastmath")
_adopt("negf", Format(f" $0{FASTMATH}{{}} : @r", _SAME))
_adopt("cmpi", Format(" $predicate:word, $0, $1{} : @0", _COMPARED, word=_INTEGER_WORD))
_adopt(
    "cmpf", Format(f" $predicate:word, $0, $1{FASTMATH}{{}} : @0", _COMPARED, word=_FLOAT_WORD), "fastmath"
)
_adopt("bitcast index_cast fptosi fptoui sitofp extsi", Format(f" $0{_CAST}"))
_adopt("index_castui extui uitofp", Format(f" $0(? nneg$nonNeg:unit?){_CAST}"), "nonNeg")
_adopt("trunci", Format(f" $0{_OVERFLOW}{_CAST}"), "overflowFlags")
_adopt("extf", Format(f" $0{FASTMATH}{_CAST}"), "fastmath")
_adopt("truncf", Format(f" $0{_ROUNDING}{FASTMATH}{_CAST}", rounding=_rounding), "fastmath roundingmode")
