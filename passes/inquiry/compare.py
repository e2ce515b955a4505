"""Two runs side by side."""

from collections.abc import Sequence
from dataclasses import replace

from irlens.core.costs.series import timeline_costs
from irlens.core.reading.changes.alignment import align
from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.scanner import outline_of
from irlens.core.records.comparison import Comparison, Pair, Side
from irlens.core.records.steps import PassSpec, Step, Timeline


def align_steps(left: Sequence[Step], right: Sequence[Step]) -> tuple[Pair, ...]:
    """Steps pair up by their pass and the op that it ran on, whatever its options. Both start at step 0."""
    keys = [[(step.name, step.scope) for step in steps[1:]] for steps in (left, right)]
    matched = [(i + 1, j + 1) for i, j in align(*keys)]
    pairs, (at_left, at_right) = [Pair(0, 0, (0, 0))], (0, 0)
    for i, j in (*matched, (len(left), len(right))):
        pairs += [Pair(step, None, (step, at_right)) for step in range(at_left + 1, i)]
        pairs += [Pair(None, step, (i - 1, step)) for step in range(at_right + 1, j)]
        pairs += [Pair(i, j, (i, j))] * (i < len(left))
        at_left, at_right = i, j
    return tuple(pairs)


def same_ir(left: str, right: str) -> bool:
    """Names of values and dimensions, locations, comments and a plain module around it all do not count."""
    if left == right or not diff_texts(left, right).rows:
        return True
    bare = [_unwrapped(text) for text in (left, right)]
    return bare != [left, right] and not diff_texts(*bare).rows


def compare(
    left: Timeline,
    right: Timeline,
    labels: tuple[str, str],
    function: str | None = None,
    device: str | None = None,
) -> Comparison:
    sides = [
        Side(label, tuple(run.steps), tuple(timeline_costs(run, function, device, _passes(run))))
        for label, run in zip(labels, (left, right), strict=True)
    ]
    pairs: list[Pair] = []
    for pair in align_steps(left.steps, right.steps):
        own = [run.steps[at] for run, at in ((left, pair.left), (right, pair.right)) if at is not None]
        reached = (sides[0].costs[pair.reached[0]], sides[1].costs[pair.reached[1]])
        counts = {costs.actual["ops"] for costs in reached if costs}
        if pairs and not any(step.changed for step in own):
            same = pairs[-1].same
        else:
            same = len(counts) == 1 and same_ir(left.text(pair.reached[0]), right.text(pair.reached[1]))
        fails_alone = sum(step.failed for step in own) == 1
        pairs.append(replace(pair, same=same and not fails_alone))
    return Comparison(sides[0], sides[1], tuple(pairs))


def _passes(run: Timeline) -> list[PassSpec]:
    return [step.spec for step in run.steps if step.spec]


def _unwrapped(text: str) -> str:
    top = outline_of(text).top_ops
    if len(top) != 1 or top[0].name != "builtin.module" or outline_of(text).own_text(top[0]).strip() != "{}":
        return text
    body = top[0].regions[0]
    return text[: top[0].start] + text[body.start + 1 : body.end - 1] + text[top[0].end :]
