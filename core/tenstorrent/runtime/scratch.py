"""What a TTNN op takes besides its operands: programs, circular buffers and temporaries, as in ttnn 0.68."""

from functools import cache, lru_cache
from inspect import Signature, signature

from irlens.core.records.device import Device
from irlens.core.tenstorrent.runtime.steps import (
    RULES,
    Allocate,
    Free,
    Launcher,
    NoRule,
    Program,
    Scratch,
    Value,
    l1_bytes,
)
from irlens.core.tenstorrent.runtime.work import Work


def scratch_of(work: Work, device: Device, room: int | None = None) -> Scratch:
    """`room` is what is free below the lowest tensor in L1. By default only the operands are there."""
    unhindered = _scratch(work, device, device.l1.capacity)
    if room is None and unhindered.least_room:
        room = device.l1.capacity - sum(l1_bytes(spec, device) for spec in work.inputs)
    return unhindered if room is None or room >= unhindered.least_room else _scratch(work, device, room)


@lru_cache(maxsize=8192)
def _scratch(work: Work, device: Device, room: int) -> Scratch:
    if work.name not in RULES:
        return _unknown(work, device, f"there is no rule for {work.name}")
    launcher, operands = Launcher(device, room), [Value(spec) for spec in work.inputs]
    malformed = f"the operands or attributes of {work.name} are not as ttnn takes them"
    try:
        _signature(work.name).bind(launcher, work, *operands)
    except TypeError:
        return _unknown(work, device, malformed)
    try:
        result = RULES[work.name](launcher, work, *operands).owner
    except NoRule as form:
        return _unknown(work, device, f"there is no rule for {work.name} {form}")
    except (LookupError, ValueError, ArithmeticError):  # no verifier has seen this IR
        return _unknown(work, device, malformed)
    if result not in launcher.live:  # ttnn hands its operand back, or writes into it
        result = launcher.new(work.result, "result")
    launcher.drop(*reversed(launcher.live), keep=result)
    return _summed(launcher, work, result, operands[0] if operands else None)


@cache
def _signature(name: str) -> Signature:
    return signature(RULES[name])


def _unknown(work: Work, device: Device, why: str) -> Scratch:
    launcher = Launcher(device, 0)
    result = launcher.new(work.result, "result")
    launcher.program(work.name, ())
    return _summed(launcher, work, result, None, why)


def _summed(launcher: Launcher, work: Work, result: Value, first: Value | None, unknown: str = "") -> Scratch:
    live: dict[Value, int] = {}
    peak, most = 0, (0, 0)
    for step in launcher.steps:
        if isinstance(step, Free):
            live.pop(step.value, None)
        elif isinstance(step, Allocate):
            live[step.value] = l1_bytes(
                work.result if step.value is result else step.value.spec, launcher.device
            )
        circular, held = sum(step.circular) if isinstance(step, Program) else 0, sum(live.values())
        peak, most = max(peak, held + circular), max(most, (held - live.get(result, 0), circular), key=sum)
    steps = tuple(launcher.steps)
    cores = tuple(dict.fromkeys(core for step in steps if isinstance(step, Program) for core in step.cores))
    return Scratch(
        steps, result, first, cores, *most, peak, launcher.small_bytes, launcher.least_room, unknown
    )
