"""A verdict for each step: all its functions, against the last step in which each of them ran."""

from collections.abc import Iterator
from dataclasses import replace

from irlens.core.costs.simulation import outermost_functions
from irlens.core.ir import live
from irlens.core.ir.assembly.loader import Program, load
from irlens.core.reading.logs.phases import SEVERAL_PLACES, phases_of
from irlens.core.reading.symbols import functions, symbol_of
from irlens.core.records.comparison import WITHIN_ROUNDING, Verdict
from irlens.core.records.source import InputError
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.steps import Timeline
from irlens.core.simulator.entry import entry_function
from irlens.passes.importing.linalg_ext import expand_linalg_ext
from irlens.passes.inquiry.check.outcome import Function, Setup
from irlens.passes.inquiry.check.reference import Reference, compare, first_reference

Baseline = dict[str, Reference]

# Here nothing becomes runnable again, and thousands of steps would be loaded only to be skipped.
_FROM_STREAM_ON = ("stream", "executable", "hal", "vm")  # how the names of those phases start
_MISPLACED = "the log does not tell which op a dump stands for, so the next whole module is compared"
_CUT_SHORT = "it compiles another program, and the log ends before that is back"
_NESTED = "it compiles another program, whose results are compared when they come back"


def check_steps(timeline: Timeline, setup: Setup, last_step: int | None = None) -> Iterator[Verdict]:
    """A step that changed nothing is not run again. Raises InputError if the user's inputs do not fit."""
    baseline: Baseline = {}
    verdict, is_stale, is_guessed = None, False, False
    phases = [phase for phase in phases_of(timeline.steps) for _ in phase.steps]
    end = None if last_step is None else last_step + 1
    for step, phase in zip(timeline.steps, phases[:end], strict=False):
        is_settled = is_guessed and not step.path
        is_new = (step.changed or is_stale or is_settled) and not phase.is_nested
        is_stale = phase.is_nested
        is_guessed = bool(step.path) and (is_guessed or SEVERAL_PLACES in step.uncertain)
        if step.failed:
            yield Verdict(step.index, "skipped", "the pass failed")
        elif phase.is_nested and phase.steps.stop == len(timeline.steps):
            yield Verdict(step.index, "skipped", _CUT_SHORT)
        elif verdict and verdict.status == "skipped" and phase.name.startswith(_FROM_STREAM_ON):
            yield Verdict(step.index, "skipped", "irlens does not run IREE's programs after Stream begins")
        elif verdict is None or is_new:
            setup = replace(setup, is_log=step.spec is None and not step.command)
            before = dict(baseline)
            verdict = _check_step(timeline.text(step.index), step.index, baseline, setup)
            if is_guessed and verdict.status == "differs":
                verdict, baseline = Verdict(step.index, "skipped", _MISPLACED), before
            yield verdict
        elif verdict.status == "skipped":
            yield replace(verdict, step=step.index)
        else:
            for name, each in baseline.items():
                baseline[name] = replace(each, step=step.index) if each.step == step.index - 1 else each
            remark = _NESTED if phase.is_nested else RESTS_ON_STAND_INS * _has_stand_ins(baseline)
            yield Verdict(step.index, "same", remark, step.index - 1)


def _check_step(text: str, index: int, baseline: Baseline, setup: Setup) -> Verdict:
    """Updates the baseline. A function that cannot run keeps its reference for a later step."""
    had_baseline, verdicts = bool(baseline), []
    try:
        program = _program(text, setup.function)
        names = outermost_functions(program, setup.function)
        entry = entry_function(program.outline) if setup.inputs and len(names) > 1 else None
        chosen = [
            Function(program, name, replace(setup, inputs=()) if entry not in (None, name) else setup)
            for name in names
        ]
    except InputError as error:
        return Verdict(index, "skipped", error.diagnostic.message)
    for function in chosen:
        earlier = baseline.get(function.name)
        verdict, reference = (
            compare(earlier, function, index) if earlier else first_reference(function, index)
        )
        sentence = verdict.sentence and f"@{function.name}: {verdict.sentence}"
        verdicts.append(replace(verdict, sentence=sentence))
        baseline |= {function.name: reference} if reference else {}
    if not verdicts:
        return Verdict(index, "skipped", "there is no function with a body to run")
    defined = {symbol_of(program.outline, op) for op in functions(program.outline)}
    for name in [name for name in baseline if name not in defined]:
        if baseline.pop(name).is_public:
            verdicts.append(Verdict(index, "skipped", f"@{name}: it is gone"))
    order = ("differs", "same", "reference", "skipped")
    verdict = min(verdicts, key=lambda each: (order.index(each.status), not each.sentence))
    if verdict.status == "reference" and had_baseline:
        return Verdict(index, "skipped", "none of the functions that ran before could be compared")
    remarks = [verdict.sentence]
    if verdict.status in ("same", "reference") and (left := [e for e in verdicts if e.status == "skipped"]):
        verdict, remarks = replace(verdict, is_partial=True), [f"but for {left[0].sentence}"]
    if verdict.status == "same" and WITHIN_ROUNDING not in remarks[0]:
        remarks.append(WITHIN_ROUNDING * any(WITHIN_ROUNDING in each.sentence for each in verdicts))
    remarks.append(RESTS_ON_STAND_INS * (verdict.status != "skipped" and _has_stand_ins(baseline)))
    return replace(verdict, sentence=", ".join(filter(None, remarks)))


def _program(text: str, function: str | None) -> Program:
    if "iree_linalg_ext." not in text:
        return live.shared(text, function, kernels=False)
    program = load(text, function, kernels=False)
    expand_linalg_ext(program)
    return program


def _has_stand_ins(baseline: Baseline) -> bool:
    return any(each.samples[0].footing.stand_ins for each in baseline.values())
