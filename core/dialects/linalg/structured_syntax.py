"""The custom syntax of generic, of named ops, and of map, reduce, transpose and broadcast."""

from functools import cache, partial
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, DictionaryAttr, StringAttr, TensorType
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue

from irlens.core.dialects.linalg.indexing import default_maps, indexing_maps, input_count, iterators
from irlens.core.dialects.linalg.payloads import Payload, payload_of
from irlens.core.dialects.linalg.table import ROWS
from irlens.core.ir.assembly.directives import integers
from irlens.core.ir.assembly.op_printer import MEMOIZED, OpPrinter, is_default
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import Custom, assemble

_TRAITS = ("doc", "indexing_maps", "iterator_types", "library_call")
_WITH_PAYLOAD = ("linalg.map", "linalg.reduce")
_LISTS = ("dimensions", "permutation")


def parse_ins_outs(parser: OpParser, needs_outs: bool = True) -> list[list[SSAValue]]:
    groups: list[list[SSAValue]] = [[], []]
    for group, word in zip(groups, ("ins", "outs"), strict=True):
        if parser.accept(word):
            parser.require("(")
            group += parser.parse_typed_operands()
            parser.require(")")
    if needs_outs and not groups[1]:
        parser.raise_error("expected 'outs'")
    return groups


def print_ins_outs(printer: OpPrinter, op: Operation) -> None:
    count = input_count(op)
    if count:
        printer.write(f" ins({printer.typed(op.operands[:count])})")
    if count < len(op.operands):
        printer.write(f" outs({printer.typed(op.operands[count:])})")


def _parse_traits(parser: OpParser) -> Attribute:
    traits = parser.parse_attribute()
    if not isinstance(traits, DictionaryAttr):
        raise ValueError("its indexing maps are not in the text")
    written: Any = traits.data["iterator_types"]
    kinds = (IteratorTypeAttr(IteratorType(x.data)) if isinstance(x, StringAttr) else x for x in written)
    return DictionaryAttr({**traits.data, "iterator_types": ArrayAttr(kinds)})


def _parse_generic(parser: OpParser, kind: Any) -> Operation:
    parse = partial(_parse_traits, parser)
    traits: Any = parser.remembered(parse) if parser.word == "{" else parse()
    entries = dict(traits.data)
    entries |= parser.parse_optional_attr_dict()
    operands = parse_ins_outs(parser, needs_outs=False)  # fusion leaves one that only asserts
    if parser.accept("attrs"):
        parser.require("=")
        entries |= parser.parse_optional_attr_dict()
    body = parser.parse_region()
    return assemble(kind, operands, parser.parse_arrow_types(), entries, [body])


@cache
def _written_iterators(kinds: tuple[str, ...]) -> Attribute:
    return ArrayAttr(map(StringAttr, kinds))


def _print_generic(printer: OpPrinter, op: Operation) -> None:
    traits = {name: op.properties[name] for name in _TRAITS if name in op.properties}
    printer.print_op_attributes(traits | {"iterator_types": _written_iterators(iterators(op))})
    print_ins_outs(printer, op)
    printer.print_rest(op, _TRAITS, " attrs = ")
    printer.write(" ")
    printer.print_region(op.regions[0])
    printer.write(printer.arrow(op.result_types))


def _parse_named(parser: OpParser, kind: Any) -> Operation:
    entries: dict[str, Attribute] = {}
    if parser.accept("kind"):
        parser.require("=")
        entries["kind"] = parser.parse_attribute()
    elif (
        kind.name == "linalg.elementwise"
        and parser.word == "<"
        and parser.outline.text[parser.pos + 1] != "{"
    ):
        entries["kind"] = parser.dialect_attribute("#linalg.elementwise_kind" + parser.take_bracketed())
        parser.source.spellings[kind.name, "kind"] = "short"
    if parser.accept("indexing_maps"):
        parser.require("=")
        entries["indexing_maps"] = parser.parse_attribute()
    entries |= parser.parse_rest(kind)
    inputs, outputs = parse_ins_outs(parser)
    entries |= parser.parse_optional_attr_dict()
    entries.pop(MEMOIZED, None)
    if kind.name in ROWS and len(inputs) + 1 != len(ROWS[kind.name].operands):
        raise parser.broken(f"'{kind.name}' takes {len(ROWS[kind.name].operands) - 1} inputs", parser.pos)
    body = payload_of(kind.name, [*inputs, *outputs], entries)
    return assemble(kind, [inputs, outputs], parser.parse_arrow_types(), entries, [body])


