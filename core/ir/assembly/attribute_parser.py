"""Parses attributes and types. What xDSL cannot read, or would print differently, is kept as text."""

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar, cast

from xdsl.context import Context
from xdsl.dialects import builtin
from xdsl.ir import Attribute, TypeAttribute
from xdsl.ir.affine import AffineMap, AffineSet
from xdsl.parser import Parser, ParserState
from xdsl.utils.exceptions import ParseError, VerifyException
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind

from irlens.core.ir.assembly import affine_syntax
from irlens.core.ir.assembly.causes import XDSL_FAILURES, cause_of
from irlens.core.ir.assembly.dense import dense_attribute
from irlens.core.ir.assembly.lexer import Lexer, bracket_end
from irlens.core.ir.context import know_dialect, may_be_misspelled
from irlens.core.ir.program import Source
from irlens.core.ir.verbatim import (
    Spelling,
    TextAttr,
    TextLayout,
    TextType,
    UndefinedAlias,
    on_one_line,
    without_spacing,
)
from irlens.core.reading.outline import Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.weights import Weights
from irlens.core.records.source import InputError

Parsed = TypeVar("Parsed")

_PARAMETRIZED_TYPES = frozenset({"tensor", "memref", "vector", "complex", "tuple"})
_NEWER_TYPE = re.compile(r"f\d+E\d+M\d+\w*|token")
_SIMPLE_TYPE = re.compile(r"(?:tensor|memref|vector)<[^<>]*+>|(?:![\w$.\-]++|[\w$.]++)(?!<)")
_DIALECT_AND_NAME = re.compile(r"[#!]([\w$]+)[.<]\s*([\w$.]*)")
_OPENING, _ANY_OPENING = re.compile(r"\s*[<(]"), re.compile(r"[<({]")


