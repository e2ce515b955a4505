"""Runs one function of a module on a simulated device."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation

from irlens.core.engine.loader import Program, load
from irlens.core.engine.opaque import op_name
from irlens.core.phrasing import counted
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import bare_symbol, functions, symbol_of
from irlens.core.records.device import Device
from irlens.core.records.source import InputError
from irlens.core.records.trace import EventKind, Fault, Output, Run
from irlens.core.simulator.arguments import make_arguments
from irlens.core.simulator.calls import Calls, has_body, result_types
from irlens.core.simulator.code import DESCRIBED_DEVICES, START_UP, running_op
from irlens.core.simulator.device import load_device
from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import MemRef, contents
from irlens.core.simulator.stop import Limits, Stop, unsupported

_DEFAULT_LIMITS = Limits()


def simulate(
    text: str,
    function: str | None = None,
    device: Device | str | None = None,
    inputs: Sequence[Array | None] = (),
    values: bool = True,
    seed: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
) -> Run:
    """Raises InputError if the run cannot start. What goes wrong after that is the run's `fault`."""
    name = bare_symbol(function) if function else entry_function(outline_of(text))
    program = load(text, name)
    return simulate_program(program, name, device, inputs, values, seed, limits)


def simulate_program(
    program: Program,
    function: str,
    device: Device | str | None = None,
    inputs: Sequence[Array | None] = (),
    values: bool = True,
    seed: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
) -> Run:
    entry = _find_entry(program, function)
    machine = Machine(program, _choose_device(entry, device), values, limits)
    results: tuple[Output, ...] = ()
    written: tuple[Output, ...] = ()
    fault, op = None, entry
    try:
        with np.errstate(all="ignore"):
            for op in _outside_functions(program.module):
                if start := START_UP.get(op.name):
                    start(machine, op)
            op = entry
            results, written = _call(machine, entry, make_arguments(machine, entry, inputs, seed))
    except InputError:
        raise
    except Exception as error:  # IR that no verifier has seen can upset an op in any way
        fault = _fault(machine, running_op(error.__traceback__) or op, _as_stop(error))
    return Run(function, results, written, machine.recorder.finish(), fault, tuple(machine.findings))


def entry_function(outline: Outline) -> str:
    """`main`, else the first public function, else the first."""

    def rank(op: Op) -> tuple[bool, bool]:
        text = outline.own_text(op)
        is_private = '"private"' in text if outline.is_generic(op) else "private" in text.partition("@")[0]
        return symbol_of(outline, op) != "main", is_private

    defined = [op for op in functions(outline) if op.name.endswith(".func") and _is_defined(outline, op)]
    if not defined:
        raise InputError("there is no function with a body to run")
    return symbol_of(outline, min(defined, key=rank)) or ""


def _is_defined(outline: Outline, op: Op) -> bool:
    return any(block.ops for region in op.regions for block in region.blocks)


def _find_entry(program: Program, name: str) -> Operation:
    found = [op for each in functions(program.outline, name) if (op := program.op_at(each.index))]
    entry = next(filter(has_body, found), None)
    if entry is None:
        raise InputError.at(program.site(found[0]) if found else None, f"@{name} has no body to run")
    return entry


def _choose_device(entry: Operation, device: Device | str | None) -> Device:
    if device is not None:
        return load_device(device) if isinstance(device, str) else device
    holder = entry.parent_op()
    while holder is not None:
        for name, value in holder.attributes.items():
            if read := DESCRIBED_DEVICES.get(name):
                return read(value)
        holder = holder.parent_op()
    return load_device()


def _outside_functions(module: Operation) -> Iterator[Operation]:
    for region in module.regions:
        for block in region.blocks:
            for op in block.ops:
                yield op
                if op_name(op).endswith("module"):
                    yield from _outside_functions(op)


def _call(machine: Machine, entry: Operation, arguments: list[Any]) -> tuple[tuple[Output, ...], ...]:
    returned = machine.state(Calls).call(entry, *arguments)
    results = [
        _output(machine, entry, f"result{place}", value, type_)
        for place, (value, type_) in enumerate(zip(returned, result_types(entry), strict=True))
    ]
    written = [
        _output(machine, entry, f"arg{parameter.index}", value, parameter.type)
        for parameter, value in zip(entry.regions[0].blocks[0].args, arguments, strict=True)
        if isinstance(value, MemRef) and value.allocation.written and not value.allocation.freed
    ]
    kept = [value.allocation for value in returned if isinstance(value, MemRef)]
    machine.findings.update(dict.fromkeys(machine.memory.leaks(kept)))
    return tuple(results), tuple(written)


def _output(machine: Machine, entry: Operation, key: str, value: Any, type_: Attribute) -> Output:
    element, value = element_of(type_), contents(value)
    if not machine.values:
        return Output(key, np.shape(value), element.name, None)
    array = element.array(value)
    if count := element.count_unwritten(array):
        machine.report(
            entry, f"{key} has {counted(count, 'element')} from memory that was never written", "warning"
        )
    return Output(key, array.shape, element.name, array)


def _as_stop(error: Exception) -> Stop:
    if isinstance(error, Stop):
        return error
    if isinstance(error, ZeroDivisionError):
        return Stop("undefined", "divides by zero")
    if isinstance(error, MemoryError):
        return Stop("limit", "needs more memory than this computer has; try a run without values")
    if isinstance(error, RecursionError):
        return Stop("limit", "is nested too deeply")
    return unsupported(
        f"its operands, types or attributes are not as expected ({type(error).__name__}: {error})"
    )


def _fault(machine: Machine, op: Operation, stop: Stop) -> Fault:
    cores = (machine.device.cores[machine.core],) if stop.cores is None else tuple(stop.cores)
    where = f"core {cores[0]}" if len(cores) == 1 else counted(len(cores), "core")
    machine.recorder.event(EventKind.FAULT, machine.origin(op), machine.recorder.core_set(cores))
    message = f"{op_name(op)} on {where} {stop.cause}"
    return Fault(stop.kind, message, op_name(op), machine.program.site(op), cores, stop.buffers, stop.numbers)
