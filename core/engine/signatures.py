"""The signatures of IREE's function-like ops, in which a result may be tied to an operand: `-> %a as T`."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, IndexType, IntegerAttr
from xdsl.ir import Attribute, Operation

from irlens.core.engine.op_printer import OpPrinter
from irlens.core.engine.parser import OpParser

SIGNATURE = ("function_type", "tied_operands", "arg_attrs", "res_attrs")
_UNTIED = -1

Entries = dict[str, Attribute]


def parse_signature(parser: OpParser) -> tuple[list[Any], Entries]:
    """The named arguments, for the body, and the properties that the signature gives."""
    arguments: list[Any] = []

    def argument() -> tuple[Attribute, Entries]:
        named = parser.parse_argument()
        arguments.append(named)
        attributes = parser.parse_optional_attr_dict()
        named.location = parser.parse_optional_location()
        return named.type, attributes

    inputs = parser.listed("(", argument)
    operands = [(each.name.text, each.type) for each in arguments]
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


def print_signature(printer: OpPrinter, op: Any) -> None:
    entry, inputs = op.regions[0].first_block, op.function_type.inputs.data
    names = [printer.name(entry.args[n]) if entry else f"%arg{n}" for n in range(len(inputs))]
    printer.write("(")
    for n, type in enumerate(inputs):
        printer.write(", " if n else "", names[n], ": ", printer.spell(type))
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


def _dictionaries(name: str, each: Sequence[Entries]) -> Entries:
    return {name: ArrayAttr(map(DictionaryAttr, each))} if any(each) else {}


def _dictionary(op: Operation, name: str, number: int) -> Any:
    all_of_them: Any = op.properties.get(name)
    return all_of_them.data[number].data if all_of_them and number < len(all_of_them) else {}
