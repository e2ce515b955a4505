"""The types of values, worked out from the text alone. For unknown custom syntax they are a best guess."""

import re
from functools import lru_cache
from itertools import islice

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases, location_start
from irlens.core.reading.tokens import STRING, VALUE, without_comments
from irlens.core.reading.traits import Flow, OpsThat, traits_of
from irlens.core.reading.types import in_parentheses, shaped_type, split_list, top_level_separators
from irlens.core.reading.values import Use, Value, values_of

_TYPE_HEAD = re.compile(
    r"\s*(![\w$.]+|(?:tensor|memref|vector|complex|tuple)(?=<)|index\b|none\b|(?:[su]?i|f|bf|tf)\d\w*)"
)
_ANGLES = re.compile(rf"{STRING}|->|[<>]=|[<>]")
_VECTOR_ELEMENT = re.compile(r"(?<=[x<])(?:index|(?:[su]?i|b?f)\d+)(?=>$)")
_COLON = re.compile(r"\s*:(?!:)")
_TIED = re.compile(rf"\s*{VALUE}(?:#\d+)?(\s+as\b)?")
_INITIAL_VALUE = re.compile(rf"\s*=\s*(?={VALUE})")
_CAPTURED_AS = re.compile(r"\bas\s*$")
_OPERAND_GROUP = re.compile(rf"((?>(?:{VALUE}(?:#\d+)?\s*,?\s*)+)):")
_ARGUMENTS_AND_TYPES = re.compile(r"\((%[^()]*+)\)[^:(]*+:")
_COMPARISONS = (
    "arith.cmpi",
    "arith.cmpf",
    "llvm.icmp",
    "llvm.fcmp",
    "index.cmp",
    "util.cmp.eq",
    "util.cmp.ne",
)
# These write only an operand's type, which says nothing of the result's.
_RESULT_NOT_WRITTEN = ("llvm.extractvalue", "llvm.extractelement", "spirv.CompositeExtract")
# These give back the tensors among their operands, and write the type of a fence or a buffer last.
_FENCED = ("hal.tensor.barrier", "hal.tensor.alias")
_DISPATCHES = ("flow.dispatch", "flow.dispatch.region", "flow.dispatch.workgroups")
_FLOW_ACCESSES = ("flow.tensor.load", "flow.tensor.store")
_INDEX_OPS = re.compile(
    r"affine\.(apply|min|max|\w*linearize_index)|\w+\.(dim|rank)|linalg\.index|index\.\w+"
    r"|gpu\.((thread|block|global|lane|cluster)_id|(block|grid|cluster)_dim)"
)
_VM_RESULT = re.compile(r"vm\.(?:const\.([if]\d+)|cmp\.)")
_TIMEPOINT = re.compile(r"=>\s*+!stream\.timepoint\s*+\Z")
_HELD_IN = re.compile(r"\s*+(?>\{[^{}]*+\}|)\s*+in\s++(?=!stream\.)")
_COUNTED_LOOPS = OpsThat(lambda traits: traits.is_loop and traits.flow is not Flow.WHILE)


def type_of(outline: Outline, value: Value) -> str | None:
    """The value's type with aliases spelled out, or None where the text does not tell."""
    written = _written_type(outline, value, hops=8)
    return written and expand_aliases(outline, written)


def type_at(text: str, position: int = 0) -> str | None:
    """The type that starts at `position`, if one does."""
    head = _TYPE_HEAD.match(text, position)
    if not head or not text.startswith("<", head.end()):
        return head[1] if head else None
    depth = 0
    for token in _ANGLES.finditer(text, head.end()):
        depth += (token[0] == "<") - (token[0] == ">")
        if depth == 0:
            return text[head.start(1) : token.end()]
    return None


def type_in_use(outline: Outline, use: Use) -> str | None:
    """The type written for an operand, in a generic op or a group such as `ins(%a, %b : A, B)`."""
    operands = values_of(outline).operands[use.op.index]
    if outline.is_generic(use.op):
        signature = _signature(outline, use.op)
        arrow = _arrow(signature)
        types = _type_list(arrow[0]) if arrow else []
        return types[operands.index(use)] if len(types) == len(operands) else None
    text = outline.text
    opening = text.rfind("(", use.op.name_end, use.start)
    group = _OPERAND_GROUP.match(text, opening + 1, use.op.end) if opening >= 0 else None
    if not group or use.start >= group.end():
        return None
    position = group.end()
    for _ in range(text.count("%", opening, use.start)):
        earlier = type_at(text, position) or ""
        position = text.find(",", text.find(earlier, position) + len(earlier), use.op.end) + 1
    return type_at(text, position) if position else None


def _written_type(outline: Outline, value: Value, hops: int) -> str | None:
    if hops == 0:
        return None
    found = None
    if value.op and value.is_argument:
        found = _argument_type(outline, value, value.op, hops)
    elif value.op:
        found = _result_type(outline, value, value.op, hops)
    return found or next(filter(None, (type_in_use(outline, use) for use in value.uses[:8])), None)


def _argument_type(outline: Outline, value: Value, op: Op, hops: int) -> str | None:
    text, end = outline.text, value.start + len(value.name)
    if colon := _COLON.match(text, end):
        return type_at(text, colon.end())
    operands = values_of(outline).operands[op.index]
    initial = _INITIAL_VALUE.match(text, end)
    source = next((use for use in operands if initial and use.start == initial.end()), None)
    if _CAPTURED_AS.search(text, max(0, value.start - 8), value.start):
        source = next((use for use in reversed(operands) if use.start < value.start), None)
    found = source and _written_type(outline, source.value, hops - 1)
    return found or ("index" if op.name in _COUNTED_LOOPS else None)


