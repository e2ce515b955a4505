"""Symbols, functions, aliases and locations, read from an outline."""

import re

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.tokens import ALIAS_USE, FUNCTION_ENDINGS, STRING, SYMBOL
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import suggestion

_DEFINED_SYMBOL = re.compile(rf"\s*+(?>(?:[a-z_]++\s++|{STRING}\s++)*)({SYMBOL})")
_SYM_NAME = re.compile(rf"\bsym_name\s*=\s*({STRING})")
_ALIAS_USE = re.compile(rf"{STRING}|{ALIAS_USE}")
_PARENS = re.compile(rf"{STRING}|\bloc\(|[()]")
_MAX_EXPANSION = 1_000_000  # characters; aliases that each use the last one twice would grow without end


def bare_symbol(reference: str) -> str:
    return reference.removeprefix("@").strip('"')


def symbol_of(outline: Outline, op: Op) -> str | None:
    """The symbol that the op defines, without its `@`."""
    if outline.is_generic(op):
        found = _SYM_NAME.search(outline.own_text(op))
    elif op.start == op.name_start and (op.regions or is_function(op) or op.name.endswith(".global")):
        found = _DEFINED_SYMBOL.match(outline.text, op.name_end, op.end)
    else:
        return None
    return bare_symbol(found[1]) if found else None


def is_function(op: Op) -> bool:
    return op.name.endswith((*FUNCTION_ENDINGS, "vm.import"))


def is_private(outline: Outline, function: Op) -> bool:
    text = outline.own_text(function)
    return '"private"' in text if outline.is_generic(function) else "private" in text.partition("@")[0]


def runs_on_cpu(op: Op) -> bool:
    """Whether tt-mlir has moved it to the host."""
    return any(outer.name.endswith(".cpu_module") for outer in op.ancestors())


def function_around(op: Op) -> Op | None:
    return next(filter(is_function, op.ancestors()), None)


def function_name_around(outline: Outline, op: Op) -> str | None:
    function = function_around(op)
    return symbol_of(outline, function) if function else None


def functions(outline: Outline, name: str | None = None) -> list[Op]:
    """Every function at any depth, or those called `name`. A name that none has is an error."""
    found = [op for op in outline.ops if is_function(op)]
    if name is None:
        return found
    symbols = [symbol_of(outline, op) or "" for op in found]
    wanted = bare_symbol(name)
    if wanted not in symbols:
        raise InputError(f"there is no function named '{wanted}'{suggestion(wanted, symbols)}")
    return [op for op, symbol in zip(found, symbols, strict=True) if symbol == wanted]


def ops_in(outline: Outline, function: str | None = None) -> list[Op]:
    """Every op, or those of the functions with this name, in the order of the text."""
    if function is None:
        return outline.ops
    return list(dict.fromkeys(op for each in functions(outline, function) for op in outline.subtree(each)))


def expand_aliases(outline: Outline, text: str) -> str:
    """`text` with each defined alias spelled out. Undefined and circular ones stay as they are."""
    if not outline.aliases or ("#" not in text and "!" not in text):
        return text
    expanded: dict[str, str] = {}

    def spell(use: re.Match[str]) -> str:
        name = use[0]
        if name not in expanded and (alias := outline.aliases.get(name)):
            expanded[name] = name
            value = _ALIAS_USE.sub(spell, outline.text[alias.value_start : alias.end])
            expanded[name] = value if len(value) < _MAX_EXPANSION else name
        return expanded.get(name, name)

    try:
        return _ALIAS_USE.sub(spell, text)
    except RecursionError:
        return text


def location_start(outline: Outline, op: Op) -> int:
    """Where the op's trailing `loc(…)` starts, or its end if it has none."""
    text = outline.text
    start = op.regions[-1].end if op.regions else op.name_end
    if text[op.end - 1] != ")" or text.find("loc(", start, op.end) < 0:
        return op.end
    opened: list[re.Match[str]] = []
    for token in _PARENS.finditer(text, start, op.end):
        if token[0][-1] == "(":
            opened.append(token)
        elif token[0] == ")" and opened:
            opening = opened.pop()
            if token.end() == op.end and opening[0] == "loc(":
                return opening.start()
    return op.end


def location_of(outline: Outline, op: Op) -> str | None:
    """The op's `loc(…)`, with aliases spelled out."""
    written = outline.text[location_start(outline, op) : op.end]
    return expand_aliases(outline, written) or None
