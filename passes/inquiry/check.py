"""Simulates each step on the same inputs, and finds the passes that change the result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irlens.core.costs.simulation import outermost_functions, run_with_room
from irlens.core.ir import live
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.domains import domains
from irlens.core.ir.semantics.types import is_buffer
from irlens.core.reading.logs.log import Log
from irlens.core.reading.symbols import functions
from irlens.core.records.comparison import Difference, Verdict
from irlens.core.records.source import InputError
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.steps import Timeline
from irlens.core.records.trace import Run
from irlens.core.simulator.arguments import random_input
from irlens.core.support.narrow_floats import dtype_named
from irlens.core.support.phrasing import format_shape
from irlens.passes.inquiry.results import difference, is_float, tolerance_of
from irlens.passes.inquiry.stand_ins import Footing, footing_of, why_not_comparable

Array = NDArray[Any]

# These are mistakes of the program; any other fault is a limit of the simulator or the device.
_MISTAKES = ("out of bounds", "use after free", "double free", "undefined", "assertion")
_HALF_FLOAT = re.compile(r"(?<=[x< ])b?f16\b")


@dataclass(frozen=True, slots=True)
class Setup:
    function: str | None = None  # None is every function that no other calls
    device: str | None = None
    seed: int = 0
    tolerance: float | None = None  # relative; None follows the types
    is_log: bool = False  # whose passes had the weights that its text leaves out


@dataclass(frozen=True, slots=True, eq=False)
class Reference:
    """What one function gave when it last ran. Outputs keep the names that they had at first."""

    function: str
    step: int
    outputs: dict[str, Array]
    tolerance: float  # for the 16-bit floats that it computes with
    footing: Footing


Baseline = tuple[Reference, ...]


def check_steps(timeline: Timeline, setup: Setup, last_step: int | None = None) -> Iterator[Verdict]:
    """A step that changed nothing is not run again."""
    baseline: Baseline = ()
    verdict = None
    setup = replace(setup, is_log=isinstance(timeline, Log))
    for step in timeline.steps[: None if last_step is None else last_step + 1]:
        if step.failed:
            yield Verdict(step.index, "skipped", "the pass failed")
        elif verdict is None or step.changed:
            verdict, baseline = check_step(timeline.text(step.index), step.index, baseline, setup)
            yield verdict
        elif verdict.status == "skipped":
            yield replace(verdict, step=step.index)
        else:
            baseline = tuple(
                replace(each, step=step.index) if each.step == step.index - 1 else each for each in baseline
            )
            rests = any(each.footing.stand_ins for each in baseline)
            yield Verdict(step.index, "same", RESTS_ON_STAND_INS if rests else "", step.index - 1)


def check_step(text: str, index: int, baseline: Baseline, setup: Setup) -> tuple[Verdict, Baseline]:
    """Never raises. A function that cannot run keeps its reference for a later step."""
    known, verdicts = {each.function: each for each in baseline}, []
    try:
        program = live.shared(text, setup.function, kernels=False)
        names = outermost_functions(program, setup.function)
    except InputError as error:
        return Verdict(index, "skipped", error.diagnostic.message), baseline
    for name in names:
        verdict, reference = _check_function(program, name, index, known.get(name), setup)
        verdicts.append(replace(verdict, sentence=verdict.sentence and f"@{name}: {verdict.sentence}"))
        known |= {name: reference} if reference else {}
    if not verdicts:
        return Verdict(index, "skipped", "there is no function with a body to run"), baseline
    order = ("differs", "same", "reference", "skipped")
    verdict = min(verdicts, key=lambda each: order.index(each.status))
    if verdict.status == "reference" and baseline:
        verdict = Verdict(index, "skipped", "none of the functions that ran before could be compared")
    elif verdict.status != "differs" and not verdict.sentence:
        skipped = [each.sentence for each in verdicts if each.status == "skipped"]
        verdict = replace(verdict, sentence=f"but for {skipped[0]}" if skipped else "")
    if verdict.status != "skipped" and any(each.footing.stand_ins for each in known.values()):
        verdict = replace(verdict, sentence=", ".join(filter(None, [verdict.sentence, RESTS_ON_STAND_INS])))
    return verdict, tuple(known.values())


def _check_function(
    program: Program, name: str, index: int, earlier: Reference | None, setup: Setup
) -> tuple[Verdict, Reference | None]:
    try:
        run, _ = run_with_room(program, name, setup.device, values=True, seed=setup.seed)
    except InputError as error:
        return Verdict(index, "skipped", error.diagnostic.message), None
    footing = footing_of(program, run)
    doubt = why_not_comparable(earlier.footing, footing, setup.is_log) if earlier else ""
    if run.fault:
        sentence = run.fault.message + (f" (line {run.fault.site.line})" if run.fault.site else "")
        if earlier and run.fault.kind in _MISTAKES and not doubt:
            return Verdict(index, "differs", sentence, earlier.step), None
        return Verdict(index, "skipped", sentence), None
    results = [each.value for each in run.results if each.value is not None]
    buffers = _buffer_arguments(program, run, setup.seed)
    narrow = set(_HALF_FLOAT.findall(program.outline.text))
    tolerance = max(
        (tolerance_of(dtype_named("bfloat16" if each == "bf16" else "float16")) for each in narrow), default=0
    )
    if earlier is None:
        outputs = {f"result{place}": value for place, value in enumerate(results)} | buffers
        if not outputs:
            return Verdict(index, "skipped", "it has no results and no buffer arguments"), None
        return Verdict(index, "reference"), Reference(name, index, outputs, tolerance, footing)
    outputs = _paired(earlier, results, buffers, setup)
    if lost := [key for key in earlier.outputs if key not in outputs]:
        return Verdict(index, "skipped", f"its signature has changed, and nothing stands for {lost[0]}"), None
    verdict = _judge(index, earlier, outputs, setup)
    if doubt and verdict.status == "differs":
        verdict = Verdict(index, "skipped", doubt)
    return verdict, Reference(name, index, outputs, tolerance, footing)


def _buffer_arguments(program: Program, run: Run, seed: int) -> dict[str, Array]:
    """What each buffer argument holds after the run, written or not."""
    written = {each.key: each.value for each in run.written_arguments if each.value is not None}
    loaded = (program.op_at(each.index) for each in functions(program.outline, run.function))
    body = next(op.regions[0].blocks[0] for op in loaded if op and op.regions and op.regions[0].blocks)
    buffers, restricted = {}, domains(program.module)
    for place, parameter in enumerate(body.args):
        if (key := f"arg{place}") in written:
            buffers[key] = written[key]
        elif is_buffer(parameter.type):
            buffers[key] = random_input(parameter, (seed, place), restricted)
    return buffers


def _paired(
    earlier: Reference, results: Sequence[Array], buffers: dict[str, Array], setup: Setup
) -> dict[str, Array]:
    """A result that is no longer returned has to be in a buffer argument: the one that is most like it."""
    wanted = [key for key in earlier.outputs if key.startswith("result")]
    outputs = {key: buffers[key] for key in earlier.outputs if key in buffers}
    left = list(results)
    for place, key in enumerate(wanted):
        expected, may_be_dropped = earlier.outputs[key], len(left) < len(wanted) - place
        candidates = [*left[:1], *buffers.values()] if may_be_dropped else left[:1]
        if may_be_dropped:
            candidates = [each for each in candidates if each.shape == expected.shape]
            candidates.sort(
                key=lambda each: found.wrong if (found := _compare(earlier, key, each, setup)) else 0
            )
        if candidates:
            outputs[key] = candidates[0]
            left = left[1:] if left and left[0] is candidates[0] else left
    return outputs


def _judge(index: int, earlier: Reference, outputs: dict[str, Array], setup: Setup) -> Verdict:
    for key, expected in earlier.outputs.items():
        if outputs[key].size != expected.size:
            old, new = (format_shape(each.shape) or "a scalar" for each in (expected, outputs[key]))
            return Verdict(index, "differs", f"{key} was {old} and is now {new}", earlier.step)
        if found := _compare(earlier, key, outputs[key], setup):
            return Verdict(index, "differs", _sentence(found), earlier.step, found)
    blind = [
        key for key, each in earlier.outputs.items() if each.size and is_float(each) and np.isnan(each).all()
    ]
    if len(blind) == len(earlier.outputs):
        return Verdict(index, "skipped", "every output was NaN before, so nothing can be compared")
    return Verdict(index, "same", f"but {blind[0]} was all NaN" if blind else "", earlier.step)


def _compare(earlier: Reference, key: str, actual: Array, setup: Setup) -> Difference | None:
    expected = earlier.outputs[key]
    by_type = [tolerance_of(each.dtype) for each in (expected, actual) if is_float(each)]
    tolerance = max(earlier.tolerance, *by_type, 0) if setup.tolerance is None else setup.tolerance
    return difference(earlier.function, key, expected, actual.reshape(expected.shape), tolerance)


def _sentence(found: Difference) -> str:
    place = f"[{', '.join(map(str, found.index))}]" if found.index else ""
    sentence = f"{found.output}{place} is {found.actual:.7g}, not {found.expected:.7g}"
    size = (
        "some are NaN or infinite" if np.isinf(found.largest_error) else f"by up to {found.largest_error:.3g}"
    )
    return (
        f"{sentence}; {found.wrong:,} of {prod(found.shape):,} elements differ, {size}" if place else sentence
    )
