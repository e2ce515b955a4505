"""Allocations, views, accesses and globals."""

from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.builtin import BoolAttr, ShapedType, TensorType, UnitAttr
from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from irlens.core.dialects.tensor.ops import (
    SLICE,
    YIELD,
    check_dynamic_sizes,
    check_indices,
    check_reassociation,
    check_slice,
    element_type,
    expand_shape_format,
)
from irlens.core.ir.assembly.affine_syntax import format_map
from irlens.core.ir.assembly.directives import Directive, keywords, of_property
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import Custom, InvalidOp, adopt, assemble, define, terminated
from irlens.core.ir.types import static_shape
from irlens.core.reading.types import compatible

# The numbers of `memref.atomic_rmw`'s kinds and of `affine.parallel`'s reductions.
ATOMIC_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)


def _parse_global(parser: OpParser, kind: Any) -> Operation:
    entries: dict[str, Any] = {}
    if parser.word.startswith('"'):
        entries["sym_visibility"] = parser.parse_attribute()
    if parser.accept("constant"):
        entries["constant"] = UnitAttr()
    entries["sym_name"] = parser.parse_symbol_name()
    parser.require(":")
    type: Any = parser.parse_type()
    if parser.accept("="):
        elements = TensorType(type.element_type, type.shape)
        entries["initial_value"] = (
            UnitAttr() if parser.accept("uninitialized") else parser.parse_elements(elements)
        )
    return assemble(memref.GlobalOp, [], [], entries | {"type": type} | parser.parse_rest(kind))


def _print_global(printer: OpPrinter, op: Any) -> None:
    visibility, value = op.properties.get("sym_visibility"), op.properties.get("initial_value")
    printer.write(
        f" {visibility}" if visibility else "", " constant " if "constant" in op.properties else " "
    )
    printer.print_symbol_name(op.sym_name)
    printer.write(" : ", printer.spell(op.type))
    if value is not None:
        text = (
            "uninitialized" if isinstance(value, UnitAttr) else printer.spell_out(value).rpartition(" : ")[0]
        )
        printer.write(" = ", text)
    printer.print_rest(op, ("sym_name", "sym_visibility", "constant", "type", "initial_value"))


def _parse_scope(parser: OpParser, kind: Any) -> Operation:
    types = parser.parse_arrow_types()
    body = terminated(parser.parse_region(), memref.AllocaScopeReturnOp.create)
    return assemble(memref.AllocaScopeOp, [], types, parser.parse_rest(kind), [body])


def _print_scope(printer: OpPrinter, op: Operation) -> None:
    printer.write(printer.arrow(op.result_types, always_bracketed=True), " ")
    printer.print_region(op.regions[0], False, False, False)
    printer.print_rest(op)


def _check_copy(op: Operation) -> None:
    source, target = map(static_shape, op.operand_types)
    if source is not None and target is not None and not compatible(source, target):
        raise InvalidOp(op, "cannot copy {} to {}".format(*op.operand_types))


def _parse_metadata(parser: OpParser, kind: Any) -> Operation:
    (source,), types = parser.parse_typed_operands(), parser.parse_arrow_types()
    return assemble(memref.ExtractStridedMetaDataOp, [[source]], types, parser.parse_rest(kind))


def _print_metadata(printer: OpPrinter, op: Operation) -> None:
    printer.write(f" {printer.typed(op.operands)} -> {printer.types_of(op.results)}")
    printer.print_rest(op)


def _parse_dma(parser: OpParser, kind: Any) -> Operation:
    def place() -> list[Any]:
        return [parser.parse_unresolved_operand(), *parser.listed("[", parser.parse_unresolved_operand)]

    def before_comma(parsed: Any) -> Any:
        parser.require(",")
        return parsed

    source, target = before_comma(place()), before_comma(place())
    count, tag = before_comma(parser.parse_unresolved_operand()), place()
    stride = parser.parse_operand_list() if parser.accept(",") else []
    entries = parser.parse_rest(kind)
    parser.require(":")
    types = iter(parser.parse_type_list())
    operands = []
    for group, is_place in ((source, True), (target, True), ([count], False), (tag, True), (stride, False)):
        for number, operand in enumerate(group):
            operands.append(
                parser.resolve_operand(operand, next(types, INDEX) if is_place and not number else INDEX)
            )
    return assemble(kind, [operands], [], entries)


def _print_dma(printer: OpPrinter, op: Operation) -> None:
    rest, texts = list(op.operands), []
    buffers = [each for each in rest if each.type != INDEX]
    while rest:
        first = rest.pop(0)
        rank = first.type.get_num_dims() if isinstance(first.type, ShapedType) else None
        texts.append(printer.name(first) + ("" if rank is None else f"[{printer.name_all(rest[:rank])}]"))
        del rest[: rank or 0]
    printer.write(" ", ", ".join(texts))
    printer.print_rest(op)
    printer.write(" : ", printer.types_of(buffers))


