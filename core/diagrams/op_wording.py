"""The few words that stand for an op in a picture."""

import re

from irlens.core.reading.kinds import LOOPS, is_constant, is_terminator
from irlens.core.reading.layers.actions import Kind, action_of, written_name
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import location_start, symbol_of
from irlens.core.reading.tokens import STRING, SYMBOL, without_comments
from irlens.core.reading.types import shaped_type, top_level_separators
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of

_LOOKED_AT = 2000  # characters of one op; a constant may hold megabytes
_LITERAL = re.compile(
    r"dense<[^\[\"<>]*>|dense(?:_resource)?(?=<)|(?<![\w<.#])-?\d[\w.+\-]*|true|false|\"[^\"]{0,24}\""
)
_SUBSCRIPTS = re.compile(r"%[\w$.\-#]++\s*+(\[[^\[\]]*+\])(?>\s*+(\[[^\[\]]*+\])|)")
_REFERENCE = re.compile(rf"{STRING}|((?>(?:{SYMBOL}(?>::|))+))")
_VALUE_NAME = re.compile(r"%[\w$.\-#]++")
_CARRIED = re.compile(r"\s*+(?:\b(?:iter_args|shared_outs|init)\b|->|\{\}|:\s)")
_PAYLOAD = re.compile(r"\{\s*+\w++\.(\w++)\s*+[{}]")
_SAYS_NOTHING = re.compile(r"linalg\.(generic|map|reduce|elementwise)|\w*hlo\.reduce(_window)?")
_ITERATOR = re.compile(r"\b(parallel|reduction)\b")
_DIMENSIONS = re.compile(r"dimensions = (?:array<i64:)?([^\]>]*)")
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_MAX_FORMULA = 48


def argument_id(op: Op, offset: int) -> str:
    """That of the node for the argument whose name starts there."""
    return f"op{op.index}a{offset - op.start}"


def title_of(outline: Outline, op: Op) -> str:
    """The op's name, unless that hides what it does: then "relu", "sum over d2" or `onnx.MatMul`."""
    if not _SAYS_NOTHING.fullmatch(op.name):
        return written_name(outline, op)
    kind, word = action_of(outline, op, inner := outline.subtree(op)[1:])
    operands = values_of(outline).operands
    if (kind, word) == (Kind.ARITHMETIC, "max"):
        literals = {literal_of(outline, use.value) for each in inner for use in operands[each.index]}
        return "relu" if "0" in literals else word
    text = plain_text(outline, op)
    if kind is Kind.REDUCTION:
        iterators = [f"d{n}" for n, each in enumerate(_ITERATOR.findall(text)) if each == "reduction"]
        listed = _DIMENSIONS.search(text)
        dims = iterators or [f"d{each}" for each in re.findall(r"\d+", listed[1] if listed else "")]
        return f"{word} over {', '.join(dims)}" if dims else word
    if word == "copy" and len(operands[op.index]) == 2:
        source, target = (shaped_type(type_of(outline, use.value) or "") for use in operands[op.index])
        if source and target and source.shape != target.shape:
            has_same_rank = len(source.shape or ()) == len(target.shape or ())
            return "transpose" if has_same_rank and source.bytes == target.bytes else "broadcast"
    return word


def plain_text(outline: Outline, op: Op) -> str:
    """The op's own text after its name, on one line, without comments or location."""
    spans = outline.own_spans(op)
    spans[-1] = (spans[-1][0], location_start(outline, op))
    text = "{}".join(outline.text[start : min(end, start + _LOOKED_AT)] for start, end in spans)
    return " ".join(without_comments(text).split())


def literal_of(outline: Outline, value: Value) -> str | None:
    """A constant as a short literal."""
    if value.op is None or value.is_argument or not is_constant(value.op.name):
        return None
    if (kind := value.op.name.rpartition(".")[2]) in ("poison", "undef"):
        return kind
    found = _LITERAL.search(outline.text, value.op.name_end, min(value.op.end, value.op.name_end + 80))
    if not found:
        return None
    literal = found[0].removeprefix("dense<").removesuffix(">")
    return f"{float(literal):g}" if re.fullmatch(r"-?\d+\.\d*(e[+-]\d+)?", literal) else literal


