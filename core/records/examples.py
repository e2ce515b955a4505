"""The examples that ship with irlens: `resources/examples/*.mlir`, each described by its first lines."""

import re
from dataclasses import dataclass
from importlib.resources import files

from irlens.core.records.source import InputError
from irlens.core.support.phrasing import suggestion

_FILE_NAME = re.compile(r"\d+-(.+)\.mlir")  # the number gives the order
_FIELD = re.compile(r"^// (Title|Summary|Pipeline|View|Step|Select): (.*(?:\n//   .*)*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    title: str
    summary: str
    text: str
    pipeline: str
    view: str  # the one to show first
    step: int | None  # the one to show first; None for the last
    selected: str  # the name of an op to select there, if any


def examples() -> list[Example]:
    found = []
    for entry in sorted((files("irlens.resources") / "examples").iterdir(), key=lambda entry: entry.name):
        if named := _FILE_NAME.fullmatch(entry.name):
            found.append(_read(named[1], entry.read_text(encoding="utf-8")))
    return found


def example(name: str) -> Example:
    known = {each.name: each for each in examples()}
    if name not in known:
        hint = suggestion(name, known) or f"; there are {', '.join(known)}"
        raise InputError(f"there is no example '{name}'{hint}")
    return known[name]


def _read(name: str, text: str) -> Example:
    fields = {key: value.split("\n//   ") for key, value in _FIELD.findall(text)}
    return Example(
        name,
        title=" ".join(fields["Title"]),
        summary=" ".join(fields["Summary"]),
        text=text,
        pipeline="".join(fields.get("Pipeline", [])),
        view=fields["View"][0],
        step=int(fields["Step"][0]) if "Step" in fields else None,
        selected=fields.get("Select", [""])[0],
    )
