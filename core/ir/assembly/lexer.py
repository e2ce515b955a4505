"""A lexer that takes one match for each token."""

import re
from typing import Any

from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import KIND_BY_PUNCTUATION_SPELLING, MLIRLexer, MLIRToken, MLIRTokenKind

from irlens.core.reading.tokens import GAP, STRING

_SUFFIX = r"(?:\d++|[A-Za-z$._\-][\w$.\-]*+)"
_KINDS = {
    r"[A-Za-z_][\w$.]*+": MLIRTokenKind.BARE_IDENT,
    f"%{_SUFFIX}": MLIRTokenKind.PERCENT_IDENT,
    r"->|\.\.\.|\{-#|#-\}|[:,=<>(){}\[\]\-+?/*|]": None,
    r"\d++\.\d*+(?>[eE][+\-]?\d++|)": MLIRTokenKind.FLOAT_LIT,
    r"0x[0-9a-fA-F]++|\d++": MLIRTokenKind.INTEGER_LIT,
    f"#{_SUFFIX}": MLIRTokenKind.HASH_IDENT,
    f"!{_SUFFIX}": MLIRTokenKind.EXCLAMATION_IDENT,
    rf"\^{_SUFFIX}": MLIRTokenKind.CARET_IDENT,
    rf"@(?:{STRING}|[\w$.]++)": MLIRTokenKind.AT_IDENT,
    r'"[^"\\\n]*+"': MLIRTokenKind.STRING_LIT,
    r"\Z": MLIRTokenKind.EOF,
}
_TOKEN = re.compile(GAP + "(?:" + "|".join(f"({pattern})" for pattern in _KINDS) + ")")
_KIND_OF_GROUP = (None, *_KINDS.values())
# What lies between brackets is taken in the same match, since a constant may hold megabytes of it.
_BRACKET = re.compile(
    rf'(?>(?:[^"/\-<>(){{}}\[\]]++|{STRING}|//[^\n]*+|->|[<>]=|["/\-])*)(?:([<({{\[])|[>)}}\]])'
)
MAX_BRACKETS = 256  # open at once; each level reads those inside it again


class _Span(Span):
    """Not frozen, which makes it quicker to build. As a `_Token`, it holds the text that parsing asks for."""

    __setattr__ = object.__setattr__
    text = ""

    def __init__(self, start: int, end: int, input: Any, text: str) -> None:
        self.start, self.end, self.input, self.text = start, end, input, text  # type: ignore[misc]


class _Token(MLIRToken):
    """Few tokens are asked for their span, so it is made only then."""

    text = ""

    def __init__(self, kind: MLIRTokenKind, start: int, end: int, input: Any, text: str) -> None:
        self.kind, self.start, self.end, self.input, self.text = kind, start, end, input, text

    @property
    def span(self) -> Any:  # type: ignore[override]
        return _Span(self.start, self.end, self.input, self.text)


class Lexer(MLIRLexer):
    def lex(self) -> MLIRToken:
        found = _TOKEN.match(self.input.content, self.pos)
        if found is None:  # a string with escapes, or a stray character
            token = super().lex()
            return _Token(token.kind, token.span.start, token.span.end, self.input, token.text)
        group = found.lastindex or 0
        start, self.pos = found.span(group)
        text = found[group]
        kind = _KIND_OF_GROUP[group] or KIND_BY_PUNCTUATION_SPELLING[text]
        return _Token(kind, start, self.pos, self.input, text)


def bracket_end(text: str, opening: int) -> int | None:
    """The offset after the bracket that closes the one at `opening`."""
    depth, position = 0, opening
    while token := _BRACKET.match(text, position):
        depth, position = depth + (1 if token.lastindex else -1), token.end()
        if depth == 0:
            return position
        if depth > MAX_BRACKETS and not text.startswith("(", opening):  # a location is read only once
            raise RecursionError
    return None
