"""Builds an opaque op from what the outline says about it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Span

from irlens.core.ir.assembly.causes import XDSL_FAILURES, cause_of
from irlens.core.ir.opaque import FORM, Form, FormAttr, Hole, IsolatedOpaqueOp, OpaqueOp, OpaqueTerminator
from irlens.core.ir.verbatim import UNKNOWN_TYPE, TextAttr, on_one_line
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import location_start, symbol_of
from irlens.core.reading.tokens import COMMENT, STRING
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.records.source import InputError

if TYPE_CHECKING:
    from irlens.core.ir.assembly.parser import OpParser

_SUCCESSOR = re.compile(rf"{STRING}|{COMMENT}|(\^[\w$.\-]+)")
_TERMINATOR = re.compile(r"(yield|return|terminator|unreachable)$")


class GuessedArgument(Parser.Argument):
    """An argument in an opaque op's header. The first typed use of it corrects its type."""


def read_opaque(parser: OpParser, node: Op) -> Operation:
    try:
        is_generic = parser.outline.is_generic(node)
        op = _read_generic(parser, node) if is_generic else _read_custom(parser, node)
    except XDSL_FAILURES as error:
        is_placed = isinstance(error, ParseError) and error.span.input.content is parser.outline.text
        offset = error.span.start if isinstance(error, ParseError) and is_placed else node.name_start
        raise parser.broken(f"cannot read '{node.name}': {cause_of(error)}", offset) from None
    if node is node.block.ops[-1] and (op.successors or _TERMINATOR.search(node.name)):
        op.__class__ = OpaqueTerminator
    elif op.regions and _is_self_contained(op):
        op.__class__ = IsolatedOpaqueOp
    return op


def _is_self_contained(op: Operation) -> bool:
    inside = [inner for region in op.regions for inner in region.walk()]
    defined = {value for inner in inside for value in inner.results}
    blocks = (block for inner in (op, *inside) for region in inner.regions for block in region.blocks)
    arguments = {value for block in blocks for value in block.args}
    return all(value in defined or value in arguments for inner in inside for value in inner.operands)


def _read_generic(parser: OpParser, node: Op) -> Operation:
    parser.go_to(node.name_end)
    op = parser.parse_generic(OpaqueOp)
    op.properties[FORM] = FormAttr(Form(node.name, parser.reasons[node.index]))
    return op


def _read_custom(parser: OpParser, node: Op) -> Operation:
    outline, values = parser.outline, values_of(parser.outline)
    holes: list[tuple[int, int, Hole]] = []
    operands = []
    regions: list[Region] = []
    for number, use in enumerate(values.operands[node.index]):
        name, _, result = outline.text[use.start + 1 : use.end].partition("#")
        operands.append(parser.use(name, int(result or 0), None, use.start))
        holes.append((use.start, use.end, Hole("operand", number)))
    successors = _read_successors(parser, node, holes)
    for number, region in enumerate(node.regions):
        is_labelled = bool(region.blocks and region.blocks[0].label)
        header = [] if is_labelled else values.header_arguments.get(region, [])
        holes += [(x.start, x.start + len(x.name), Hole("argument", x.number, number)) for x in header]
        holes.append((region.start, region.end, Hole("region", number)))
        shared = {x.name[1:]: regions[0].blocks[0].args[x.number] for x in values.shared_arguments(region)}
        with parser.seeing(shared):
            regions.append(_read_region(parser, region.start, header))
    end = location_start(outline, node)
    labelled = frozenset(n for n, each in enumerate(node.regions) if each.blocks and each.blocks[0].label)
    pieces = _pieces(outline.text, node.name_start, end, holes)
    form = Form(node.name, parser.reasons[node.index], pieces, labelled)
    symbol = symbol_of(outline, node)
    op = OpaqueOp.create(
        operands=operands,
        result_types=[_guess_type(parser, value) for value in values.results[node.index]],
        properties={FORM: FormAttr(form)} | ({"sym_name": StringAttr(symbol)} if symbol else {}),
        location=TextAttr.of(on_one_line(outline.text[end : node.end])) if end < node.end else None,  # type: ignore[arg-type]
        successors=successors,
        regions=regions,
    )
    parser.guessed.update(op.results)
    parser.go_to(node.end)
    return op


def _read_successors(parser: OpParser, node: Op, holes: list[tuple[int, int, Hole]]) -> list[Block]:
    successors: list[Block] = []
    text = parser.outline.text
    if node is node.block.ops[-1]:
        for span in parser.outline.own_spans(node):
            for found in _SUCCESSOR.finditer(text, *span):
                if found[1]:
                    holes.append((*found.span(), Hole("successor", len(successors))))
                    successors.append(parser.block_labelled(*found.span()))
    return successors


def _read_region(parser: OpParser, start: int, header: list[Value]) -> Region:
    arguments = [
        GuessedArgument(Span(x.start, x.start + len(x.name), parser.lexer.input), _guess_type(parser, x))
        for x in header
    ]
    parser.go_to(start)
    return parser.parse_region(arguments or None)


def _guess_type(parser: OpParser, value: Value) -> Attribute:
    written = type_of(parser.outline, value)
    try:
        return parser.parse_snippet(written, parser.parse_type) if written else UNKNOWN_TYPE
    except (*XDSL_FAILURES, InputError):
        return UNKNOWN_TYPE


def _pieces(text: str, start: int, end: int, holes: list[tuple[int, int, Hole]]) -> tuple[str | Hole, ...]:
    pieces: list[str | Hole] = []
    for hole_start, hole_end, hole in sorted(holes):
        pieces += (on_one_line(text[start:hole_start]), hole)
        start = hole_end
    return (*pieces, on_one_line(text[start:end]).rstrip())
