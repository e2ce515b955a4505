"""The L1 and the work of a step, from runs that go on past a full L1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from irlens.core.ir import live
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.structured import structured
from irlens.core.reading.kinds import LOOPS
from irlens.core.reading.outline import Outline
from irlens.core.reading.symbols import bare_symbol, functions, symbol_of
from irlens.core.reading.tokens import ANY_SYMBOL
from irlens.core.records.source import InputError, Site
from irlens.core.records.trace import Run
from irlens.core.records.work import SCALAR_LOOPS, OpWork
from irlens.core.simulator.arguments import SIZES_ASSUMED
from irlens.core.simulator.calls import has_body
from irlens.core.simulator.elements import Array
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.queries import TraceQueries, unknown_scratch_in_words
from irlens.core.simulator.run import simulate_program
from irlens.core.simulator.stop import Limits

_ROOMY_L1 = 1 << 40
_LIMITS = Limits(steps=50_000_000)  # lower than for one run, since every step of a pipeline pays it
_MAY_HOLD_MEMORY = re.compile(r"alloc|call|clone|global|^bufferization\.|^tt")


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


@lru_cache(maxsize=2)
def runs_without_values(text: str, function: str | None, device: str | None) -> list[tuple[Run, bool]]:
    """As `run_with_room` gives them, for each outermost function. L1, work and figures all read these."""
    return _run_each(live.shared(text, function), function, device)


def _run_each(program: Program, function: str | None, device: str | None) -> list[tuple[Run, bool]]:
    return [
        run_with_room(program, name, device, values=False) for name in outermost_functions(program, function)
    ]


def why_work_is_unknown(run: Run) -> str:
    if run.stopped:
        return run.faults[-1].message
    return _assumed_sizes(run) if run.ops else ""


def _assumed_sizes(run: Run) -> str:
    is_assumed = any(each.message == SIZES_ASSUMED for each in run.findings)
    return f"the arguments of @{run.function} have dynamic sizes" * is_assumed


@lru_cache(maxsize=16)
def l1_use(text: str, function: str | None, device: str | None) -> L1Use:
    """That of the fullest core, in the function that needs most."""
    try:
        runs = _runs_for_l1(text, function, device)
    except InputError as error:
        return L1Use(None, None, error.diagnostic.message)
    worst, fits_all = L1Use(0, True), True
    for run, fits in runs:
        peak, fits_all = TraceQueries(run.trace).l1_peak, fits_all and fits
        if others := [fault for fault in run.faults if fault.kind != "out of L1"]:
            return L1Use(None, None if fits_all else False, others[0].message)
        if unknown := run.trace.unknown_scratch:
            return L1Use(None, None if fits_all else False, unknown_scratch_in_words(unknown))
        if peak.bytes and (why := _assumed_sizes(run)):
            return L1Use(None, None, why)
        if peak.bytes > (worst.peak or 0):
            holders = [(each.origin.site, each.bytes_per_bank) for each in peak.buffers if each.origin.site]
            worst = L1Use(peak.bytes, fits, "", tuple(holders))
    return replace(worst, fits=fits_all)


@lru_cache(maxsize=16)
def work_done(text: str, function: str | None, device: str | None) -> tuple[tuple[OpWork, ...], str]:
    """The ops of each outermost function, or why they are not known."""
    try:
        if any(map(_is_in_scalar_loop, live.shared(text, function).module.walk())):
            return (), SCALAR_LOOPS  # running those would take long, and tell nothing
        runs = [run for run, _ in runs_without_values(text, function, device)]
    except InputError as error:
        return (), error.diagnostic.message
    why = next(filter(None, map(why_work_is_unknown, runs)), "")
    return () if why else tuple(op for run in runs for op in run.ops), why


def _is_in_scalar_loop(op: Operation) -> bool:
    around = list(ancestors(op)) if op.name.endswith((".store", ".transfer_write")) else []
    return any(map(loop_of, around)) and not any(map(structured, around))


def _runs_for_l1(text: str, function: str | None, device: str | None) -> list[tuple[Run, bool]]:
    """Loops without buffers cannot change the peak, and scalar ones would take nearly all of the time."""
    if not any(map(_is_loop_without_buffers, live.shared(text, function).module.walk())):
        return runs_without_values(text, function, device)
    program = live.private(text, function)
    for loop in reversed(list(filter(_is_loop_without_buffers, program.module.walk()))):
        Rewriter.erase_op(loop)
    return _run_each(program, function, device)


def _is_loop_without_buffers(op: Operation) -> bool:
    if op.name not in LOOPS or op.results:
        return False
    return not any(_MAY_HOLD_MEMORY.search(op_name(each)) or is_opaque(each) for each in op.walk())


def _callees(outline: Outline) -> set[str]:
    calls = (op for op in outline.ops if op.name.endswith((".call", ".load_cached")))
    return {bare_symbol(name) for op in calls for name in ANY_SYMBOL.findall(outline.own_text(op))}
