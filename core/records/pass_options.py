"""A pass's dataclass fields as options: described for forms, and read from text."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import MISSING, Field, fields
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from irlens.core.records.source import InputError
from irlens.core.records.steps import OptionInfo, PassSpec
from irlens.core.support.phrasing import suggestion

AnyPass = TypeVar("AnyPass")
_Kind = Literal["flag", "integer", "number", "text", "list", "choice"]

_KINDS: dict[object, _Kind] = {bool: "flag", int: "integer", float: "number"}
_EXPECTED: dict[object, str] = {bool: "true or false", int: "a whole number", float: "a number"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")


def option(default: Any = MISSING, *, help: str) -> Any:
    """A field of a pass. Its type hint says how it is parsed and what its form looks like."""
    return dataclasses.field(default=default, metadata={"help": help})


def describe_options(pass_class: type) -> tuple[OptionInfo, ...]:
    return tuple(_describe(name, field, hint) for name, field, hint in _options_of(pass_class))


def configure(pass_class: type[AnyPass], spec: PassSpec) -> AnyPass:
    """The pass with the options of `spec`."""
    known = {name: (field, hint) for name, field, hint in _options_of(pass_class)}
    arguments: dict[str, object] = {}
    for written, value in spec.options:
        name = written.replace("_", "-")
        if name not in known:
            others = f"; it has {', '.join(known)}" if known else "; it has none"
            raise InputError(f"'{spec.name}' has no option '{written}'{suggestion(name, known) or others}")
        field, hint = known[name]
        try:
            arguments[field.name] = _convert(value, hint)
        except ValueError as error:
            raise InputError(f"option '{name}' of '{spec.name}' {error}") from None
    for name, (field, hint) in known.items():
        if field.name not in arguments and _has_no_default(field):
            if NoneType not in _alternatives(hint):
                raise InputError(f"'{spec.name}' needs the option '{name}'")
            arguments[field.name] = None
    return pass_class(**arguments)


def _options_of(pass_class: Any) -> Iterator[tuple[str, Field[Any], Any]]:
    hints = get_type_hints(pass_class)
    for field in fields(pass_class):
        if field.init and field.name != "name":
            yield field.name.replace("_", "-"), field, hints[field.name]


def _has_no_default(field: Field[Any]) -> bool:
    return field.default is MISSING and field.default_factory is MISSING


def _alternatives(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _describe(name: str, field: Field[Any], hint: Any) -> OptionInfo:
    main = next(each for each in _alternatives(hint) if each is not NoneType)
    choices = tuple(map(str, get_args(main))) if get_origin(main) is Literal else ()
    kind: _Kind = "choice" if choices else "list" if get_origin(main) is tuple else _KINDS.get(main, "text")
    required = _has_no_default(field) and NoneType not in _alternatives(hint)
    return OptionInfo(name, kind, _spell(field.default), choices, required, field.metadata.get("help", ""))


def _spell(value: object) -> str:
    if value is MISSING or value is None:
        return ""
    if isinstance(value, tuple):
        return ",".join(map(_spell, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _convert(value: str | None, hint: Any) -> object:
    alternatives = [each for each in _alternatives(hint) if each is not NoneType]
    if value is None:
        if bool in alternatives:
            return True
        raise ValueError("needs a value")
    for alternative in alternatives[:-1]:
        with suppress(ValueError):
            return _convert_to(value, alternative)
    return _convert_to(value, alternatives[-1])


def _convert_to(value: str, hint: Any) -> object:
    if value[:1] + value[-1:] in ("{}", "[]", '""', "''") and value[0] not in value[1:-1]:
        value = value[1:-1]
    if get_origin(hint) is tuple:
        return tuple(_convert(item.strip(), get_args(hint)[0]) for item in _ITEM.findall(value))
    if get_origin(hint) is Literal:
        choices = {str(choice): choice for choice in get_args(hint)}
        if value not in choices:
            raise ValueError(f"is one of {', '.join(choices)}, not '{value}'{suggestion(value, choices)}")
        return choices[value]
    try:
        return _TRUTH[value.lower()] if hint is bool else hint(value)
    except (KeyError, ValueError, TypeError):
        raise ValueError(f"takes {_EXPECTED.get(hint, 'another value')}, not '{value}'") from None
