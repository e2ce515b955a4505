"""Custom syntax from a template that looks like the printed op.

    " $memref[$indices]{} : @memref"

`$name` is an operand, a property or a region; `$name:kind` spells it with a directive. `@name` is the type of
an operand or result. Operands may be given by position, and the first result as `r`. `{}` is the dictionary
of other attributes. `(?…?)` is left out when its first `$` or `@` is empty or has its default value.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import IndexType
from xdsl.ir import Attribute, Operation, Region
from xdsl.irdl import OpDef, OptionalDef, VariadicDef

from irlens.core.ir.assembly.directives import DIRECTIVES, Directive, Draft, stripped
from irlens.core.ir.assembly.op_printer import OpPrinter, is_default
from irlens.core.ir.assembly.syntax import InvalidOp, assemble
from irlens.core.ir.verbatim import TextType, differ

if TYPE_CHECKING:
    from irlens.core.ir.assembly.parser import OpParser

# Where an unwritten type comes from: a fixed type, another's type, or a function of another's type.
Rule = Attribute | str | tuple[str, Callable[[Any], Attribute | None]] | None
INDEX = IndexType()
_PART = re.compile(r"\(\?|\?\)|\{\}|[$@]\w+(?::[\w#.]+)?|\s+|->|\w+|.")


@dataclass
class _Part:
    kind: str  # text, rest, group, operand, type, region or directive
    text: str = ""  # the name, if it has one
    is_many: bool = False
    is_optional: bool = False
    directive: Directive | None = None
    inner: list[_Part] = field(default_factory=list)


class Format:
    """`types` gives the types that the template does not show, with `*` for all others; else `index`."""

    def __init__(
        self, template: str, types: Mapping[str, Rule] | None = None, **directives: Directive
    ) -> None:
        self._template, self._types, self._directives = template, types or {}, directives
        self._by_class: dict[type, _Compiled] = {}

    def _compiled(self, kind: Any) -> _Compiled:
        if kind not in self._by_class:
            self._by_class[kind] = _Compiled(
                kind.get_irdl_definition(), self._template, self._types, self._directives
            )
        return self._by_class[kind]

    def parse(self, parser: OpParser, kind: Any) -> Operation:
        compiled, draft = self._compiled(kind), Draft(kind)
        _parse_parts(parser, compiled.parts, draft)
        return compiled.build(parser, kind, draft)

    def print(self, printer: OpPrinter, op: Operation) -> None:
        compiled = self._compiled(type(op))
        _print_parts(printer, compiled.parts, op, compiled.shown)

    def check(self, op: Operation) -> None:
        for name, rule in self._compiled(type(op)).rules.items():
            for value in _values(op, name):
                expected = _apply(rule, lambda source: _values(op, source)[0].type)
                if expected is not None and differ(value.type, expected):
                    raise InvalidOp(op, f"has {value.type} for its {name}, but {expected} is expected")


class _Compiled:
    """A template resolved against one op's definition."""

    def __init__(
        self, definition: OpDef, template: str, types: Mapping[str, Rule], directives: Mapping[str, Directive]
    ) -> None:
        self.operands, self.results = dict(definition.operands), dict(definition.results)
        self.regions = [name for name, _ in definition.regions]
        self._names = {str(n): name for n, name in enumerate(self.operands)}
        self._names |= {f"r{n or ''}": name for n, name in enumerate(self.results)}
        self._directives = {**DIRECTIVES, **directives}
        self.shown: set[str] = set()
        self._typed: set[str] = set()
        self.parts = self._compile(iter(_PART.findall(template)))
        given = {self._name(name): self._rule(rule) for name, rule in types.items()}
        untyped = (name for name in (*self.operands, *self.results) if name not in self._typed)
        self.rules = {name: given.get(name, given.get("*", INDEX)) for name in untyped}

    def _name(self, written: str) -> str:
        return self._names.get(written, written)

    def _rule(self, rule: Rule) -> Rule:
        if isinstance(rule, tuple):
            return self._name(rule[0]), rule[1]
        return self._name(rule) if isinstance(rule, str) else rule

    def _compile(self, words: Iterator[str]) -> list[_Part]:
        parts = []
        for word in words:
            if word == "?)":
                break
            if word == "(?":
                parts.append(_Part("group", inner=self._compile(words)))
            elif word[0] in "$@":
                parts.append(self._variable(word))
            else:
                parts.append(_Part("rest" if word == "{}" else "text", word))
        return parts

    def _variable(self, word: str) -> _Part:
        written, _, how = word[1:].partition(":")
        name = self._name(written)
        definition = self.operands.get(name) or self.results.get(name)
        sizes = isinstance(definition, VariadicDef), isinstance(definition, OptionalDef)
        if word[0] == "@":
            self._typed.add(name)
            return _Part("type", name, *sizes)
        if not how and (definition or name in self.regions):
            return _Part("operand" if definition else "region", name, *sizes)
        directive = stripped(how) if how.startswith("#") else self._directives[how or "attribute"]
        self.shown.update((name, f"static_{name}", *directive.shows))
        self._typed.update(map(self._name, directive.types))
        return _Part("directive", name, directive=directive)

    def build(self, parser: OpParser, kind: Any, draft: Draft) -> Operation:
        types = {self._name(name): each for name, each in draft.types.items()}

        def types_of(name: str, count: int) -> list[Any]:
            if name in types:
                return types[name]
            rule = self.rules.get(name)
            return [_apply(rule, lambda source: types_of(source, 1)[0])] * count if count else []

        operands = []
        for name in self.operands:
            written = draft.operands.get(name, [])
            given = types_of(name, len(written))
            operands.append(parser.resolve_operands(written, given, parser.pos) if written or given else ())
        results = []
        for name, definition in self.results.items():
            results += types_of(name, 0 if isinstance(definition, VariadicDef) else 1)
        if any(each is None for each in results):
            raise ValueError("the type of its result is not known")
        regions = [draft.regions.get(name) or Region() for name in self.regions]
        return assemble(kind, operands, results, draft.entries, regions)


