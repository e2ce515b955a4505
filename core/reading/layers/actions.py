"""What an op does, in the words of people who build models: "conv", "relu", "sum"."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from irlens.core.reading.kinds import LOOPS, is_constant
from irlens.core.reading.outline import Op, Outline


class Kind(IntEnum):
    """Ordered by how much an op says about the layer that it is in."""

    SOURCE = 0  # constants, globals and new tensors
    SHAPE = 1  # looks at an operand's sizes, and not at its elements
    UPKEEP = 2  # frees and assertions
    MOVE = 3  # reshapes, casts, copies and changes of layout
    ARITHMETIC = 4
    OTHER = 5
    REDUCTION = 6
    ACTIVATION = 7
    POOL = 8
    NORM = 9
    SOFTMAX = 10
    EMBEDDING = 11
    MATMUL = 12
    CONV = 13
    ATTENTION = 14


class Action(NamedTuple):
    kind: Kind
    word: str


# The first pattern that matches the whole name decides. Without a word, the name is the word.
_NAMES = [
    (re.compile(pattern), kind, word)
    for pattern, kind, word in (
        (r"(vtensor_)?literal|constant|(get_)?global(_load\w*)?|get_device|null|splat", Kind.SOURCE, ""),
        (r"empty\w*|alloca?(_tensor)?|init_tensor", Kind.SOURCE, "empty"),
        (r"shape(_of)?|dim|rank|(sym_)?size|numel|get_dimension_size|(zeros|ones|full)_like", Kind.SHAPE, ""),
        (r"dealloc\w*|\w*assert\w*|bind_symbolic_shape", Kind.UPKEEP, ""),
        (r"\w*attention\w*|sdpa", Kind.ATTENTION, "attention"),
        (r"conv\w*transpose\w*|transposed?_conv\w*", Kind.CONV, "transposed conv"),
        (r"(depthwise_|q_linear_)?conv(olution\w*|\dd\w*|_\w+)?", Kind.CONV, "conv"),
        (r"\w*mat_?(mul|vec)\w*|\w*vecmat|(add|b|badd)?b?mm|\w*mmt4d|gemm|dot\w*", Kind.MATMUL, "matmul"),
        (r"linear|dense|fully_connected|einsum|contract", Kind.MATMUL, "matmul"),
        (r"embedding\w*|gather\w*|index_select|_?take", Kind.EMBEDDING, "embedding"),
        (r"log_softmax", Kind.SOFTMAX, "log softmax"),
        (r"\w*softmax", Kind.SOFTMAX, "softmax"),
        (r"\w*norm(alization|alize)?(_\w+)?|standardize", Kind.NORM, "norm"),
        (r"\w*max_pool\w*|pooling_\w*max\w*", Kind.POOL, "max pool"),
        (r"\w*(avg|average)_pool\w*|pooling_\w*sum", Kind.POOL, "average pool"),
        (r"\w*pool\w*|reduce_window", Kind.POOL, "pool"),
        (r"upsample\w*|resize\w*|interpolate", Kind.POOL, "resize"),
        (r"logistic", Kind.ACTIVATION, "sigmoid"),
        (r"clip|clamp\w*|hardtanh", Kind.ACTIVATION, "clamp"),
        (r"\w*relu6?|[gsc]?elu|silu|mish|\w*swish|\w*sigmoid|tanh|softplus", Kind.ACTIVATION, ""),
        (r"(reduce_)?mean", Kind.REDUCTION, "mean"),
        (r"(reduce_)?sum", Kind.REDUCTION, "sum"),
        (r"reduc(e\w*|tion)|arg_?m(ax|in)|am(ax|in)|var(_mean)?|prod", Kind.REDUCTION, ""),
        (r"(constant_)?pad(_nd)?", Kind.MOVE, "pad"),
        (r"transpose|permute|t", Kind.MOVE, "transpose"),
        (r"slow_memcpy", Kind.MOVE, "copy"),
        (r"\w*(slice\w*|split\w*)|index|chunk|unbind|narrow", Kind.MOVE, "slice"),
        (r"\w*(view|reshape|_shape|squeeze|flatten)", Kind.MOVE, "reshape"),
        (r"\w*(cast|_in_dim)|convert\w*|expand|repeat\w*|(ext|trunc)[su]?[if]|[su]itofp", Kind.MOVE, ""),
        (r"(to|from)(_\w+)?|\w*copy|clone|alias|contiguous|identity|dropout|detach|(un)?pack", Kind.MOVE, ""),
        (r"import|export|\w*barrier|list_(construct|unpack)|fill|materialize\w+|assume\w+", Kind.MOVE, ""),
        (r"cat|concat\w*", Kind.ARITHMETIC, "concat"),
        (r"add[fi]?", Kind.ARITHMETIC, "add"),
        (r"r?sub(tract|[fi])?", Kind.ARITHMETIC, "sub"),
        (r"mul(tiply|[fi])?", Kind.ARITHMETIC, "mul"),
        (r"div(ide|f|[su]i)?", Kind.ARITHMETIC, "div"),
        (r"max(imum|num)?(f|[su]i)?", Kind.ARITHMETIC, "max"),
        (r"min(imum|num)?(f|[su]i)?", Kind.ARITHMETIC, "min"),
        (r"exp(onential)?", Kind.ARITHMETIC, "exp"),
        (r"neg(ate|f)?", Kind.ARITHMETIC, "neg"),
        (r"f?pow(er|[fi])?|square", Kind.ARITHMETIC, "pow"),
        (r"where|select|masked_fill", Kind.ARITHMETIC, "select"),
        (r"cmp[fi]|compare|eq|ne|[lg][te]|equal|less\w*|greater\w*", Kind.ARITHMETIC, "compare"),
        (r"r?sqrt|erfc?|log\w*|abs[fi]?|reciprocal|(co)?sine?|cos|(and|x?or|not)i?", Kind.ARITHMETIC, ""),
        (r"elementwise\w*|elemwise\w+|map|generic", Kind.ARITHMETIC, "elementwise"),
    )
]
_NAMESPACE = re.compile(r"(torch\.(aten|prims?)|\w+\.tensor|\w+)\.")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OPERATOR = re.compile(r'\s*+"([\w.]++)"|[^{]*+\{[^{}]*?name = "([\w.]++)"')
_CALLEE = re.compile(r'@"?([\w$.]++)"?(?!::)')
_DISPATCHED = re.compile(r"_dispatch_\d+_((?>[a-z]+(?:_[a-z]+(?![\dx]))*))")
_SHORT_BODY = re.compile(r"(?:\{\s*+|applies |kind\s*+=\s*+#)\w++\.(?:elementwise_kind<)?(\w++)\s*+[{}>a]")
_SCALAR_BODY = re.compile(r"linalg\.(generic|map|reduce)$|\w*hlo\.reduce(_window)?$")
_WINDOW = re.compile(r"d\d+(?: \* \d+)? \+ d\d+")
_MAP_ALIAS = re.compile(r"#\w++")
_SQUARE = re.compile(r"mul[fi] (%\w++), \1\b")
_DIVIDES_INPUT = re.compile(r"negf (%\w++).*divf \1\b", re.S)
_CHOICE = re.compile(r"cmp[fi] \w?([gl])[te], (%\w++), (%\w++).*?select %\w++, (%\w++), (%\w++)", re.S)
_INDEX = re.compile(r"%(?!c\d)")
_STORE = re.compile(r"store [^\[\n]*+\[([^\]]*+)")
_REDUCTIONS = {"add": "sum", "mul": "product"}
_NO_TENSOR_WORK = ("scf", "affine", "flow", "cf", "arith", "math", "index")
_LOOKED_AT = 600  # characters at the start of an op


def written_name(outline: Outline, op: Op) -> str:
    """The op's name, or for a wrapper such as `torch.operator` that of the op which it stands for."""
    if op.name.endswith((".operator", ".custom_call")):
        span = op.name_end, min(op.end, op.name_end + _LOOKED_AT)
        found = _OPERATOR.match(outline.text, *span) or _CALLEE.search(outline.text, *span)
        return next(filter(None, found.groups())) if found else op.name
    return op.name


