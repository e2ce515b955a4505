"""What loops carry and conditions yield, and the same ops on buffers."""

from collections.abc import Collection, Sequence

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.bufferizable.builder import Builder, segments
from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Carry, Model, destination, is_left_out
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.building.editing import drop_arguments, redirect
from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import blocks_of, end_of
from irlens.core.ir.types import is_tensor

_FOR_BOUNDS = 3  # lower, upper and step come before the carried values
_YIELD_TO_RESULTS = {"scf.if": False, "scf.index_switch": False, "scf.execute_region": True}  # definite?

MODELS.register("scf.execute_region")(Model)


def _trip_counts(op: Operation) -> list[int | None]:
    """With a step that is not known, 2 stands for "at least one"."""
    loop = as_loop(op)
    counts: list[int | None] = []
    for bounds in zip(loop.lower, loop.upper, loop.step, strict=True):
        known = [folded(each) if isinstance(each, SSAValue) else each for each in bounds]
        match [each % loop.modulus if loop.modulus and isinstance(each, int) else each for each in known]:
            case int(lower), int(upper), int(step) if step > 0:
                counts.append(len(range(lower, upper, step)))
            case int(lower), int(upper), _:
                counts.append(2 if lower < upper else 0)
            case _:
                counts.append(None)
    return counts


def _carry(block: Block, argument: int, operand: int) -> list[Carry]:
    terminator = block.last_op
    if terminator is None or argument >= len(block.args) or operand >= len(terminator.operands):
        return []
    return [Carry(block.args[argument], terminator, operand)]


def _result_alias(op: Operation, position: int, carries: Sequence[Carry]) -> tuple[Alias, ...]:
    unchanged = all(carry.passed_on is carry.argument for carry in carries)
    return (Alias(op.results[position], unchanged, unchanged),)


@MODELS.register("scf.if", "scf.index_switch")
class Choice(Model):
    exclusive_regions = True


@MODELS.register("scf.forall.in_parallel")
class InParallel(Model):
    simultaneous = True


@MODELS.register("scf.yield", "scf.condition")
class Yield(Model):
    def access(self, op: Operation, index: int) -> Access:
        parent = op.parent_op()
        if parent is None or parent.name not in _YIELD_TO_RESULTS:
            return Access(reads=True, pinned="nature")
        definite = _YIELD_TO_RESULTS[parent.name] and len(parent.regions[0].blocks) == 1
        alias = Alias(parent.results[index], definite=definite)
        if parent.name == "scf.index_switch":  # mlir-opt decides the rest as if this made no alias
            return Access(reads=True, aliases=(alias,), deferred=True)
        return Access(reads=True, aliases=(alias,), pinned="nature")


class Loop(Model):
    """Its block arguments count as buffers of their own, and the loop as one write of each initial value."""

    separate_writes = True

    def repeats(self, op: Operation) -> bool:
        return True


@MODELS.register("scf.for")
class For(Loop):
    def access(self, op: Operation, index: int) -> Access:
        position = index - _FOR_BOUNDS
        carries = self.carries(op, position)
        return Access(
            reads=not _trip_counts(op)[0],  # with no iteration, the result is the initial value
            writes=True,
            aliases=_result_alias(op, position, carries),
            reads_if_read=carries[0].argument,
            writes_if_written=(carries[0].argument,),
        )

    def carries(self, op: Operation, position: int) -> Sequence[Carry]:
        return _carry(op.regions[0].block, position + 1, position)


@MODELS.register("scf.while")
class While(Loop):
    contiguous_results = False

    def access(self, op: Operation, index: int) -> Access:
        tied = index < len(op.results) and op.results[index].type == op.operands[index].type
        carries = self.carries(op, index)
        return Access(
            reads=True,
            writes=True,
            aliases=_result_alias(op, index, carries) if tied else (),
            writes_if_written=tuple(each.argument for each in carries),
        )

    def carries(self, op: Operation, position: int) -> Sequence[Carry]:
        before, after = (region.block for region in op.regions)
        return _carry(before, position, position + 1) + _carry(after, position, position)


@MODELS.register("scf.forall")
class Forall(Loop):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[index - len(op.operands)], reads=True)

    def repeats(self, op: Operation) -> bool:
        return any(trips is None or trips > 1 for trips in _trip_counts(op))

    def is_parallel(self, op: Operation) -> bool:
        return self.repeats(op)


@MODELS.register("scf.parallel")
class Parallel(Forall):
    def applies(self, op: Operation) -> bool:
        return not op.results


# A buffer that a loop or a branch only passes through is not carried: the op's users take it directly.
def without(values: Sequence[SSAValue], positions: Collection[int], first: int = 0) -> list[SSAValue]:
    """`first` values come before position 0."""
    return [value for position, value in enumerate(values, -first) if position not in positions]


def with_direct(new: Operation, direct: dict[int, SSAValue]) -> list[SSAValue]:
    """The results of `new`, and between them the buffers that it no longer yields."""
    remaining = iter(new.results)
    return [direct[n] if n in direct else next(remaining) for n in range(len(new.results) + len(direct))]


