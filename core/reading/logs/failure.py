"""Which pass of a log failed, and which op its error is about."""

import re
from collections.abc import Sequence

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.statements import Aliases, meaning_of
from irlens.core.reading.symbols import function_around, symbol_of
from irlens.core.records.steps import Step

_BEFORE_ERROR = re.compile(r"^(?=(?:\S[^\n]{0,500}?: )?error: )", re.MULTILINE)
_SYMBOL_NAME = re.compile(r'(?:sym_name = "|@"?)([\w$.]++)')
_OP_NAME = re.compile(r"'([A-Za-z_]\w*+\.[\w.$]++)'")


def root_failure(steps: Sequence[Step]) -> Step | None:
    """The passes around a nested pipeline fail after it, so the first with an error is the cause."""
    failed = [step for step in steps if step.failed]
    explained = (step for step in failed if step.error)
    return next(explained, failed[0] if failed else None)


def late_errors(steps: Sequence[Step], output: str) -> dict[int, str]:
    """What follows the last dump, by the step that wrote it. With threads, MLIR holds errors back."""
    failed, last = [step for step in steps if step.failed], steps[-1].index
    causes = [
        step
        for number, step in enumerate(failed)
        if not step.error and not any(each.path[: len(step.path)] == step.path for each in failed[:number])
    ]
    first, *errors = _BEFORE_ERROR.split(output)
    owner, owned = causes[0].index if len(causes) == 1 else last, []
    for error in reversed(errors):  # one that names no function comes before the summary that does
        symbols = set(_SYMBOL_NAME.findall(error))
        owner = next((each.index for each in causes if each.scope.partition("@")[2] in symbols), owner)
        owned.append((owner, error))
    found = {last: first}
    for index, error in reversed(owned):
        found[index] = found.get(index, "") + error
    return {index: text.strip("\n") for index, text in found.items()}


def ops_blamed(outline: Outline, message: str, output: str, function: str = "") -> list[Op]:
    """A log's errors point into the source file, so find the op by its name and how `output` quotes it.

    It prefers those of the `function` that the pass ran on, and gives several where nothing tells them apart.
    """
    if not (named := _OP_NAME.search(message)):
        return []
    ops = [op for op in outline.ops if op.name == named[1]]
    own = [op for op in ops if function and symbol_of(outline, function_around(op) or op) == function]
    ops = own or ops
    quote = re.compile(rf'(?:operation:|illegal:) [^"\n]*+"{re.escape(named[1])}"(.*)')
    if len(ops) > 1 and (quoted := quote.search(f"{message}\n{output}")):
        aliases = Aliases(outline.text)
        meaning = meaning_of(quoted[1], aliases)
        return [op for op in ops if meaning_of(outline.own_text(op), aliases) == meaning] or ops
    return ops
