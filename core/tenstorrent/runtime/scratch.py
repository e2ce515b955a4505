"""What a TTNN op takes besides its operands: programs, circular buffers and temporaries, as in ttnn 0.68."""

from functools import lru_cache

from irlens.core.records.device import Device
from irlens.core.records.failures import call_with_operands
from irlens.core.tenstorrent.layout import Place
from irlens.core.tenstorrent.runtime.steps import (
    RULES,
    Allocate,
    Free,
    Launcher,
    NoRule,
    Program,
    Scratch,
    Value,
)
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import footprint


@lru_cache(maxsize=8192)
def scratch_of(work: Work, device: Device) -> Scratch:
    if work.name not in RULES:
        return _unknown(work, device, f"there is no rule for {work.name}")
    launcher, operands = Launcher(device), [Value(spec) for spec in work.inputs]
    try:
        result = call_with_operands(RULES[work.name], launcher, work, *operands).owner
    except NoRule as form:
        return _unknown(work, device, f"there is no rule for {work.name} {form}")
    except (LookupError, ValueError, ArithmeticError):  # no verifier has seen this IR
        return _unknown(work, device, f"the operands or attributes of {work.name} are not as ttnn takes them")
    if result not in launcher.live:  # ttnn hands its operand back
        result = launcher.new(work.result, "result")
    launcher.drop(*reversed(launcher.live), keep=result)
    return _summed(launcher, work, result, operands[0] if operands else None)


def _unknown(work: Work, device: Device, why: str) -> Scratch:
    launcher = Launcher(device)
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
            spec = work.result if step.value is result else step.value.spec
            if spec.place is Place.L1:
                live[step.value] = footprint(spec, launcher.device).bytes_per_bank
        circular, held = sum(step.circular) if isinstance(step, Program) else 0, sum(live.values())
        peak, most = max(peak, held + circular), max(most, (held - live.get(result, 0), circular), key=sum)
    return Scratch(tuple(launcher.steps), result, first, *most, peak, launcher.small_bytes, unknown)