def action_of(outline: Outline, op: Op, inner: Sequence[Op]) -> Action:
    """`inner` is every op inside it. A loop or a dispatch does what its weightiest op does."""
    if known := _action_by_name_alone(op.name):
        return known
    text = outline.text
    if _SCALAR_BODY.match(op.name) or op.name == "linalg.elementwise":
        body = tuple([each.name for each in inner[:-1]])
        if not inner and (short := _SHORT_BODY.search(text, op.name_end, op.end)):
            body = (f"arith.{short[1]}",)
        if "reduce" not in op.name and text.find("reduction", op.name_end, op.head_end) < 0:
            return _elementwise(outline, op, body)
        return _reduction(outline, op, body, _slides(outline, op))
    if op.name.endswith((".call", ".dispatch")) and (callee := callee_of(outline, op)):
        if dispatched := _DISPATCHED.search(callee):
            return action_named(dispatched[1])
        return action_named(callee.rstrip("0123456789").rstrip("_") or callee)
    if inner and op.name != "tensor.pad":
        actions = inner_actions(outline, inner)
        return _fused(actions) if actions else _action_of_scalars(outline, op, inner)
    return action_named(written_name(outline, op))


def inner_actions(outline: Outline, inner: Sequence[Op]) -> list[Action]:
    """What the ops on whole tensors or buffers in a loop nest do, leaving out its slicing."""
    actions, position = [], 0
    while position < len(inner):
        op = inner[position]
        position += 1
        if op.dialect not in _NO_TENSOR_WORK and not op.name.endswith(("load", "store", "yield")):
            body = outline.subtree(op)[1:] if op.regions else []
            position += len(body)
            actions.append(action_of(outline, op, body))
    computing = [each for each in actions if each.kind > Kind.MOVE]
    return computing or [each for each in actions if each.kind is Kind.MOVE and each.word != "slice"][-1:]


