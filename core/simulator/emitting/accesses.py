"""Loads and stores of single elements, which scalar loops spend their time in."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.loops import parallel_loops_around
from irlens.core.ir.types import is_buffer
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.code import QUIETS_NAN, Code, as_tuple
from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.emitting.elementwise import Kernel
from irlens.core.simulator.memrefs import MemRef, Shaped, check_index_arrays, check_indices, contents
from irlens.core.simulator.stop import UNKNOWN


def emit_load(
    code: Code, op: Operation, source: SSAValue, indices: Sequence[str], is_atomic: bool = False
) -> None:
    name, result = code.name(source), code.name(op.results[0])
    check = f"{code.bind(check_indices)}({name}, {as_tuple(indices)})"
    if not code.machine.values:
        code.line(f"{check}; {result} = {code.bind(UNKNOWN)}")
    elif is_buffer(source.type):
        access = f"{result} = {name}.array.item({', '.join(indices)})"
        _guarded(code, access, [f"{name}.allocation.freed"], indices, check)
    else:
        _guarded(code, f"{result} = {name}.item({', '.join(indices)})", [], indices, check)
    if code.machine.values and _may_show_nan_bits(op.results[0]):
        array = f"{name}.array" if is_buffer(source.type) else name
        code.line(f"if {result} != {result}: {result} = {array}[{as_tuple(indices)}]")  # as `as_scalar` does
    _note(code, op, source, indices, writes=False, is_atomic=is_atomic)


def _may_show_nan_bits(value: SSAValue) -> bool:
    return element_of(value.type).is_float and not all(
        QUIETS_NAN.get(use.operation.name) for use in value.uses
    )


def emit_store(
    code: Code, op: Operation, value: str, target: SSAValue, indices: Sequence[str], is_atomic: bool = False
) -> None:
    name = code.name(target)
    check = f"{code.bind(_check_store)}({name}, {as_tuple(indices)})"
    if code.machine.values:
        doubts = [f"{name}.allocation.freed", f"not {name}.allocation.written"]
        _guarded(code, f"{name}.array[{as_tuple(indices)}] = {value}", doubts, indices, check)
    else:
        code.line(check)
    _note(code, op, target, indices, writes=True, is_atomic=is_atomic)


def _note(
    code: Code, op: Operation, value: SSAValue, indices: Sequence[str], writes: bool, is_atomic: bool
) -> None:
    """Logs an access that could race."""
    activity, name = code.machine.state(Activity), code.name(value)
    accessor = activity.element_access(op, writes)
    if is_buffer(value.type) and not is_atomic and activity.may_be_parallel(op):
        races, log = code.bind(activity.races), code.bind(activity.races.scalar_log(accessor, len(indices)))
        is_shared = f"{name}.allocation.index < {races}.first_private"
        loops = parallel_loops_around(op)
        if loops and value in (guards := activity.guards[loops[-1].op]).memrefs:
            variables = [each for loop in loops for each in code.names(loop.induction_variables)]
            guards.add(value, indices, variables, writes)
            is_shared = f"{name}_races"
        code.line(f"if {is_shared}: {log}({as_tuple([name, f'{races}.iteration', *indices])})")


def gather(op: Operation) -> Kernel:
    """A load in a linalg body, for all iterations at once."""

    def run(source: Shaped, *indices: Array) -> Array:
        check_index_arrays(source, indices)
        return np.asarray(contents(source)[indices], contents(source).dtype)

    return run


def _check_store(target: MemRef, indices: Sequence[int]) -> None:
    target.write()
    check_indices(target, indices)


def _guarded(code: Code, access: str, doubts: list[str], indices: Sequence[str], check: str) -> None:
    """NumPy notices an index that is too high; it would take a negative one to count from the end."""
    if doubts := doubts + [f"{index} < 0" for index in indices]:
        code.line(f"if {' or '.join(doubts)}: {check}")
    code.line(f"try: {access}")
    code.line(f"except IndexError: {check}; raise")
