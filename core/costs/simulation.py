"""Runs that go on past a full L1, to learn how much they would need."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from xdsl.rewriter import Rewriter

from irlens.core.ir import live
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.program import Program
from irlens.core.reading.kinds import LOOPS
from irlens.core.reading.outline import Outline
from irlens.core.reading.symbols import bare_symbol, functions, symbol_of
from irlens.core.reading.tokens import SYMBOL
from irlens.core.records.source import InputError, Site
from irlens.core.records.trace import Run
from irlens.core.simulator.calls import has_body
from irlens.core.simulator.elements import Array
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.queries import TraceQueries, unknown_scratch_in_words
from irlens.core.simulator.run import simulate_program
from irlens.core.simulator.stop import Limits

_ROOMY_L1 = 1 << 40
_LIMITS = Limits(steps=50_000_000)  # lower than for one run, since every step of a pipeline pays it
_MAY_HOLD_MEMORY = re.compile(r"alloc|call|clone|global|^bufferization\.|^tt")
_SYMBOL = re.compile(SYMBOL)


@dataclass(frozen=True, slots=True)
class L1Use:
    peak: int | None
    fits: bool | None
    why_unknown: str = ""
    holders: tuple[tuple[Site, int], ...] = ()  # the ops whose buffers make up the peak, with their bytes


def outermost_functions(program: Program, function: str | None) -> list[str]:
    """The one asked for, or else each function with a body that no other one calls."""
    outline = program.outline
    if function is not None:
        functions(outline, function)
        return [bare_symbol(function)]
    defined = [
        symbol_of(outline, op) or ""
        for op in functions(outline)
        if op.name.endswith(".func") and (loaded := program.op_at(op.index)) and has_body(loaded)
        if all(each.name != "flow.executable" for each in op.ancestors())
    ]
    called = _callees(outline)
    return list(dict.fromkeys([name for name in defined if name not in called] or defined[:1]))


def run_with_room(
    program: Program,
    function: str,
    device: str | None,
    values: bool,
    seed: int = 0,
    inputs: Sequence[Array | None] = (),
    most_steps: int | None = None,
    observer: Observer | None = None,
) -> tuple[Run, bool]:
    """The run, and whether the device's own L1 was enough for it."""
    limits = replace(_LIMITS, steps=min(most_steps or _LIMITS.steps, _LIMITS.steps))
    run_on = partial(
        simulate_program,
        program,
        function,
        inputs=inputs,
        values=values,
        seed=seed,
        limits=limits,
        observer=observer,
    )
    run = run_on(device)
    if all(fault.kind != "out of L1" for fault in run.faults):
        return run, True
    if not run.stopped:
        return run, False
    real = run.trace.device
    roomy = replace(real, l1=replace(real.l1, size=_ROOMY_L1))
    return run_on(roomy), False


@lru_cache(maxsize=16)
def l1_use(text: str, function: str | None, device: str | None) -> L1Use:
    """That of the fullest core, in the function that needs most."""
    worst, fits_all = L1Use(0, True), True
    try:
        program = live.private(text, function)
        _drop_loops_without_buffers(program)
        for name in outermost_functions(program, function):
            run, fits = run_with_room(program, name, device, values=False)
            if others := [fault for fault in run.faults if fault.kind != "out of L1"]:
                return L1Use(None, None if fits and fits_all else False, others[0].message)
            peak, fits_all = TraceQueries(run.trace).l1_peak, fits_all and fits
            if unknown := run.trace.unknown_scratch:
                return L1Use(None, None if fits_all else False, unknown_scratch_in_words(unknown))
            if peak.bytes and any("dynamic sizes" in each.message for each in run.findings):
                return L1Use(None, None, f"the arguments of @{name} have dynamic sizes")
            if peak.bytes > (worst.peak or 0):
                holders = [
                    (each.origin.site, each.bytes_per_bank) for each in peak.buffers if each.origin.site
                ]
                worst = L1Use(peak.bytes, fits, "", tuple(holders))
    except InputError as error:
        return L1Use(None, None, error.diagnostic.message)
    return replace(worst, fits=fits_all)


def _drop_loops_without_buffers(program: Program) -> None:
    """They cannot change the peak, and scalar loops would take nearly all of the time."""
    for loop in [op for op in program.module.walk() if op.name in LOOPS and not op.results]:
        is_alive = program.module.is_ancestor(loop)
        if is_alive and not any(_MAY_HOLD_MEMORY.search(op_name(op)) or is_opaque(op) for op in loop.walk()):
            Rewriter.erase_op(loop)


def _callees(outline: Outline) -> set[str]:
    calls = (op for op in outline.ops if op.name.endswith((".call", ".load_cached")))
    return {bare_symbol(name) for op in calls for name in _SYMBOL.findall(outline.own_text(op))}
