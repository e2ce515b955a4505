"""Branches, switches and assertions."""

from typing import Any

from xdsl.dialects import cf
from xdsl.dialects.builtin import DenseArrayBase, i1, i32
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import Custom, adopt, assemble, check_types

_WEIGHTS = "branch_weights"


def _parse_target(parser: OpParser) -> tuple[Block, list[SSAValue]]:
    block, operands = parser.parse_successor(), []
    if parser.accept("("):
        operands = parser.parse_typed_operands()
        parser.require(")")
    return block, operands


def _targets(op: Any) -> list[tuple[Block, Any]]:
    groups = [op.operands] if op.name == "cf.br" else [op.then_arguments, op.else_arguments]
    return list(zip(op.successors, groups, strict=True))


def _parse_branch(parser: OpParser, kind: Any) -> Operation:
    condition, entries = [], {}
    if kind is cf.ConditionalBranchOp:
        condition = [[parser.parse_operand(i1)]]
        if parser.accept("weights"):
            with parser.in_parens():
                entries[_WEIGHTS] = DenseArrayBase.from_list(i32, parser.listed("[", parser.parse_integer))
        parser.require(",")
    targets = parser.parse_comma_separated_list(parser.Delimiter.NONE, lambda: _parse_target(parser))
    op: Operation = assemble(
        kind, [*condition, *(each for _, each in targets)], [], entries | parser.parse_rest(kind)
    )
    op.successors = [block for block, _ in targets]
    return op


def _print_branch(printer: OpPrinter, op: Any) -> None:
    words = [] if op.name == "cf.br" else [printer.name(op.operands[0])]
    if _WEIGHTS in op.properties:
        words[0] += f" weights({list(op.properties[_WEIGHTS].get_values())})"
    for block, operands in _targets(op):
        words.append(printer.names.blocks[block] + (f"({printer.typed(operands)})" if operands else ""))
    printer.write(" ", ", ".join(words))
    printer.print_rest(op, (_WEIGHTS,))


def _check_branch(op: Operation) -> None:
    for block, operands in _targets(op):
        check_types(op, "passes", [value.type for value in operands], block.arg_types)


for _kind in (cf.BranchOp, cf.ConditionalBranchOp):
    adopt(_kind, Custom(_parse_branch, _print_branch), _WEIGHTS, _check_branch)
adopt(cf.AssertOp, Format(" $0, $msg{}", {"0": i1}))
