"""IREE's globals, functions and initializers. The rest of its util dialect stays opaque."""

from typing import Any

from xdsl.dialects.builtin import FunctionType, i1, i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import IsTerminator

from irlens.core.ir.assembly import signatures
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.symbol_syntax import parse_symbol, print_symbol
from irlens.core.ir.assembly.syntax import Custom, adopt, assemble, define
from irlens.core.ir.verbatim import TextAttr, without_spacing
from irlens.core.iree.inventory import FUNCTION_TRAITS
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.types import top_level_separators

NO_SIGNATURE = FunctionType.from_lists([], [])

_POLICY = "inlining_policy"


def _trailing_type(text: str) -> str:
    """The `T` of `#any<…> : T`, or nothing."""
    return next((text[each.end() :].strip() for each in top_level_separators(text) if each[0] == ":"), "")


def _has_type(value: Attribute, type: Attribute) -> bool:
    if not isinstance(value, TextAttr):
        return bool(getattr(value, "type", None) == type)
    meaning = type.data.meaning if isinstance(type, TextAttr) else without_spacing(str(type))
    return _trailing_type(value.data.meaning) == meaning


def _parse_global(parser: OpParser, kind: Any) -> Operation:
    entries = parse_symbol(parser, is_mutable="mutable")
    if parser.accept("<"):
        parser.require(_POLICY)
        parser.require("=")
        entries[_POLICY] = parser.parse_attribute()
        parser.require(">")
    attributes = parser.parse_optional_attr_dict()
    if parser.accept(":"):
        entries["type"] = parser.parse_type()
    if "type" not in entries or parser.word == "=":
        parser.require("=")
        value = entries["initial_value"] = parser.parse_attribute()
        if "type" not in entries and isinstance(value, TextAttr):
            written = _trailing_type(expand_aliases(parser.outline, value.data.text))
            entries["type"] = parser.parse_snippet(written, parser.parse_type)
        elif "type" not in entries:
            entries["type"] = value.type  # type: ignore[attr-defined]
    op: Operation = assemble(kind, [], [], entries)
    op.attributes |= attributes  # older versions write the inlining policy here, and so it stays
    return op


def _print_global(printer: OpPrinter, op: Any) -> None:
    print_symbol(printer, op, is_mutable="mutable")
    if _POLICY in op.properties:
        printer.write(f" <{_POLICY} = {printer.spell(op.properties[_POLICY])}>")
    printer.print_op_attributes(op.attributes)
    if op.initial_value is None or not _has_type(op.initial_value, op.type):
        printer.write(" : ", printer.spell(op.type))
    if op.initial_value is not None:
        printer.write(" = ", printer.spell(op.initial_value))


def _check_function(op: Operation) -> None:
    signatures.check_function(op, "util.return")


def _parse_initializer(parser: OpParser, kind: Any) -> Operation:
    entries = parser.parse_keyword_attributes() | {"function_type": NO_SIGNATURE}
    return assemble(kind, [], [], entries, [parser.parse_region()])


def _parse_call(parser: OpParser, kind: Any) -> Operation:
    position, entries = parser.pos, {"callee": parser.parse_attribute()}
    written = parser.parse_op_args_list()
    entries |= parser.parse_optional_attr_dict()
    parser.require(":")
    types = parser.listed("(", parser.parse_type)
    named = list(zip(map(signatures.written_name, written), types, strict=True))
    results, ties = signatures.parse_results(parser, named) if parser.accept("->") else ([], {})
    operands = parser.resolve_operands(written, types, position)
    return assemble(kind, [operands], results, entries | ties)


def _print_call(printer: OpPrinter, op: Any) -> None:
    printer.write(f" {printer.spell(op.callee)}({printer.name_all(op.operands)})")
    printer.print_rest(op, ("callee", "tied_operands"))
    printer.write(f" : ({printer.types_of(op.operands)})")
    named = [(printer.name(value), value.type) for value in op.operands]
    signatures.print_results(printer, op, op.result_types, named)


def _comparison(name: str) -> Any:
    kind = define(name, "lhs rhs", "result")
    return adopt(kind, Format(" $lhs, $rhs{} : @lhs", {"rhs": "lhs", "r": i1}))


_FUNCTION = "function_type arg_attrs? res_attrs?"

GlobalOp = adopt(
    define("util.global", properties=f"sym_name sym_visibility? type is_mutable? initial_value? {_POLICY}?"),
    Custom(_parse_global, _print_global),
)
GlobalLoadOp = adopt(
    define("util.global.load", "", "result", "global is_immutable?"),
    Format("(? immutable$is_immutable:unit?) $global{} : @r"),
)
GlobalStoreOp = adopt(
    define("util.global.store", "value", "", "global"), Format(" $value, $global{} : @value")
)
FuncOp = adopt(
    define(
        "util.func",
        properties=f"sym_name sym_visibility? tied_operands? {_POLICY}? {_FUNCTION}",
        regions="body",
        traits=FUNCTION_TRAITS,
    ),
    signatures.function_syntax(may_tie=True),
    check=_check_function,
)
InitializerOp = adopt(
    define("util.initializer", properties=_FUNCTION, regions="body", traits=FUNCTION_TRAITS),
    Custom(
        _parse_initializer,
        lambda printer, op: signatures.print_function_body(printer, op, signatures.SIGNATURE),
    ),
    check=_check_function,
)
CallOp = adopt(
    define("util.call", "arguments*", "res*", "callee tied_operands?"), Custom(_parse_call, _print_call)
)
ReturnOp = adopt(define("util.return", "arguments*", traits=[IsTerminator()]), Format("{}(? $0 : @0?)"))
NullOp = adopt(define("util.null", "", "result"), Format("{} : @r"))
CmpEqOp, CmpNeOp = _comparison("util.cmp.eq"), _comparison("util.cmp.ne")
CheckOkOp = adopt(
    define("util.status.check_ok", "status", "", "message?"),
    Format(" $status(?, $message?){}", {"status": i32}),
)
OPS = [
    *(GlobalOp, GlobalLoadOp, GlobalStoreOp, FuncOp, InitializerOp, CallOp, ReturnOp),
    *(NullOp, CmpEqOp, CmpNeOp, CheckOkOp),
]
