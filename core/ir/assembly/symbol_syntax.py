"""`private mutable @name`, with which functions, globals and other symbols begin."""

from typing import Any

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute

from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser

SYMBOL = ("sym_name", "sym_visibility")


def parse_symbol(parser: OpParser, **flags: str) -> dict[str, Attribute]:
    """`flags` gives the keyword of each unit property that may stand before the name."""
    entries: dict[str, Attribute] = {}
    if visibility := parser.parse_optional_visibility_keyword():
        entries["sym_visibility"] = visibility
    entries |= {name: UnitAttr() for name, keyword in flags.items() if parser.accept(keyword)}
    return entries | {"sym_name": parser.parse_symbol_name()}


def print_symbol(printer: OpPrinter, op: Any, **flags: str) -> None:
    words = [op.sym_visibility.data] if op.sym_visibility else []
    words += [keyword for name, keyword in flags.items() if name in op.properties]
    printer.write(*(f" {word}" for word in words), " ")
    printer.print_symbol_name(op.sym_name)
