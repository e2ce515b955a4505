"""Tenstorrent's core dialect, and what TTIR and TTNN share with it.

Attributes and types stay text, which `irlens.core.tenstorrent` decodes. The operands and properties of most
ops have changed from one period of tt-mlir to the next, so their classes accept any.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, OpTrait, OpTraits
from xdsl.irdl import traits_def
from xdsl.traits import IsolatedFromAbove, NoTerminator

from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import SYNTAX, Custom, class_name
from irlens.core.ir.verbatim import TextAttr, on_one_line


class TenstorrentOp(Operation):
    traits: ClassVar[OpTraits] = traits_def()


@cache
def op_class(name: str, *traits: OpTrait, base: type[TenstorrentOp] = TenstorrentOp) -> type[TenstorrentOp]:
    return type(class_name(name), (base,), {"name": name, "traits": traits_def(*traits)})


def _parse_module(parser: OpParser, kind: Any) -> Any:
    attributes = parser.parse_keyword_attributes()
    return kind.create(attributes=attributes, regions=[parser.parse_region()])


def _print_module(printer: OpPrinter, op: Operation) -> None:
    printer.print_rest(op, lead=" attributes ")
    printer.write(" ")
    printer.print_region(op.regions[0], print_empty_block=False)


def _parse_device(parser: OpParser, kind: Any) -> Any:
    name = parser.parse_symbol_name()
    parser.require("=")
    body = on_one_line(parser.take_bracketed()).removeprefix(f"#{kind.name}")
    properties = {"sym_name": name, "device_attr": TextAttr.of(f"#{kind.name}{body}")}
    return kind.create(properties=properties, attributes=parser.parse_optional_attr_dict())


def _print_device(printer: OpPrinter, op: Operation) -> None:
    name = op.properties["sym_name"]
    assert isinstance(name, StringAttr)
    printer.write(" ")
    printer.print_symbol_name(name.data)
    printer.write(" = ", str(op.properties["device_attr"]).removeprefix(f"#{op.name}"))
    printer.print_rest(op, ("sym_name", "device_attr"))


def _parse_load_cached(parser: OpParser, kind: Any) -> Any:
    parser.require("(")
    callee = parser.parse_attribute()
    parser.require(",")
    position, operands = parser.pos, parser.listed("[", parser.parse_unresolved_operand)
    parser.require(")")
    attributes = parser.parse_optional_attr_dict()
    parser.require(":")
    signature = parser.parse_function_type()
    return kind.create(
        operands=parser.resolve_operands(operands, signature.inputs.data, position),
        result_types=signature.outputs.data,
        properties={"callee": callee},
        attributes=attributes,
    )


def _print_load_cached(printer: OpPrinter, op: Operation) -> None:
    printer.write(f"({printer.spell(op.properties['callee'])}, [{printer.name_all(op.operands)}])")
    printer.print_rest(op, ("callee",))
    printer.write(f" : ({printer.types_of(op.operands)})", printer.arrow(op.result_types) or " -> ()")


class _WithSyntax(TenstorrentOp):
    """Checks that an op given in generic form has what its custom form prints."""

    def verify_(self) -> None:
        short = self.name.partition(".")[2]
        needed = {"device": {"sym_name", "device_attr"}, "load_cached": {"callee"}}.get(short, set())
        if needed - self.properties.keys() or len(self.regions) != short.endswith("_module"):
            raise ValueError("it lacks a property or a region")


def core_ops(dialect: str) -> Iterable[type[Operation]]:
    holder = (NoTerminator(), IsolatedFromAbove())
    for name, syntax, traits in (
        ("device_module", Custom(_parse_module, _print_module), holder),
        ("cpu_module", Custom(_parse_module, _print_module), holder),
        ("device", Custom(_parse_device, _print_device), ()),
        ("load_cached", Custom(_parse_load_cached, _print_load_cached), ()),
    ):
        SYNTAX.register(f"{dialect}.{name}")(syntax)
        yield op_class(f"{dialect}.{name}", *traits, base=_WithSyntax)


OPS = list(core_ops("ttcore"))
