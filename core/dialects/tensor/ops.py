"""Tensors: their slices, reshapes, padding and elements."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX, ShapedType
from xdsl.ir import Operation

from irlens.core.ir.assembly.directives import Directive, integers, mixed_list, parse_mixed, signature
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.syntax import RENAMED, UPGRADES, InvalidOp, adopt, check_yields, define
from irlens.core.ir.attributes import numbers_of

SLICE = "$offsets:mixed $sizes:mixed $strides:mixed"
YIELD = Format("{}(? $0 : @0?)")
RENAMED.update({"tensor.pack": "linalg.pack", "tensor.unpack": "linalg.unpack"})
RENAMED["linalg.init_tensor"] = "tensor.empty"


def element_type(type: Any) -> Any:
    return type.get_element_type()


def check_slice(op: Any) -> None:
    whole = op.operands[1 if op.name.endswith("insert_slice") else 0].type
    for name in ("offsets", "sizes", "strides"):
        numbers = op.properties[f"static_{name}"].get_values()
        if isinstance(whole, ShapedType) and len(numbers) != whole.get_num_dims():
            raise InvalidOp(op, f"has {len(numbers)} {name} for {whole}")
        if numbers.count(DYNAMIC_INDEX) != len(getattr(op, name)):
            raise InvalidOp(op, f"does not have an operand for each of its dynamic {name}")


def check_indices(op: Any) -> None:
    shaped = op.operands[-len(op.indices) - 1].type
    if isinstance(shaped, ShapedType) and len(op.indices) != shaped.get_num_dims():
        raise InvalidOp(op, f"has {len(op.indices)} indices for {shaped}")


def check_dynamic_sizes(op: Any) -> None:
    type = op.results[0].type
    if isinstance(type, ShapedType) and type.get_shape().count(DYNAMIC_INDEX) != len(op.dynamic_sizes):
        raise InvalidOp(op, f"is given {len(op.dynamic_sizes)} sizes for {type}")


def check_reassociation(op: Any) -> None:
    types = [each for each in (op.operands[0].type, op.results[0].type) if isinstance(each, ShapedType)]
    ranks = sorted(each.get_num_dims() for each in types)
    groups = numbers_of(op, "reassociation")
    dims = [dim for group in groups for dim in group]
    if len(ranks) == 2 and (len(groups) != ranks[0] or (groups and dims != list(range(ranks[1])))):
        raise InvalidOp(op, f"has to put its {ranks[1]} dimensions, in order, into {ranks[0]} groups")


def _implied_shape(type: Any) -> Any:
    if DYNAMIC_INDEX in type.get_shape():
        raise ValueError("it has no output_shape")
    return integers(type.get_shape())


def _upgrade_expand_shape(op: Operation) -> None:
    if "static_output_shape" not in op.properties:
        op.properties["static_output_shape"] = _implied_shape(op.results[0].type)


def expand_shape_format(operand: str) -> Format:
    """Before MLIR 19 the output shape was not written."""

    def parse(parser: Any, draft: Any, _: str) -> None:
        if "static_output_shape" not in draft.entries:
            draft.entries["static_output_shape"] = _implied_shape(draft.types["result"][0])

    return Format(
        f" $0 $reassociation(? output_shape ${operand}:shape?){{}} : @0 into @r$implied:implied",
        shape=mixed_list("static_output_shape"),
        implied=Directive(parse, lambda *_: None),
    )


def _parse_sizes(parser: Any, draft: Any, name: str) -> None:
    """`linalg.init_tensor` listed the static sizes too, in square brackets."""
    draft.operands[name] = parse_mixed(parser, "[" if parser.word == "[" else "(")[1]


def _print_sizes(printer: Any, op: Operation, _: str) -> None:
    printer.write(f"({printer.name_all(op.operands)})")


def _check_payload(op: Operation) -> None:
    check_yields(op, "tensor.yield", [element_type(op.results[0].type)])


_ELEMENT = ("r", element_type)
_SLICE_OPERANDS = "source dest offsets* sizes* strides*"
ParallelInsertSliceOp = define(
    "tensor.parallel_insert_slice", _SLICE_OPERANDS, "", "static_offsets static_sizes static_strides"
)
GenerateOp = define("tensor.generate", "dynamic_extents*", "result", regions="body")
_INSERT_SLICE = Format(f" $source into $dest{SLICE}{{}} : @source into @dest", {"r": "dest"})
_CAST = Format(" $0{} : @0 to @r")

OPS = [
    adopt(ParallelInsertSliceOp, _INSERT_SLICE, check=check_slice),
    adopt(GenerateOp, Format("(? $0?) $body{} : @r"), check=_check_payload),
    adopt(define("tensor.rank", "tensor", "result"), Format(" $0{} : @0")),
    adopt(define("tensor.bitcast", "source", "dest"), _CAST),
    adopt(
        define("tensor.gather", "source indices", "result", "gather_dims unique?"),
        Format(" $0[$1] gather_dims($gather_dims:integers)(? unique$unique:unit?){} : (@0, @1) -> @r"),
    ),
    adopt(
        define("tensor.scatter", "source dest indices", "result", "scatter_dims unique?"),
        Format(
            " $0 into $1[$2] scatter_dims($scatter_dims:integers)(? unique$unique:unit?){}"
            " : (@0, @1, @2) -> @r"
        ),
    ),
]
UPGRADES.update(dict.fromkeys(("tensor.expand_shape", "memref.expand_shape"), _upgrade_expand_shape))
adopt(tensor.CastOp, _CAST)
adopt(tensor.CollapseShapeOp, Format(" $0 $reassociation{} : @0 into @r"), check=check_reassociation)
adopt(tensor.ExpandShapeOp, expand_shape_format("dynamic_output_shape"), check=check_reassociation)
adopt(
    tensor.ConcatOp, Format(" dim($dim:i64) $0{} : $types:signature", signature=signature("inputs", "result"))
)
adopt(tensor.DimOp, Format("{} $0, $1 : @0"))
adopt(
    tensor.EmptyOp,
    Format("$0:sizes{} : @r", sizes=Directive(_parse_sizes, _print_sizes)),
    check=check_dynamic_sizes,
)
adopt(tensor.ExtractOp, Format(" $0[$1]{} : @0", {"r": ("0", element_type)}), check=check_indices)
adopt(tensor.InsertOp, Format(" $0 into $1[$2]{} : @r", {"0": _ELEMENT, "1": "r"}), check=check_indices)
adopt(tensor.ExtractSliceOp, Format(f" $source{SLICE}{{}} : @source to @r"), check=check_slice)
adopt(tensor.InsertSliceOp, _INSERT_SLICE, check=check_slice)
adopt(tensor.FromElementsOp, Format("(? $0?){} : @r", {"0": _ELEMENT}))
adopt(tensor.ReshapeOp, Format(" $0($1){} : (@0, @1) -> @r"))
adopt(tensor.SplatOp, Format(" $0(?[$1]?){} : @r", {"0": _ELEMENT}))
adopt(
    tensor.PadOp,
    Format(" $0(? nofold$nofold:unit?) low$low:mixed high$high:mixed $region{} : @0 to @r"),
    check=_check_payload,
)
adopt(tensor.YieldOp, Format(" $0{} : @0"))
