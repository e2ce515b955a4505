"""The ops behind a change of a cost."""

from collections import Counter
from collections.abc import Mapping, Sequence

from irlens.core.costs.measure import measure_costs
from irlens.core.costs.tally import shares_of
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.records.costs import WORK, Jump
from irlens.core.records.source import InputError, Site
from irlens.core.records.steps import PassSpec

Shares = Mapping[int, int | None]


def ops_behind(
    before_text: str,
    after_text: str,
    cost: str,
    function: str | None = None,
    device: str | None = None,
    next_passes: Sequence[PassSpec] = (),
) -> Jump:
    """Ops that are written in the text; where none changed, those whose predicted copies did."""
    texts = (before_text, after_text)
    jump = _jump(texts, *(written_shares(text, cost, function, device) for text in texts))
    if jump.added or jump.removed or cost in ("ops", "layout_conversions", *WORK):
        return jump
    return _jump(texts, *(_predicted_shares(text, function, next_passes) for text in texts))


def written_shares(text: str, cost: str, function: str | None, device: str | None) -> Shares:
    """What each op adds to the cost, by its index in the outline."""
    actual = measure_costs(text, function, device, only=cost).actual
    if cost not in ("peak_l1_bytes", *WORK):
        return shares_of(text, cost, function) if actual["ops"] else {}  # None if the function is not there
    if not actual[cost]:
        return {}
    from irlens.core.costs.simulation import l1_use, work_done

    if cost in WORK:
        amounts = {op.site.op: getattr(op, cost) for op in work_done(text, function, device)[0] if op.site}
        return {op: amount and round(amount) for op, amount in amounts.items()}
    held: Counter[int] = Counter()
    for site, size in l1_use(text, function, device).holders:
        held[site.op] += size
    return held


def _predicted_shares(text: str, function: str | None, next_passes: Sequence[PassSpec]) -> Shares:
    if not measure_costs(text, function, None, next_passes).predicted:
        return {}
    from irlens.core.costs.prediction import predict

    try:
        return Counter(cause.site.op for cause in predict(text, function, next_passes).causes if cause.site)
    except InputError:
        return {}


def _jump(texts: tuple[str, str], before: Shares, after: Shares) -> Jump:
    if not before and not after:
        return Jump()
    matching = match_ops(*texts)
    return Jump(
        _grown(texts[1], after, before, {op: match.before for op, match in matching.backward.items()}),
        _grown(texts[0], before, after, {op: match.after for op, match in matching.forward.items()}),
    )


def _grown(text: str, shares: Shares, others: Shares, partners: Mapping[int, int]) -> tuple[Site, ...]:
    """The ops that cost more here than their partners do in the other text, or that have none."""
    growth = {}
    for op, share in shares.items():
        other = others.get(partners.get(op, -1), 0)
        if other is not None and (share is None or share > other):
            growth[op] = (share or 0) - other
    outline = outline_of(text)
    return tuple(outline.site(outline.ops[op]) for op in sorted(growth, key=lambda op: -growth[op]))
