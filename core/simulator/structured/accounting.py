"""What one run of a structured op leaves in the trace, in the count of work and in the search for races."""

from collections.abc import Callable, Sequence
from math import prod

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.arithmetic import flops_per_iteration, is_contraction
from irlens.core.ir.semantics.copies import copy_ends
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.types import is_buffer, is_tensor
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.elements import element_of
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import MemRef, Shaped, Sizes
from irlens.core.simulator.structured.space import Access

Record = Callable[[Sequence[Shaped], Sizes], None]


def accountant(
    machine: Machine, op: Operation, parts: Structured, accesses: Sequence[Access], tables: Sequence[SSAValue]
) -> Record:
    """The function takes the op's operands, then the `tables` that its body gathers from."""
    if copy_ends(op) is not None and is_buffer(parts.inputs[0].type):
        copied: Callable[..., None] = machine.state(Activity).copy(op)
        return lambda operands, _: copied(*operands[:2])
    work = machine.state(Activity).computation(op, is_contraction(parts))
    flops, first_output = flops_per_iteration(parts), len(parts.inputs)
    values = [*parts.inputs, *parts.outputs]
    shaped = [at for at, value in enumerate(values) if is_buffer(value.type) or is_tensor(value.type)]
    reads = [at for at in shaped if parts.body.args[at].uses]
    writes = [at for at in shaped if at >= first_output]
    widths = [element_of(value.type).bytes for value in (*values, *tables)]

    def touched(operand: Shaped, at: int, sizes: Sizes) -> tuple[Shaped, int]:
        size = prod(operand.shape)
        if at >= len(accesses):
            return operand, min(size, prod(sizes)) * widths[at]
        access = accesses[at]
        points = size if access.is_permutation else prod(sizes[loop] for loop in access.used)
        if points < size and access.is_linear and isinstance(operand, MemRef):
            operand = access.footprint(operand, sizes)  # as of a convolution with strides
        return operand, min(size, points) * widths[at]

    def record(operands: Sequence[Shaped], sizes: Sizes) -> None:
        if 0 in sizes:
            work(0, (), ())
            return
        read = [touched(operands[at], at, sizes) for at in (*reads, *range(len(values), len(operands)))]
        work(flops * prod(sizes), read, [touched(operands[at], at, sizes) for at in writes])

    return record
