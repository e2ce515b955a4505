"""What an op does to memory, as MLIR sees it. An op that is not known may do anything."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue
from xdsl.traits import NoMemoryEffect

from irlens.core.ir.semantics.structured import STRUCTURES, structured
from irlens.core.ir.types import is_buffer
from irlens.core.reading.traits import NO_EFFECT, UNKNOWN, Traits, is_among, traits_of


@dataclass(frozen=True, slots=True)
class Effects:
    """The values are buffers: operands, or results for `allocates`."""

    reads: tuple[SSAValue, ...] = ()
    writes: tuple[SSAValue, ...] = ()
    allocates: tuple[SSAValue, ...] = ()
    frees: tuple[SSAValue, ...] = ()
    unknown: bool = False  # it may also read and write any other memory

    def __or__(self, other: "Effects") -> "Effects":
        return Effects(
            self.reads + other.reads,
            self.writes + other.writes,
            self.allocates + other.allocates,
            self.frees + other.frees,
            self.unknown or other.unknown,
        )


NONE = Effects()


def is_pure(op: Operation) -> bool:
    """Whether it touches no memory. It may still be undefined for some operands, as a division is."""
    return all(own_effects(each) == NONE for each in op.walk())


def own_effects(op: Operation) -> Effects:
    """Without those of the ops in its regions."""
    if _never_touches_memory(op.name):
        return NONE
    traits = traits_of(op.name)
    if traits.destination_style and STRUCTURES.get(op.name) and not any(map(is_buffer, op.operand_types)):
        return NONE
    if traits.destination_style and (model := structured(op)):
        pairs = zip(op._operands, model.body.args, strict=True)
        read = [operand for operand, element in pairs if element.first_use is not None]
        return Effects(_buffers(*read), _buffers(*model.outputs))
    if traits.has_destination:
        tensors = tuple(x for x in op.operands if isinstance(x.type, TensorType) or is_buffer(x.type))
        maker = tensors[-1].owner if tensors else None
        is_empty = isinstance(maker, Operation) and traits_of(maker.name).is_empty
        if traits.has_destination(len(tensors), is_empty):
            return Effects(tensors[:-1], tensors[-1:])
        return Effects(reads=tensors, allocates=tuple(op.results))
    if traits is UNKNOWN and op.has_trait(NoMemoryEffect):  # xDSL's word, for the dialects that only it knows
        return NONE
    return _declared(op, traits)


@cache
def _never_touches_memory(name: str) -> bool:
    traits = traits_of(name)
    depends = traits.destination_style or traits.has_destination or traits.only_on_values
    return traits.effects is NO_EFFECT and traits.storage in (None, "global") and not depends


def _declared(op: Operation, traits: Traits) -> Effects:
    declared = traits.effects
    if declared is None or (
        traits.only_on_values and (not op.results or _buffers(*op.operands, *op.results))
    ):
        return Effects(_buffers(*op.operands), _buffers(*op.operands), unknown=True)
    is_new = traits.storage not in (None, "global")
    return Effects(
        _buffers(*_operands(op, declared.reads)),
        _buffers(*_operands(op, declared.writes)),
        tuple(op.results) if is_new else (),
        _operands(op, declared.frees),
    )


def _operands(op: Operation, which: Container[int] | str) -> tuple[SSAValue, ...]:
    if isinstance(which, str):
        return tuple(getattr(op, which))
    return tuple([each for at, each in enumerate(op._operands) if is_among(at, len(op._operands), which)])


def _buffers(*values: SSAValue) -> tuple[SSAValue, ...]:
    return tuple([value for value in values if is_buffer(value.type)])
