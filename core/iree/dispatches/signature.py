"""The operands and results of an op that launches a dispatch, in the syntax that flow and stream share.

    flow.dispatch @executable::@export[%workload](%a, %b) : (A, B) -> (%b, tensor<?xf32>{%size})

It reads an op's text in which each operand is written as its position, so that it serves the outline and
the engine alike.
"""

import re
from dataclasses import dataclass

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import bare_symbol
from irlens.core.reading.tokens import ANY_SYMBOL, SYMBOL
from irlens.core.reading.types import in_parentheses, split_list, top_level_separators
from irlens.core.reading.value_types import type_at
from irlens.core.reading.values import values_of

_REFERENCE = re.compile(rf"{SYMBOL}(?>(?:::{SYMBOL})*)")
_OPERAND = re.compile(r"%(\d+)")
_HEAD = re.compile(r"[\s{},]*+(?:\[([^\]]*+)\])?\s*+")
_TIED = re.compile(r"\s*+%(\d+)(\s+as\b)?")
_SIZES = re.compile(r"\s*+\{([%\d,\s]*+)\}")


@dataclass(frozen=True, slots=True)
class Result:
    tied: int | None  # the operand whose storage it takes
    type: str | None  # None where it is that operand's
    sizes: list[int]  # the operands that give its dynamic sizes


@dataclass(frozen=True, slots=True)
class Signature:
    callee: tuple[str, ...]  # from the executable to the export; empty for a body of its own
    workload: list[int]
    arguments: list[int]
    results: list[Result]


def numbered_text(outline: Outline, op: Op) -> str:
    """The op's text after its name and up to its first region, with `%N` for its Nth operand."""
    pieces, position = list[str](), op.name_end
    end = op.head_end
    for number, use in enumerate(values_of(outline).operands[op.index]):
        if use.end <= end:
            pieces += (outline.text[position : use.start], f"%{number}")
            position = use.end
    return "".join([*pieces, outline.text[position:end]])


def operands_in(text: str) -> list[int]:
    return list(map(int, _OPERAND.findall(text)))


def callee_in(text: str) -> tuple[str, ...]:
    """The first nested symbol reference. A device's affinity names a plain one."""
    paths = (ANY_SYMBOL.findall(found[0]) for found in _REFERENCE.finditer(text))
    return next((tuple(map(bare_symbol, path)) for path in paths if len(path) > 1), ())


def signature_in(text: str) -> Signature:
    callee = callee_in(text)
    if callee:
        text = text[max(found.end() for found in _REFERENCE.finditer(text) if "::" in found[0]) :]
    head = _HEAD.match(text)
    assert head
    listed, rest = in_parentheses(text[head.end() :]) or ("", text[head.end() :])
    arguments = [found[0] for found in map(operands_in, split_list(listed)) if found]
    return Signature(callee, operands_in(head[1] or ""), arguments, results_in(rest))


def results_in(text: str) -> list[Result]:
    """What follows the first `->`."""
    arrow = next((each for each in top_level_separators(text) if each[0] == "->"), None)
    if arrow is None:
        return []
    written = text[arrow.end() :].lstrip()
    group = in_parentheses(written)
    return list(map(result_in, split_list(group[0]) if group else [written]))


def result_in(text: str) -> Result:
    tied = _TIED.match(text)
    position = tied.end() if tied else 0
    type = type_at(text, position) if not tied or tied[2] else None
    sizes = _SIZES.match(text, text.find(type, position) + len(type) if type else position)
    return Result(int(tied[1]) if tied else None, type, operands_in(sizes[1]) if sizes else [])
