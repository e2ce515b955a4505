"""What an op does to memory, as MLIR sees it. An op that is not known may do anything."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue
from xdsl.traits import NoMemoryEffect

from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.types import is_buffer
from irlens.core.tenstorrent.ops import (
    COMPUTE,
    CREATIONS,
    DEALLOCATIONS,
    EMPTIES,
    LAYOUT_OPS,
    has_destination,
)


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
    if describe := _EFFECTS.get(op.name):
        return describe(op)
    if model := structured(op):
        pairs = zip(op.operands, model.body.args, strict=True)
        read = (operand for operand, element in pairs if element.first_use is not None)
        return Effects(_buffers(*read), _buffers(*model.outputs))
    if op.name in _HARMLESS or op.name.startswith(_HARMLESS_DIALECTS) or op.has_trait(NoMemoryEffect):
        return NONE
    if op.name.startswith("vector.") and op.name != "vector.print" and not _buffers(*op.operands):
        return NONE
    return _anything(op)


def _anything(op: Operation) -> Effects:
    return Effects(_buffers(*op.operands), _buffers(*op.operands), unknown=True)


def _buffers(*values: SSAValue) -> tuple[SSAValue, ...]:
    return tuple(value for value in values if is_buffer(value.type))


def _reads(op: Operation) -> Effects:
    return Effects(reads=_buffers(*op.operands))


def _writes(op: Operation) -> Effects:
    return Effects(writes=_buffers(*op.operands))


def _first_to_second(op: Operation) -> Effects:
    return Effects(_buffers(op.operands[0]), _buffers(op.operands[1]))


def _allocates(op: Operation) -> Effects:
    return Effects(reads=_buffers(*op.operands), allocates=tuple(op.results))


def _makes_tensor(op: Operation) -> Effects:
    """A TTNN tensor is a buffer. The op allocates its result, or writes it into a destination."""
    tensors = tuple(value for value in op.operands if isinstance(value.type, TensorType))
    maker = tensors[-1].owner if tensors else None
    if has_destination(op.name, len(tensors), isinstance(maker, Operation) and maker.name in EMPTIES):
        return Effects(tensors[:-1], tensors[-1:])
    return Effects(reads=tensors, allocates=tuple(op.results))


_GROUPS: dict[str, Callable[[Operation], Effects]] = {
    "memref.load affine.load affine.vector_load bufferization.to_tensor": _reads,
    "vector.load vector.maskedload vector.gather vector.expandload vector.transfer_read": _reads,
    "memref.store affine.store affine.vector_store linalg.fill_rng_2d": _writes,
    "vector.store vector.maskedstore vector.scatter vector.compressstore vector.transfer_write": _writes,
    "memref.atomic_rmw memref.generic_atomic_rmw": lambda op: _reads(op) | _writes(op),
    "affine.dma_start affine.dma_wait affine.prefetch": _anything,
    "memref.copy linalg.softmax linalg.pack linalg.unpack": _first_to_second,
    "bufferization.materialize_in_destination": _first_to_second,
    "memref.alloc memref.alloca bufferization.clone bufferization.alloc_tensor": _allocates,
    "memref.realloc": lambda op: _allocates(op) | Effects(frees=(op.operands[0],)),
    "memref.dealloc bufferization.dealloc_tensor": lambda op: Effects(frees=(op.operands[0],)),
    "bufferization.dealloc": lambda op: Effects(frees=tuple(op.memrefs)),  # type: ignore[attr-defined]
}
_EFFECTS = {name: describe for names, describe in _GROUPS.items() for name in names.split()}
_EFFECTS |= dict.fromkeys((*(f"ttnn.{name}" for name in COMPUTE), *CREATIONS, *LAYOUT_OPS), _makes_tensor)
_EFFECTS |= dict.fromkeys(DEALLOCATIONS, lambda op: Effects(frees=tuple(op.operands)))
_EFFECTS |= {"ttir.empty": _allocates, "ttnn.get_device": lambda op: NONE}
_HARMLESS_DIALECTS = ("arith.", "math.", "index.", "tensor.", "scf.", "affine.", "complex.")
_HARMLESS = frozenset(
    {"linalg.yield", "linalg.index", "func.return", "func.constant", "cf.br", "cf.cond_br", "cf.switch"}
    | {"ub.poison", "bufferization.to_buffer", "builtin.unrealized_conversion_cast"}
    | {f"memref.{name}" for name in ("subview", "view", "cast", "reinterpret_cast", "memory_space_cast")}
    | {f"memref.{name}" for name in ("collapse_shape", "expand_shape", "reshape", "transpose", "dim", "rank")}
    | {f"memref.{name}" for name in ("get_global", "extract_strided_metadata", "assume_alignment")}
    | {f"memref.{name}" for name in ("alloca_scope", "alloca_scope.return", "atomic_yield")}
    | {"memref.extract_aligned_pointer_as_index", "ml_program.global"}
)
