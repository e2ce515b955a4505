"""What loops carry, and what conditions yield."""

from collections.abc import Sequence

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Carry, Model, destination
from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.loops import loop_of

_FOR_BOUNDS = 3  # lower, upper and step come before the carried values
_YIELD_TO_RESULTS = {"scf.if": False, "scf.index_switch": False, "scf.execute_region": True}  # definite?

MODELS.register("scf.execute_region")(Model)


def _trip_counts(op: Operation) -> list[int | None]:
    """With a step that is not known, 2 stands for "at least one"."""
    loop = loop_of(op)
    assert loop is not None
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
