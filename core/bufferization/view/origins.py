"""Leads a step's copies back through earlier passes, to the conflict or the pass that made them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from irlens.core.bufferization.foreign import last_bufferization, options_that_made, spec_of
from irlens.core.bufferization.tracing import infer_copies, trace_copies
from irlens.core.bufferization.view.remedies import Remedies
from irlens.core.ir.bufferizable.options import options_of
from irlens.core.reading.copies import is_buffer_copy
from irlens.core.reading.logs.alone import function_alone
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import function_around, symbol_of
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Site
from irlens.core.records.steps import PassSpec, Timeline, is_bufferizer

LATER = ""  # in place of the name of a pass: one of a log's, after bufferization


@dataclass(frozen=True, slots=True)
class Origin:
    made_by: str
    cause: CopyCause | None  # its sites are in the text that the bufferizer was given
    guessed: bool  # some step on the way back was matched by likeness only
    place: Callable[[Site | None], Site | None]  # where such a site is now, if that is sure
    inferred: bool = False  # a tool bufferized, so the cause is irlens's own reading of what it was given
    step: int | None = None  # in a log, the one that the bufferizer was given
    remedy: str = ""


def origins_of(request: ViewRequest, copies: Sequence[int]) -> dict[int, Origin]:
    """By outline index. A copy that was there before the known passes has no entry."""
    if request.log_step:
        return dict(_in_log(*request.log_step, request.text, copies))
    last = [(request.previous_text, request.made_by)] if request.previous_text and request.made_by else []
    return _Trail(request.history or last, request.text, request.by_tool).origins(copies)


def _in_log(log: Timeline, index: int, text: str, copies: Iterable[int]) -> Iterator[tuple[int, Origin]]:
    outline = outline_of(text)
    for function, own in groupby(copies, lambda op: function_around(outline.ops[op])):
        name = (function and symbol_of(outline, function)) or ""
        if not (function and (found := last_bufferization(log, index, name))):
            continue
        step, given = found
        texts, first = [log.text(given), log.text(given + 1), text], 0
        alone = [part.text for each in texts if step.function and (part := function_alone(each, name))]
        if len(alone) == len(texts):
            texts, first = alone, function.index
        passes = [(texts[0], spec_of(step)), (texts[1], PassSpec(LATER))]
        # Where the compiler's own pass has declined, ours is no remedy.
        is_eliminated = any(each.name.endswith("eliminate-empty-tensors") for each in log.steps[:given])
        trail = _Trail(passes, texts[2], True, (text, first), not is_eliminated)
        for op, origin in trail.origins([op - first for op in own]).items():
            yield op + first, replace(origin, step=given)


class _Trail:
    """`text` may be a part of a whole: then `within` has that, and the index there of the part's first op."""

    def __init__(
        self,
        passes: Sequence[tuple[str, PassSpec]],
        text: str,
        by_tool: bool,
        within: tuple[str, int] | None = None,
        may_eliminate: bool = True,
    ) -> None:
        from irlens.core.reading.changes.matching import match_ops  # slow to import

        self._names = [spec.name for _, spec in passes]
        self._by_tool, self._within = by_tool, within or (text, 0)
        self._texts = [*(given for given, _ in passes), text]
        self._matchings = [match_ops(before, after) for before, after in pairwise(self._texts)]
        self._causes: dict[int, tuple[CopyCause, bool]] = {}
        self._remedies: Remedies | None = None
        if passes and is_bufferizer(self._names[0]):
            (given, spec), made = passes[0], self._texts[1]
            options = options_that_made(spec, given, made) if by_tool else options_of(spec)
            self._remedies = Remedies(given, None, options, may_eliminate)
            if by_tool:
                self._causes = infer_copies(given, options, made)
            else:
                self._causes = {op: (cause, False) for op, cause in trace_copies(given, spec, made).items()}

    def origins(self, copies: Iterable[int]) -> dict[int, Origin]:
        return {index: origin for index in copies if (origin := self._follow(index))}

    def _follow(self, index: int) -> Origin | None:
        guessed = False
        for step in reversed(range(len(self._names))):
            name = self._names[step]
            if step == 0 and self._remedies and index in self._causes:
                cause, is_loose = self._causes[index]
                remedy = self._remedies.of(cause).sentence
                return Origin(name, cause, guessed or is_loose, self._site_now, self._by_tool, None, remedy)
            match, before = self._matchings[step].predecessor(index), outline_of(self._texts[step])
            # What took the place of an op is not that op: staging a matmul adds copies around it.
            if match is None or not _was_a_copy(before, before.ops[match.before]):
                return Origin(name, None, guessed, self._site_now, self._by_tool and step == 0)
            index, guessed = match.before, guessed or match.guessed
        return None

    def _site_now(self, site: Site | None) -> Site | None:
        if site is None:
            return None
        index = site.op
        for matching in self._matchings:
            match = matching.forward.get(index)
            if match is None or match.guessed:
                return None
            index = match.after
        outline = outline_of(self._within[0])
        return outline.site(outline.ops[index + self._within[1]])


def _was_a_copy(outline: Outline, op: Op) -> bool:
    """One that was written out on tensors is not of the bufferizer's making."""
    return op.name == "linalg.copy" or is_buffer_copy(outline, op)
