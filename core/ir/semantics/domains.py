"""Which values a program's inputs and weights may take, found by following each use back to its source.

An index has to stay inside its table, a mask is 0 or 1, and what goes under a root is positive.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntegerAttr,
    SymbolRefAttr,
    i1,
)
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.utils.type import get_element_type_or_self

from irlens.core.ir.assembly.dense import LARGEST_EXPANDED_SPLAT
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.nesting import blocks_of
from irlens.core.ir.types import is_buffer, shape_of
from irlens.core.reading.traits import traits_of

# By the last word of an op's name, since TTIR, TTNN and the upstream dialects agree on these.
_NEEDS_POSITIVE = re.compile(r"r?sqrt|log(2|10|1p)?|powf?")
_SUBTRACTS = re.compile(r"sub[fi]|subtract")
_ADDS = re.compile(r"add[fi]?")
_SCALES = re.compile(r"mul[fi]|multiply")
_KEEPS_VALUES = re.compile(
    r"(index_)?cast(ui|s|u)?|typecast|ext[fsu]i?|trunc[fi]|[su]itofp|fpto[su]i|select|where|div[f]?|broadcast"
    r"|reshape|permute|transpose|(un)?squeeze|slice(_static)?|repeat|concat|\w*to_\w+|from_device|apply"
)
_MOVES_DATA = ("tensor.", "memref.", "bufferization.", "vector.", "flow.tensor.", "hal.tensor.", "util.")
_VARIANCE = 4  # among the operands of a batch norm: input, scale, offset, mean, variance


@dataclass(frozen=True, slots=True)
class Domain:
    below: int | None = None  # integers are from 0 up to this, which is left out
    positive: bool = False

    def __and__(self, other: "Domain") -> "Domain":
        bounds = [each for each in (self.below, other.below) if each is not None]
        return Domain(min(bounds, default=None), self.positive or other.positive)


ANY = Domain()


@dataclass(frozen=True, slots=True)
class _Source:
    """What a value is made from: `origin * factor + offset`."""

    origin: Hashable
    factor: int = 1
    offset: int = 0


def domains(module: Operation) -> dict[Hashable, Domain]:
    """For the values and `dense_resource` attributes that are restricted."""
    sources: dict[Hashable, list[_Source]] = defaultdict(list)
    wanted: list[tuple[Hashable, Domain]] = []
    for op in module.walk():
        wanted += _demands(op)
        for value, source in _flows(op):
            sources[value].append(source)
    found: dict[Hashable, Domain] = {}
    while wanted:
        value, domain = wanted.pop()
        known = found.get(value, ANY)
        if (domain := known & domain) != known:
            found[value] = domain
            wanted += [(each.origin, _before(domain, each)) for each in sources.get(value, ())]
    return found


def _before(domain: Domain, source: _Source) -> Domain:
    # An offset as large as the table is how a negative index wraps around, and is not added to the others.
    if domain.below is None or source.offset >= domain.below:
        return domain
    return Domain((domain.below - source.offset - 1) // source.factor + 1, domain.positive)


def _demands(op: Operation) -> Iterator[tuple[SSAValue, Domain]]:
    name, operands = op_name(op), op.operands
    word = name.rpartition(".")[2]
    if not operands:
        return
    access = "load" if name in ("vector.load", "vector.transfer_read") else traits_of(name).element
    if access and len(operands) > 1:
        table, *indices = operands[access == "store" :]
        for size, index in zip(shape_of(table), indices, strict=False):
            if size:
                yield index, Domain(size)
    elif word == "embedding" and len(operands) > 1:
        if len(shape := shape_of(operands[1])) > 1 and shape[-2]:
            yield operands[0], Domain(shape[-2])
    elif word == "gather" and len(operands) > 1:
        if sizes := [size for size in shape_of(operands[0]) if size and size > 1]:
            yield operands[1], Domain(min(sizes))
    elif word.startswith("batch_norm") and len(operands) > _VARIANCE:
        yield operands[_VARIANCE], Domain(positive=True)
    elif _NEEDS_POSITIVE.fullmatch(word) and not (word.startswith("pow") and _is_whole(operands[-1])):
        yield operands[0], Domain(positive=True)
    elif _SUBTRACTS.fullmatch(word) and len(operands) > 1 and _number(operands[0]) == 1:
        yield operands[1], Domain(2)


def _flows(op: Operation) -> Iterator[tuple[Hashable, _Source]]:
    name = op_name(op)
    word = name.rpartition(".")[2]
    if name.startswith("linalg.") and op.regions:
        yield from _through_payload(op)
    elif word.endswith("call") or op.regions:
        yield from _through_regions(op)
    elif _ADDS.fullmatch(word) or _SCALES.fullmatch(word):
        yield from _through_arithmetic(op, scales=not _ADDS.fullmatch(word))
    elif _KEEPS_VALUES.fullmatch(word) or (name.startswith(_MOVES_DATA) and word not in ("dim", "rank")):
        yield from _through_movement(op)
    symbol = op.get_attr_or_prop("sym_name")
    for each in (*op.properties.values(), *op.attributes.values()):
        if isinstance(each, DenseResourceAttr):
            holders = [str(symbol)] if symbol else op.results
            yield from ((holder, _Source(each)) for holder in holders)
        elif isinstance(each, SymbolRefAttr) and "global" in name:
            yield from ((result, _Source(str(each.root_reference))) for result in op.results)


def _through_payload(op: Operation) -> Iterator[tuple[Hashable, _Source]]:
    body = op.regions[0].first_block
    if body is None or body.last_op is None:
        return
    yielded = body.last_op.operands
    yield from ((inner, _Source(outer)) for inner, outer in zip(body.args, op.operands, strict=False))
    outputs = op.results or op.operands[len(op.operands) - len(yielded) :]
    yield from ((outer, _Source(inner)) for outer, inner in zip(outputs, yielded, strict=False))


def _through_regions(op: Operation) -> Iterator[tuple[Hashable, _Source]]:
    """Functions meet their calls at a name and a number. Other regions pass on values of equal types."""
    if isinstance(callee := op.get_attr_or_prop("callee"), SymbolRefAttr):
        name = str(callee.root_reference)
        yield from (((name, "in", n), _Source(each)) for n, each in enumerate(op.operands))
        yield from ((each, _Source((name, "out", n))) for n, each in enumerate(op.results))
    symbol = op.get_attr_or_prop("sym_name")
    for block in blocks_of(op):
        passed = tuple(block.last_op.operands) if block.last_op else ()
        if symbol:
            yield from ((each, _Source((str(symbol), "in", n))) for n, each in enumerate(block.args))
            yield from (((str(symbol), "out", n), _Source(each)) for n, each in enumerate(passed))
            continue
        # What a loop carries comes last among its operands and its arguments.
        carried = zip(block.args[::-1], tuple(op.operands)[::-1], op.results[::-1], strict=False)
        for argument, initial, result in carried:
            yield from ((each, _Source(initial)) for each in (argument, result) if each.type == initial.type)
        yield from ((result, _Source(each)) for result, each in zip(op.results, passed, strict=False))
        for inner in block.last_op.walk() if block.last_op and block.last_op.regions else ():
            if inner.name == "tensor.parallel_insert_slice":
                yield from ((result, _Source(inner.operands[0])) for result in op.results)


def _through_arithmetic(op: Operation, scales: bool) -> Iterator[tuple[Hashable, _Source]]:
    """A product of two variables, such as a square, says nothing about either."""
    if len(op.operands) < 2 or not op.results:
        return
    for value, other in (op.operands[:2], op.operands[1::-1]):
        number = _number(other)
        step = max(number, 0) if isinstance(number, int) else 0
        if not scales:
            yield op.results[0], _Source(value, offset=step)
        elif number is not None and number > 0:
            yield op.results[0], _Source(value, factor=step or 1)


def _through_movement(op: Operation) -> Iterator[tuple[Hashable, _Source]]:
    is_conversion = not op_name(op).startswith(_MOVES_DATA)
    buffers = [each for each in op.operands if is_buffer(each.type)]
    for target in op.results or buffers[-1:]:
        for source in op.operands:
            element = get_element_type_or_self(source.type)
            is_data = (
                element == get_element_type_or_self(target.type) or str(source.type) == "!hal.buffer_view"
            )
            if element != i1 and (is_data or is_conversion):
                yield target, _Source(source)
                if is_buffer(target.type) and op.results and is_buffer(source.type):
                    yield source, _Source(target)  # what is written through a view is in its buffer


def _is_whole(value: SSAValue) -> bool:
    number = _number(value)
    return number is not None and number % 1 == 0


def _number(value: SSAValue) -> int | float | None:
    """That of a constant whose elements are all alike, also where a payload is given it as an input."""
    if isinstance(value, BlockArgument):
        owner = value.block.parent_op()
        is_input = owner and owner.name.startswith("linalg.") and value.index < len(owner.operands)
        return _number(owner.operands[value.index]) if owner and is_input else None
    maker = value.owner
    assert isinstance(maker, Operation)
    if op_name(maker).endswith(".ones"):
        return 1
    constant = maker.get_attr_or_prop("value") or maker.get_attr_or_prop("fill_value")
    if isinstance(constant, IntegerAttr | FloatAttr):
        return constant.value.data
    if isinstance(constant, DenseIntOrFPElementsAttr) and 0 < len(constant) <= LARGEST_EXPANDED_SPLAT:
        first, *others = set(constant.get_values())
        return None if others or isinstance(first, tuple) else first
    return None
