"""The pieces of syntax that a `Format` names after a colon."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseArrayBase, IntegerAttr, IntegerType, UnitAttr, i32, i64
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.parser import UnresolvedOperand

if TYPE_CHECKING:
    from irlens.core.ir.assembly.op_printer import OpPrinter
    from irlens.core.ir.assembly.parser import OpParser


@dataclass
class Draft:
    """What has been parsed of an op so far, by name."""

    kind: Any
    operands: dict[str, list[UnresolvedOperand]] = field(default_factory=dict)
    types: dict[str, list[Attribute]] = field(default_factory=dict)
    entries: dict[str, Attribute] = field(default_factory=dict)
    regions: dict[str, Region] = field(default_factory=dict)


@dataclass(frozen=True)
class Directive:
    parse: Callable[[OpParser, Draft, str], None]
    print: Callable[[OpPrinter, Any, str], None]
    shows: tuple[str, ...] = ()  # other properties that it spells
    types: tuple[str, ...] = ()  # operands and results whose types it gives
    starts: Sequence[str] = ()  # the words that it may start with, if it opens an optional group


def of_property(parse: Callable[[OpParser], Attribute], spell: Callable[[OpPrinter, Any], str]) -> Directive:
    return Directive(
        lambda parser, draft, name: draft.entries.update({name: parse(parser)}),
        lambda printer, op, name: printer.write(spell(printer, op.properties[name])),
    )


def keywords(words: Sequence[str], type: IntegerType = i64) -> Directive:
    """An enumeration that is stored as a number."""

    def parse(parser: OpParser) -> Attribute:
        return IntegerAttr(words.index(parser.parse_identifier_or_str_literal()), type)

    return replace(of_property(parse, lambda _, value: words[value.value.data]), starts=words)


def stripped(prefix: str) -> Directive:
    """An attribute such as `#arith.fastmath<fast>`, written as `<fast>`."""

    def parse(parser: OpParser) -> Attribute:
        if parser.word != "<":
            return parser.parse_attribute()
        return parser.dialect_attribute(prefix + parser.take_bracketed())

    return of_property(parse, lambda _, value: f"<{enum_case(value)}>")


def enum_case(attribute: Attribute) -> str:
    """The `add` of `#vector.kind<add>`."""
    return str(attribute).rpartition("<")[2].partition(">")[0].strip()


@lru_cache(maxsize=4096)
def _integers(numbers: tuple[int, ...]) -> DenseArrayBase[Any]:
    return DenseArrayBase.from_list(i64, numbers)


def integers(numbers: Iterable[int]) -> DenseArrayBase[Any]:
    return _integers(tuple(numbers))


def mixed(static: Any, dynamic: Iterable[SSAValue]) -> tuple[int | SSAValue, ...]:
    """A list that an op keeps as an array of numbers, with marks where its operands stand."""
    values = iter(dynamic)
    return tuple([next(values) if number == DYNAMIC_INDEX else number for number in static.get_values()])


def split_mixed(items: Iterable[Any]) -> tuple[DenseArrayBase[Any], list[Any]]:
    """The reverse of `mixed`."""
    items = list(items)
    static = integers(item if isinstance(item, int) else DYNAMIC_INDEX for item in items)
    return static, [item for item in items if not isinstance(item, int)]


def parse_mixed(parser: OpParser, opening: str = "[") -> tuple[DenseArrayBase[Any], list[UnresolvedOperand]]:
    return split_mixed(
        parser.listed(opening, lambda: parser.parse_optional_unresolved_operand() or parser.parse_integer())
    )


def spell_mixed(printer: OpPrinter, items: Iterable[int | SSAValue]) -> str:
    return ", ".join([str(item) if isinstance(item, int) else printer.name(item) for item in items])


def mixed_list(static: str = "", brackets: str = "[]") -> Directive:
    """`[%a, 4]`. The numbers are in the property `static`, by default `static_<name>`."""

    def parse(parser: OpParser, draft: Draft, name: str) -> None:
        draft.entries[static or f"static_{name}"], draft.operands[name] = parse_mixed(parser, brackets[0])

    def print(printer: OpPrinter, op: Any, name: str) -> None:
        items = mixed(op.properties[static or f"static_{name}"], getattr(op, name))
        printer.write(brackets[0], spell_mixed(printer, items), brackets[1])

    return Directive(parse, print, (static,))


def signature(operands: str, result: str) -> Directive:
    """`(A, B) -> C` for the named operands, of which only the last may be variadic."""
    *single, last = operands.split()

    def parse(parser: OpParser, draft: Draft, _: str) -> None:
        type = parser.parse_function_type()
        draft.types |= {name: [each] for name, each in zip(single, type.inputs, strict=False)}
        draft.types |= {last: list(type.inputs.data[len(single) :]), result: list(type.outputs)}

    def print(printer: OpPrinter, op: Any, _: str) -> None:
        printer.write(f"({printer.types_of(op.operands)})", printer.arrow(op.result_types) or " -> ()")

    return Directive(parse, print, types=(*single, last, result))


def _number(type: IntegerType) -> Directive:
    return of_property(
        lambda parser: IntegerAttr(parser.parse_integer(), type), lambda _, x: str(x.value.data)
    )


DIRECTIVES = {
    "attribute": of_property(lambda parser: parser.parse_attribute(), lambda printer, x: printer.spell(x)),
    "unit": of_property(lambda _: UnitAttr(), lambda *_: ""),
    "i32": _number(i32),
    "i64": _number(i64),
    "integers": of_property(
        lambda parser: integers(parser.listed("[", parser.parse_integer)),
        lambda _, array: str(list(array.get_values())),
    ),
    "mixed": mixed_list(),
}
