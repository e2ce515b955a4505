"""Pipelines as text, spelled as for mlir-opt: `a,func.func(b{x=1,2 flag})`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec

_MAX_NESTING = 64
_NAME = re.compile(r"-{0,2}(\w[\w.\-]*+)")
_SEPARATORS = re.compile(r"(?>(?:[\s,]|\\\n)*)")
_SPACE = re.compile(r"\s*+")
_LIST_GOES_ON = re.compile(r"\s*+,\s*+(?=[+-]?\d)")
_ON_ANY_OP = re.compile(r"\W*+(?:pass-pipeline\W+)?any\s*+\(")
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_QUOTES = "\"'"
# What word processors and web pages make of quotes, dashes and spaces.
_TYPOGRAPHY = str.maketrans("“”‘’–—‐‑−\u00a0\ufeff\u200b", "\"\"''-----   ")

Option = tuple[str, str | None]


def parse_pipeline(text: str) -> tuple[PassSpec, ...]:
    """Also takes what people paste from a shell: `--a --b="x=1"` and `--pass-pipeline='…'`."""
    specs = tuple(_Reader(text := text.translate(_TYPOGRAPHY)).passes((), closer=""))
    if _ON_ANY_OP.match(text) and all(spec.anchors[:1] == ("any",) for spec in specs):  # the top module
        return tuple(replace(spec, anchors=spec.anchors[1:]) for spec in specs)
    return specs


def format_pipeline(specs: Iterable[PassSpec], anchored: bool = False) -> str:
    specs = list(specs)
    text, outermost = _format_nested(specs, 0), {spec.anchors[:1] for spec in specs}
    # These would be read as the top module, which is no anchor.
    anchored |= outermost == {("any",)} or ("builtin.module",) in outermost
    return f"builtin.module({text})" if anchored else text


def _format_nested(specs: list[PassSpec], depth: int) -> str:
    parts: list[str] = []
    for anchor, group in groupby(specs, key=lambda spec: spec.anchors[depth : depth + 1]):
        members = list(group)
        parts += [f"{anchor[0]}({_format_nested(members, depth + 1)})"] if anchor else map(str, members)
    return ",".join(parts)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.depth = text, 0, 0

    def passes(self, anchors: tuple[str, ...], closer: str) -> list[PassSpec]:
        opened_at, specs = self.at - 1, []
        self.depth += 1
        if self.depth > _MAX_NESTING:
            raise self._error(f"it is nested more than {_MAX_NESTING} deep")
        while self._skip(_SEPARATORS) != closer:
            if self.at == len(self.text):
                raise self._unclosed(opened_at)
            specs += self._element(anchors, is_outermost=closer != ")")
        self.at += len(closer)
        self.depth -= 1
        return specs

    def _element(self, anchors: tuple[str, ...], is_outermost: bool) -> list[PassSpec]:
        if (quote := self.text[self.at]) in _QUOTES:
            self.at += 1
            return self.passes(anchors, quote)
        name = self._name("the name of a pass")
        follower = self._skip(_SPACE)
        if follower not in ("(", "{", "="):
            return [PassSpec(name, (), anchors)]
        self.at += 1
        if follower == "(":
            is_top_module = is_outermost and name == "builtin.module"
            return self.passes(anchors if is_top_module else (*anchors, name), ")")
        if follower == "{":
            return [PassSpec(name, self._options("}"), anchors)]
        if name == "pass-pipeline":
            return []  # its value is read as the next element
        if (quote := self.text[self.at : self.at + 1]) and quote in _QUOTES:
            self.at += 1
            return [PassSpec(name, self._options(quote), anchors)]
        return [PassSpec(name, (self._option(""),), anchors)]

    def _options(self, closer: str) -> tuple[Option, ...]:
        opened_at, options = self.at - 1, []
        while self._skip(_SEPARATORS) != closer:
            if self.at == len(self.text):
                raise self._unclosed(opened_at)
            options.append(self._option(closer))
        self.at += 1
        return tuple(options)

    def _option(self, closer: str) -> Option:
        key, key_end = self._name("the name of an option"), self.at
        if self._skip(_SPACE) != "=":
            self.at = key_end
            return key, None
        self.at += 1
        if self.at > key_end + 1:  # `key = value`; but in `key= other=1` the value is empty
            self._skip(_SPACE)
        value = self._value(closer)
        while more := _LIST_GOES_ON.match(self.text, self.at - value.endswith(",")):
            self.at = more.end()
            value = f"{value.removesuffix(',')},{self._value(closer)}"
        return key, value

    def _value(self, closer: str) -> str:
        text, start = self.text, self.at
        opened: list[int] = []
        while self.at < len(text):
            character = text[self.at]
            if not opened and (character.isspace() or character == closer):
                break
            if character in _QUOTES:
                end = text.find(character, self.at + 1)
                if end < 0:
                    raise self._unclosed(self.at)
                self.at = end
            elif character in _CLOSERS:
                opened.append(self.at)
            elif opened and character == _CLOSERS[text[opened[-1]]]:
                opened.pop()
            elif character in _CLOSERS.values():
                raise self._error(f"this '{character}' closes nothing")
            self.at += 1
        if opened:
            raise self._unclosed(opened[-1])
        return text[start : self.at]

    def _name(self, expected: str) -> str:
        found = _NAME.match(self.text, self.at)
        if not found:
            seen = repr(self.text[self.at]) if self.at < len(self.text) else "the end"
            raise self._error(f"expected {expected}, found {seen}")
        self.at = found.end()
        return found[1]

    def _skip(self, pattern: re.Pattern[str]) -> str:
        """Moves past the pattern and gives the next character, or nothing at the end."""
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return self.text[self.at : self.at + 1]

    def _unclosed(self, offset: int) -> InputError:
        self.at = offset
        return self._error(f"this {self.text[offset]!r} is never closed")

    def _error(self, message: str) -> InputError:
        return InputError(message, 1, self.at + 1, "<pipeline>")
