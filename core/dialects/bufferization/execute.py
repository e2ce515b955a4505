"""The bufferization dialect: between tensors and buffers."""

from collections.abc import Sequence

from xdsl.ir import Operation

from irlens.core.dialects.memref.execute import copier, freer
from irlens.core.dialects.tensor.execute import emit_filled
from irlens.core.ir.attributes import operand_groups
from irlens.core.ir.types import is_buffer
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import Array, result_sizes
from irlens.core.simulator.emitting.reshaping import check_same_shape
from irlens.core.simulator.machine import CALLER
from irlens.core.simulator.memrefs import MemRef, Shaped, contents_to_write


@EXECUTION.register("bufferization.alloc_tensor")
def _alloc_tensor(code: Code, op: Operation) -> None:
    sizes, copied, _ = operand_groups(op)
    if copied:
        code.assign(code.names(op.results), code.kept(op, copied))
    else:
        emit_filled(code, op, code.tuple_of(result_sizes(op, sizes)))


@EXECUTION.register("bufferization.dealloc_tensor")
def _dealloc_tensor(code: Code, op: Operation) -> None:
    """A tensor has no device memory to give back."""


@EXECUTION.register("bufferization.to_tensor")
def _to_tensor(code: Code, op: Operation) -> None:
    has_values = code.machine.values
    code.call(op, lambda memref: memref.read().copy() if has_values else memref.read())


@EXECUTION.register("bufferization.to_buffer", "bufferization.to_memref")
def _to_buffer(code: Code, op: Operation) -> None:
    machine, result = code.machine, op.results[0]
    allocate = machine.allocator(op, result, result.type, CALLER)

    def to_buffer(tensor: Array) -> MemRef:
        memref = allocate(tensor.shape)
        if machine.values:
            memref.array[...] = tensor
        return memref

    code.call(op, to_buffer, code.names(op.operands))


@EXECUTION.register("bufferization.materialize_in_destination")
def _materialize(code: Code, op: Operation) -> None:
    source, target = op.operands
    writes = is_buffer(target.type) and code.machine.values

    def materialize(tensor: Array, destination: Shaped) -> Array:
        check_same_shape(tensor.shape, destination.shape)
        written = contents_to_write(destination)
        if writes:
            written[...] = tensor
        return tensor

    code.call(op, materialize, [*code.kept(op, [source]), code.name(target)])


@EXECUTION.register("bufferization.clone")
def _clone(code: Code, op: Operation) -> None:
    machine, result = code.machine, op.results[0]
    allocate, copy = machine.allocator(op, result, result.type), copier(machine, op)

    def clone(source: MemRef) -> MemRef:
        target = allocate(source.shape)
        copy(source, target)
        return target

    code.call(op, clone)


@EXECUTION.register("bufferization.dealloc")
def _dealloc(code: Code, op: Operation) -> None:
    free = freer(code.machine, op)

    def dealloc(
        memrefs: Sequence[MemRef], conditions: Sequence[int], retained: Sequence[MemRef]
    ) -> list[bool]:
        owned = {
            memref.allocation: memref for memref, holds in zip(memrefs, conditions, strict=True) if holds
        }
        for allocation, memref in owned.items():
            if all(each.allocation is not allocation for each in retained):
                free(memref)
        return [each.allocation in owned for each in retained]

    code.call_for_all(op, dealloc, [code.tuple_of(group) for group in operand_groups(op)])
