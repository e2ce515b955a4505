"""Prints attributes and types as mlir-opt does."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any, cast

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Data
from xdsl.printer import Printer

from irlens.core.ir.assembly.affine_syntax import format_map, format_set
from irlens.core.ir.verbatim import TextAttr

MAP_OR_SET = re.compile(r"#(?:map|set)\d*")
_NEVER_ALIASED = (builtin.IntegerAttr, builtin.StringAttr, builtin.IndexType, builtin.UnitAttr)


class Aliases:
    """The user's aliases, and new ones for maps and sets."""

    def __init__(self, known: Mapping[str, Attribute], text: str) -> None:
        usable = ((name, each) for name, each in known.items() if not isinstance(each, _NEVER_ALIASED))
        self.names = {each: name for name, each in reversed(list(usable))}
        self.added: dict[str, str] = {}
        taken = set(MAP_OR_SET.findall(text))
        self._fresh = {stem: _fresh_names(stem, taken) for stem in ("#map", "#set")}

    def add(self, attribute: Attribute, stem: str, definition: str) -> str:
        name = self.names[attribute] = next(self._fresh[stem])
        self.added[name] = definition
        return name


def _fresh_names(stem: str, taken: set[str]) -> Iterator[str]:
    return (name for n in count() if (name := f"{stem}{n or ''}") not in taken)


def spelled(attribute: Attribute) -> str:
    """An attribute or type on its own. Unlike `str`, this gives mlir-opt's spelling."""
    return AttributePrinter({}, None).spell(attribute)


class AttributePrinter(Printer):
    def __init__(self, literals: Mapping[int, tuple[Attribute, str]], aliases: Aliases | None) -> None:
        super().__init__()
        self._literals, self._aliases = literals, aliases
        self.pieces: list[str] = []
        # It holds the attribute, so that its id stays its own.
        self._texts: dict[int, tuple[Attribute, str]] = {}

    def text(self) -> str:
        return "".join(self.pieces)

    def _write(self, content: str) -> None:
        self.pieces.append(content)

    def write(self, *texts: str) -> None:
        self.pieces += texts

    def print_attribute(self, attribute: Attribute) -> None:
        self.pieces.append(self.spell(attribute))

    def spell(self, attribute: Attribute) -> str:
        known = self._texts.get(id(attribute))
        if known is None:
            alias = self._aliases.names.get(attribute) if self._aliases and self._aliases.names else None
            known = self._texts[id(attribute)] = (attribute, alias or self.spell_out(attribute))
        return known[1]

    def spell_all(self, attributes: Iterable[Attribute]) -> str:
        return ", ".join([self.spell(each) for each in attributes])

    def spell_short(self, attribute: Attribute) -> str:
        """Without the `: i64` that MLIR leaves out in arrays and memory spaces."""
        text = self.spell(attribute)
        return text.removesuffix(" : i64") if isinstance(attribute, builtin.IntegerAttr) else text

    def spell_out(self, attribute: Attribute) -> str:
        if literal := self._literals.get(id(attribute)):
            return f"{literal[1]} : {self.spell(cast(Any, attribute).type)}"
        match attribute:
            case TextAttr():
                return attribute.data.text
            case builtin.AffineMapAttr():
                return self._aliased(attribute, "#map", f"affine_map<{format_map(attribute.data)}>")
            case builtin.AffineSetAttr():
                return self._aliased(attribute, "#set", f"affine_set<{format_set(attribute.data)}>")
            case builtin.ArrayAttr():
                return f"[{', '.join(self.spell_short(each) for each in attribute.data)}]"
            case builtin.MemRefType() | builtin.UnrankedMemRefType():
                return self._spell_memref(attribute)
        outer, self.pieces = self.pieces, []
        super().print_attribute(attribute)
        text, self.pieces = self.text(), outer
        return text

    def _aliased(self, attribute: Data[Any], stem: str, definition: str) -> str:
        return self._aliases.add(attribute, stem, definition) if self._aliases else definition

    def _spell_memref(self, type: Any) -> str:
        is_ranked = isinstance(type, builtin.MemRefType)
        sizes = ["?" if size < 0 else str(size) for size in type.get_shape()] if is_ranked else ["*"]
        extras = [type.layout, type.memory_space] if is_ranked else [type.memory_space]
        written = (f", {self.spell_short(each)}" for each in extras if not isinstance(each, builtin.NoneAttr))
        return f"memref<{'x'.join([*sizes, self.spell(type.element_type)])}{''.join(written)}>"
