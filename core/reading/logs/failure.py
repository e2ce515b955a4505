"""Which pass of a log failed, and which op its error is about."""

import re
from collections.abc import Sequence

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.statements import Aliases, meaning_of
from irlens.core.records.steps import Step

_OP_NAME = re.compile(r"'([A-Za-z_]\w*+\.[\w.$]++)'")


def root_failure(steps: Sequence[Step]) -> Step | None:
    """The passes around a nested pipeline fail after it, so the first with an error is the cause."""
    failed = [step for step in steps if step.failed]
    explained = (step for step in failed if step.error)
    return next(explained, failed[0] if failed else None)


def ops_blamed(outline: Outline, message: str, output: str) -> list[Op]:
    """A log's errors point into the source file, so find the op by its name and how `output` quotes it.

    It gives several where nothing tells them apart.
    """
    if not (named := _OP_NAME.search(message)):
        return []
    ops = [op for op in outline.ops if op.name == named[1]]
    quote = re.compile(rf'(?:operation:|illegal:) [^"\n]*+"{re.escape(named[1])}"(.*)')
    if len(ops) > 1 and (quoted := quote.search(f"{message}\n{output}")):
        aliases = Aliases(outline.text)
        meaning = meaning_of(quoted[1], aliases)
        return [op for op in ops if meaning_of(outline.own_text(op), aliases) == meaning] or ops
    return ops
