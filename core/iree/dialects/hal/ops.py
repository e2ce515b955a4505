"""IREE's executables and device queries. The rest of its hal dialect stays opaque."""

from typing import Any

from xdsl.dialects.builtin import ArrayAttr, StringAttr, i1, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import IsTerminator

from irlens.core.ir.assembly.directives import Directive, Draft, of_property
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.signatures import (
    SIGNATURE,
    check_function,
    parse_signature,
    print_function_body,
    print_signature,
)
from irlens.core.ir.assembly.symbol_syntax import SYMBOL, parse_symbol, print_symbol
from irlens.core.ir.assembly.syntax import Custom, InvalidOp, adopt, assemble, define
from irlens.core.iree.inventory import DEVICE, FUNCTION_TRAITS

_VARIANT_CLAUSES = ("target", "objects", "sources")


def _parse_executable(parser: OpParser, kind: Any) -> Operation:
    entries = parse_symbol(parser, lazy="lazy") | parser.parse_keyword_attributes()
    return assemble(kind, [], [], entries, [parser.parse_region()])


def _print_executable(printer: OpPrinter, op: Operation) -> None:
    print_symbol(printer, op, lazy="lazy")
    print_function_body(printer, op, (*SYMBOL, "lazy"))


def _parse_variant(parser: OpParser, kind: Any) -> Operation:
    entries = parse_symbol(parser)
    for name in _VARIANT_CLAUSES:
        if parser.accept(name):
            parser.require("(")
            if name == "target" and parser.word == "<":
                entries[name] = parser.dialect_attribute(f"#hal.executable.target{parser.take_bracketed()}")
            else:
                entries[name] = parser.parse_attribute()
            parser.require(")")
    entries |= parser.parse_keyword_attributes()
    return assemble(kind, [], [], entries, [parser.parse_region()])


def _print_variant(printer: OpPrinter, op: Operation) -> None:
    print_symbol(printer, op)
    for name in _VARIANT_CLAUSES:
        if name in op.properties:
            printer.write(f" {name}({printer.spell(op.properties[name])})")
    print_function_body(printer, op, (*SYMBOL, *_VARIANT_CLAUSES))


def _parse_block(parser: OpParser, kind: Any) -> Operation:
    """A condition, or a constant block with its keys."""
    arguments, entries = parse_signature(parser)
    if parser.accept("as"):
        key = parser.parse_str_literal
        keys = parser.listed("(", key) if parser.word == "(" else [key()]
        entries["keys"] = ArrayAttr(map(StringAttr, keys))
    entries |= parser.parse_keyword_attributes()
    return assemble(kind, [], [], entries, [parser.parse_region(arguments or None)])


def _print_block(printer: OpPrinter, op: Any) -> None:
    print_signature(printer, op)
    if keys := op.properties.get("keys"):
        spelled = printer.spell_all(keys)
        printer.write(f" as {spelled}" if len(keys) == 1 else f" as ({spelled})")
    print_function_body(printer, op, (*SIGNATURE, "keys"))


def _check_block(op: Any) -> None:
    check_function(op, "hal.return")
    inputs, outputs = op.function_type.inputs.data, op.function_type.outputs.data
    if inputs not in ((), (DEVICE,)):
        raise InvalidOp(op, "may take a !hal.device and nothing else")
    expected = (i1,) if op.name == "hal.executable.condition" else (i32,) * len(op.properties.get("keys", ()))
    if outputs != expected:
        raise InvalidOp(op, f"has to return ({', '.join(map(str, expected))})")


def _block(name: str, properties: str = "") -> Any:
    properties += " function_type arg_attrs? res_attrs?"
    kind = define(name, properties=properties, regions="body", traits=FUNCTION_TRAITS)
    return adopt(kind, Custom(_parse_block, _print_block), check=_check_block)


