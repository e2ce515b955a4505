"""Quicker forms of the methods that build, walk and edit xDSL's IR. Each does what xDSL's own does."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from inspect import getattr_static
from operator import attrgetter
from typing import Any

from xdsl.dialects.builtin import UNKNOWN_LOC, MemRefType, TensorType
from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    BlockOps,
    Operation,
    OpResult,
    Region,
    RegionBlocks,
    SSAValue,
    SSAValues,
    Use,
)
from xdsl.ir.core import OpOperands, OpSuccessors
from xdsl.irdl import IRDLOperation, OptionalDef

from irlens.core.support.memo import per_object

_OF_TUPLE: Any = tuple.__getitem__
_TYPE_OF = attrgetter("_type")
_XDSL_WALK, _XDSL_OP_WALK, _XDSL_ATTACH, _XDSL_ERASE = (
    Region.walk,
    Operation.walk,
    Block._attach_op,
    SSAValue.erase,
)


def _ops(ops: BlockOps) -> Iterator[Operation]:
    return _ops_from(ops.block._first_op)


def _ops_from(op: Operation | None) -> Iterator[Operation]:
    while op is not None:
        following = op._next_op  # the loop's body may move or erase the op
        yield op
        op = following


def _blocks(blocks: RegionBlocks) -> Iterator[Block]:
    return _blocks_from(blocks._region._first_block)


def _blocks_from(block: Block | None) -> Iterator[Block]:
    while block is not None:
        following = block._next_block
        yield block
        block = following


def _walk(region: Region, *, reverse: bool = False, region_first: bool = False) -> Iterator[Operation]:
    return (
        _XDSL_WALK(region, reverse=reverse, region_first=region_first)
        if reverse or region_first
        else _down(region)
    )


def _down(region: Region) -> Iterator[Operation]:
    for block in _blocks_from(region._first_block):
        op = block._first_op
        while op is not None:
            following = op._next_op
            yield op
            for inner in op.regions:
                yield from _down(inner)
            op = following


def _walk_op(op: Operation, *, reverse: bool = False, region_first: bool = False) -> Iterator[Operation]:
    return _XDSL_OP_WALK(op, reverse=reverse, region_first=region_first) if op.regions else iter((op,))


def _make(
    op: Any,
    *,
    operands: Sequence[SSAValue] = (),
    result_types: Sequence[Attribute] = (),
    properties: Mapping[str, Attribute] = {},
    attributes: Mapping[str, Attribute] = {},
    location: Attribute | None = None,
    successors: Sequence[Block] = (),
    regions: Sequence[Region] = (),
) -> None:
    op._operands, uses = SSAValues(operands), list[Use]()
    for at, operand in enumerate(op._operands):
        uses.append(use := Use(op, at))
        operand.add_use(use)
    op._operand_uses = tuple(uses)
    op.results = SSAValues([OpResult(each, op, at) for at, each in enumerate(result_types)])
    op.properties, op.attributes = dict(properties), dict(attributes)
    op.location, op.regions = UNKNOWN_LOC if location is None else location, ()
    if successors:
        op.successors = successors
    for region in regions:
        op.add_region(region)
    op.__post_init__()


def _fill_defaults(op: IRDLOperation) -> None:
    definition: Any = op.get_irdl_definition()
    for given, known in ((op.properties, definition.properties), (op.attributes, definition.attributes)):
        for name, each in known.items():
            if each.default_value is not None and name not in given and not isinstance(each, OptionalDef):
                given[name] = each.default_value
    # Looked up each time: `ImplicitBuilder` replaces it to catch new ops.
    Operation.__post_init__(op)  # type: ignore[no-untyped-call]


def _attach(block: Block, op: Operation) -> None:
    if op.parent or op.regions:
        _XDSL_ATTACH(block, op)
    op.parent = block


def _erase(value: SSAValue, safe_erase: bool = True) -> None:
    if value.first_use is not None:
        _XDSL_ERASE(value, safe_erase)


def _parent_op(op: Operation) -> Operation | None:
    return region.parent if op.parent is not None and (region := op.parent.parent) is not None else None


@cache
def _is_among(kind: type[Operation], trait: Any, count: int) -> bool:
    """Traits are only ever added, so their count tells when to look again."""
    return kind.get_trait(trait) is not None


def _has_trait(kind: type[Operation], trait: Any, *, value_if_unregistered: bool = True) -> bool:
    return _is_among(kind, trait, len(kind.traits.traits))


def _set_operand(operands: OpOperands, at: int, value: SSAValue) -> None:
    op = operands._op
    values, use = list(op._operands), op._operand_uses[at]
    values[at].remove_use(use)
    value.add_use(use)
    values[at] = value
    op._operands = SSAValues(values)


def _types(field: str) -> property:
    values = attrgetter(field)
    return property(lambda owner: tuple(map(_TYPE_OF, values(owner))))


def _item(values: Any, at: Any) -> Any:
    return SSAValues(_OF_TUPLE(values, at)) if type(at) is slice else _OF_TUPLE(values, at)


def _operand(operands: OpOperands, at: Any) -> Any:
    found = _OF_TUPLE(operands._op._operands, at)
    return SSAValues(found) if type(at) is slice else found


def _fields(names: str) -> dict[str, object]:
    return {name: property(attrgetter(f"_{name}")) for name in names.split()}


_BY_IDENTITY = {"__hash__": object.__hash__, "__eq__": object.__eq__}
_SHORTCUTS: dict[type, dict[str, object]] = {
    Operation: {
        **_BY_IDENTITY,
        **_fields("next_op prev_op"),
        "operands": vars(Operation)["operands"].getter(OpOperands),
        "successors": vars(Operation)["successors"].getter(OpSuccessors),
        "operand_types": _types("_operands"),
        "result_types": _types("results"),
        "__init__": _make,
        "has_trait": classmethod(_has_trait),
        "parent_op": _parent_op,
        "walk": _walk_op,
    },
    IRDLOperation: {**_BY_IDENTITY, "__post_init__": _fill_defaults},
    Block: {
        **_BY_IDENTITY,
        **_fields("args first_op last_op"),
        "ops": property(BlockOps),
        "arg_types": _types("_args"),
        "_attach_op": _attach,
    },
    Region: {
        **_BY_IDENTITY,
        **_fields("first_block last_block"),
        "blocks": property(RegionBlocks),
        "walk": _walk,
    },
    SSAValue: {
        **_BY_IDENTITY,
        **_fields("type"),
        "name_hint": getattr_static(SSAValue, "name_hint").getter(attrgetter("_name")),
        "erase": _erase,
    },
    OpResult: {"owner": property(attrgetter("op"))},
    BlockArgument: {"owner": property(attrgetter("block"))},
    TensorType: {"__hash__": per_object(TensorType.__hash__)},
    MemRefType: {"__hash__": per_object(MemRefType.__hash__)},
    Use: {**_BY_IDENTITY, **_fields("operation index")},
    BlockOps: {"__iter__": _ops},
    RegionBlocks: {"__iter__": _blocks},
    OpOperands: {"__getitem__": _operand, "__setitem__": _set_operand},
    SSAValues: {"__getitem__": _item},
}


def install_shortcuts() -> None:
    for kind, members in _SHORTCUTS.items():
        for name, member in members.items():
            setattr(kind, name, member)