def _result_type(outline: Outline, value: Value, op: Op, hops: int) -> str | None:
    values = values_of(outline)
    count, signature = len(values.results[op.index]), _signature(outline, op)
    if op.dialect == "stream" and _TIMEPOINT.search(
        outline.text, max(op.end - 200, 0), location_start(outline, op)
    ):
        if value.number == count - 1:
            return "!stream.timepoint"
        count -= 1
    if op.name in _FENCED and not outline.is_generic(op):
        sources = [use.value for use in values.operands[op.index]]
        tensors = (each for x in sources if (each := _written_type(outline, x, hops - 1) or "")[:1] != "!")
        return next(islice(tensors, value.number, None), None) or None
    last = _arrow(signature)
    written = last[1] if last else signature
    if op.name in _DISPATCHES and not outline.is_generic(op):
        # Its results follow its first arrow; a later one is that of the region that counts workgroups.
        head = outline.text[op.name_end : op.head_end]
        arrow = next((each for each in top_level_separators(head) if each[0] == "->"), None)
        items = _items(head[arrow.end() :]) if arrow else []
        if value.number >= len(items):
            return None
        written, count = items[value.number], 1
        if not _TIED.match(written):
            return type_at(written)
    if op.name in _FLOW_ACCESSES and not outline.is_generic(op):
        tensor = type_at(signature)
        shaped = shaped_type(expand_aliases(outline, tensor or ""))
        return tensor if op.name.endswith("store") else shaped.element if shaped else None
    if tied := _TIED.match(written) if count == 1 else None:
        # IREE writes a result that reuses an operand as that operand: `-> %0` or `-> %0 as tensor<…>`.
        source = next((u for u in values.operands[op.index] if u.value.name == tied[0].strip()), None)
        if source and (listed := _tied_type(outline, op, source)):
            return listed
        return _written_type(outline, source.value, hops - 1) if source else type_at(written, tied.end())
    types = _type_list(written)
    if op.name == "llvm.getelementptr":
        return types[0] if types else None
    if not last and not outline.is_generic(op):
        if op.name.startswith("linalg.") and op.name != "linalg.index":
            outputs = values.operands[op.index][-count:]
            return type_in_use(outline, outputs[value.number]) if len(outputs) == count else None
        types = _implied_results(outline, op, types, count)
    return types[len(types) - count + value.number] if len(types) >= count else None


def _tied_type(outline: Outline, op: Op, tied: Use) -> str | None:
    """A dispatch lists its operands' types, which saves following a long chain of tied results."""
    if op.name not in _DISPATCHES:
        return None
    head = outline.text[op.name_end : op.head_end]
    found = _ARGUMENTS_AND_TYPES.search(head)
    names = split_list(found[1]) if found else []
    types = _type_list(head[found.end() :]) if found else []
    return dict(zip(names, types, strict=False)).get(tied.value.name)


def _implied_results(outline: Outline, op: Op, types: list[str | None], count: int) -> list[str | None]:
    """The results of ops whose custom syntax leaves them out or shows an operand's type."""
    first = shaped_type(expand_aliases(outline, types[0])) if types and types[0] else None
    if op.name in _COMPARISONS:
        return [_VECTOR_ELEMENT.sub("i1", types[0]) if first and types[0] else "i1"]
    if op.name in _RESULT_NOT_WRITTEN:
        return []
    if vm := _VM_RESULT.match(op.name):
        return [vm[1] or "i32"]
    if traits_of(op.name).element == "load":
        return [first.element if first else None]
    if _INDEX_OPS.fullmatch(op.name):
        return ["index"] * count
    if op.name == "arith.constant" and not types:
        return ["i1"]
    return types


@lru_cache(maxsize=16)
def _signature(outline: Outline, op: Op) -> str:
    """The part of an op that holds its types: from its last `:`, or its last `->` if that has none."""
    spans = outline.own_spans(op)
    spans[-1] = (spans[-1][0], location_start(outline, op))
    text = without_comments("{}".join(outline.text[start:end] for start, end in spans))
    separators = list(top_level_separators(text))
    starts = [token.end() for token in separators if token[0] == ":"][-1:]
    starts = starts or [token.start() for token in separators if token[0] == "->"][-1:]
    return text[starts[0] :] if starts else ""


@lru_cache(maxsize=16)
def _arrow(signature: str) -> tuple[str, str] | None:
    """What stands before and after the last `->`, or else the last `to` or `into`."""
    cuts = [token for token in top_level_separators(signature) if token[0] not in ",:"]
    last = ([token for token in cuts if token[0] == "->"] or cuts)[-1] if cuts else None
    return (signature[: last.start()], signature[last.end() :]) if last else None


@lru_cache(maxsize=16)
def _type_list(text: str) -> list[str | None]:
    """The types in `A, B` or `(A, B)`, whatever follows them."""
    return [_item_type(item) for item in _items(text)]


def _items(text: str) -> list[str]:
    group = in_parentheses(text.strip())
    return split_list(group[0] if group else text)


def _item_type(item: str) -> str | None:
    """IREE writes `tensor<…> in !stream.resource<…>` for a value of the second type."""
    first = type_at(item)
    held = _HELD_IN.match(item, len(first)) if first else None
    return type_at(item, held.end()) if held else first
