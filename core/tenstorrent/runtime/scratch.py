"""What a TTNN op takes besides its operands: programs, circular buffers and temporaries, as in ttnn 0.68."""

from functools import lru_cache

from irlens.core.records.device import Device
from irlens.core.records.failures import call_with_operands
from irlens.core.tenstorrent.runtime.steps import RULES, Launcher, NoRule, Program, Scratch, Value, l1_bytes
from irlens.core.tenstorrent.runtime.work import Work


def scratch_of(work: Work, device: Device, room: int | None = None) -> Scratch:
    """`room` is what is free below the lowest tensor in L1. By default only the operands are there."""
    unhindered = _scratch(work, device, device.l1.capacity)
    if room is None and unhindered.least_room:
        room = device.l1.capacity - sum(l1_bytes(spec, device) for spec in work.inputs)
    return unhindered if room is None or room >= unhindered.least_room else _scratch(work, device, room)


@lru_cache(maxsize=8192)
def _scratch(work: Work, device: Device, room: int) -> Scratch:
    if (rule := RULES.get(work.name.removeprefix("ttnn."))) is None:
        return _unknown(work, device, f"there is no rule for {work.name}")
    launcher, operands = Launcher(device, room), [Value(spec) for spec in work.inputs]
    try:
        result = call_with_operands(rule, launcher, work, *operands).owner
    except NoRule as form:
        return _unknown(work, device, f"there is no rule for {work.name} {form}")
    except (LookupError, ValueError, ArithmeticError):  # no verifier has seen this IR
        return _unknown(work, device, f"the operands or attributes of {work.name} are not as ttnn takes them")
    if result not in launcher.live:  # ttnn hands its operand back, or writes into it
        result = launcher.new(work.result, "result")
    launcher.drop(*(each for each in reversed(launcher.live) if each is not result))
    return _scratch_from(launcher, result, operands[0] if operands else None)


def _unknown(work: Work, device: Device, why: str) -> Scratch:
    launcher = Launcher(device, 0)
    result = launcher.new(work.result, "result")
    launcher.program(work.name, ())
    return _scratch_from(launcher, result, None, why)


def _scratch_from(launcher: Launcher, result: Value, first: Value | None, unknown: str = "") -> Scratch:
    steps = tuple(launcher.steps)
    cores = tuple(dict.fromkeys(core for step in steps if isinstance(step, Program) for core in step.cores))
    return Scratch(steps, result, first, cores, launcher.small_bytes, launcher.least_room, unknown)
