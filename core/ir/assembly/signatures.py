"""The signatures and bodies of function-like ops. In IREE's, a result may be tied: `-> %a as T`."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, IndexType, IntegerAttr
from xdsl.ir import Attribute, Operation, Region

from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.symbol_syntax import SYMBOL, parse_symbol, print_symbol
from irlens.core.ir.assembly.syntax import Custom, assemble, check_types, check_yields

SIGNATURE = ("function_type", "tied_operands", "arg_attrs", "res_attrs")
_UNTIED = -1

Entries = dict[str, Attribute]


def parse_signature(parser: OpParser, may_tie: bool = True) -> tuple[list[Any], Entries]:
    """The named arguments, for the body, and the properties that the signature gives."""
    arguments: list[Any] = []

    def argument() -> tuple[Attribute, Entries]:
        named = parser.parse_optional_argument()
        type = named.type if named else parser.parse_type()
        attributes, location = parser.parse_optional_attr_dict(), parser.parse_optional_location()
        if named:
            named.location = location
            arguments.append(named)
        return type, attributes

    inputs = parser.listed("(", argument)
    operands = [(each.name.text, each.type) for each in arguments if may_tie]
    outputs, entries = parse_results(parser, operands) if parser.accept("->") else ([], {})
    entries["function_type"] = FunctionType.from_lists([type for type, _ in inputs], outputs)
    return arguments, entries | _dictionaries("arg_attrs", [attributes for _, attributes in inputs])


def parse_results(
    parser: OpParser, operands: Sequence[tuple[str, Attribute]]
) -> tuple[list[Attribute], Entries]:
    """What follows the arrow. `operands` are the names, as written, and the types."""
    is_bracketed = parser.word == "("

    def result() -> tuple[Attribute, int, Entries]:
        tie = _UNTIED
        if named := parser.parse_optional_unresolved_operand():
            tie = [name for name, _ in operands].index(written_name(named))
        type = parser.parse_type() if tie == _UNTIED or parser.accept("as") else operands[tie][1]
        return type, tie, parser.parse_optional_attr_dict() if is_bracketed else {}

    results = parser.listed("(", result) if is_bracketed else [result()]
    entries = _dictionaries("res_attrs", [attributes for _, _, attributes in results])
    if any(tie != _UNTIED for _, tie, _ in results):
        entries["tied_operands"] = ArrayAttr(IntegerAttr(tie, IndexType()) for _, tie, _ in results)
    return [type for type, _, _ in results], entries


def written_name(operand: Any) -> str:
    return f"%{operand.operand_name}" + (f"#{operand.index}" if operand.index else "")


def print_signature(printer: OpPrinter, op: Any, may_tie: bool = True) -> None:
    """Where results may be tied, the arguments of a declaration have names too."""
    entry, inputs = op.regions[0].first_block, op.function_type.inputs.data
    names = [printer.name(entry.args[n]) if entry else f"%arg{n}" for n in range(len(inputs))]
    printer.write("(")
    for n, type in enumerate(inputs):
        printer.write(", " if n else "", f"{names[n]}: " if entry or may_tie else "", printer.spell(type))
        printer.print_op_attributes(_dictionary(op, "arg_attrs", n))
        if entry:
            printer.print_location(entry.args[n].location)
    printer.write(")")
    if outputs := op.function_type.outputs.data:
        print_results(printer, op, outputs, list(zip(names, inputs, strict=True)))


def print_results(
    printer: OpPrinter, op: Operation, types: Sequence[Attribute], operands: Sequence[tuple[str, Attribute]]
) -> None:
    ties: Any = op.properties.get("tied_operands")
    is_bare = (
        len(types) == 1 and not _dictionary(op, "res_attrs", 0) and not isinstance(types[0], FunctionType)
    )
    printer.write(" -> " if is_bare else " -> (")
    for n, type in enumerate(types):
        text, tie = printer.spell(type), ties.data[n].value.data if ties and n < len(ties) else _UNTIED
        if tie != _UNTIED:
            text = operands[tie][0] + ("" if operands[tie][1] == type else f" as {text}")
        printer.write(", " if n else "", text)
        printer.print_op_attributes(_dictionary(op, "res_attrs", n))
    printer.write("" if is_bare else ")")


def function_syntax(may_tie: bool) -> Custom:
    def parse(parser: OpParser, kind: Any) -> Operation:
        entries = parse_symbol(parser)
        arguments, signature = parse_signature(parser, may_tie)
        entries |= signature | parser.parse_keyword_attributes()
        return assemble(kind, [], [], entries, [parser.parse_optional_region(arguments or None) or Region()])

    def print(printer: OpPrinter, op: Operation) -> None:
        print_symbol(printer, op)
        print_signature(printer, op, may_tie)
        print_function_body(printer, op, (*SYMBOL, *SIGNATURE))

    return Custom(parse, print)


def print_function_body(printer: OpPrinter, op: Operation, shown: tuple[str, ...]) -> None:
    """The attributes that the header has not shown, and the region unless this is a declaration."""
    printer.print_rest(op, shown, " attributes ")
    if op.regions[0].blocks or not op.name.endswith(".func"):
        printer.write(" ")
        printer.print_region(op.regions[0], False, False)


def check_function(op: Any, terminator: str) -> None:
    if entry := op.regions[0].first_block:
        check_types(op, "has the arguments", entry.arg_types, op.function_type.inputs.data)
    check_yields(op, terminator, op.function_type.outputs.data)


def _dictionaries(name: str, each: Sequence[Entries]) -> Entries:
    return {name: ArrayAttr(map(DictionaryAttr, each))} if any(each) else {}


def _dictionary(op: Operation, name: str, number: int) -> Any:
    all_of_them: Any = op.properties.get(name)
    return all_of_them.data[number].data if all_of_them and number < len(all_of_them) else {}
