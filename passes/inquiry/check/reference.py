"""What one function gave on each set of inputs when it last ran, and whether a later step gives the same."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np

from irlens.core.reading.frontends import import_offer
from irlens.core.records.comparison import WITHIN_ROUNDING, Verdict
from irlens.core.records.source import InputError, on_line
from irlens.core.records.trace import Fault
from irlens.core.simulator.stop import Stop
from irlens.passes.inquiry.check.first_op import Values, first_different_op
from irlens.passes.inquiry.check.input_sets import InputSet, usual_set, value_sets, with_counts
from irlens.passes.inquiry.check.judging import Judge, Sample
from irlens.passes.inquiry.check.outcome import Function, Outcome, paired
from irlens.passes.inquiry.check.sizes import odd_sizes
from irlens.passes.inquiry.check.stand_ins import why_not_comparable
from irlens.passes.inquiry.results import is_float

# These are mistakes of the program; any other fault is a limit of the simulator or the device.
_MISTAKES = ("out of bounds", "use after free", "double free", "undefined", "assertion", "race")
_FEW_ELEMENTS, _FEW_STEPS, _ROUNDS = 64, 100_000, 4
_COUNTS = (13, 37)


@dataclass(frozen=True, slots=True, eq=False)
class Reference:
    function: Function
    step: int
    samples: tuple[Sample, ...]  # at least one

    @property
    def is_public(self) -> bool:
        return "private" not in str(self.function.op.get_attr_or_prop("sym_visibility"))


def first_reference(function: Function, index: int) -> tuple[Verdict, Reference | None]:
    try:
        usual = usual_set(function.program, function.op, function.setup.seed)
    except Stop as stop:
        return Verdict(index, "skipped", import_offer(function.program.outline) or f"it {stop.cause}"), None
    own = replace(usual, words="your inputs", given=function.setup.inputs) if function.setup.inputs else usual
    first = function.run(own.arrays())
    if first.fault and first.fault.kind not in _MISTAKES:
        return Verdict(index, "skipped", _sentence(first.fault)), None
    runs = [(own, first), *_further_runs(function, usual, first, with_usual=own is not usual)]
    samples = tuple(
        Sample(inputs, outcome.outputs, outcome.footing, outcome.has_garbage)
        for inputs, outcome in runs
        if not outcome.fault
    )
    if not samples:
        return Verdict(index, "skipped", _sentence(first.fault) if first.fault else ""), None
    if not any(each.outputs for each in samples):
        return Verdict(
            index, "skipped", "it has no results and no buffer arguments, and prints nothing"
        ), None
    remark = f"{own.words or 'the usual inputs'} are dropped: {_sentence(first.fault)}" if first.fault else ""
    return Verdict(index, "reference", remark), Reference(function, index, samples)


def _further_runs(
    function: Function, usual: InputSet, first: Outcome, with_usual: bool
) -> Iterator[tuple[InputSet, Outcome]]:
    def fault_on(inputs: InputSet) -> Fault | None:
        return function.run(inputs.arrays(), _most_steps(first)).fault

    sized = odd_sizes(usual, fault_on)
    base = next(iter(sized), usual)
    elements = sum(prod(size or 1 for size in each.shape) for each in usual.parameters if each)
    rounds = _ROUNDS if elements <= _FEW_ELEMENTS and first.steps <= _FEW_STEPS else 1
    counted = filter(None, map(partial(with_counts, base), _COUNTS))
    for inputs in (*[usual] * with_usual, *sized, *counted, *value_sets(base, rounds)):
        yield inputs, function.run(inputs.arrays(), _most_steps(first))


def _most_steps(first: Outcome) -> int:
    """An extreme integer may be a trip count."""
    return 100 * first.steps + 1_000_000


def compare(earlier: Reference, function: Function, index: int) -> tuple[Verdict, Reference | None]:
    samples: list[Sample] = []
    verdict, most_steps, is_excused = None, None, False
    for sample in earlier.samples:
        judge = Judge(earlier.function, sample)
        try:
            outcome = function.run(sample.inputs.arrays(), most_steps)
        except InputError as error:
            if samples:
                continue
            return Verdict(index, "skipped", f"its signature has changed: {error.diagnostic.message}"), None
        most_steps = most_steps or _most_steps(outcome)
        doubt = why_not_comparable(sample.footing, outcome.footing, function.setup.is_log)
        if outcome.fault:
            is_mistake = outcome.fault.kind in _MISTAKES and not doubt
            if is_mistake and not verdict and not judge.overflows:
                sentence = _sentence(outcome.fault) + _on(sample.inputs)
                return Verdict(index, "differs", sentence, earlier.step, op=outcome.fault.site), None
            if not samples and not is_mistake:
                return Verdict(index, "skipped", _sentence(outcome.fault)), None
            continue
        outputs = paired(sample.outputs, outcome, judge.count_wrong)
        if lost := [key for key in sample.outputs if key not in outputs]:
            return Verdict(
                index, "skipped", f"its signature has changed, and nothing stands for {lost[0]}"
            ), None
        if not verdict and (found := judge.first_difference(outputs, function)):
            if judge.overflows:
                continue
            if doubt or sample.has_garbage:
                verdict = Verdict(index, "skipped", doubt or "it computed with memory that was never written")
            else:
                verdict = Verdict(index, "differs", found[0] + _on(sample.inputs), earlier.step, found[1])
                verdict = _with_first_op(verdict, judge, function)
        is_excused |= judge.has_excused_model
        samples.append(Sample(sample.inputs, outputs, outcome.footing, outcome.has_garbage))
    if not samples:
        return Verdict(index, "skipped", "the step before overflows on every set of inputs"), None
    return verdict or _same(earlier, index, is_excused), Reference(function, index, tuple(samples))


def _same(earlier: Reference, index: int, is_excused: bool) -> Verdict:
    """An element that was NaN may become anything, so nothing is known of one that was NaN on every set."""
    first, blind = earlier.samples[0].outputs, {}
    for key, values in first.items():
        if is_float(values):
            alike = [each.outputs[key] for each in earlier.samples if key in each.outputs]
            always = np.logical_and.reduce([np.isnan(each) for each in alike if each.shape == values.shape])
            blind[key] = int(np.count_nonzero(always))
    count = sum(blind.values())
    if count and count == sum(each.size for each in first.values()):
        return Verdict(index, "skipped", "every output was NaN before, so nothing can be compared")
    worst = max(blind, key=blind.__getitem__, default="")
    how_much = "all" if count and blind[worst] == first[worst].size else "partly"
    remarks = [WITHIN_ROUNDING * is_excused, f"but {worst} was {how_much} NaN" * bool(count)]
    return Verdict(index, "same", ", ".join(filter(None, remarks)), earlier.step)


def _with_first_op(verdict: Verdict, judge: Judge, function: Function) -> Verdict:
    sides = Values(judge.function.program), Values(function.program)
    for each, values in zip((judge.function, function), sides, strict=True):
        each.run(judge.sample.inputs.arrays(), observer=values)
    op = first_different_op(*sides, judge.differs, (judge.function.end, function.end))
    if op is None or (site := function.program.site(op)) is None:
        return verdict
    name = function.program.outline.ops[site.op].name
    return replace(
        verdict, sentence=f"{verdict.sentence}; the first op to differ is {name}{on_line(site)}", op=site
    )


def _on(inputs: InputSet) -> str:
    if not inputs.words:
        return ""
    pairs = enumerate(zip(inputs.parameters, inputs.arrays(), strict=False))
    scalars = [f"arg{at} = {value}" for at, (each, value) in pairs if each and each.is_scalar]
    return f", on {inputs.words}" + (f" ({', '.join(scalars)})" if 0 < len(scalars) <= 4 else "")


def _sentence(fault: Fault) -> str:
    return fault.message + (f" (line {fault.site.line})" if fault.site else "")
