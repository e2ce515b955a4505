"""Tenstorrent's core dialect, and what TTIR and TTNN share with it.

Attributes and types stay text, which `irlens.core.tenstorrent` decodes. The operands and properties of most
ops have changed from one period of tt-mlir to the next, so their classes accept any.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

from xdsl.ir import Operation, OpTrait, OpTraits
from xdsl.irdl import traits_def
from xdsl.traits import IsolatedFromAbove, NoTerminator

from irlens.core.ir.assembly.directives import signature
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import Custom, adopt, class_name, define
from irlens.core.ir.attributes import string_of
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
    printer.write(" ")
    printer.print_symbol_name(string_of(op, "sym_name"))
    printer.write(" = ", str(op.properties["device_attr"]).removeprefix(f"#{op.name}"))
    printer.print_rest(op, ("sym_name", "device_attr"))


def core_ops(dialect: str) -> Iterator[type[Operation]]:
    for name in ("device_module", "cpu_module"):
        holder = define(f"{dialect}.{name}", regions="body", traits=(NoTerminator(), IsolatedFromAbove()))
        yield adopt(holder, Custom(_parse_module, _print_module))
    device = define(f"{dialect}.device", properties="sym_name device_attr")
    yield adopt(device, Custom(_parse_device, _print_device))
    call = Format("($callee, [$0]){} : $types:signature", signature=signature("inputs", "res"))
    yield adopt(define(f"{dialect}.load_cached", "inputs*", "res*", "callee"), call)


OPS = list(core_ops("ttcore"))
