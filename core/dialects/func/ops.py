"""Functions, calls and returns."""

from functools import partial
from typing import Any

from xdsl.dialects import func
from xdsl.ir import Operation

from irlens.core.ir.assembly.directives import signature
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.signatures import check_function, function_syntax
from irlens.core.ir.assembly.symbol_tables import symbol_named
from irlens.core.ir.assembly.syntax import Custom, adopt, assemble, check_types, define


def _check_call(op: Any) -> None:
    if isinstance(callee := symbol_named(op, op.callee.string_value()), func.FuncOp):
        check_types(op, "passes", op.operand_types, callee.function_type.inputs.data)
        check_types(op, "has the results", op.result_types, callee.function_type.outputs.data)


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


adopt(
    func.FuncOp,
    function_syntax(may_tie=False),
    "no_inline",
    partial(check_function, terminator="func.return"),
)
adopt(func.ReturnOp, Format("{}(? $0 : @0?)"))
adopt(
    func.CallOp,
    Format(" $callee($0){} : $types:signature", signature=signature("arguments", "res")),
    "arg_attrs res_attrs no_inline",
    _check_call,
)
OPS = [
    adopt(define("func.constant", "", "result", "value"), Format("{} $value : @r")),
    adopt(
        define("func.call_indirect", "callee callee_operands*", "res*"),
        Custom(_parse_indirect_call, _print_indirect_call),
    ),
]
