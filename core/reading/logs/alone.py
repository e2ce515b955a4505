"""One function of a log's step, so that a question about it need not read a whole model."""

import re
from typing import NamedTuple

_TOP_OP = re.compile(r'^[A-Za-z"]', re.MULTILINE)  # an alias may go on over several lines, but not so


class Alone(NamedTuple):
    """The function stays on its lines, keeps the aliases, and is op 0."""

    text: str
    span: range  # of the function in the whole text
    shift: int  # from an offset in `text` to that in the whole


def function_alone(text: str, name: str) -> Alone | None:
    """None unless just one is printed so."""
    symbol = re.compile(rf'@"?{re.escape(name)}"?\([^\n]*\{{$', re.MULTILINE)
    heads = [(text.rfind("\n", 0, each.start()) + 1, each) for each in symbol.finditer(text)]
    heads = [(start, each) for start, each in heads if "func " in text[start : each.start()]]
    if len(heads) != 1:
        return None
    start, head = heads[0]
    lead = text[start : head.start()]
    closer = text.find("\n" + lead[: len(lead) - len(lead.lstrip())] + "}", head.end())
    if closer < 0 or (end := text.find("\n", closer + 1)) < 0:
        return None
    aliases = text[: top.start() if (top := _TOP_OP.search(text, 0, start)) else start]
    locations = re.findall(r"\n#[^\n]*", text[max(text.rfind("\n}"), end) :].partition("{-#")[0])
    before = aliases + "\n" * text.count("\n", len(aliases), start)
    return Alone(before + text[start:end] + "".join(locations) + "\n", range(start, end), start - len(before))