def create_operands(op: Operation) -> tuple[SSAValue, SSAValue | None, tuple[SSAValue, ...]]:
    """The device, the queue affinity (which 2024's form lacks) and the constants of a create."""
    device, *rest = op.operands
    return device, rest.pop(0) if rest and rest[0].type == i64 else None, tuple(rest)


def _parse_create(parser: OpParser, kind: Any) -> Operation:
    def clause(name: str, parse: Any) -> Any:
        parser.require(name)
        parser.require("(")
        inside = parse()
        parser.require(")")
        return inside

    operands = clause("device", parser.parse_typed_operands)
    if parser.word == "affinity":
        operands.append(clause("affinity", lambda: parser.parse_operand(i64)))
    entries = {"executable_target": clause("target", parser.parse_attribute)}
    if parser.word == "constants":
        operands += clause("constants", lambda: parser.listed("[", lambda: parser.parse_operand(i32)))
    parser.require(":")
    result = parser.parse_type()
    return assemble(kind, [operands], [result], entries | parser.parse_keyword_attributes())


def _print_create(printer: OpPrinter, op: Any) -> None:
    device, affinity, constants = create_operands(op)
    printer.write(f" device({printer.typed([device])})")
    printer.write(f" affinity({printer.name(affinity)})" if affinity else "")
    printer.write(f" target({printer.spell(op.executable_target)})")
    printer.write(f" constants([{printer.name_all(constants)}])" if constants else "")
    printer.write(" : ", printer.types_of(op.results))
    printer.print_rest(op, ("executable_target",), " attributes ")


def _check_create(op: Operation) -> None:
    if any(value.type != i32 for value in create_operands(op)[2]):
        raise ValueError("it has operands of an older form")


def _parse_attributes(parser: OpParser, draft: Draft, _: str) -> None:
    draft.entries |= parser.parse_keyword_attributes()


def _attributes_after(*shown: str) -> Directive:
    return Directive(_parse_attributes, lambda printer, op, _: printer.print_rest(op, shown, " attributes "))


def _parse_string(parser: OpParser) -> Attribute:
    """As an attribute, it would take the next colon for its type."""
    return StringAttr(parser.parse_str_literal())


_STRING = of_property(_parse_string, lambda printer, text: printer.spell(text))

ExecutableOp = adopt(
    define(
        "hal.executable", properties="sym_name sym_visibility? lazy?", regions="body", traits=FUNCTION_TRAITS
    ),
    Custom(_parse_executable, _print_executable),
)
VariantOp = adopt(
    define(
        "hal.executable.variant",
        properties="sym_name sym_visibility? target objects? sources?",
        regions="body",
        traits=FUNCTION_TRAITS,
    ),
    Custom(_parse_variant, _print_variant),
)
ConditionOp = _block("hal.executable.condition")
ConstantBlockOp = _block("hal.executable.constant.block", "keys")
ReturnOp = adopt(define("hal.return", "arguments*", traits=[IsTerminator()]), Format("(? $0 : @0?){}"))
QueryOp = adopt(
    define("hal.device.query", "device", "ok value", "category key default_value?"),
    Format(
        "<$device : @device> key($category:string :: $key:string)"
        " : @ok, @value(? = $default_value?)$rest:rest",
        string=_STRING,
        rest=_attributes_after("category", "key", "default_value"),
    ),
)
LookupOp = adopt(
    define("hal.executable.lookup", "device", "result", "executable"),
    Format(
        " device($device : @device) executable($executable) : @r$rest:rest",
        rest=_attributes_after("executable"),
    ),
)
CreateOp = adopt(
    define("hal.executable.create", "device others*", "result", "executable_target"),
    Custom(_parse_create, _print_create),
    check=_check_create,
)
OPS = [
    *(ExecutableOp, VariantOp, ConditionOp, ConstantBlockOp, ReturnOp, QueryOp, LookupOp, CreateOp),
    adopt(define("hal.devices.count", "", "result"), Format("{} : @r")),
    adopt(define("hal.devices.get", "index", "result"), Format(" $index{} : @r")),
]
