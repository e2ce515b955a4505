"""Loads and stores of single elements, which scalar loops spend their time in."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.types import is_buffer
from irlens.core.simulator.code import Code, as_tuple
from irlens.core.simulator.elements import Array
from irlens.core.simulator.emitting.elementwise import Kernel
from irlens.core.simulator.memrefs import MemRef, Shaped, check_index_arrays, check_indices, contents
from irlens.core.simulator.stop import UNKNOWN


def emit_load(code: Code, op: Operation, source: SSAValue, indices: Sequence[str]) -> None:
    name, result = code.name(source), code.name(op.results[0])
    check = f"{code.bind(check_indices)}({name}, {as_tuple(indices)})"
    if not code.machine.values:
        code.line(f"{check}; {result} = {code.bind(UNKNOWN)}")
    elif is_buffer(source.type):
        access = f"{result} = {name}.array.item({', '.join(indices)})"
        _guarded(code, access, [f"{name}.allocation.freed"], indices, check)
    else:
        _guarded(code, f"{result} = {name}.item({', '.join(indices)})", [], indices, check)


def emit_store(code: Code, value: str, target: SSAValue, indices: Sequence[str]) -> None:
    name = code.name(target)
    check = f"{code.bind(_check_store)}({name}, {as_tuple(indices)})"
    if code.machine.values:
        doubts = [f"{name}.allocation.freed", f"not {name}.allocation.written"]
        _guarded(code, f"{name}.array[{as_tuple(indices)}] = {value}", doubts, indices, check)
    else:
        code.line(check)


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
