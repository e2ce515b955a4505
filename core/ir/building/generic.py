"""Creates the ops whose operands come in groups, or mix numbers and values."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, IndexType
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap

from irlens.core.ir import context
from irlens.core.ir.assembly.directives import split_mixed
from irlens.core.ir.assembly.syntax import assemble
from irlens.core.ir.semantics.windows import Index, Window
from irlens.core.ir.types import is_tensor


def create_affine(name: str, mapping: AffineMap, operands: Sequence[SSAValue]) -> Operation:
    properties = {"map": AffineMapAttr(mapping)}
    kind: type[Operation] = context.op_class(name)
    return kind.create(operands=operands, result_types=[IndexType()], properties=properties)


def create_mixed(
    op_class: type[Operation],
    operands: Sequence[SSAValue],
    lists: Mapping[str, Sequence[Index]],
    result_types: Sequence[Attribute],
    regions: Sequence[Region] = (),
) -> Operation:
    """Each list's numbers go into the property that it is named for, and its values after `operands`."""
    static, dynamic = zip(*map(split_mixed, lists.values()), strict=True)
    groups = [*([operand] for operand in operands), *dynamic]
    return assemble(op_class, groups, result_types, dict(zip(lists, static, strict=True)), regions)


def create_slice(
    op_class: type[Operation], operands: Sequence[SSAValue], window: Window, result: Attribute | None
) -> Operation:
    """An extract, insert or subview."""
    lists: dict[str, Sequence[Index]] = {
        "static_offsets": [span.offset for span in window],
        "static_sizes": [span.size for span in window],
        "static_strides": [span.stride for span in window],
    }
    return create_mixed(op_class, operands, lists, [] if result is None else [result])


def create_generic(
    operands: Sequence[SSAValue], outputs: int, body: Region, maps: Iterable[AffineMap], kinds: Iterable[str]
) -> Operation:
    """A `linalg.generic` whose last operands are that many outputs. `kinds` are those of its loops."""
    ins, outs = operands[: len(operands) - outputs], operands[len(operands) - outputs :]
    entries = _loops(tuple(maps), tuple(kinds))
    types = [each.type for each in outs if is_tensor(each.type)]
    return assemble(context.op_class("linalg.generic"), [ins, outs], types, entries, [body])


@lru_cache(maxsize=1024)
def _loops(maps: tuple[AffineMap, ...], kinds: tuple[str, ...]) -> Mapping[str, Attribute]:
    """Ops that share these share all that is worked out from them."""
    return {
        "indexing_maps": ArrayAttr(map(AffineMapAttr, maps)),
        "iterator_types": ArrayAttr(IteratorTypeAttr(IteratorType(kind)) for kind in kinds),
    }