def _fused(actions: list[Action]) -> Action:
    words = {word for each in actions for word in each.word.split(", ")}
    products = sum(each.kind is Kind.MATMUL for each in actions)
    if "exp" in words and "sum" in words:
        return action_named("attention" if products > 1 else "softmax")
    if not products and words & {"sqrt", "rsqrt"} and "sum" in words:
        return action_named("norm")
    return max(actions)


def _action_of_scalars(outline: Outline, op: Op, inner: Sequence[Op]) -> Action:
    """A nest of loops reduces if it has more of them than the element that it stores has indices."""
    body = tuple(
        [each.name for each in inner if each.dialect in ("arith", "math") and not is_constant(each.name)]
    )
    store = _STORE.search(outline.text, op.name_end, op.end)
    if store is None or op.name not in LOOPS:
        return action_named(op.name)
    if 1 + sum(each.name in LOOPS for each in inner) > len(_INDEX.findall(store[1])) and body:
        return _reduction(outline, op, body, any(each.name == "affine.apply" for each in inner))
    return _elementwise(outline, op, body)


def _elementwise(outline: Outline, op: Op, body: tuple[str, ...]) -> Action:
    """Where the same ops can be wired to compute different things, the text decides."""
    action = _action_of_body(body, False, False)
    if action.word == "sigmoid" and _DIVIDES_INPUT.search(outline.text, op.name_end, op.end):
        return Action(Kind.ACTIVATION, "silu")
    if action.word == "compare, select" and (found := _CHOICE.search(outline.text, op.name_end, op.end)):
        order, compared, chosen = found[1], found.group(2, 3), found.group(4, 5)
        if chosen in (compared, compared[::-1]):
            return Action(Kind.ARITHMETIC, "max" if (order == "g") == (chosen == compared) else "min")
    return action


def _reduction(outline: Outline, op: Op, body: tuple[str, ...], slides: bool) -> Action:
    action = _action_of_body(body, True, slides)
    squares = action.kind is Kind.MATMUL and _SQUARE.search(outline.text, op.name_end, op.end)
    return Action(Kind.REDUCTION, "sum") if squares else action


