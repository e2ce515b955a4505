"""The devices and executables that a module declares, at any stage of IREE's pipeline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation
from xdsl.traits import IsolatedFromAbove, NoTerminator

from irlens.core.ir.assembly.lexer import bracket_end
from irlens.core.ir.attributes import string_of
from irlens.core.ir.opaque import FORM, OpaqueOp, op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import children
from irlens.core.ir.verbatim import TextType
from irlens.core.iree.choices import Choice, read_choices, read_executable_targets
from irlens.core.reading.symbols import bare_symbol, expand_aliases
from irlens.core.reading.tokens import ANY_SYMBOL, STRING

DEVICE, EXECUTABLE = TextType.of("!hal.device"), TextType.of("!hal.executable")
FUNCTION_TRAITS = (IsolatedFromAbove(), NoTerminator())  # a terminator may be an opaque op
_EXECUTABLES = ("hal.executable", "hal.executable.source", "stream.executable", "flow.executable")
_VARIANTS = ("hal.executable.variant", "hal.executable.binary")
_BINARY_FORMAT = re.compile(rf"\bformat\s*=\s*({STRING})")
# Once an initializer finds the device, only this message still says what the global asked for.
_NOT_FOUND = re.compile(r"HAL device `([^`\n]*)` not found or unavailable: (#[\w.]+)(<.*)")


@dataclass(frozen=True, slots=True)
class DeviceGlobal:
    op: Operation
    name: str
    attribute: str  # what it asks for, with aliases spelled out; empty if the module does not say
    choices: tuple[Choice, ...]
    has_initial_value: bool

    @property
    def fallbacks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.choices if each.kind == "fallback"))


@dataclass(frozen=True, slots=True)
class Variant:
    op: Operation
    executable: str
    name: str
    format: str
    condition: Operation | None
    constant_blocks: tuple[Operation, ...]

    @property
    def host_code(self) -> list[Operation]:
        """Its condition and its constant blocks, which run at start-up."""
        return [op for op in (self.condition, *self.constant_blocks) if op]

    @property
    def constant_keys(self) -> list[str]:
        blocks: Any = self.constant_blocks
        return [key.data for block in blocks for key in block.properties.get("keys", ())]


@dataclass(frozen=True, slots=True)
class Executable:
    op: Operation
    name: str
    variants: tuple[Variant, ...]


class Inventory:
    def __init__(self, program: Program) -> None:
        self.program = program
        lowered = [op for op in program.module.ops if op_name(op) == "vm.module"]
        self.is_lowered_to_vm = bool(lowered)
        self.ops = [op for holder in (program.module, *lowered) for op in children(holder)]
        self.symbols = {name: op for op in self.ops if (name := symbol_name(op))}
        self.devices = {name: self._device(name, op) for name, op in self._globals(DEVICE)}
        self.executable_globals = dict(self._globals(EXECUTABLE))
        self.executables = {
            name: Executable(op, name, tuple(self._variants(op)))
            for name, op in self.symbols.items()
            if op_name(op) in _EXECUTABLES
        }
        self.variants = [variant for each in self.executables.values() for variant in each.variants]

    def host_ops(self, *names: str) -> list[Operation]:
        """The ops with these names that are outside executables, in the order of the text."""
        return [op for op, name in self._host_ops if name in names]

    def text_of(self, op: Operation) -> str:
        """What an op says besides its operands and regions, with aliases spelled out."""
        entries = (op.properties | op.attributes).items()
        written = [op.text] if isinstance(op, OpaqueOp) else []
        written += (f"{name} = {each}" for name, each in entries if name != FORM)
        return expand_aliases(self.program.outline, ", ".join(written))

    @cached_property
    def _host_ops(self) -> list[tuple[Operation, str]]:
        tops = (op for op in self.program.module.ops if op_name(op) not in _EXECUTABLES)
        return [(op, op_name(op)) for top in tops for op in top.walk()]

    @cached_property
    def _asked_for(self) -> dict[str, str]:
        asked = {}
        for device, name, rest in _NOT_FOUND.findall(self.program.outline.text):
            rest = rest.replace("\\22", '"')
            asked[device] = name + rest[: bracket_end(rest, 0) or 0]
        return asked

    def _globals(self, type: Attribute) -> Iterator[tuple[str, Operation]]:
        for name, op in self.symbols.items():
            if op_name(op) == "vm.global.ref":
                if f"!vm.ref<{type}>" in self.text_of(op):
                    yield name, op
            elif op.name == "util.global" and op.properties["type"] == type:
                yield name, op

    def _device(self, name: str, op: Operation) -> DeviceGlobal:
        initial = op.properties.get("initial_value")
        if initial is None:
            text = self._asked_for.get(name, "")
        else:
            text = expand_aliases(self.program.outline, str(initial))
        shown = re.sub(r"\s*:\s*!hal\.device$", "", text)
        return DeviceGlobal(op, name, shown, read_choices(text) if text else (), initial is not None)

    def _variants(self, executable: Operation) -> Iterator[Variant]:
        for op in children(executable):
            if op_name(op) in _VARIANTS:
                text = self.text_of(op)
                binary = _BINARY_FORMAT.search(text)
                _, format = (read_executable_targets(text) or [("", binary[1][1:-1] if binary else "")])[0]
                inside = list(children(op))
                condition = next((x for x in inside if op_name(x) == "hal.executable.condition"), None)
                blocks = tuple(x for x in inside if op_name(x) == "hal.executable.constant.block")
                yield Variant(op, symbol_name(executable), symbol_name(op), format, condition, blocks)


def symbol_name(op: Operation) -> str:
    """The symbol that the op defines, or nothing."""
    is_declaration = isinstance(op, OpaqueOp) and op_name(op) in ("vm.global.ref", *_VARIANTS)
    return string_of(op, "sym_name") or (referenced(op) if is_declaration else "")


def referenced(op: Operation, name: str = "") -> str:
    """The outermost symbol in the property `name`, or the first in an opaque op's custom syntax."""
    reference = op.get_attr_or_prop(name)
    if isinstance(reference, SymbolRefAttr):
        return reference.root_reference.data
    found = ANY_SYMBOL.search(op.text + str(reference)) if isinstance(op, OpaqueOp) else None
    return bare_symbol(found[0]) if found else ""


def top_level(op: Operation) -> Operation:
    """The function or initializer that holds the op."""
    while (parent := op.parent_op()) is not None and not op_name(parent).endswith(".module"):
        op = parent
    return op
