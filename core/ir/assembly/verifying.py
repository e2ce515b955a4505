"""How a dialect's `verify.py` says which ops are wrong in any version of MLIR."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.types import sizes_of
from irlens.core.ir.verbatim import TextType
from irlens.core.reading.types import compatible, element_count
from irlens.core.support.memo import per_object
from irlens.core.support.op_table import OpTable

Size = int | None
Problems = Iterator[str]  # each goes on from the op's name


class Type(NamedTuple):
    """A type, taken apart."""

    whole: Any
    kind: str  # scalar, tensor, memref or vector
    shape: tuple[Size, ...]
    is_ranked: bool
    element: Any
    number: str  # what the element is: int, index, float, complex, unknown or other

    def __str__(self) -> str:
        return str(self.whole)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def element_count(self) -> int:
        return element_count(self.shape) or 0

    @property
    def bits(self) -> int:
        return 64 if self.number == "index" else int(self.element.bitwidth)


Rule = Callable[..., Problems]
_RULES = OpTable[Callable[[Operation], Problems]]("verify")
_KINDS: dict[Any, str] = {
    **dict.fromkeys((builtin.TensorType, builtin.UnrankedTensorType), "tensor"),
    **dict.fromkeys((builtin.MemRefType, builtin.UnrankedMemRefType), "memref"),
    builtin.VectorType: "vector",
}
_WORDS: dict[str, tuple[str, Callable[[Type], bool]]] = {
    "_": ("anything", lambda _: True),
    "tensor": ("a ranked tensor", lambda t: t.kind == "tensor" and t.is_ranked),
    "memref": ("a ranked memref", lambda t: t.kind == "memref" and t.is_ranked),
    "anytensor": ("a tensor", lambda t: t.kind == "tensor"),
    "anymemref": ("a memref", lambda t: t.kind == "memref"),
    "vector": ("a vector", lambda t: t.kind == "vector"),
    "scalar": ("a scalar", lambda t: t.kind == "scalar"),
    "index": ("an index", lambda t: t.kind == "scalar" and t.number == "index"),
    "int": ("a signless integer", lambda t: t.kind == "scalar" and t.number == "int"),
    "ints": ("signless integers", lambda t: t.kind != "memref" and t.number == "int"),
    "indices": ("indices", lambda t: t.kind != "memref" and t.number == "index"),
    "floats": ("floats", lambda t: t.kind != "memref" and t.number == "float"),
    "bools": ("i1 elements", lambda t: t.kind != "memref" and t.element == builtin.i1),
    "mask": ("a vector of i1", lambda t: t.kind == "vector" and t.element == builtin.i1),
}


def problem_of(op: Operation) -> str | None:
    rule = _RULES.get(op.name)
    return next(rule(op), None) if rule else None


def rule(names: str, signature: str) -> Callable[[Rule], Rule]:
    """`signature` has a word for each operand, `->`, and one for each result; the last of a side repeats.

    The rule is given the op, then the types of its operands and results. An op with a type that irlens
    keeps as text is not checked.
    """
    takes, gives = (
        [[_WORDS[choice] for choice in word.split("|")] for word in side.split()]
        for side in signature.split("->")
    )

    def register(check: Rule) -> Rule:
        def problems(op: Operation) -> Problems:
            operands = [type_of(value.type) for value in op.operands]
            results = [type_of(value.type) for value in op.results]
            if "unknown" not in [each.number for each in operands + results]:
                yield from _misfits("operand", operands, takes)
                yield from _misfits("result", results, gives)
                yield from check(op, *operands, *results)

        _RULES.register(*names.split())(problems)
        return check

    return register


def typed(names: str, signature: str) -> None:
    """For ops that have no rule beyond the kinds of their types."""
    rule(names, signature)(lambda *_: iter(()))


@per_object
@lru_cache(maxsize=4096)
def type_of(whole: Any) -> Type:
    kind = _KINDS.get(type(whole), "scalar")
    element = whole if kind == "scalar" else whole.element_type
    return Type(
        whole,
        kind,
        sizes_of(whole),
        kind == "scalar" or isinstance(whole, builtin.ShapedType),
        element,
        _number(element),
    )


def sizes_in(op: Operation, name: str) -> list[Size]:
    return [None if each == builtin.DYNAMIC_INDEX else each for each in numbers_of(op, name)]


def same_elements(*types: Type) -> Problems:
    for each in types[1:]:
        if each.element != types[0].element:
            yield f"needs one element type, but has {types[0]} and {each}"


def castable_shapes(source: Type, result: Type) -> Problems:
    if source.is_ranked and result.is_ranked and not compatible(source.shape, result.shape):
        yield f"needs one shape, but has {source} and {result}"


def shaped(what: str, found: Type, expected: Iterable[Size], *, loosely: bool = False) -> Problems:
    """`loosely`, a dynamic size on either side agrees with any."""
    expected = tuple(expected)
    if not (compatible(found.shape, expected) if loosely else found.shape == expected):
        yield f"has {found} for its {what}, but the shape {spell_shape(expected)} is expected"


def distinct_dimensions(what: str, dimensions: Sequence[int], rank: int) -> Problems:
    if len(set(dimensions)) != len(dimensions) or not all(0 <= each < rank for each in dimensions):
        yield f"needs distinct dimensions below {rank} for its {what}, not {list(dimensions)}"


def permutation(what: str, dimensions: Sequence[int], rank: int) -> Problems:
    if sorted(dimensions) != list(range(rank)):
        yield f"needs a permutation of {rank} dimensions for its {what}, not {list(dimensions)}"


def spell_shape(shape: Iterable[Size]) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


def _misfits(what: str, types: Sequence[Type], words: Sequence[Any]) -> Problems:
    for number, each in enumerate(types if words else ()):
        choices = words[min(number, len(words) - 1)]
        if each.kind == "vector" and not all(each.shape):
            yield f"needs positive sizes in {each}"
        for _, fits in choices:
            if fits(each):
                break
        else:
            yield f"needs {' or '.join(name for name, _ in choices)} for {what} {number}, not {each}"


def _number(element: Attribute) -> str:
    if isinstance(element, builtin.IntegerType):
        return "int" if element.signedness.data == builtin.Signedness.SIGNLESS else "other"
    known = ((builtin.IndexType, "index"), (builtin.AnyFloat, "float"), (builtin.ComplexType, "complex"))
    plain = "unknown" if isinstance(element, TextType) else "other"
    return next((name for kind, name in known if isinstance(element, kind)), plain)
