"""Finds how a loop nest updates a carried tensor: one tile in each iteration, or in some other way."""

from dataclasses import dataclass

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue, Use

from irlens.core.ir.building.loops import terminator
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.windows import Window, result_number, same_window, window_of

TILED_LOOPS = ("scf.for", "scf.forall")


@dataclass(frozen=True, slots=True)
class Carry:
    """One of the values that a loop carries."""

    loop: Operation
    number: int

    @property
    def init(self) -> SSAValue:
        return as_loop(self.loop).inits[self.number]

    @property
    def argument(self) -> SSAValue:
        return as_loop(self.loop).carried[self.number]

    @property
    def result(self) -> SSAValue:
        return self.loop.results[self.number]


@dataclass(frozen=True, slots=True)
class Update:
    """Nested loops that hand a tensor straight down, and the one tile of it that they read and write."""

    carries: tuple[Carry, ...]  # outermost first
    insert: Operation
    reads: tuple[Operation, ...]

    @property
    def window(self) -> Window:
        return window_of(self.insert)

    @property
    def tile(self) -> SSAValue:
        return self.insert.operands[0]


def is_size_cast(op: Operation) -> bool:
    """Whether it is a `tensor.cast` that changes only which sizes are static."""
    types = [value.type for value in (*op.operands, *op.results)] if op.name == "tensor.cast" else []
    encodings = [each.encoding for each in types if isinstance(each, TensorType)]
    return len(encodings) == 2 and encodings[0] == encodings[1]


def before_casts(value: SSAValue) -> SSAValue:
    while isinstance(value.owner, Operation) and is_size_cast(value.owner):
        value = value.owner.operands[0]
    return value


def element_uses(value: SSAValue) -> list[Use]:
    """The uses that need more than the tensor's sizes, followed through casts."""
    uses, values = list[Use](), [value]
    while values:
        for use in values.pop().uses:
            if is_size_cast(use.operation):
                values += use.operation.results
            elif use.operation.name != "tensor.dim":
                uses.append(use)
    return uses


def carry_started_by(use: Use) -> Carry | None:
    loop = use.operation
    number = use.index - (len(loop.operands) - len(loop.results))
    return Carry(loop, number) if loop.name in TILED_LOOPS and number >= 0 else None


def carry_ending_in(value: SSAValue) -> Carry | None:
    loop = made_by(value, *TILED_LOOPS)
    return Carry(loop, result_number(value)) if loop else None


def is_unchanged(carry: Carry) -> bool:
    """Whether the loop only reads what it carries."""
    if carry.loop.name == "scf.forall":
        return not any(_is_stored_into(use) for use in carry.argument.uses)
    handed_on = terminator(carry.loop).operands[carry.number]
    inner = carry_ending_in(handed_on)
    return handed_on is carry.argument or bool(inner and inner.init is carry.argument and is_unchanged(inner))


def is_accumulated(carry: Carry) -> bool:
    """Whether each iteration runs a structured op on all of the carried tensor."""
    made = terminator(carry.loop).operands[carry.number].owner if carry.loop.name == "scf.for" else None
    model = structured(made) if isinstance(made, Operation) else None
    return model is not None and carry.argument in model.outputs


def update_of(carry: Carry) -> Update | None:
    """None if the loops do anything else with the tensor, since they might then see other tiles."""
    carries = [carry]
    while True:
        carry = carries[-1]
        uses = [use for use in carry.argument.uses if use.operation.name != "tensor.dim"]
        inner = carry_started_by(uses[0]) if len(uses) == 1 else None
        if inner is None:
            break
        if not _is_only_handed_on(inner.result, carry):
            return None
        carries.append(inner)
    inserts = [use.operation for use in uses if _is_stored_into(use)]
    reads = [use.operation for use in uses if use.operation.name == "tensor.extract_slice"]
    if len(inserts) != 1 or len(inserts) + len(reads) != len(uses):
        return None
    insert, body = inserts[0], carry.loop.regions[0].block
    if carry.loop.name == "scf.forall":
        is_the_update = insert.parent_op() is body.last_op
    else:
        is_the_update = bool(insert.results) and _is_only_handed_on(insert.results[0], carry)
    ordered = tuple(op for op in body.ops if op in reads)
    if not is_the_update or len(ordered) != len(reads):
        return None
    is_one_tile = all(same_window(window_of(read), window_of(insert)) for read in reads)
    return Update(tuple(carries), insert, ordered) if is_one_tile else None


def _is_stored_into(use: Use) -> bool:
    return use.operation.name in ("tensor.insert_slice", "tensor.parallel_insert_slice") and use.index == 1


def _is_only_handed_on(value: SSAValue, carry: Carry) -> bool:
    uses = [(use.operation, use.index) for use in value.uses if use.operation.name != "tensor.dim"]
    return uses == [(terminator(carry.loop), carry.number)]
