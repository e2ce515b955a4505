"""Leads a step's copies back through earlier passes, to the conflict or the pass that made them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from irlens.core.bufferization.tracing import trace_copies
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Site
from irlens.core.records.steps import BUFFERIZE


@dataclass(frozen=True, slots=True)
class Origin:
    made_by: str
    cause: CopyCause | None  # its sites are in the text that `one-shot-bufferize` was given
    guessed: bool  # some step on the way back was matched by likeness only


class Origins:
    def __init__(self, request: ViewRequest) -> None:
        last = (
            ((request.previous_text, request.made_by),) if request.previous_text and request.made_by else ()
        )
        self._passes = (request.history or last) if last else ()
        self._texts = [*(text for text, _ in self._passes), request.text]
        self._matchings = [match_ops(before, after) for before, after in pairwise(self._texts)]
        self._ops = [outline_of(text).ops for text in self._texts]
        self._causes: dict[int, CopyCause] = {}
        for text, spec in self._passes[:1]:
            if spec.name == BUFFERIZE:
                self._causes = trace_copies(text, spec, self._texts[1])

    def of(self, copies: Iterable[int]) -> dict[int, Origin]:
        """By outline index. A copy that was there before the known passes has no entry."""
        return {index: origin for index in copies if (origin := self._follow(index))}

    def _follow(self, index: int) -> Origin | None:
        guessed = False
        for step in reversed(range(len(self._passes))):
            name = self._passes[step][1].name
            if step == 0 and index in self._causes:
                return Origin(name, self._causes[index], guessed)
            match = self._matchings[step].predecessor(index)
            # What took the place of an op is not that op: staging a matmul adds copies around it.
            if match is None or self._ops[step][match.before].name != self._ops[step + 1][index].name:
                return Origin(name, None, guessed)
            index, guessed = match.before, guessed or match.guessed
        return None

    def site_now(self, site: Site | None) -> Site | None:
        """Where an op of the text before bufferization is in this step, if that is sure."""
        if site is None:
            return None
        index = site.op
        for matching in self._matchings:
            match = matching.forward.get(index)
            if match is None or match.guessed:
                return None
            index = match.after
        outline = outline_of(self._texts[-1])
        return outline.site(outline.ops[index])
