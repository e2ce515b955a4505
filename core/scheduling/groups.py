"""Forms the groups of ops that share one loop nest: each has one last op, whose results alone leave it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from irlens.core.dialects.linalg.tile import cut_obstacle, output_loops, plain_loops
from irlens.core.dialects.tensor.reshapes import RESHAPES, Reshape
from irlens.core.fusion.updates import element_uses
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.assertions import has_assertion
from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.loops import is_on_a_core
from irlens.core.ir.semantics.nesting import blocks_of
from irlens.core.ir.semantics.slices import padding_of, reassociation
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.tiling import tile_of
from irlens.core.ir.types import shape_of
from irlens.core.reading.types import element_count
from irlens.core.records.device import Device
from irlens.core.scheduling.search import Loops, least_l1
from irlens.core.scheduling.tracing import Traced, UnboundedError, can_spread, trace
from irlens.core.support.phrasing import format_bytes

_MOST_OPS = 40  # in one group; each op that joins has the group traced again
_COPIES = ("tensor.pad", "tensor.concat", "tensor.generate")


@dataclass(eq=False)
class Group:
    ops: list[Operation]  # in the order of the text, without the reshapes between them
    root: Operation  # its product, else its last reduction, else its last op
    traced: Traced
    loops: Loops

    @property
    def last(self) -> Operation:
        return self.ops[-1]


@dataclass
class Grouping:
    groups: list[Group] = field(default_factory=list)  # in the order of the text
    unspread: list[tuple[Operation, str]] = field(default_factory=list)  # each with why, as a clause


def form_groups(module: Operation, device: Device) -> Grouping:
    grouping = Grouping()
    for block in _blocks(module):
        _Former(block, device, grouping).run()
    order = {op: number for number, op in enumerate(module.walk())}
    grouping.groups.sort(key=lambda group: order[group.root])
    grouping.unspread.sort(key=lambda each: order[each[0]])
    return grouping


def is_product(model: Structured) -> bool:
    """A contraction, convolution or pool: a reduction of several operands that reads some of them again."""
    maps = [each for each in model.indexing_maps[: len(model.inputs)] if each.results]
    reread = [len(plain_loops(each) or ()) < len(model.iterators) for each in maps]
    return "reduction" in model.iterators and len(maps) > 1 and sum(reread) >= min(2, len(maps) - 1)


def only_moves_data(op: Operation) -> bool:
    """A pad, fill, transpose, broadcast or conversion: doing it again in each tile costs no arithmetic."""
    model = structured(op)
    if model is None:
        return op.name == "tensor.pad"
    *body, _ = model.body.ops
    is_conversion = all(each.name.startswith(("arith.ext", "arith.trunc", "arith.const")) for each in body)
    return "reduction" not in model.iterators and is_conversion


def _blocks(op: Operation) -> Iterator[Block]:
    for block in blocks_of(op):
        yield block
        for inner in block.ops:
            if not inner.name.startswith(("linalg.", "tensor.")):
                yield from _blocks(inner)


def _users(value: SSAValue) -> list[Operation]:
    """Past any reshapes that regroup only static sizes."""
    users = []
    for op in (use.operation for use in element_uses(value)):
        users += _users(op.results[0]) if op.name in RESHAPES and _is_plain_reshape(op) else [op]
    return users


def _is_plain_reshape(op: Operation) -> bool:
    wide = Reshape(op).wide
    groups = ([wide[dim] for dim in group if wide[dim] != 1] for group in reassociation(op))
    return all(len(sizes) < 2 or None not in sizes for sizes in groups)


def _reduces(op: Operation) -> bool:
    model = structured(op)
    return model is not None and "reduction" in model.iterators


def _iterations(op: Operation) -> int:
    return prod(count.most or 1 for count in trip_counts(op) or ())


class _Former:
    """From the last op backwards, each joins the group of its users or starts its own."""

    def __init__(self, block: Block, device: Device, grouping: Grouping) -> None:
        self.ops, self.device, self.grouping = list(block.ops), device, grouping
        self.order = {op: number for number, op in enumerate(self.ops)}
        self.group_of: dict[Operation, Group] = {}
        self.products: dict[Operation, Operation] = {}  # by the op that ends each one's epilogue
        self.is_on_a_core = any(map(is_on_a_core, self.ops[:1]))

    def run(self) -> None:
        claimed: set[Operation] = set()
        for op in reversed(self.ops):
            if (model := structured(op)) and is_product(model):
                epilogue = self._epilogue(op, claimed)
                claimed.update(epilogue)
                self.products[epilogue[-1]] = op
        for op in reversed(self.ops):
            model = structured(op)
            if (model or op.name == "tensor.pad") and op not in self.products and self._join(op):
                continue
            if model:
                self._start(model)
            elif not self.is_on_a_core and (op.name in _COPIES or op_name(op).startswith("linalg.")):
                cause = "it has no indexing maps to tile by"
                if op.name == "tensor.pad":
                    cause = "it cannot join the group of an op that reads it"
                self.grouping.unspread.append((op, cause))

    def _epilogue(self, product: Operation, claimed: set[Operation]) -> list[Operation]:
        """The product, and the most elementwise ops after it that leave just one value."""
        if len(product.results) != 1:
            return [product]
        ops, closed, size = [product], 1, element_count(shape_of(product.results[0]))
        waiting = set(_users(product.results[0]))
        while waiting and len(ops) < _MOST_OPS and waiting <= self.order.keys():
            waiting.remove(op := min(waiting, key=self.order.__getitem__))
            model = structured(op)
            if model is None or op in claimed or "reduction" in model.iterators or len(op.results) != 1:
                break
            if element_count(shape_of(op.results[0])) != size:
                break
            ops.append(op)
            closed = closed if waiting else len(ops)
            waiting.update(_users(op.results[0]))
        return ops[:closed]

    def _start(self, model: Structured) -> None:
        op, sizes = model.op, [count.most for count in trip_counts(model.op) or ()]
        if 0 in sizes:
            return
        free = [loop for loop in range(len(sizes)) if can_spread(model, loop)]
        loops = Loops(len(sizes), len(sizes), (free[0], sizes[free[0]] or 1) if free else None)
        try:
            traced = trace([op], op, (), is_spread=bool(free) and not self.is_on_a_core)
            needed = least_l1(traced.workload, self.device)
            cause = cut_obstacle(model, {})
            if needed > self.device.l1.capacity and not cause:
                cause = f"even its smallest tiles take {format_bytes(needed)}, which L1 does not have"
        except UnboundedError as error:
            cause = str(error)
        if cause:
            self.grouping.unspread.append((op, cause))
            return
        if not free and not self.is_on_a_core:
            cause = "each of its loops is a reduction" if sizes else "it computes a single element"
            if "parallel" in model.iterators:
                cause = "tiles along any of its loops could write the same elements"
            self.grouping.unspread.append((op, cause))
        self.group_of[op] = Group([op], op, traced, loops)
        self.grouping.groups.append(self.group_of[op])

    def _join(self, op: Operation) -> bool:
        users = _users(op.results[0]) if len(op.results) == 1 else []
        groups = {self.group_of.get(user) for user in users}
        group = groups.pop() if len(groups) == 1 else None
        if group is None or not self._may_join(op, group):
            return False
        before, reduces = group.traced, _reduces(op)
        root = op if reduces and not _reduces(group.root) else group.root
        try:
            traced = trace([op, *group.ops], root, before.whole, is_spread=True)
        except UnboundedError:
            return False
        lost = [loop for is_reduction, loop in traced.whole - before.whole if not is_reduction]
        # A reduction has few parts by itself too, but must not hold back much more work than its own.
        holds_back = not reduces or _iterations(group.last) > 2 * _iterations(op)
        if lost and traced.workload.parts < self.device.core_count and holds_back:
            return False
        if least_l1(traced.workload, self.device) > self.device.l1.capacity:
            return False
        group.ops.insert(0, op)
        group.root, group.traced, self.group_of[op] = root, traced, group
        group.loops = Loops(group.loops.last, len(trip_counts(root) or ()), group.loops.idle)
        return True

    def _may_join(self, op: Operation, group: Group) -> bool:
        value, model = op.results[0], structured(op)
        if not group.traced.workload.is_spread or len(group.ops) >= _MOST_OPS:
            return False
        if not isinstance(value.type, TensorType) or not group.last.results:
            return False
        tile = tile_of(value)
        if tile is None or tile.obstacle({}) or not self._can_take(value):
            return False
        users, product = _users(value), self.products.get(group.last)
        if model is None:
            amounts = [amount for side in padding_of(op) for amount in side]
            is_read_as_it_is = users == [use.operation for use in value.uses]
            return is_read_as_it_is and all(isinstance(amount, int) for amount in amounts)
        if output_loops(model, 0) is None:
            return False
        if op is product:
            return True
        if is_product(model) or ("reduction" in model.iterators and product):
            return False
        feeds_product = group.root is product and any(
            user in group.traced.feeders or (user is product and not _is_destination(value, user))
            for user in users
        )
        return only_moves_data(op) or not feeds_product

    def _can_take(self, value: SSAValue) -> bool:
        """Whether each user reads it as an operand that gets sliced, and no tile of it could be empty."""
        values = [value]
        while values:
            for use in element_uses(current := values.pop()):
                user = use.operation
                if user.name in RESHAPES:
                    values.append(user.results[0])
                    continue
                model = structured(user)
                if model is None:
                    return False
                if use.index >= len(model.inputs):
                    is_alone = current is value and len(element_uses(value)) == 1
                    if not is_alone or output_loops(model, use.index - len(model.inputs)) is None:
                        return False
                elif isinstance(value.owner, Operation) and has_assertion(value.owner):
                    moving = [index for index in model.indexing_maps[use.index].results if index.used_dims()]
                    if not all(isinstance(index, AffineDimExpr) for index in moving):
                        return False
        return True


def _is_destination(value: SSAValue, user: Operation) -> bool:
    model = structured(user)
    return model is not None and value in model.outputs and value not in model.inputs