@RULES.register("scf.if", "scf.index_switch", "scf.execute_region")
def choice(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    for region in op.regions:
        rewriter.rewrite_region(region, yields_buffers=True)
    exits = [end for end in map(end_of, blocks_of(op)) if end.name == "scf.yield"]
    types, direct = [], {}
    for position, result in enumerate(op.results):
        root, *others = {rewriter.root(end.operands[position]) for end in exits} or [result]
        if not is_tensor(result.type):
            types.append(result.type)
        elif not exits:
            types.append(builder.default_layout(result.type).type)
        elif not others and not op.is_ancestor(root.owner):
            direct[position] = builder.cast(root, Layout.of(root.type).shaped_like(result.type))
        else:
            slots = [(end, position) for end in exits]
            rewriter.pass_on(slots, layout := rewriter.agreed_layout(slots))
            types.append(layout.type)
    for end in exits:
        end.operands = without(end.operands, direct)
    return with_direct(builder.remake(operands, types), direct)


def _enter(
    rewriter: Rewriter, builder: Builder, op: Operation, initial: list[SSAValue], trusted: Sequence[SSAValue]
) -> dict[int, bool]:
    """Casts `initial` to types that suit every iteration, and gives the loop's first block those types."""
    block, last = op.regions[0].block, end_of(op.regions[-1].block)
    carried = block.args[len(block.args) - len(initial) :]
    stays = {n: rewriter.keeps_buffer(op, n) for n, each in enumerate(carried) if is_tensor(each.type)}
    for position, is_staying in stays.items():
        layout = Layout.of(initial[position].type)
        if not is_staying and not (
            layout.is_contiguous and rewriter.expects_contiguous(last, position, carried[position], *trusted)
        ):
            initial[position] = builder.cast(initial[position], layout.dynamic())
    for position in stays:
        rewriter.retype(carried[position], Layout.of(initial[position].type))
    return stays


def _go_round(
    rewriter: Rewriter, end: Operation, position: int, received: SSAValue | None, wanted: Layout
) -> None:
    """`received` is the buffer that the analysis expects the tensor to be in."""
    builder, buffer = rewriter.builder(end), end.operands[position]
    if Layout.of(buffer.type).space != wanted.space:
        raise builder.error("yields a buffer in another memory space than the loop started with")
    if received is not None and not Layout.of(buffer.type).can_be_cast_to(wanted):
        if rewriter.root(buffer) is not received:
            builder.copy(buffer, received, "moves a tensor back to the buffer that its loop carries")
        end.operands[position] = received
    rewriter.pass_on([(end, position)], wanted)


def _bypass_arguments(block: Block, direct: dict[int, SSAValue], first: int = 0) -> None:
    for position, buffer in direct.items():
        redirect(block.args[first + position], buffer)
    drop_arguments(block, direct, first)


@RULES.register("scf.for")
def for_loop(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    body, initial = op.regions[0].block, list(operands[_FOR_BOUNDS:])
    stays = _enter(rewriter, builder, op, initial, ())
    rewriter.rewrite_region(op.regions[0], yields_buffers=True)
    end, carried = end_of(body), body.args[1:]
    for position, is_staying in stays.items():
        received = carried[position]
        _go_round(rewriter, end, position, received if is_staying else None, Layout.of(received.type))
    direct = {n: initial[n] for n in stays if rewriter.root(end.operands[n]) is carried[n]}
    end.operands = without(end.operands, direct)
    _bypass_arguments(body, direct, first=1)
    kept = without(initial, direct)
    return with_direct(builder.remake([*operands[:3], *kept], [each.type for each in kept]), direct)


@RULES.register("scf.while")
def while_loop(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    before, after = (region.block for region in op.regions)
    condition, end = end_of(before), end_of(after)
    passed = rewriter.accesses(condition)
    copied = [after.args[n - 1] for n in passed if rewriter.gets_new_buffer(condition, n)]
    operands = list(operands)
    stays = _enter(rewriter, builder, op, operands, copied)
    rewriter.rewrite_region(op.regions[0], yields_buffers=True)
    for index in passed:
        if stays.get(index - 1):
            received = before.args[index - 1]
            _go_round(rewriter, condition, index, received, Layout.of(received.type))
        rewriter.retype(after.args[index - 1], Layout.of(condition.operands[index].type))
    rewriter.rewrite_region(op.regions[1], yields_buffers=True)
    for position, is_staying in stays.items():
        expected = after.args[position] if is_staying else None
        _go_round(rewriter, end, position, expected, Layout.of(operands[position].type))
    direct = {
        n: operands[n]
        for n, is_staying in stays.items()
        if is_staying
        and rewriter.root(condition.operands[n + 1]) is before.args[n]
        and rewriter.root(end.operands[n]) is after.args[n]
    }
    condition.operands, end.operands = without(condition.operands, direct, 1), without(end.operands, direct)
    _bypass_arguments(before, direct)
    _bypass_arguments(after, direct)
    return with_direct(builder.remake(without(operands, direct), [each.type for each in after.args]), direct)


@RULES.register("scf.forall")
def forall(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    body, count = op.regions[0].block, len(op.results)
    if any(is_left_out(each, builder.ledger.options) for each in end_of(body).regions[0].ops):
        raise builder.error("cannot be bufferized without its insertions; add 'tensor' to dialect-filter")
    shared = dict(enumerate(operands[len(operands) - count :]))
    first = len(body.args) - count
    for position, buffer in shared.items():
        rewriter.retype(body.args[first + position], Layout.of(buffer.type))
    _bypass_arguments(body, shared, first)
    rewriter.rewrite_region(op.regions[0])
    sizes = numbers_of(op, "operandSegmentSizes")
    builder.remake(operands[: len(operands) - count], [], **segments(*sizes[:3], 0))
    return list(shared.values())
