"""Draws a card for each launch, joined by the tensors that cross between them. Repeats are drawn once."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise

from irlens.core.iree.dispatches.kernels import Dispatch
from irlens.core.iree.dispatches.launches import Launch
from irlens.core.iree.dispatches.reasons import LEGAL, NOT_WORTH_IT
from irlens.core.iree.dispatches.survey import Survey
from irlens.core.iree.dispatches.tile_sizes import tile_lines
from irlens.core.iree.view.dispatches import wording
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import function_around, symbol_of
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.support.phrasing import at_most, counted, format_bytes

_LEGEND = (
    (Role.COMPUTE, "computes"),
    (Role.MEMORY, "only copies"),
    (Role.BAD, "over its memory limit"),
    (wording.ROLES[LEGAL], "fusing would repeat no work"),
    (wording.ROLES[NOT_WORTH_IT], "fusing is not worth it"),
)
_ROW_LENGTH, _LONGEST_PERIOD, _FEWEST_HIDDEN = 4, 100, 3


class Picture:
    """With `in_sight`, as inside one layer, those launches alone are drawn, and each has a card."""

    def __init__(self, survey: Survey, in_sight: frozenset[int] | None) -> None:
        self.survey, self.outline, self.in_sight = survey, survey.outline, in_sight
        self.nodes: list[Node] = []
        self.boxes: list[Box] = []
        self._cards: dict[Launch, str] = {}
        self._repeats: dict[Launch, tuple[str, int]] = {}  # its run's box, and which of the repeats it is in

    def draw(self) -> Diagram:
        survey, note = self.survey, wording.summary(self.survey)
        drawn = [each for each in survey.launches if not each.is_at_start_up] or survey.launches
        shown = [each for each in drawn if self.in_sight is None or each.op.index in self.in_sight]
        for function, launches in groupby(shown, lambda each: function_around(each.op)):
            self._add_function(function, list(launches))
        edges = list(dict.fromkeys(self._edges(drawn)))
        idle = [each for each in survey.dispatches if not survey.launches_of[each]]
        ids = [self._add(dispatch, [dispatch.op], None) for dispatch in idle]
        edges += [Edge(*pair, style="invisible") for pair in zip(ids, ids[_ROW_LENGTH:], strict=False)]
        if left := len(survey.dispatches) - len(idle) - len({each.dispatch for each in drawn}):
            note += f" Initializers launch {left:,} of them, which only the table shows."
        parts = tuple(self.nodes), tuple(self.boxes), tuple(edges)
        return Diagram("Dispatches", *parts, _LEGEND, is_layered=True, note=note)

    def _edges(self, drawn: Sequence[Launch]) -> Iterator[Edge]:
        for each in self.survey.boundaries:
            if ends := self._ends(each.crossing.producer, each.crossing.consumer):
                label = f"{format_bytes(each.crossing.bytes)}, " * bool(each.crossing.bytes) + each.cause
                yield Edge(*ends, label, wording.ROLES[each.verdict])
        for first, second in pairwise(drawn):
            is_next = not second.is_traced and function_around(first.op) is function_around(second.op)
            if is_next and (ends := self._ends(first, second)):
                yield Edge(*ends, "then", Role.MUTED, "dashed")

    def _ends(self, first: Launch, second: Launch) -> tuple[str, str] | None:
        """None for an edge from one repeat to the next, or to a launch that has no card."""
        one, other = self._repeats.get(first), self._repeats.get(second)
        if first not in self._cards or second not in self._cards:
            return None
        if one and other and one[0] == other[0] and one[1] != other[1]:
            return None
        return self._cards[first], self._cards[second]

    def _add_function(self, function: Op | None, launches: list[Launch]) -> None:
        box = f"box{launches[0].op.index}" if function else None
        if function and box:
            title = f"@{symbol}" if (symbol := symbol_of(self.outline, function)) else function.name
            self.boxes.append(Box(box, title, site=self.outline.site(function)))
        numbers: dict[Hashable, int] = {}
        kinds = [numbers.setdefault(_kind(each.dispatch), len(numbers)) for each in launches]
        start = 0
        while start < len(launches):
            period, count = _run_at(kinds, start) if self.in_sight is None else (1, 1)
            run, inner = launches[start : start + period * count], box
            if count > 1:
                inner = f"run{run[0].op.index}"
                lines = (Line(f"{counted(period, 'launch', 'launches')} each; the first is drawn"),)
                self.boxes.append(Box(inner, "Repeated", lines, parent=box, badge=f"×{count}"))
                self._repeats |= {each: (inner, place // period) for place, each in enumerate(run)}
            for place in range(period):
                alike = run[place::period]
                ops = dict.fromkeys(op for each in alike for op in (each.op, each.dispatch.op))
                card = self._add(alike[0].dispatch, list(ops), inner)
                self._cards |= dict.fromkeys(alike, card)
            start += len(run)

    def _add(self, dispatch: Dispatch, ops: Sequence[Op], box: str | None) -> str:
        lines = [Line(wording.ops_in_words(dispatch, wording.CARD_WORDS), stressed=True)]
        if dispatch.ports:
            sizes = [format_bytes(dispatch.bytes(written)) for written in (False, True)]
            lines += map(Line, at_most(2, wording.shapes(dispatch, written=True)))
            lines.append(Line(f"in {sizes[0]}, out {sizes[1]}"))
        lines += map(Line, at_most(4, tile_lines(dispatch.tiling[1])))
        role = Role.MEMORY if dispatch.is_copy else Role.COMPUTE
        for kind, usage in dispatch.usages.items():
            limit = f" of {format_bytes(usage.limit)}" * bool(usage.limit)
            lines.append(Line(f"{kind} {format_bytes(usage.total)}{limit}", stressed=True))
            role = Role.BAD if usage.fits is False else role
        id, site, title = f"op{ops[0].index}", self.outline.site(ops[0]), wording.title_of(dispatch)
        covers = tuple(op.index for op in ops[1:])
        self.nodes.append(
            Node(id, title, tuple(lines), role, site, box, tooltip=dispatch.name, covers=covers)
        )
        return id


def _kind(dispatch: Dispatch) -> Hashable:
    """IREE merges no dispatches that have different weights inlined, so equal ones go by their cards."""
    if dispatch.ports is None or dispatch.is_lowered:
        return dispatch
    work = (op.name for each in dispatch.work for op in dispatch.outline.subtree(each.op))
    memory = dispatch.memory and (dispatch.memory.stack.total, dispatch.memory.shared.total)
    return *work, *(port.type for port in dispatch.ports), *dispatch.tiling[1].items(), memory


def _run_at(kinds: list[int], start: int) -> tuple[int, int]:
    """The period and the count of the repeats that start there and hide the most."""
    best = 1, 1
    for period in range(1, min(_LONGEST_PERIOD, (len(kinds) - start) // 2) + 1):
        count, first = 1, kinds[start : start + period]
        while kinds[start + count * period : start + (count + 1) * period] == first:
            count += 1
        if period * (count - 1) >= max(_FEWEST_HIDDEN, best[0] * (best[1] - 1) + 1):
            best = period, count
    return best
