"""An xDSL module together with what ties it to the text that it was loaded from or printed as."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.reading.outline import Outline
from irlens.core.reading.resources import resource_spans
from irlens.core.reading.tokens import COMMENT, STRING
from irlens.core.reading.weights import Weights
from irlens.core.records.source import InputError, Site

_ALIGNMENT_BYTES = 4  # before the elements of a blob
_IREE_NAME = re.compile(r"(?<![\w.%@])(?:hal|flow|stream|util|iree_\w++)\.[a-z]")


@dataclass(eq=False, repr=False)
class Source:
    """What the parser notes about the text, so that the printer can keep its spelling."""

    text: str  # with stand-ins for its long literals, as the outline and opaque ops have it
    weights: Weights
    ops: dict[int, Operation] = field(default_factory=dict)  # by index in the outline
    names: dict[SSAValue, str] = field(default_factory=dict)
    aliases: dict[str, Attribute] = field(default_factory=dict)
    literals: dict[int, tuple[Attribute, str]] = field(default_factory=dict)  # by the attribute's id
    generic: set[str] = field(default_factory=set)  # ops that are only safe to print in generic form
    # How the text writes a property, by op and property: empty if in the dictionary, as MLIR 22 does.
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)
    is_printed: bool = False  # the text is the printer's own, so printing the module would give it again

    @cached_property
    def may_be_newer(self) -> bool:
        """Whether the text may be for a version after MLIR 22. IREE follows MLIR's main branch."""
        is_worth_a_search = any(word in self.text for word in ("hal.", "flow.", "stream.", "util.", "iree_"))
        return bool(is_worth_a_search and _IREE_NAME.search(self.text)) or any(self.spellings.values())


class Program:
    def __init__(self, module: ModuleOp, context: Context, outline: Outline, source: Source) -> None:
        self.module, self.context, self.outline, self.source = module, context, outline, source
        self._indices = {op: index for index, op in source.ops.items()}

    @property
    def text(self) -> str:
        """As it was before the pass at work."""
        return self.source.weights.restored(self.outline.text)

    def site(self, op: Operation) -> Site | None:
        """None for an op that is not in the text: a new one, an implicit terminator, a hidden payload."""
        index = self._indices.get(op)
        return None if index is None else self.outline.site(self.outline.ops[index])

    def op_at(self, index: int) -> Operation | None:
        """The op with that index in the outline, unless it was left out by `load(text, function)`."""
        return self.source.ops.get(index)

    def value_name(self, value: SSAValue) -> str:
        """As written, such as `%fill` or `%0#1`."""
        return self.source.names.get(value) or f"%{value.name_hint or '?'}"

    def add_alias(self, stem: str, attribute: Attribute) -> str:
        """Has the attribute printed as `stem`, such as `#layout`, with a number if that is taken."""
        for name, known in self.source.aliases.items():
            if known == attribute:
                return name
        mentions = re.findall(rf"{STRING}|{COMMENT}|({re.escape(stem)}\d*)(?![\w$])", self.outline.text)
        taken = {*self.source.aliases, *mentions}
        name = next(name for n in count() if (name := f"{stem}{n or ''}") not in taken)
        self.source.aliases[name] = attribute
        return name

    def resource(self, handle: str) -> memoryview | None:
        """The elements of `dense_resource<handle>`, if the text has them."""
        start, end = self._resources.get(handle, (0, 0))
        try:
            data = memoryview(self.source.weights.hex_bytes(self.outline.text[start:end] or "0x"))
        except ValueError:
            message = f"the resource '{handle}' is not a string of hexadecimal bytes"
            raise InputError(message, *self.outline.position(start)) from None
        return data[_ALIGNMENT_BYTES:] or None

    @cached_property
    def _resources(self) -> dict[str, tuple[int, int]]:
        return resource_spans(self.outline)
