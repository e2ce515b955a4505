"""The diff as lines of text."""

from irlens.core.reading.changes.alignment import merged
from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.weight_store import abridged
from irlens.core.records.diff import Run


def unified(before: str, after: str, context: int = 3) -> list[str]:
    """The diff in the form of `diff -u`, with unchanged lines as the later text has them."""
    old, new = before.split("\n"), after.removesuffix("\n").split("\n")
    rows: list[tuple[str, int, int]] = []
    added: list[tuple[str, int, int]] = []  # held back, so that removed lines come first
    for part in diff_texts(before, after).parts:
        if isinstance(part, Run):
            length = min(part.length, len(new) + 1 - part.after)
            rows += added + [(" ", part.before + n, part.after + n) for n in range(length)]
            added = []
        else:
            rows += [("-", part.before, 0)] * bool(part.before)
            added += [("+", 0, part.after)] * bool(part.after)
    rows += added
    lines = []
    shown = [(max(n - context, 0), n + context + 1) for n, row in enumerate(rows) if row[0] != " "]
    for start, end in merged(shown, 0):
        hunk = rows[start:end]
        olds, news = [i for _, i, _ in hunk if i], [j for _, _, j in hunk if j]
        lines.append(f"@@ -{min(olds, default=0)},{len(olds)} +{min(news, default=0)},{len(news)} @@")
        lines += [sign + abridged(new[j - 1] if j else old[i - 1]) for sign, i, j in hunk]
    return lines
