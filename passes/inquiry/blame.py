"""The pass that inserted a cost, and the earlier ones that caused it, found by leaving them out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from irlens.core.costs.jumps import written_shares
from irlens.core.costs.measure import measure_costs
from irlens.core.reading.changes.matching import match_ops
from irlens.core.records.costs import COSTS, Blame, Cause, Costs
from irlens.core.records.source import InputError
from irlens.core.records.steps import Step
from irlens.core.support.progress import report_progress
from irlens.passes.inquiry.insertion import Question, blame_log, find_inserter, lasting_rises, level
from irlens.passes.inquiry.pass_summary import summary_of
from irlens.passes.runner import PipelineRun, StageCache

Positions = frozenset[int]  # of passes in the pipeline, counted from 0

_FINE_GRAINED = ("ops", "copied_bytes", "peak_l1_bytes", "dram_bytes", "least_ns")
_SLIGHT = 0.05  # of what the inserter adds


def blame(run: PipelineRun, question: Question, costs: Sequence[Costs] | None = None) -> Blame:
    """About the last step. The passes of a log cannot be left out, so there it only finds the inserter."""
    if not (run.made and run.steps[-1].spec):
        return blame_log(run, run.last, question, costs)
    if (last := run.steps[-1]).failed:
        raise InputError(last.error.message if last.error else f"'{last.name}' failed")
    run = replace(run, log=_Unchanged(run.given, [Step(at, "input") for at in range(run.start + 1)]))
    found = find_inserter(run, run.last, question)
    return found if found.step is None else _Inquiry(run, question).with_causes(found, found.step)


@dataclass(frozen=True, slots=True)
class _Unchanged:
    """In place of the log that a pipeline goes on from, whose passes are not on trial."""

    given: str
    steps: Sequence[Step]

    def text(self, index: int) -> str:
        return self.given


@dataclass(frozen=True, slots=True)
class _Outcome:
    """The pipeline without some passes."""

    failed: bool = False
    value: int | None = None
    is_lower: bool = False  # the inserter adds less, and the pipeline ends with less
    is_higher: bool = False
    is_idle: bool = False  # the inserter changes nothing


class _Inquiry:
    def __init__(self, run: PipelineRun, question: Question) -> None:
        self.run, self.question, self.cache = run, question, StageCache()
        self.passes = [step.spec for step in run.steps if step.spec]
        self.steps = [step.index for step in run.steps if step.spec]  # a tool's named pipeline has several
        self.levels: dict[str, int | None] = {}
        self.outcomes: dict[Positions, _Outcome] = {}
        self.inserter = 0

    def with_causes(self, found: Blame, step: int) -> Blame:
        self.inserter = next(position for position, last in enumerate(self.steps) if last >= step)
        causes, enablers, remarks = [], [], []
        for group in sorted(self._groups(), key=lambda group: self._without(group).value or 0):
            outcome = self._without(group)
            if outcome.failed or outcome.is_idle:
                enablers.append(self._enabler(group, outcome))
            elif (saving := self._slight_saving(outcome)) is not None:
                remarks.append(f"{self._titles(group)} accounts for only {saving}.")
            else:
                causes.append(self._cause(group, outcome))
        if not causes and not enablers and not remarks:
            why = "leaving them out does not lower it" if self.inserter else "none comes before"
            remarks.append(f"No earlier pass caused it: {why}.")
        remarks += found.remarks
        if step != self.steps[self.inserter]:
            remarks.append(
                f"The passes inside `{self.passes[self.inserter].name}` cannot be left out one by one."
            )
        return replace(
            found,
            causes=tuple(causes),
            enablers=tuple(enablers),
            remarks=tuple(remarks),
            reruns=len(self.outcomes),
        )

    def _groups(self) -> Iterator[Positions]:
        """The earlier passes that matter: single ones, then smallest sets that stand in for each other."""
        rest, helpful = set(range(self.inserter)), set()
        for position in sorted(filter(self._changed, rest)):
            outcome = self._without(frozenset({position}))
            if outcome.failed or outcome.is_lower:
                yield frozenset({position})
                rest.remove(position)
            elif outcome.is_higher:
                helpful.add(position)
        # Leaving out a pass that lowers the cost would hide what the others do, so those are tried last.
        harmless = rest - helpful
        yield from self._sets(harmless, lambda outcome: outcome.is_lower)
        yield from self._sets(harmless | helpful, lambda outcome: outcome.is_lower and outcome.is_idle)

    def _sets(self, rest: set[int], counts: Callable[[_Outcome], bool]) -> Iterator[Positions]:
        """Leaves out all passes of one name, and at last all passes; then puts back each that it can."""

        def matters(group: Positions) -> bool:
            return any(map(self._changed, group)) and counts(self._without(group))

        for name in (*dict.fromkeys(self.passes[position].name for position in sorted(rest)), None):
            while matters(group := frozenset(at for at in rest if name in (None, self.passes[at].name))):
                for position in sorted(group):
                    if matters(group - {position}):
                        group -= {position}
                yield group
                rest -= group

    def _slight_saving(self, outcome: _Outcome) -> str | None:
        """Nearly any pass shifts a few bytes or ops, which does not make it a cause."""
        if self.question.op is not None or self.question.cost not in _FINE_GRAINED:
            return None
        saving = (self._level(self.run.text(self.run.last)) or 0) - (outcome.value or 0)
        is_slight = saving < _SLIGHT * self._rise(self._usual())
        return COSTS[self.question.cost].phrase(saving) if is_slight else None

    def _usual(self) -> list[str]:
        """The input, and the text after each pass."""
        return [self.run.given, *map(self.run.text, self.steps)]

    def _changed(self, position: int) -> bool:
        first = self.steps[position - 1] + 1 if position else 1
        return any(step.changed for step in self.run.steps[first : self.steps[position] + 1])

    def _without(self, group: Positions) -> _Outcome:
        if group not in self.outcomes:
            report_progress(f"Rerunning without {', '.join(self.passes[at].name for at in sorted(group))}")
            self.outcomes[group] = self._rerun(group)
        return self.outcomes[group]

    def _rerun(self, group: Positions) -> _Outcome:
        first = min(group)
        kept = [position for position in range(len(self.passes)) if position not in group]
        start = self.run.up_to(self.steps[first - 1] if first else self.run.start)
        coming = tuple(self.passes[at] for at in kept[first:])
        rerun = replace(start, coming=coming).finished(cache=self.cache)
        if rerun.steps[-1].failed:
            return _Outcome(failed=True)
        made = dict(zip(kept, (step.index for step in rerun.steps if step.spec), strict=False))
        ends = list(accumulate((made.get(at, 0) for at in range(len(self.passes))), max, initial=rerun.start))
        texts = [rerun.text(end) for end in ends]
        inserting = rerun.steps[ends[self.inserter] + 1 : ends[self.inserter + 1] + 1]
        is_idle = not any(step.changed for step in inserting)
        usual = self._usual()
        value, usual_value = self._level(texts[-1]), self._level(usual[-1])
        if self.question.op is not None:
            is_lower = self._is_gone(usual[-1], texts[-1], self.question.op)
        else:
            is_lower = (
                value is not None and value < (usual_value or 0) and self._rise(texts) < self._rise(usual)
            )
        return _Outcome(False, value, is_lower, (value or 0) > (usual_value or 0), is_idle)

    def _is_gone(self, usual: str, other: str, op: int) -> bool:
        """Whether the selected op has no counterpart, or one that costs less."""
        asked = self.question
        here, there = (
            written_shares(text, asked.cost, asked.function, asked.device) for text in (usual, other)
        )
        match = match_ops(usual, other).forward.get(op)
        if match and match.after in there:
            return (there[match.after] or 0) < (here.get(op) or 0) and there[match.after] is not None
        return len(there) < len(here)

    def _rise(self, texts: Sequence[str]) -> int:
        return lasting_rises([self._level(text) for text in texts[self.inserter :]])[1]

    def _level(self, text: str) -> int | None:
        if text not in self.levels:
            asked = self.question
            costs = measure_costs(text, asked.function, asked.device, only=asked.cost)
            self.levels[text] = level(costs, asked.cost)
        return self.levels[text]

    def _cause(self, group: Positions, outcome: _Outcome) -> Cause:
        doer = min(filter(self._changed, group))
        summary = summary_of(self.run, self.steps[doer], self._involved(doer), self.run.start)
        sentence = f"Caused by {self._title(doer)}, which {summary.phrase}."
        if others := group - {doer}:
            sentence += f" {self._titles(others)} would have the same effect alone."
        sentence += f" Without {'them' if others else 'it'}: {self._instead(outcome)}."
        return Cause(*self._named(group), outcome.value, sentence, summary.sites, summary.step)

    def _enabler(self, group: Positions, outcome: _Outcome) -> Cause:
        titles, inserter = self._titles(group), self.passes[self.inserter].name
        if outcome.failed:
            sentence = f"{titles} cannot be judged: without it the pipeline fails."
        else:
            sentence = f"{titles} only enables it: without that, `{inserter}` has nothing to work on."
        return Cause(*self._named(group), outcome.value, sentence)

    def _involved(self, position: int) -> set[int]:
        """The ops after that pass which the conflicts of a later bufferization would be about."""
        text, later = self.run.text(self.steps[position]), self.passes[position + 1 :]
        function, device = self.question.function, self.question.device
        if not measure_costs(text, function, device, later).predicted.get("copies"):
            return set()
        from irlens.core.costs.prediction import predict

        decisions = [cause.decision for cause in predict(text, function, later).causes]
        values = [each.conflict.definition if each.conflict else each.use.value for each in decisions if each]
        return {value.site.op for value in values if value.site}

    def _instead(self, outcome: _Outcome) -> str:
        cost, usual = COSTS[self.question.cost], self._level(self.run.text(self.run.last))
        if outcome.value is None or outcome.value == usual:
            return "that op is gone"
        return f"{cost.phrase(outcome.value)} instead of {cost.format(usual)}"

    def _named(self, group: Positions) -> tuple[tuple[int, ...], tuple[str, ...]]:
        ordered = sorted(group)
        return tuple(self.steps[at] for at in ordered), tuple(self.passes[at].name for at in ordered)

    def _titles(self, group: Positions) -> str:
        return " or ".join(map(self._title, sorted(group)))

    def _title(self, position: int) -> str:
        return f"`{self.passes[position].name}` (step {self.steps[position]})"