def _either(no: str, yes: str) -> Directive:
    return of_property(
        lambda parser: BoolAttr.from_bool(bool((no, yes).index(parser.parse_identifier()))),
        lambda _, value: yes if value.value.data else no,
    )


def adopt_prefetch(name: str, place: str, properties: str = "", **directives: Directive) -> Any:
    kind = define(name, "memref indices*", "", f"{properties} isWrite localityHint isDataCache")
    template = f" {place}, $isWrite:access, locality<$localityHint:i32>, $isDataCache:cache{{}} : @0"
    words = {"access": _either("read", "write"), "cache": _either("instr", "data")}
    return adopt(kind, Format(template, None, **words, **directives))


def _same_as_operands(parser: OpParser, draft: Any, name: str) -> None:
    draft.types[name] = draft.types["sources"]


_ELEMENT = ("memref", element_type)
_ALLOCATE = Format("($0)(?[$1]?){} : @r")
_CAST = Format(" $0{} : @0 to @r")
_PERMUTATION = of_property(lambda parser: parser.parse_bare_map(), lambda _, map: format_map(map.data))

OPS = [
    adopt_prefetch("memref.prefetch", "$0[$1]"),
    adopt(define("memref.dma_start", "arguments*"), Custom(_parse_dma, _print_dma)),
    adopt(
        define("memref.distinct_objects", "sources*", "res*"),
        Format(" $0{} : @0$res:same", same=Directive(_same_as_operands, lambda *_: None, types=("r",))),
    ),
    adopt(
        define("memref.realloc", "source dynamic_result_size?", "result", "alignment?"),
        Format(" $0(?($1)?){} : @0 to @r"),
    ),
    adopt(
        define("memref.transpose", "source", "result", "permutation"),
        Format(" $0 $permutation:map{} : @0 to @r", map=_PERMUTATION),
    ),
    adopt(
        define("memref.reshape", "source shape", "result"),
        Format(" $0($1){} : (@0, @1) -> @r"),
    ),
    adopt(define("memref.atomic_yield", "value", traits=[IsTerminator()]), Format(" $0{} : @0")),
    adopt(
        define("memref.generic_atomic_rmw", "memref indices*", "result", regions="atomic_body"),
        Format(" $0[$1] : @0 $atomic_body{}", {"r": _ELEMENT}),
    ),
]
adopt(memref.AllocOp, _ALLOCATE, check=check_dynamic_sizes)
adopt(memref.AllocaOp, _ALLOCATE, check=check_dynamic_sizes)
adopt(memref.AllocaScopeOp, Custom(_parse_scope, _print_scope))
adopt(memref.AllocaScopeReturnOp, YIELD)
adopt(memref.AssumeAlignmentOp, Format(" $0, $alignment:i32{} : @0", {"r": "0"}))
adopt(
    memref.AtomicRMWOp,
    Format(" $kind:kind $0, $1[$2]{} : (@0, @1) -> @r", kind=keywords(ATOMIC_KINDS)),
    check=check_indices,
)
adopt(memref.CastOp, _CAST)
adopt(memref.MemorySpaceCastOp, _CAST)
adopt(memref.CollapseShapeOp, Format(" $0 $reassociation{} : @0 into @r"), check=check_reassociation)
adopt(memref.ExpandShapeOp, expand_shape_format("output_shape"), check=check_reassociation)
adopt(memref.CopyOp, Format(" $0, $1{} : @0 to @1"), check=_check_copy)
adopt(memref.DeallocOp, Format(" $0{} : @0"))
adopt(memref.DimOp, Format("{} $0, $1 : @0"))
adopt(memref.RankOp, Format(" $0{} : @0"))
adopt(memref.ExtractAlignedPointerAsIndexOp, Format(" $0 : @0 -> @r{}"))
adopt(memref.ExtractStridedMetaDataOp, Custom(_parse_metadata, _print_metadata))
adopt(memref.GetGlobalOp, Format(" $name : @r{}"))
adopt(memref.GlobalOp, Custom(_parse_global, _print_global), "sym_visibility initial_value")
adopt(
    memref.LoadOp,
    Format(" $0[$1]{} : @0", {"r": _ELEMENT}),
    "alignment invariant",
    check_indices,
    defaults={"invariant": BoolAttr.from_bool(False)},
)
adopt(memref.StoreOp, Format(" $0, $1[$2]{} : @1", {"0": _ELEMENT}), "alignment", check_indices)
adopt(memref.SubviewOp, Format(f" $source{SLICE}{{}} : @source to @r"), check=check_slice)
adopt(memref.ViewOp, Format(" $0[$1][$2]{} : @0 to @r"))
adopt(
    memref.ReinterpretCastOp,
    Format(" $0 to offset: $offsets:mixed, sizes: $sizes:mixed, strides: $strides:mixed{} : @0 to @r"),
)