def with_literals(outline: Outline, op: Op, text: str) -> str:
    """A piece of the op's text, with the constants that it names written out."""
    operands = {use.value.name: use.value for use in values_of(outline).operands[op.index]}
    return _VALUE_NAME.sub(
        lambda name: (name[0] in operands and literal_of(outline, operands[name[0]])) or name[0], text
    )


def result_names(outline: Outline, op: Op) -> str:
    names = dict.fromkeys(value.name.partition("#")[0] for value in values_of(outline).results[op.index])
    return ", ".join(list(names)[:2]) + (", …" if len(names) > 2 else "")


def details(outline: Outline, op: Op, hidden: list[Value]) -> list[str]:
    """Symbols, subscripts, and those operands that no edge shows."""
    text = plain_text(outline, op)
    lines = [found[1] for found in _REFERENCE.finditer(text) if found[1]][:1]
    if payload := _PAYLOAD.match(text) if op.dialect == "linalg" else None:
        lines.append(payload[1])
    if subscripts := _SUBSCRIPTS.search(text):
        offsets, sizes = (with_literals(outline, op, part or "") for part in subscripts.groups())
        lines.append(f"{sizes} at {offsets}" if sizes else offsets)
        hidden = [value for value in hidden if value.name not in _VALUE_NAME.findall(subscripts[0])]
    if op.name in ("arith.cmpi", "arith.cmpf") and not outline.is_generic(op):
        lines.append(text.partition(",")[0])
    if own := next((literal_of(outline, value) for value in values_of(outline).results[op.index]), None):
        lines.append(own)
    if hidden:
        words = [literal_of(outline, value) or value.name for value in hidden[:6]]
        lines.append("with " + ", ".join(words) + (", …" if len(hidden) > 6 else ""))
    return lines


def box_heading(outline: Outline, op: Op) -> tuple[str, str]:
    """A title, and for loops and conditions a line with their bounds."""
    if symbol := symbol_of(outline, op):
        return f"{op.name} @{symbol}", ""
    if outline.is_generic(op) or not (op.name in LOOPS or op.name.endswith((".if", ".index_switch"))):
        return op.name, ""
    text = plain_text(outline, op)
    header = _CARRIED.split(text, maxsplit=1)[0]
    if op.name == "scf.while":
        header = header[: next((token.start() for token in top_level_separators(header)), None)]
    return op.name, with_literals(outline, op, header)


def body_summary(outline: Outline, op: Op) -> str:
    """A scalar body as a formula in `a`, `b`, … and `out`, or where that is long as a list of its ops."""
    values, inner = values_of(outline), outline.subtree(op)[1:]
    words: dict[Value, str] = {}
    for block in op.regions[0].blocks[:1]:
        arguments = values.arguments(block)
        yielded = len(values.operands[block.ops[-1].index]) if block.ops else 0
        has_outputs = op.dialect == "linalg" and op.name != "linalg.map"
        first_output = len(arguments) - yielded * has_outputs
        for number, argument in enumerate(arguments[:26]):
            output = "out" if yielded == 1 else f"out{number - first_output}"
            words[argument] = chr(ord("a") + number) if number < first_output else output
    formula = ""
    for each in inner[:12]:
        operands = [
            words.get(use.value) or literal_of(outline, use.value) or use.value.name
            for use in values.operands[each.index]
        ]
        if is_terminator(each) and each is inner[-1]:
            formula = ", ".join(word[1:-1] if word[0] == "(" else word for word in operands)
        elif not is_constant(each.name):
            words.update(dict.fromkeys(values.results[each.index], _term(outline, each, operands)[:200]))
    if 0 < len(formula) <= _MAX_FORMULA and not any(each.regions for each in inner):
        return formula
    names = [each.name.partition(".")[2] for each in inner if not is_terminator(each)]
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _term(outline: Outline, op: Op, operands: list[str]) -> str:
    name = op.name.partition(".")[2]
    if op.dialect == "arith" and len(operands) == 2 and name[:-1] in _INFIX:
        return f"({operands[0]} {_INFIX[name[:-1]]} {operands[1]})"
    if name.startswith("cmp") and not outline.is_generic(op):
        name = plain_text(outline, op).partition(",")[0]
    if op.name == "linalg.index":
        operands = re.findall(r"\d+", plain_text(outline, op))[:1]
    return f"{name}({', '.join(word[1:-1] if word[0] == '(' else word for word in operands)})"
