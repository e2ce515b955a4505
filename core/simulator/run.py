"""Runs one function of a module on a simulated device."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation

from irlens.core.ir import live
from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import children
from irlens.core.reading.frontends import IMPORT_PASS, import_offer
from irlens.core.reading.outline import Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import bare_symbol
from irlens.core.records.device import Device
from irlens.core.records.failures import is_internal
from irlens.core.records.source import InputError
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.start_up import Platform, StartUp
from irlens.core.records.trace import Fault, Output, Run
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.arguments import handle_name, make_arguments
from irlens.core.simulator.calls import Calls, result_types
from irlens.core.simulator.code import START_UP, running_op
from irlens.core.simulator.device import load_device
from irlens.core.simulator.elements import Array, element_holding, element_of
from irlens.core.simulator.entry import entry_function, find_entry
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import MemRef, contents
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.printing import printed
from irlens.core.simulator.races import Race
from irlens.core.simulator.stop import Limits, Stop, Unknown, unsupported
from irlens.core.simulator.vendors import vendors
from irlens.core.simulator.weights import Weights
from irlens.core.simulator.work import work_outside_the_cores
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import counted

_DEFAULT_LIMITS = Limits()


def simulate(
    text: str,
    function: str | None = None,
    device: Device | str | None = None,
    inputs: Sequence[Array | None] = (),
    values: bool = True,
    seed: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
    platform: Platform | None = None,
) -> Run:
    """Raises InputError if the run cannot start. What goes wrong after that is the run's `fault`."""
    name = bare_symbol(function) if function else entry_function(outline_of(text))
    with nullcontext() if values else collector_paused():  # without values, a cycle can hold no large array
        needs_all = any(each.needs_whole_module(text) for each in vendors())
        program = live.shared(text, None if needs_all else name)
        return simulate_program(program, name, device, inputs, values, seed, limits, platform)


def simulate_program(
    program: Program,
    function: str,
    device: Device | str | None = None,
    inputs: Sequence[Array | None] = (),
    values: bool = True,
    seed: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
    platform: Platform | None = None,
    observer: Observer | None = None,
) -> Run:
    entry = find_entry(program, function)
    device, remark = _choose_device(program.outline, device)
    machine = Machine(program, device, values, limits)
    machine.observer = observer
    weights = machine.state(Weights)
    weights.seed = seed
    if remark:
        machine.report(entry, remark)
    results: tuple[Output, ...] = ()
    written: tuple[Output, ...] = ()

    def call() -> None:
        nonlocal results, written
        results, written = _call(machine, entry, make_arguments(machine, entry, inputs, seed))

    fault = start(machine, platform)
    started = _start_up(machine, None)
    fault = fault or _attempt(machine, entry, call)
    started = _start_up(machine, started)
    if not fault and (offer := import_offer(program.outline)):
        machine.report(entry, offer)
    if weights.stand_ins:
        machine.report(entry, f"the results rest {RESTS_ON_STAND_INS}, and are not the model's own")
    ops = machine.state(Activity).meter.finish()
    machine.findings.update(dict.fromkeys(work_outside_the_cores(ops)))
    trace, faults = machine.recorder.finish(), tuple(machine.faults)
    findings, prints = tuple(machine.findings), tuple(machine.state(printed))
    run = Run(function, results, written, trace, faults, findings, started, fault is not None, ops, prints)
    return replace(run, stand_ins=tuple(weights.stand_ins), steps=machine.steps)


def start(machine: Machine, platform: Platform | None) -> Fault | None:
    """Runs the ops outside functions."""
    for vendor in vendors():
        vendor.begin(machine, platform)
    for op in _outside_functions(machine.program.module):
        if (run := START_UP.get(op.name)) and (fault := _attempt(machine, op, partial(run, machine, op))):
            return fault
    return None


def _start_up(machine: Machine, record: StartUp | None) -> StartUp | None:
    for vendor in vendors():
        record = vendor.start_up(machine, record)
    return record


def _attempt(machine: Machine, op: Operation, work: Callable[[], None]) -> Fault | None:
    try:
        with np.errstate(all="ignore"):
            work()
    except InputError:
        raise
    except Race as race:
        return machine.record_fault(race.origin.op, race.origin.site, race)
    except Exception as error:  # IR that no verifier has seen can upset an op in any way
        if is_internal(error):
            raise
        op = running_op(error.__traceback__) or op
        stop = _as_stop(error)
        if stop.kind == "unsupported" and (offer := import_offer(machine.program.outline)):
            stop = unsupported(offer)
        elif stop.kind == "unsupported" and op_name(op).startswith("iree_linalg_ext."):
            stop = unsupported(f"it is IREE's own; the pass {IMPORT_PASS} lowers most of those")
        return machine.record_fault(op_name(op), machine.program.site(op), stop)
    return None


def _choose_device(outline: Outline, device: Device | str | None) -> tuple[Device, str]:
    if device is None:
        return next(filter(None, (each.device(outline) for each in vendors())), (load_device(), ""))
    return load_device(device) if isinstance(device, str) else device, ""


def _outside_functions(module: Operation) -> Iterator[Operation]:
    for op in children(module):
        yield op
        if op_name(op).endswith("module"):
            yield from _outside_functions(op)


def _call(machine: Machine, entry: Operation, arguments: Sequence[object]) -> tuple[tuple[Output, ...], ...]:
    returned: Sequence[object] = machine.state(Calls).call(entry, *arguments)
    for vendor in vendors():
        returned = vendor.results(machine, returned)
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
    name = handle_name(type_)
    if name and not isinstance(value, np.ndarray):
        words = "not simulated" if isinstance(value, Unknown) else str(value or "null")
        return Output(key, (), f"!{name}", None, words)
    element, value = element_holding(value) if name else element_of(type_), contents(value)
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