def _apply(rule: Rule, type_of: Callable[[str], Attribute]) -> Attribute | None:
    if isinstance(rule, tuple):
        source = type_of(rule[0])
        return None if isinstance(source, TextType) else rule[1](source)
    return type_of(rule) if isinstance(rule, str) else rule


@cache
def _fixed_place(kind: Any, name: str) -> tuple[str, int] | None:
    """Where an operand or result is, unless a variadic one comes first."""
    definition = kind.get_irdl_definition()
    for side, entries in (("_operands", definition.operands), ("results", definition.results)):
        names = [each for each, _ in takewhile(lambda x: not isinstance(x[1], VariadicDef), entries)]
        if name in names:
            return side, names.index(name)
    return None


def _values(op: Any, name: str) -> Any:
    if place := _fixed_place(op.__class__, name):
        return (getattr(op, place[0])[place[1]],)
    found = getattr(op, name)
    return () if found is None else (found,) if hasattr(found, "first_use") else found


def _parse_parts(parser: OpParser, parts: list[_Part], draft: Draft) -> None:
    for part in parts:
        kind, name = part.kind, part.text
        if kind == "text":
            if not name.isspace():
                parser.require(name)
        elif kind == "operand":
            draft.operands[name] = _parse_operands(parser, part)
        elif kind == "type":
            if part.is_many and not part.is_optional:
                is_empty = parser.word == ")" or draft.operands.get(name) == []
                draft.types[name] = [] if is_empty else parser.parse_type_list()
            else:
                draft.types[name] = [parser.parse_type()]
        elif kind == "rest":
            # A property that the template spells itself is left to it.
            word = parser.word
            if word != ":" and (word[:1] in "{<" or all(each.text != word for each in parts)):
                draft.entries |= parser.parse_rest(draft.kind)
        elif kind == "region":
            draft.regions[name] = parser.parse_region()
        elif part.directive:
            part.directive.parse(parser, draft, name)
        elif _starts_here(parser, part.inner):
            _parse_parts(parser, part.inner, draft)


def _parse_operands(parser: OpParser, part: _Part) -> list[Any]:
    if part.is_many and not part.is_optional:
        return parser.parse_operand_list()
    return [parser.parse_unresolved_operand()]


def _starts_here(parser: OpParser, parts: list[_Part]) -> bool:
    first = next(part for part in parts if not part.text.isspace())
    if first.directive:
        return parser.word in first.directive.starts
    return parser.word[:1] == "%" if first.kind == "operand" else parser.word == first.text


def _print_parts(printer: OpPrinter, parts: list[_Part], op: Operation, shown: set[str]) -> None:
    for part in parts:
        kind, name = part.kind, part.text
        if kind == "text":
            printer.write(name)
        elif kind == "operand":
            printer.write(printer.name_all(_values(op, name)))
        elif kind == "type":
            printer.write(printer.types_of(_values(op, name)))
        elif kind == "rest":
            printer.print_rest(op, shown)
        elif kind == "region":
            printer.print_region(getattr(op, name))
        elif part.directive:
            part.directive.print(printer, op, name)
        elif _is_present(op, part.inner):
            _print_parts(printer, part.inner, op, shown)


def _is_present(op: Any, parts: list[_Part]) -> bool:
    for anchor in parts:
        if anchor.directive:
            is_set = anchor.text in op.properties and not is_default(op, anchor.text)
            return is_set or any(anchor.directive.shows)
        if anchor.kind != "text":
            return len(_values(op, anchor.text)) > 0
    return True
