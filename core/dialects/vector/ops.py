"""Vector transfers, contractions, masks and rearrangements."""

from typing import Any

from xdsl.dialects import builtin, vector
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, BoolAttr, VectorType
from xdsl.ir import Attribute, Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.traits import IsTerminator

from irlens.core.dialects.arith.ops import FASTMATH
from irlens.core.dialects.scf.ops import print_body
from irlens.core.dialects.tensor.ops import YIELD, element_type
from irlens.core.ir.assembly.directives import Directive, enum_case, mixed_list
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import UPGRADES, Custom, adopt, assemble, define


def _minor_identity(source: Any, transferred: Any) -> AffineMapAttr:
    rank, element = source.get_num_dims(), source.element_type
    kept = transferred.get_num_dims() - (element.get_num_dims() if isinstance(element, VectorType) else 0)
    return AffineMapAttr(AffineMap(rank, 0, tuple(map(AffineDimExpr, range(max(rank - kept, 0), rank)))))


def _mask_type(transferred: Any, map: AffineMap) -> Attribute:
    """A mask has the dimensions that are not broadcast, in the order of the source."""
    dims = sorted((each.position, n) for n, each in enumerate(map.results) if isinstance(each, AffineDimExpr))
    scalable = ArrayAttr(transferred.scalable_dims.data[n] for _, n in dims)
    return (
        VectorType(builtin.i1, [transferred.get_shape()[n] for _, n in dims], scalable)
        if dims
        else VectorType(builtin.i1, [1])
    )


def _parse_transfer(parser: OpParser, kind: Any) -> Operation:
    is_read, leading = kind is vector.TransferReadOp, parser.parse_operand_list()
    indices, trailing = parser.listed("[", lambda: parser.parse_operand(INDEX)), []
    if parser.accept(","):
        trailing = parser.parse_operand_list()
    entries: dict[str, Any] = parser.parse_rest(kind)
    parser.require(":")
    types: list[Any] = parser.parse_type_list()
    source, transferred = types if is_read else types[::-1]
    map = entries.setdefault("permutation_map", _minor_identity(source, transferred)).data
    entries.setdefault("in_bounds", _none_in_bounds(map))
    groups = [[parser.resolve_operand(each, type)] for each, type in zip(leading, types, strict=False)] + [
        indices
    ]
    if is_read:
        groups.append([parser.resolve_operand(trailing.pop(0), source.element_type)])
    groups.append([parser.resolve_operand(mask, _mask_type(transferred, map)) for mask in trailing])
    results = [transferred] if is_read else [source] if isinstance(source, builtin.TensorType) else []
    return assemble(kind, groups, results, entries)


def _upgrade_transfer(op: Any) -> None:
    op.properties.setdefault("in_bounds", _none_in_bounds(op.permutation_map.data))


def _none_in_bounds(map: AffineMap) -> Attribute:
    return ArrayAttr([BoolAttr.from_bool(False)] * len(map.results))


def _print_transfer(printer: OpPrinter, op: Any) -> None:
    is_read = op.name == "vector.transfer_read"
    leading, transferred = (op.operands[:1], op.result) if is_read else (op.operands[:2], op.vector)
    printer.write(f" {printer.name_all(leading)}[{printer.name_all(op.indices)}]")
    printer.write(*(f", {printer.name(each)}" for each in op.operands[len(leading) + len(op.indices) :]))
    implied = {
        "permutation_map": op.permutation_map == _minor_identity(op.source.type, transferred.type),
        "in_bounds": not any(each.value.data for each in op.in_bounds),
    }
    printer.print_rest(op, [name for name, is_implied in implied.items() if is_implied])
    printer.write(" : ", printer.types_of([op.source, transferred] if is_read else leading))


def _parse_iterators(parser: OpParser, draft: Any, _: str) -> None:
    traits: Any = parser.parse_attribute()
    draft.entries |= {"kind": parser.dialect_attribute("#vector.kind<add>"), **traits.data}
    words = (
        each.data if isinstance(each, builtin.StringAttr) else enum_case(each)
        for each in traits.data["iterator_types"]
    )
    draft.entries["iterator_types"] = ArrayAttr(
        parser.dialect_attribute(f"#vector.iterator_type<{word}>") for word in words
    )


def _print_iterators(printer: OpPrinter, op: Any, _: str) -> None:
    words = ArrayAttr(builtin.StringAttr(enum_case(each)) for each in op.iterator_types)
    printer.print_attr_dict({"indexing_maps": op.indexing_maps, "iterator_types": words, "kind": op.kind})


def _parse_mask(parser: OpParser, kind: Any) -> Operation:
    position, operands, body = parser.pos, parser.parse_operand_list(), parser.parse_region()
    last = body.block.last_op
    if last is None or last.name != "vector.yield":
        body.block.add_op(YieldOp.create(operands=last.results if last else ()))
    entries = parser.parse_rest(kind)
    parser.require(":")
    mask, types = parser.parse_type(), parser.parse_arrow_types()
    values = parser.resolve_operands(operands, [mask, *types][: len(operands)], position)
    return assemble(kind, [values], types, entries, [body])