def _print_named(printer: OpPrinter, op: Operation) -> None:
    name, maps = op.name, indexing_maps(op)
    if "kind" in op.properties:
        kind = printer.spell(op.properties["kind"])
        is_short = (name, "kind") in printer.source.spellings
        printer.write(" " + kind[kind.index("<") :] if is_short else f" kind={kind}")
    if name == "linalg.contract" or maps != default_maps(op):
        printer.write(" indexing_maps = ", printer.spell(ArrayAttr(map(AffineMapAttr, maps))))
    is_signed = "cast" in op.properties and "cast_signed" in str(op.properties["cast"])
    printer.print_rest(op, ("kind", "indexing_maps", "cast" if is_signed else ""))
    print_ins_outs(printer, op)
    printer.write(printer.arrow(op.result_types))


def _parse_primitive(parser: OpParser, kind: Any) -> Operation:
    short = None
    if kind.name in _WITH_PAYLOAD and parser.accept("{"):
        short = parser.parse_identifier(), parser.parse_optional_attr_dict()
        parser.require("}")
    entries = parser.parse_optional_attr_dict()
    inputs, outputs = parse_ins_outs(parser)
    if (word := parser.word) in _LISTS:
        parser.require(word)
        parser.require("=")
        entries[word] = integers(parser.listed("[", parser.parse_integer))
    entries |= parser.parse_rest(kind)
    if short:
        body = _short_payload(parser, kind.name, [*inputs, *outputs], *short)
    elif kind.name in _WITH_PAYLOAD:
        body = parser.parse_region(parser.listed("(", lambda: _parse_argument(parser)))
        if len(body.block.args) == len(inputs):  # before MLIR 22, map had no argument for its output
            body.block.insert_arg(Payload(outputs).block.args[0].type, len(inputs))
    else:
        body = payload_of(kind.name, [*inputs, *outputs], entries)
    types = [output.type for output in outputs if isinstance(output.type, TensorType)]
    return assemble(kind, [inputs, outputs], types, entries, [body])


def _parse_argument(parser: OpParser) -> Any:
    argument = parser.parse_argument()
    argument.location = parser.parse_optional_location()
    return argument


def _short_operands(name: str, arguments: Any) -> list[SSAValue]:
    return [arguments[-1], *arguments[:-1]] if name == "linalg.reduce" else list(arguments[:-1])


def _short_payload(
    parser: OpParser, name: str, operands: list[SSAValue], function: str, entries: dict[str, Attribute]
) -> Region:
    body, kind = Payload(operands), parser.op_class(function)
    if kind is None:
        raise ValueError(f"its payload '{function}' is not known")
    arguments = body.block.args
    op = assemble(kind, [_short_operands(name, arguments)], [arguments[-1].type], entries)
    body.block.add_op(op)
    return body.finish(op.results[0])


def _short_form(op: Operation) -> Operation | None:
    """The one op of the payload, if the short syntax says all about it."""
    block = op.regions[0].block
    first, last = block.first_op, block.last_op
    if first is None or last is None or first.next_op is not last or first.regions or len(first.results) != 1:
        return None
    fits = list(first.operands) == _short_operands(op.name, block.args) and tuple(last.operands) == tuple(
        first.results
    )
    return first if fits and first.operands and not first.name.startswith("irlens.") else None


def _print_primitive(printer: OpPrinter, op: Any) -> None:
    has_payload = op.name in _WITH_PAYLOAD
    if short := has_payload and _short_form(op):
        printer.write(" { ", short.name)
        printer.print_op_attributes(
            short.attributes | {n: x for n, x in short.properties.items() if not is_default(short, n)}
        )
        printer.write(" }")
    print_ins_outs(printer, op)
    for name in op.properties.keys() & _LISTS:
        printer.write(f" {name} = {list(op.properties[name].get_values())}")
    printer.print_rest(op, _LISTS)
    if has_payload and not short:
        with printer.indented():
            printer.print_string("\n(")
            printer.print_list(op.regions[0].block.args, printer.print_block_argument)
            printer.write(") ")
            printer.print_region(op.regions[0], False)


GENERIC = Custom(_parse_generic, _print_generic)
NAMED = Custom(_parse_named, _print_named, hides_body=lambda _: True)
PRIMITIVE = Custom(
    _parse_primitive, _print_primitive, lambda op: op.name not in _WITH_PAYLOAD or _short_form(op)
)