def callee_of(outline: Outline, op: Op) -> str | None:
    names = _CALLEE.findall(outline.text, op.name_end, min(op.end, op.name_end + _LOOKED_AT))
    return str(names[-1]) if names else None


@lru_cache(maxsize=4096)
def action_named(name: str) -> Action:
    if is_constant(name):
        return Action(Kind.SOURCE, "constant")
    namespace = _NAMESPACE.match(name)
    rest = name[namespace.end() :] if namespace else name
    rest = rest.partition(".")[0] if name.startswith(("torch.aten", "torch.prim")) else rest.replace(".", "_")
    rest = _WORD_START.sub("_", rest).lower().strip("_")
    if name in ("ttir.max", "ttnn.max", "ttir.min", "ttnn.min", "torch.aten.max.dim"):
        return Action(Kind.REDUCTION, rest)
    if name == "torch.aten.select.int":
        return Action(Kind.MOVE, "slice")
    for pattern, kind, word in _NAMES:
        if pattern.fullmatch(rest):
            return Action(kind, word or rest.replace("_", " "))
    return Action(Kind.OTHER, rest.replace("_", " "))


@lru_cache(maxsize=4096)
def _action_by_name_alone(name: str) -> Action | None:
    action = action_named(name)
    says_little = action.kind is Kind.OTHER or action.word == "elementwise" or _SCALAR_BODY.match(name)
    return None if says_little else action


def _slides(outline: Outline, op: Op) -> bool:
    """Whether a window slides over an operand."""
    head = outline.text[op.name_end : op.head_end]
    aliases = filter(None, map(outline.aliases.get, _MAP_ALIAS.findall(head)))
    maps = [head, *(outline.text[alias.value_start : alias.end] for alias in aliases)]
    return op.name.endswith("_window") or any(map(_WINDOW.search, maps))


@lru_cache(maxsize=4096)
def _action_of_body(names: tuple[str, ...], reduces: bool, slides: bool) -> Action:
    actions = [action_named(name) for name in names if name not in ("linalg.index", "cf.assert")]
    words = [each.word for each in actions if each.kind > Kind.MOVE]
    if "tensor.extract" in names or "memref.load" in names:
        return Action(Kind.POOL, "pool") if reduces else Action(Kind.EMBEDDING, "embedding")
    if reduces and words[-2:] == ["mul", "add"] and len(words) <= 3:
        return Action(Kind.CONV, "conv") if slides else Action(Kind.MATMUL, "matmul")
    if reduces:
        word = next((word for word in words if word in ("max", "min")), words[-1] if words else "reduce")
        if slides:
            return Action(Kind.POOL, "max pool" if word == "max" else "average pool")
        return Action(Kind.REDUCTION, _REDUCTIONS.get(word, word))
    if not words:
        return Action(Kind.MOVE, "cast" if actions else "iota" if names else "copy")
    if len(words) > 2 and {"sqrt", "rsqrt"} & set(words):
        return Action(Kind.NORM, "norm, relu" if words[-1] in ("select", "max") else "norm")
    if "exp" in words and set(words) <= {"sub", "exp", "mul", "add"}:
        return Action(Kind.ARITHMETIC, "exp")
    if word := _activation(words):
        return Action(Kind.ACTIVATION, word)
    distinct = list(dict.fromkeys(words))
    return Action(Kind.ARITHMETIC, ", ".join(distinct[:3]) + (", …" if len(distinct) > 3 else ""))


def _activation(words: list[str]) -> str:
    if "erf" in words and "mul" in words:
        return "gelu"
    if "tanh" in words:
        return "gelu" if words.count("mul") > 2 else "tanh" if len(words) == 1 else ""
    words = words[words[0] == "add" :]  # a bias
    if words[:4] == ["neg", "exp", "add", "div"]:
        return "silu" if words[4:] else "sigmoid"
    return "clamp" if words in (["compare", "select"] * 2, ["max", "min"], ["min", "max"]) else ""