def _print_mask(printer: OpPrinter, op: Operation) -> None:
    printer.write(" ", printer.name_all(op.operands))
    print_body(printer, op.regions[0])
    printer.print_rest(op)
    printer.write(" : ", printer.types_of(op.operands[:1]), printer.arrow(op.result_types))


def _count_elements(parser: OpParser, draft: Any, name: str) -> None:
    (source,) = draft.types["source"]
    draft.types[name] = [source.element_type] * source.element_count()


def _outer_product_type(parser: OpParser, draft: Any, name: str) -> None:
    factors = [each for each in (*draft.types["lhs"], *draft.types["rhs"]) if isinstance(each, VectorType)]
    scalable = ArrayAttr(each.scalable_dims.data[0] for each in factors)
    draft.types[name] = [VectorType(factors[0].element_type, [x.get_shape()[0] for x in factors], scalable)]


def _pure(
    name: str, operands: str, properties: str, template: str, types: Any = None, **directives: Directive
) -> Any:
    kind = define(f"vector.{name}", operands, "result", properties)
    return adopt(kind, Format(template, types, **directives))


_KIND = " $kind:#vector.kind,"
_CAST = " $0{} : @0 to @r"
_POSITION = mixed_list("static_position")
_TRAITS = Directive(_parse_iterators, _print_iterators, ("indexing_maps", "iterator_types", "kind"))
YieldOp = define("vector.yield", "arguments*", traits=[IsTerminator()])

OPS = [
    adopt(YieldOp, YIELD),
    adopt(
        define("vector.mask", "mask passthru?", "res*", regions="mask_region"),
        Custom(_parse_mask, _print_mask),
    ),
    adopt(
        define("vector.gather", "base indices* index_vec mask pass_thru", "result", "alignment?"),
        Format(" $0[$1] [$2], $3, $4{} : @0, @2, @3, @4 into @r"),
    ),
    adopt(
        define("vector.scatter", "base indices* index_vec mask value_to_store", "result?", "alignment?"),
        Format(" $0[$1] [$2], $3, $4{} : @0, @2, @3, @4(? -> @r?)"),
    ),
    adopt(
        define("vector.to_elements", "source", "elements*"),
        Format(" $0{} : @0$elements:count", count=Directive(_count_elements, lambda *_: None, types=("r",))),
    ),
    _pure(
        "outerproduct",
        "lhs rhs acc?",
        "kind?",
        " $0, $1(?, $2?){} : @0, @1$result:outer",
        {"2": "result"},
        outer=Directive(_outer_product_type, lambda *_: None, types=("r",)),
    ),
    _pure("shape_cast", "source", "", _CAST),
    _pure("splat", "input", "", " $0{} : @r", {"0": ("r", element_type)}),
    _pure("step", "", "", "{} : @r"),
    _pure("from_elements", "elements*", "", " $0{} : @r", {"0": ("r", element_type)}),
    _pure("constant_mask", "", "mask_dim_sizes", " $mask_dim_sizes:integers{} : @r"),
    _pure("transpose", "vector", "permutation", " $0, $permutation:integers{} : @0 to @r"),
    _pure("extract_strided_slice", "source", "offsets sizes strides", _CAST),
    _pure(
        "insert_strided_slice", "value_to_store dest", "offsets strides", " $0, $1{} : @0 into @r", {"1": "r"}
    ),
    _pure(
        "multi_reduction",
        "source acc",
        "kind reduction_dims",
        f"{_KIND} $0, $1{{}} $reduction_dims:integers : @0 to @r",
        {"1": "r"},
    ),
    _pure(
        "contract",
        "lhs rhs acc",
        "indexing_maps iterator_types kind",
        " $traits:traits $0, $1, $2{} : @0, @1 into @r",
        {"2": "r"},
        traits=_TRAITS,
    ),
]
for _kind in (vector.TransferReadOp, vector.TransferWriteOp):
    adopt(_kind, Custom(_parse_transfer, _print_transfer))
    UPGRADES[_kind.name] = _upgrade_transfer
adopt(vector.BitcastOp, Format(_CAST))
adopt(vector.BroadcastOp, Format(_CAST))
adopt(vector.CreateMaskOp, Format(" $0{} : @r"))
adopt(vector.ExtractOp, Format(" $0$1:at{} : @r from @0", at=_POSITION))
adopt(vector.InsertOp, Format(" $0, $1 $2:at{} : @0 into @r", {"1": "r"}, at=_POSITION))
adopt(vector.FMAOp, Format(" $0, $1, $2{} : @r", {"*": "r"}))
adopt(vector.LoadOp, Format(" $0[$1]{} : @0, @r"), "alignment")
adopt(vector.StoreOp, Format(" $0, $1[$2]{} : @1, @0"), "alignment")
adopt(vector.MaskedLoadOp, Format(" $0[$1], $2, $3{} : @0, @2, @3 into @r"), "alignment")
adopt(vector.MaskedStoreOp, Format(" $0[$1], $2, $3{} : @0, @2, @3"), "alignment")
adopt(vector.ReductionOp, Format(f"{_KIND} $0(?, $1?){FASTMATH}{{}} : @0 into @r", {"1": "r"}))
adopt(
    vector.PrintOp,
    Format(" $0 : @0(? punctuation $punctuation:#vector.punctuation?){}"),
    "punctuation",
)
