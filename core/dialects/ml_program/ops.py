"""The globals of `ml_program`. The rest of the dialect stays opaque."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.symbol_syntax import SYMBOL, parse_symbol, print_symbol
from irlens.core.ir.assembly.syntax import Custom, adopt, assemble, define


def _parse_global(parser: OpParser, kind: Any) -> Operation:
    entries = parse_symbol(parser, is_mutable="mutable")
    if parser.accept("("):
        entries["value"] = parser.parse_attribute()
        parser.require(")")
    parser.require(":")
    entries["type"] = parser.parse_type()
    return assemble(kind, [], [], entries | parser.parse_rest(kind))


def _print_global(printer: OpPrinter, op: Any) -> None:
    print_symbol(printer, op, is_mutable="mutable")
    printer.write("" if op.value is None else f"({printer.spell(op.value)})", " : ", printer.spell(op.type))
    printer.print_rest(op, (*SYMBOL, "is_mutable", "value", "type"))


_LOAD = " $global : @r{}"
OPS = [
    adopt(
        define("ml_program.global", properties="sym_name sym_visibility? type is_mutable? value?"),
        Custom(_parse_global, _print_global),
    ),
    adopt(define("ml_program.global_load", "", "result", "global"), Format(_LOAD)),
    adopt(define("ml_program.global_load_const", "", "result", "global"), Format(_LOAD)),
    adopt(define("ml_program.global_store", "value", "", "global"), Format(" $global = $value : @value{}")),
]
