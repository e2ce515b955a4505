"""Functions, calls and returns."""

from functools import lru_cache
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, Operation, Region
from xdsl.traits import Pure

from irlens.core.engine.directives import signature
from irlens.core.engine.formats import Format
from irlens.core.engine.op_printer import OpPrinter
from irlens.core.engine.parser import OpParser
from irlens.core.engine.syntax import Custom, adopt, assemble, check_types, check_yields, define

_SHOWN = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


def _parse_function(parser: OpParser, kind: Any) -> Operation:
    entries: dict[str, Attribute] = {}
    if visibility := parser.parse_optional_visibility_keyword():
        entries["sym_visibility"] = visibility
    entries["sym_name"] = parser.parse_symbol_name()
    arguments = []

    def result() -> tuple[Attribute, dict[str, Attribute]]:
        return parser.parse_type(), parser.parse_optional_attr_dict()

    def argument() -> tuple[Attribute, dict[str, Attribute]]:
        named = parser.parse_optional_argument()
        described = (named.type, parser.parse_optional_attr_dict()) if named else result()
        location = parser.parse_optional_location()
        if named:
            named.location = location
            arguments.append(named)
        return described

    inputs, outputs = parser.listed("(", argument), []
    if parser.accept("->"):
        outputs = parser.listed("(", result) if parser.word == "(" else [(parser.parse_type(), {})]
    entries["function_type"] = FunctionType.from_lists([t for t, _ in inputs], [t for t, _ in outputs])
    for name, described in (("arg_attrs", inputs), ("res_attrs", outputs)):
        if any(attributes for _, attributes in described):
            entries[name] = ArrayAttr(DictionaryAttr(attributes) for _, attributes in described)
    entries |= parser.parse_keyword_attributes()
    body = parser.parse_optional_region(arguments or None) or Region()
    return assemble(func.FuncOp, [], [], entries, [body])


def _print_function(printer: OpPrinter, op: func.FuncOp) -> None:
    printer.write(f" {op.sym_visibility.data} " if op.sym_visibility else " ")
    printer.print_symbol_name(op.sym_name)
    entry, outputs = op.body.first_block, op.function_type.outputs.data
    printer.write("(")
    for n, type in enumerate(op.function_type.inputs):
        printer.write(
            ", " if n else "", f"{printer.name(entry.args[n])}: " if entry else "", printer.spell(type)
        )
        printer.print_op_attributes(_attributes_of(op.arg_attrs, n))
        if entry:
            printer.print_location(entry.args[n].location)
    printer.write(")")
    if any(_attributes_of(op.res_attrs, n) for n in range(len(outputs))):
        for n, type in enumerate(outputs):
            printer.write(", " if n else " -> (", printer.spell(type))
            printer.print_op_attributes(_attributes_of(op.res_attrs, n))
        printer.write(")")
    else:
        printer.write(printer.arrow(outputs))
    printer.print_rest(op, _SHOWN, " attributes ")
    if entry:
        printer.write(" ")
        printer.print_region(op.body, False, False)


def _attributes_of(dictionaries: Any, number: int) -> Any:
    return dictionaries.data[number].data if dictionaries and number < len(dictionaries) else {}


def _check_function(op: func.FuncOp) -> None:
    if entry := op.body.first_block:
        check_types(op, "has the arguments", entry.arg_types, op.function_type.inputs.data)
    check_yields(op, "func.return", op.function_type.outputs.data)


def _check_call(op: Any) -> None:
    """A callee that is absent is no error: the text may be a fragment."""
    table = op.parent_op()
    while table is not None and table.name != "builtin.module":
        table = table.parent_op()
    if callee := table and _function_named(table, op.callee.string_value()):
        check_types(op, "passes", op.operand_types, callee.function_type.inputs.data)
        check_types(op, "has the results", op.result_types, callee.function_type.outputs.data)


@lru_cache(maxsize=1)
def _functions_of(module: Operation) -> dict[str, func.FuncOp]:
    return {op.sym_name.data: op for op in module.regions[0].ops if isinstance(op, func.FuncOp)}


def _function_named(module: Operation, name: str) -> func.FuncOp | None:
    """The table is made anew only when a pass has outdated it, and not for each of thousands of calls."""
    known = _functions_of(module).get(name)
    if known is None or known.parent_op() is not module or known.sym_name.data != name:
        _functions_of.cache_clear()
    return _functions_of(module).get(name)


def _parse_indirect_call(parser: OpParser, kind: Any) -> Operation:
    position, callee = parser.pos, parser.parse_unresolved_operand()
    operands, entries = parser.parse_op_args_list(), parser.parse_rest(kind)
    parser.require(":")
    type = parser.parse_function_type()
    values = parser.resolve_operands([callee, *operands], [type, *type.inputs], position)
    return assemble(kind, [values], type.outputs.data, entries)


def _print_indirect_call(printer: OpPrinter, op: Operation) -> None:
    printer.write(f" {printer.name(op.operands[0])}({printer.name_all(op.operands[1:])})")
    printer.print_rest(op)
    printer.write(" : ", printer.spell(op.operands[0].type))


adopt(func.FuncOp, Custom(_parse_function, _print_function), "no_inline", _check_function)
adopt(func.ReturnOp, Format("{}(? $0 : @0?)"))
adopt(
    func.CallOp,
    Format(" $callee($0){} : $types:signature", signature=signature("arguments", "res")),
    "arg_attrs res_attrs no_inline",
    _check_call,
)
OPS = [
    adopt(define("func.constant", "", "result", "value", traits=[Pure()]), Format("{} $value : @r")),
    adopt(
        define("func.call_indirect", "callee callee_operands*", "res*"),
        Custom(_parse_indirect_call, _print_indirect_call),
    ),
]
