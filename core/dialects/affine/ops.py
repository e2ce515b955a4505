"""Affine loops, conditions, accesses and maps."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import affine, builtin
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, IntegerAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from irlens.core.dialects.memref.ops import ATOMIC_KINDS, adopt_prefetch
from irlens.core.dialects.scf.ops import (
    bind,
    parse_assignments,
    parse_variables,
    print_body,
    print_branches,
    spell_assignments,
)
from irlens.core.dialects.tensor.ops import YIELD, element_type
from irlens.core.ir.assembly.affine_syntax import format_expr, parse_expr
from irlens.core.ir.assembly.directives import Directive, mixed_list
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import (
    UPGRADES,
    Custom,
    adopt,
    assemble,
    check_yields,
    define,
    segment_sizes,
    terminated,
)
from irlens.core.ir.semantics.loops import parallel_bounds

_BOUND_MAPS = ("lowerBoundMap", "upperBoundMap")
_ONE_SYMBOL = AffineMap(0, 1, (AffineSymExpr(0),))


class _Subscripts:
    """Reads expressions over values, such as `%i + symbol(%n)`, into one map."""

    def __init__(self, parser: OpParser) -> None:
        self._parser = parser
        self._dims: dict[tuple[str, int], Any] = {}
        self._symbols: dict[tuple[str, int], Any] = {}

    def parse(self) -> AffineExpr:
        return parse_expr(self._parser, self._leaf)

    def _leaf(self) -> AffineExpr:
        if is_symbol := self._parser.accept("symbol"):
            self._parser.require("(")
        operand, seen = self._parser.parse_unresolved_operand(), self._symbols if is_symbol else self._dims
        if is_symbol:
            self._parser.require(")")
        key = (operand.operand_name, operand.index)
        seen.setdefault(key, operand)
        return (AffineSymExpr if is_symbol else AffineDimExpr)(list(seen).index(key))

    def finish(self, results: Sequence[AffineExpr]) -> tuple[AffineMapAttr, list[Any]]:
        map = AffineMap(len(self._dims), len(self._symbols), tuple(results))
        return AffineMapAttr(map), [*self._dims.values(), *self._symbols.values()]


def _spell_subscripts(printer: OpPrinter, map: AffineMap, operands: Sequence[SSAValue]) -> str:
    names = [printer.name(operand) for operand in operands]
    symbols = [f"symbol({name})" for name in names[map.num_dims :]]
    return ", ".join(format_expr(each, names[: map.num_dims], symbols) for each in map.results)


def _parse_access(parser: OpParser, draft: Any, name: str) -> None:
    subscripts = _Subscripts(parser)
    draft.entries["map"], draft.operands[name] = subscripts.finish(parser.listed("[", subscripts.parse))


def _print_access(printer: OpPrinter, op: Any, _: str) -> None:
    printer.write(f"[{_spell_subscripts(printer, op.map.data, op.indices)}]")


def _parse_applied(parser: OpParser) -> tuple[Attribute, list[SSAValue]]:
    """`#map(%dim)[%symbol]`, or the same with a set."""
    position, applied = parser.pos, parser.parse_attribute()
    if not isinstance(applied, AffineMapAttr | builtin.AffineSetAttr):
        raise ValueError(f"{applied} is not defined in the text")
    operands = parser.listed("(", lambda: parser.parse_operand(INDEX))
    operands += parser.listed("[", lambda: parser.parse_operand(INDEX)) if parser.word == "[" else []
    if len(operands) != (count := applied.data.num_dims + applied.data.num_symbols):
        raise parser.broken(f"this takes {count} operands, but is given {len(operands)}", position)
    return applied, operands


def _spell_applied(printer: OpPrinter, applied: Any, operands: Sequence[SSAValue]) -> str:
    dims, symbols = operands[: applied.data.num_dims], operands[applied.data.num_dims :]
    text = f"{printer.spell(applied)}({printer.name_all(dims)})"
    return text + (f"[{printer.name_all(symbols)}]" if symbols else "")


def _parse_apply(parser: OpParser, kind: Any) -> Operation:
    map, operands = _parse_applied(parser)
    return assemble(kind, [operands], [INDEX], {"map": map} | parser.parse_rest(kind))


def _print_apply(printer: OpPrinter, op: Operation) -> None:
    printer.write(" ", _spell_applied(printer, op.properties["map"], op.operands))
    printer.print_rest(op, ("map",))


def _parse_bound(parser: OpParser, word: str) -> tuple[Attribute, list[SSAValue]]:
    parser.accept(word)
    if parser.word.startswith("%"):
        return AffineMapAttr(_ONE_SYMBOL), [parser.parse_operand(INDEX)]
    number = parser.parse_optional_integer()
    if number is None:
        return _parse_applied(parser)
    return AffineMapAttr(AffineMap(0, 0, (AffineConstantExpr(number),))), []


def _spell_bound(printer: OpPrinter, bound: AffineMapAttr, operands: Sequence[SSAValue], word: str) -> str:
    if len(bound.data.results) > 1:
        return f"{word} {_spell_applied(printer, bound, operands)}"
    if bound.data == _ONE_SYMBOL:
        return printer.name(operands[0])
    return _spell_applied(printer, bound, operands) if operands else format_expr(bound.data.results[0])


def _parse_for(parser: OpParser, kind: Any) -> Operation:
    variable = parser.parse_argument(expect_type=False).resolve(INDEX)
    variable.location = parser.parse_optional_location()
    parser.require("=")
    lower = _parse_bound(parser, "max")
    parser.require("to")
    upper = _parse_bound(parser, "min")
    entries = {"lowerBoundMap": lower[0], "upperBoundMap": upper[0]}
    entries["step"] = IntegerAttr(parser.parse_integer() if parser.accept("step") else 1, INDEX)
    pairs = parse_assignments(parser) if parser.accept("iter_args") else []
    types = parser.parse_arrow_types()
    arguments, inits = bind(parser, pairs, types)
    body = terminated(parser.parse_region([variable, *arguments]), affine.YieldOp.create)
    return assemble(kind, [lower[1], upper[1], inits], types, entries | parser.parse_rest(kind), [body])


def _print_for(printer: OpPrinter, op: affine.ForOp) -> None:
    (variable, *carried), step = op.body.block.args, op.step.value.data
    lower = _spell_bound(printer, op.lowerBoundMap, op.lowerBoundOperands, "max")
    upper = _spell_bound(printer, op.upperBoundMap, op.upperBoundOperands, "min")
    printer.write(" ", printer.name(variable))
    printer.print_location(variable.location)
    printer.write(f" = {lower} to {upper}", f" step {step}" if step != 1 else "")
    if carried:
        printer.write(" iter_args", spell_assignments(printer, carried, op.inits))
        printer.write(printer.arrow(op.result_types, always_bracketed=True))
    print_body(printer, op.body)
    printer.print_rest(op, (*_BOUND_MAPS, "step"))


def _upgrade_for(op: Any) -> None:
    """Before MLIR 18 the maps had other names, and told how the operands divide."""
    if "lower_bound" in op.attributes:
        maps = [op.attributes.pop(name) for name in ("lower_bound", "upper_bound")]
        counts = [each.data.num_dims + each.data.num_symbols for each in maps]
        op.properties.update(zip(_BOUND_MAPS, maps, strict=True))
        op.properties["operandSegmentSizes"] = segment_sizes((*counts, len(op.results)))


def _parse_if(parser: OpParser, kind: Any) -> Operation:
    (condition, operands), types = _parse_applied(parser), parser.parse_arrow_types()
    regions = [terminated(parser.parse_region(), affine.YieldOp.create), Region()]
    if parser.accept("else"):
        regions[1] = terminated(parser.parse_region(), affine.YieldOp.create)
    return assemble(kind, [operands], types, {"condition": condition} | parser.parse_rest(kind), regions)


def _print_if(printer: OpPrinter, op: affine.IfOp) -> None:
    printer.write(" ", _spell_applied(printer, op.condition, op.operands), printer.arrow(op.result_types))
    print_branches(printer, op)
    printer.print_rest(op, ("condition",))


def _parse_bound_groups(
    parser: OpParser, side: str, word: str
) -> tuple[dict[str, Attribute], list[SSAValue]]:
    subscripts = _Subscripts(parser)
    groups = parser.listed(
        "(", lambda: parser.listed("(", subscripts.parse) if parser.accept(word) else [subscripts.parse()]
    )
    map, operands = subscripts.finish([each for group in groups for each in group])
    type = builtin.TensorType(builtin.i32, [len(groups)])
    sizes = builtin.DenseIntOrFPElementsAttr.from_list(type, [len(group) for group in groups])
    values = [parser.resolve_operand(operand, INDEX) for operand in operands]
    return {f"{side}BoundsMap": map, f"{side}BoundsGroups": sizes}, values


def _parse_parallel(parser: OpParser, kind: Any) -> Operation:
    variables = parse_variables(parser)
    parser.require("=")
    entries, operands = _parse_bound_groups(parser, "lower", "max")
    parser.require("to")
    upper, upper_operands = _parse_bound_groups(parser, "upper", "min")
    steps = parser.listed("(", parser.parse_integer) if parser.accept("step") else [1] * len(variables)
    kinds = parser.listed("(", parser.parse_str_literal) if parser.accept("reduce") else []
    entries["steps"] = ArrayAttr(IntegerAttr(step, builtin.i64) for step in steps)
    entries["reductions"] = ArrayAttr(IntegerAttr(ATOMIC_KINDS.index(each), builtin.i64) for each in kinds)
    types = parser.parse_arrow_types()
    body = terminated(parser.parse_region(variables), affine.YieldOp.create)
    return assemble(
        kind, [operands + upper_operands], types, entries | upper | parser.parse_rest(kind), [body]
    )


def _print_parallel(printer: OpPrinter, op: Any) -> None:
    printer.write(f" ({printer.name_all(op.body.block.args)})")
    for lead, side, word in (("=", "lower", "max"), ("to", "upper", "min")):
        maps, operands = parallel_bounds(op, side)
        texts = [(_spell_subscripts(printer, each, operands), len(each.results)) for each in maps]
        printer.write(f" {lead} ({', '.join(f'{word}({text})' if n > 1 else text for text, n in texts)})")
    if any(step.value.data != 1 for step in op.steps):
        printer.write(f" step ({', '.join(str(step.value.data) for step in op.steps)})")
    if op.results:
        kinds = ", ".join(f'"{ATOMIC_KINDS[each.value.data]}"' for each in op.reductions)
        printer.write(f" reduce ({kinds})", printer.arrow(op.result_types, always_bracketed=True))
    print_body(printer, op.body)
    printer.print_rest(op, op.properties)


def _check_yields(op: Operation) -> None:
    check_yields(op, "affine.yield")


def _dma(op_name: str, *parts: str) -> Any:
    """`%buffer[…]` for each of the named maps, then a count and any strides."""

    def parse(parser: OpParser, kind: Any) -> Operation:
        entries, written = {}, []
        for name in parts:
            buffer, subscripts = parser.parse_unresolved_operand(), _Subscripts(parser)
            entries[name], indices = subscripts.finish(parser.listed("[", subscripts.parse))
            written += [(buffer, True), *((each, False) for each in indices)]
            parser.require(",")
        written += [(each, False) for each in parser.parse_operand_list()]
        parser.require(":")
        types = parser.parse_type_list()
        operands = [
            parser.resolve_operand(x, types.pop(0) if is_buffer else INDEX) for x, is_buffer in written
        ]
        return assemble(kind, [operands], [], entries)

    def print(printer: OpPrinter, op: Any) -> None:
        rest, texts, buffers = list(op.operands), [], []
        for name in parts:
            map, buffer = op.properties[name].data, rest.pop(0)
            count = map.num_dims + map.num_symbols
            texts.append(f"{printer.name(buffer)}[{_spell_subscripts(printer, map, rest[:count])}]")
            buffers.append(buffer)
            del rest[:count]
        printer.write(f" {', '.join(texts)}, {printer.name_all(rest)} : {printer.types_of(buffers)}")

    return adopt(define(op_name, "arguments*", "", " ".join(parts)), Custom(parse, print))


_APPLY = Custom(_parse_apply, _print_apply)
_ACCESS = Directive(_parse_access, _print_access, ("map",))
_BASIS = mixed_list("static_basis", "()")
_ELEMENT = ("memref", element_type)
MaxOp = define("affine.max", "arguments*", "result", "map")
DelinearizeIndexOp = define(
    "affine.delinearize_index", "linear_index dynamic_basis*", "multi_index*", "static_basis"
)
LinearizeIndexOp = define(
    "affine.linearize_index", "multi_index* dynamic_basis*", "linear_index", "static_basis disjoint?"
)

OPS = [
    _dma("affine.dma_start", "src_map", "dst_map", "tag_map"),
    _dma("affine.dma_wait", "tag_map"),
    adopt_prefetch("affine.prefetch", "$0$1:at", "map", at=_ACCESS),
    adopt(MaxOp, _APPLY),
    adopt(DelinearizeIndexOp, Format(" $0 into $1:basis{} : @r", basis=_BASIS)),
    adopt(LinearizeIndexOp, Format("(? disjoint$disjoint:unit?) [$0] by $1:basis{} : @r", basis=_BASIS)),
]
UPGRADES["affine.for"] = _upgrade_for
adopt(affine.ApplyOp, _APPLY)
adopt(affine.MinOp, _APPLY)
adopt(affine.ForOp, Custom(_parse_for, _print_for), check=_check_yields)
adopt(affine.IfOp, Custom(_parse_if, _print_if), check=_check_yields)
adopt(affine.ParallelOp, Custom(_parse_parallel, _print_parallel), check=_check_yields)
adopt(affine.LoadOp, Format(" $0$1:at{} : @0", {"r": _ELEMENT}, at=_ACCESS), "alignment")
adopt(affine.StoreOp, Format(" $0, $1$2:at{} : @1", {"0": _ELEMENT}, at=_ACCESS), "alignment")
adopt(affine.VectorLoadOp, Format(" $0$1:at{} : @0, @r", at=_ACCESS), "alignment")
adopt(affine.VectorStoreOp, Format(" $0, $1$2:at{} : @1, @0", at=_ACCESS), "alignment")
adopt(affine.YieldOp, YIELD)