class AttributeParser(Parser):
    def __init__(self, context: Context, outline: Outline, weights: Weights | None = None) -> None:
        super().__init__(context, "")
        self._parser_state = ParserState(Lexer(Input(outline.text, "")))
        self.outline, self.source = outline, Source(outline.text, weights or Weights())
        self._by_text: dict[str, Attribute] = {}
        self._open_aliases: set[str] = set()

    # As xDSL's own, without a call for each token.
    _current_token = property(attrgetter("_parser_state.current_token"))
    lexer = property(attrgetter("_parser_state.lexer"))
    pos = property(attrgetter("_parser_state.current_token.start"))
    word = cast(str, property(attrgetter("_parser_state.current_token.text")))  # of the next token

    def take_word(self) -> str:
        return cast(str, self._consume_token().text)

    def accept(self, word: str) -> bool:
        state = self._parser_state
        if state.current_token.text != word:
            return False
        state.current_token = state.lexer.lex()
        return True

    def _consume_token(self, expected_kind: object = None) -> Any:
        state = self._parser_state
        token, state.current_token = state.current_token, state.lexer.lex()
        return token

    def parse_optional_punctuation(self, punctuation: Any) -> Any:
        return punctuation if self.accept(punctuation) else None

    def parse_punctuation(self, punctuation: Any, context_msg: str = "") -> Any:
        return self.parse_optional_punctuation(punctuation) or super().parse_punctuation(
            punctuation, context_msg
        )

    def parse_optional_attr_dict(self) -> dict[str, Attribute]:
        return super().parse_optional_attr_dict() if self.word == "{" else {}

    def require(self, word: str) -> None:
        if not self.accept(word):
            self.raise_error(f"expected '{word}'")

    def broken(self, message: str, offset: int) -> InputError:
        return InputError(message, *self.outline.position(offset))

    def parse_snippet(self, text: str, parse: Callable[[], Parsed]) -> Parsed:
        outer = self._parser_state
        try:
            self._parser_state = ParserState(Lexer(Input(text, "")))
            parsed = parse()
            if self._current_token.kind is not MLIRTokenKind.EOF:
                self.raise_error(f"unexpected '{self.word}'")
            return parsed
        finally:
            self._parser_state = outer

    def take_bracketed(self) -> str:
        """The next token with the brackets that follow it, or the brackets that start here, unparsed."""
        text, span = self._parser_state.lexer.input.content, self._current_token.span
        opening = _ANY_OPENING.match(text, span.start) or _OPENING.match(text, span.end)
        end = bracket_end(text, opening.end() - 1) if opening else None
        if end is None:
            self.raise_error("expected balanced brackets")
        self._resume_from(end)
        return text[span.start : end]

    def parse_type(self) -> TypeAttribute:
        return self._known_type() or super().parse_type()

    def _known_type(self) -> Any:
        """One that has been read before, in a single match."""
        state = self._parser_state
        found = _SIMPLE_TYPE.match(state.lexer.input.content, self.pos)
        if found is None or (type := self._by_text.get(found[0])) is None:
            return None
        state.lexer.pos = found.end()
        state.current_token = state.lexer.lex()
        return type

    def parse_optional_type(self) -> TypeAttribute | None:
        if known := self._known_type():
            return cast(TypeAttribute, known)
        word = self.word
        if word in _PARAMETRIZED_TYPES:
            return cast(TypeAttribute, self.remembered(self._read_builtin_type))
        if word[:1] == "!":
            return cast(TypeAttribute, self._parse_extended())
        type = super().parse_optional_type()
        if type is None and _NEWER_TYPE.fullmatch(word):
            return TextType.of(self._consume_token().text)  # type: ignore[return-value]
        if type is not None and word != "(":
            self._by_text[word] = type
        return type

    def parse_optional_attribute(self) -> Attribute | None:
        if known := self._known_type():
            return cast(Attribute, known)
        word, start = self.word, self.pos
        if word[:1] == "#":
            return self._parse_extended()
        if word in ("affine_map", "affine_set", "array"):
            return self.remembered(super().parse_optional_attribute)
        if word in ("dense", "dense_resource", "sparse"):
            return self.parse_elements()
        if word == "loc":
            return cast(Attribute, self.parse_optional_location())
        if word == "distinct":
            self._resume_from(self.lexer.input.content.index("]", start))
            self.take_bracketed()
            return self._text_since(start)
        found = super().parse_optional_attribute()
        if isinstance(found, builtin.StringAttr) and self.accept(":"):
            if self.parse_optional_type() is not None and self.word in (",", "}", "]"):
                return self._text_since(start)
            self._resume_from(start)  # the colon belongs to the op
            self._consume_token()
        # Keeps a NaN's payload, and the digits that a Python float has no room for.
        if isinstance(found, builtin.FloatAttr) and (word.startswith("0x") or found.type.bitwidth > 64):
            written = self.lexer.input.content[start : self.pos].partition(":")[0]
            self.source.literals[id(found)] = (found, written.strip())
        return found

    def parse_optional_location(self) -> Any:
        return TextAttr.of(on_one_line(self.take_bracketed())) if self.word == "loc" else None

    def parse_affine_map(self) -> AffineMap:
        return affine_syntax.parse_map(self)

    def parse_bare_map(self) -> Attribute:
        return builtin.AffineMapAttr(self.parse_affine_map())

    def parse_affine_set(self) -> AffineSet:
        return affine_syntax.parse_set(self)

    def remembered(self, parse: Callable[[], Attribute | None]) -> Attribute:
        """Parses `word<…>` or `{…}` once for each spelling; real IR repeats a few thousands of times."""
        start = self.pos
        text = self.take_bracketed()
        if text not in self._by_text:
            self._resume_from(start)
            self._by_text[text] = self.expect(parse, "expected an attribute")
        return self._by_text[text]

    def _read_builtin_type(self) -> Attribute | None:
        start = self.pos
        try:
            return self._parse_optional_builtin_parametrized_type()
        except ParseError as error:
            if error.span.input.content is self.outline.text and self.word.isidentifier():
                raise self.broken(f"'{self.word}' does not belong in this type", self.pos) from None
            raise
        except VerifyException:
            self._resume_from(start)
            return self._as_text(TextType, self.take_bracketed())

    def parse_ranked_shape(self) -> tuple[list[int], Attribute]:
        """xDSL's own fails on a space before the element type, as in `2 x f32`."""
        sizes = []
        while self._current_token.kind in (MLIRTokenKind.INTEGER_LIT, MLIRTokenKind.QUESTION):
            sizes.append(self.parse_shape_dimension())
            self.parse_shape_delimiter()
        return sizes, self.parse_type()

    def _parse_memref_attrs(self) -> Any:
        shape, element = self.parse_shape()
        extras = []
        while self.accept(","):
            extras.append(self.parse_attribute())
        if shape is None:
            return builtin.UnrankedMemRefType.from_type(element, *extras)
        layout: Any = builtin.NoneAttr()
        if len(extras) == 2 or (extras and _is_layout(extras[0])):
            layout = extras.pop(0)
            if not isinstance(layout, builtin.MemRefLayoutAttr):
                layout = self._as_text(TextLayout, str(layout))
        if layout == builtin.AffineMapAttr(AffineMap.identity(len(shape))):
            layout = builtin.NoneAttr()
        is_default = not extras or (isinstance(extras[0], builtin.IntegerAttr) and not extras[0].value.data)
        return builtin.MemRefType(element, shape, layout, builtin.NoneAttr() if is_default else extras[0])

    def parse_elements(self, type: Any = None) -> Attribute:
        """`dense<…> : type` and its like; the type is not written if it is given."""
        start, kind = self.pos, self.word
        written = self.take_bracketed()
        if type is None:
            self.require(":")
            type = self.parse_type()
        literal = on_one_line(written)[written.index("<") + 1 : -1]
        try:
            if kind == "sparse":
                raise NotImplementedError
            if kind == "dense_resource":
                found: Attribute = builtin.DenseResourceAttr.from_params(literal.strip('" '), type)
            else:
                found = dense_attribute(
                    literal, self.source.weights, type, partial(self.broken, offset=start)
                )
        except XDSL_FAILURES:
            return self._as_text(TextAttr, f"{written} : {type}")
        self.source.literals[id(found)] = (found, f"{kind}<{literal}>")
        return found

    def _parse_extended(self) -> Attribute:
        word, start = self.word, self.pos
        if self.lexer.input.content.startswith("<", self.pos + len(word)):
            text = self.take_bracketed()
        elif "." in self._consume_token().text:
            text = word
        else:
            return self._alias(word)
        found = self.dialect_attribute(text)
        if isinstance(found, TextAttr) and word[0] == "#" and self.accept(":"):
            self.parse_type()
            return self._text_since(start)
        return found

    def dialect_attribute(self, text: str) -> Attribute:
        """The attribute or type that is spelled `#dialect.name<…>` or `!dialect.name<…>`."""
        if text not in self._by_text:
            found = self._known_attribute(text)
            as_text = TextType if text[0] == "!" else TextAttr
            self._by_text[text] = self._as_text(as_text, text) if found is None else found
        return self._by_text[text]

    def _known_attribute(self, text: str) -> Attribute | None:
        head = _DIALECT_AND_NAME.match(text)
        if not head or not know_dialect(self.ctx, head[1]):
            return None
        try:
            found: Attribute = self.parse_snippet(text, self._parse_with_xdsl)
            if may_be_misspelled(head[1]):
                same = without_spacing(str(found)) == without_spacing(expand_aliases(self.outline, text))
                return found if same else None
        except XDSL_FAILURES:
            return None
        return found

    def _parse_with_xdsl(self) -> Any:
        word = self._consume_token().text
        return self._parse_extended_type_or_attribute(word[1:], cast(Any, word[0] == "!"))

    def _alias(self, name: str) -> Attribute:
        if name in self.source.aliases:
            return self.source.aliases[name]
        alias = self.outline.aliases.get(name)
        if alias is None:
            return (TextType if name[0] == "!" else UndefinedAlias).of(name)
        if name in self._open_aliases:
            raise self.broken(f"the alias {name} is defined in terms of itself", alias.start)
        self._open_aliases.add(name)
        text = self.outline.text[alias.value_start : alias.end]
        try:
            found = self.parse_snippet(text, self.parse_attribute)
        except InputError as error:
            raise self.broken(error.diagnostic.message, alias.value_start) from None
        except XDSL_FAILURES as error:
            if text.startswith(("affine_", *_PARAMETRIZED_TYPES)):
                raise self.broken(cause_of(error), alias.value_start) from None
            found = self._as_text(TextType if name[0] == "!" else TextAttr, text)
        finally:
            self._open_aliases.discard(name)
        self.source.aliases[name] = self._by_text[name] = found
        return found

    def _as_text(self, kind: type[TextAttr], text: str) -> TextAttr:
        return kind(Spelling(on_one_line(text), without_spacing(expand_aliases(self.outline, text))))

    def _text_since(self, start: int) -> TextAttr:
        return self._as_text(TextAttr, on_one_line(self.lexer.input.content[start : self.pos]).rstrip())


def _is_layout(attribute: Attribute) -> bool:
    if isinstance(attribute, UndefinedAlias):
        return attribute.data.text.startswith("#map")
    return isinstance(attribute, builtin.MemRefLayoutAttr)
