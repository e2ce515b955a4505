"""The `linalg` dialect: generic and named structured ops, and the few others."""

from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, i32
from xdsl.dialects.linalg import Linalg, ops
from xdsl.dialects.linalg.abstract_ops import NamedOperation
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.irdl import irdl_op_definition

from irlens.core.dialects.linalg.indexing import (
    STRUCTURED,
    check_structured,
    default_maps,
    indexing_maps,
    iterators,
)
from irlens.core.dialects.linalg.payloads import payload_of
from irlens.core.dialects.linalg.structured_syntax import GENERIC, NAMED, PRIMITIVE
from irlens.core.dialects.linalg.table import ROWS
from irlens.core.ir.assembly.directives import Directive, keywords
from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.syntax import adopt, class_name, define

_PRIMITIVES = {f"linalg.{name}" for name in ("generic", "map", "reduce", "transpose", "broadcast")}
_FUNCTION_PROPERTY = {
    "linalg.elementwise": "kind",
    "linalg.elemwise_unary": "fun",
    "linalg.elemwise_binary": "fun",
}
_XDSL = {op.name: op for op in Linalg.operations}
# xDSL's own maps and payloads are missing or wrong for some ops, so its classes get these too.
_NAMED_METHODS = {
    "get_default_indexing_maps": default_maps,
    "get_indexing_maps": lambda op: ArrayAttr(map(AffineMapAttr, indexing_maps(op))),
    "get_iterator_types": lambda op: ArrayAttr(
        IteratorTypeAttr(IteratorType(each)) for each in iterators(op)
    ),
    "get_hidden_region": classmethod(
        lambda kind, inputs, outputs: payload_of(kind.name, [*inputs, *outputs], {})
    ),
}


def _named(name: str) -> Any:
    kind: Any = _XDSL.get(name)
    if kind is None:
        kind = irdl_op_definition(type(class_name(name), (NamedOperation,), {"name": name, **_NAMED_METHODS}))
    is_windowed = name in ROWS and ROWS[name].window
    properties = "strides dilations" if is_windowed else f"cast {_FUNCTION_PROPERTY.get(name, '')}"
    properties += " indexing_maps" * (not is_windowed and name != "linalg.matmul")
    return adopt(kind, NAMED, properties, check_structured, methods=_NAMED_METHODS, is_local=True)


def _parse_packed_result(parser: Any, draft: Any, _: str) -> None:
    draft.types["result"] = [each for each in draft.types["dest"] if each.name == "tensor"]


def _packing(name: str, padding: str) -> Any:
    kind = define(
        name,
        f"source dest {'padding_value?' if padding else ''} inner_tiles*",
        "result?",
        "outer_dims_perm? inner_dims_pos static_inner_tiles",
    )
    template = (
        f" $source{padding}(? outer_dims_perm = $outer_dims_perm:integers?)"
        " inner_dims_pos = $inner_dims_pos:integers inner_tiles = $inner_tiles:mixed"
        " into $dest{} : @source -> @dest$packed:result"
    )
    result = Directive(_parse_packed_result, lambda *_: None, types=("result",))
    return adopt(kind, Format(template, result=result))


def _winograd(part: str) -> Any:
    kind = define(f"linalg.winograd_{part}_transform", "input output", "result", "fmr")
    template = "{} fmr($fmr:sizes) ins($0 : @0) outs($1 : @1) -> @r"
    return adopt(kind, Format(template, sizes=keywords(("F_2_3", "F_4_3", "F_2_5"), i32)))


MapOp = define("linalg.map", "inputs* init", "result*", regions="mapper")
ReduceOp = define("linalg.reduce", "inputs* inits*", "result*", "dimensions", "combiner", same_sizes=True)
OPS = [
    *map(_named, sorted(STRUCTURED - _PRIMITIVES)),
    *(
        adopt(kind, PRIMITIVE, check=check_structured)
        for kind in (MapOp, ReduceOp, ops.TransposeOp, ops.BroadcastOp)
    ),
    adopt(
        define("linalg.softmax", "input output", "result*", "dimension"),
        Format("{} dimension($dimension:i64) ins($0 : @0) outs($1 : @1)(? -> @r?)"),
    ),
    # Not among the structured ops: its unwritten body has `linalg.index`, which tiling would have to shift.
    adopt(
        define("linalg.fill_rng_2d", "min max seed output", "result*"),
        Format("{} ins($0, $1, $2 : @0, @1, @2) outs($3 : @3)(? -> @r?)"),
    ),
    _packing("linalg.pack", "(? padding_value($padding_value : @padding_value)?)"),
    _packing("linalg.unpack", ""),
    *map(_winograd, ("filter", "input", "output")),
]
adopt(ops.GenericOp, GENERIC, check=check_structured, is_local=True)
adopt(ops.IndexOp, Format(" $dim:i64{} : @r"))
adopt(ops.YieldOp, Format("(? $0?){}(? : @0?)"))
