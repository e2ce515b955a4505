"""Attributes, types and locations that are kept as the text that they came as."""

import re
from dataclasses import dataclass, field
from typing import NoReturn

from xdsl.dialects.builtin import MemRefLayoutAttr
from xdsl.ir import Attribute, BuiltinAttribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from irlens.core.reading.tokens import COMMENT, STRING

_SPACING = re.compile(rf"({STRING})|(?:\s|{COMMENT})+")
_LINE_BREAK = re.compile(rf"({STRING})|(?>(?<![ \t])[ \t]++|)(?>{COMMENT}|)\r?\n(?>(?:\s|{COMMENT})*)")


def without_spacing(text: str) -> str:
    return _SPACING.sub(lambda found: found[1] or "", text)


def on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(lambda found: found[1] or " ", text) if "\n" in text else text


@dataclass(frozen=True, slots=True)
class Spelling:
    text: str = field(compare=False)
    meaning: str  # aliases spelled out and spacing removed, so that equal things compare equal


class TextAttr(Data[Spelling], BuiltinAttribute):
    """`str()` gives it as written; `.data.meaning` has its aliases spelled out."""

    name = "irlens.text"

    @classmethod
    def of(cls, text: str) -> "TextAttr":
        return cls(Spelling(text, text))

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Spelling:
        parser.raise_error("this attribute has no syntax of its own")

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.data.text)

    def print_builtin(self, printer: Printer) -> None:
        self.print_parameter(printer)


class TextType(TextAttr, TypeAttribute):
    name = "irlens.text_type"


class TextLayout(TextAttr, MemRefLayoutAttr):
    name = "irlens.text_layout"

    def get_affine_map(self) -> NoReturn:
        raise NotImplementedError(f"the layout {self.data.text} is not known")

    def get_strides(self) -> None:
        return None

    def get_offset(self) -> None:
        return None


class UndefinedAlias(TextAttr):
    """An alias whose definition is not in the text, as in a dump of one function."""

    name = "irlens.undefined_alias"


UNKNOWN_TYPE = TextType.of("!irlens.unknown")  # of an opaque op's value, where no text tells


def holds(attribute: Attribute, kind: type[Attribute] = TextAttr) -> bool:
    """Whether the attribute is, or has inside it, one of that kind."""
    if isinstance(attribute, kind):
        return True
    if isinstance(attribute, ParametrizedAttribute):
        return any(holds(each, kind) for each in attribute.parameters)
    inside = attribute.data if isinstance(attribute, Data) else None
    return isinstance(inside, tuple) and any(isinstance(x, Attribute) and holds(x, kind) for x in inside)


def differ(one: Attribute, other: Attribute) -> bool:
    """Whether two types are surely not the same. One that is kept as text may have two spellings."""
    return one is not other and one != other and not holds(one) and not holds(other)
