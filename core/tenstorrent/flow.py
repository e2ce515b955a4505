"""Every tensor of a text with its real state, followed from op to op over the outline."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.tokens import COMMENT, STRING
from irlens.core.reading.types import split_list
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.support.collector import collector_paused
from irlens.core.tenstorrent.decoding import TensorType, decode_type
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import (
    CREATIONS,
    DEALLOCATIONS,
    EMPTIES,
    IN_PLACE,
    LAYOUT_OPS,
    TTIR_CAST,
    Move,
    frees_input,
    has_destination,
)
from irlens.core.tenstorrent.state import compute, convert
from irlens.core.tenstorrent.syntax import syntax_of

_BRACES = re.compile(rf"{STRING}|[{{}}]")
_ALIAS = re.compile(rf"{STRING}|{COMMENT}|(#(?!loc)[A-Za-z_][\w$]*+)(?![.<])")
_MENTION = re.compile(r'[#!"\s]tt(?:ir|nn|core)?\.[a-z]')


@dataclass(frozen=True, eq=False, slots=True)
class Tensor:
    value: Value
    typed: TensorType
    real: TensorSpec

    @property
    def has_layout(self) -> bool:
        return bool(self.typed.encoding)


@dataclass(frozen=True, eq=False, slots=True)
class Conversion:
    """A layout op."""

    op: Op
    move: Move
    source: Tensor
    result: Tensor


def mentions_tenstorrent(text: str) -> bool:
    return _MENTION.search(text) is not None


@lru_cache(maxsize=2)
def flow_of(outline: Outline) -> "Flow":
    with collector_paused():
        return Flow(outline)


class Flow:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.values, self.syntax = outline, values_of(outline), syntax_of(outline.text)
        self.tensors: dict[Value, Tensor] = {}  # those that the model covers, in the order of the text
        self.conversions: dict[Op, Conversion] = {}
        for value in self.values.undefined:
            self._add_argument(value)
        for op in outline.ops:
            self._add_results(op)
            for argument in self.values.all_arguments(op) if op.regions else ():
                self._add_argument(argument)

    @cached_property
    def alias_names(self) -> dict[str, None]:
        """Each attribute alias that the text mentions, defined or not, locations aside."""
        return dict.fromkeys(filter(None, _ALIAS.findall(self.outline.text)))

    def inputs(self, op: Op) -> list[Tensor]:
        uses = self.values.operands[op.index]
        return [self.tensors[use.value] for use in uses if use.value in self.tensors]

    def results(self, op: Op) -> list[Tensor]:
        return [self.tensors[value] for value in self.values.results[op.index] if value in self.tensors]

    def producer(self, tensor: Tensor) -> Op | None:
        return None if tensor.value.is_argument else tensor.value.op

    def conversion_to(self, tensor: Tensor) -> Conversion | None:
        """The layout op that makes it."""
        maker = self.producer(tensor)
        return self.conversions.get(maker) if maker else None

    def users(self, tensor: Tensor) -> list[Op]:
        """Once for each use; freeing a tensor is not a use."""
        return [use.op for use in tensor.value.uses if use.op.name not in DEALLOCATIONS]

    def destination(self, op: Op) -> Tensor | None:
        """The operand whose buffer the op's result occupies."""
        inputs, results = self.inputs(op), self.results(op)
        if not inputs or not results or inputs[-1].real.shape != results[0].real.shape:
            return None
        maker = self.producer(inputs[-1])
        is_empty = maker is not None and maker.name in EMPTIES
        may_have_one = op.dialect != "ttnn" or self.syntax.has_destinations
        return inputs[-1] if has_destination(op.name, len(inputs), is_empty and may_have_one) else None

    def is_overwritten(self, tensor: Tensor) -> bool:
        return tensor in self._overwritten

    @cached_property
    def _overwritten(self) -> set[Tensor | None]:
        ops = self.outline.ops
        return {self.destination(op) for op in ops} | {self._spoilt_input(op) for op in ops}

    def _spoilt_input(self, op: Op) -> Tensor | None:
        """The first operand, if the op changes it or frees it."""
        if (op.name not in IN_PLACE and ".conv" not in op.name) or not (inputs := self.inputs(op)):
            return None
        is_freed = frees_input(self.attributes(op).get("conv2d_config", ""), inputs[0].real)
        return inputs[0] if is_freed or op.name in IN_PLACE else None

    def attributes(self, op: Op) -> dict[str, str]:
        """Properties and attributes as text, with aliases spelled out. A unit attribute is empty."""
        text, depth, start, found = self.outline.own_text(op), 0, 0, {}
        for brace in _BRACES.finditer(text):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if brace[0] == "{" and depth == 1:
                start = brace.end()
            elif brace[0] == "}" and depth == 0:
                for entry in split_list(text[start : brace.start()]):
                    key, _, value = entry.partition("=")
                    found[key.strip().strip('"')] = expand_aliases(self.outline, value.strip())
        return found

    def _typed(self, value: Value) -> TensorType | None:
        return decode_type(type_of(self.outline, value) or "")

    def _add_argument(self, value: Value) -> None:
        if typed := self._typed(value):
            self.tensors[value] = Tensor(value, typed, typed.spec)

    def _add_results(self, op: Op) -> None:
        operands = self.values.operands[op.index]
        source = self.tensors.get(operands[0].value) if operands else None
        for value in self.values.results[op.index]:
            if not (typed := self._typed(value)):
                continue
            attributes = self.attributes(op) if op.name in LAYOUT_OPS or op.name in CREATIONS else {}
            if op.name in LAYOUT_OPS and source and (typed.encoding or source.has_layout):
                move, real = convert(op.name, attributes, source.real, typed.spec, self.syntax)
                self.tensors[value] = Tensor(value, typed, real)
                self.conversions[op] = Conversion(op, move, source, self.tensors[value])
            else:
                real = compute(op.name, attributes, source.real if source else None, typed.spec, self.syntax)
                self.tensors[value] = result = Tensor(value, typed, real)
                if op.name == TTIR_CAST and source and _only_casts(source, result):
                    self.conversions[op] = Conversion(op, Move.TYPECAST, source, result)


def _only_casts(source: Tensor, result: Tensor) -> bool:
    """Until it has a layout, a tensor of a type that the device lacks holds more than its dtype here says."""
    is_exact = all(
        each.has_layout or each.typed.element in (each.real.dtype.scalar, "i32") for each in (source, result)
    )
    return is_exact and source.real.with_dtype(result.real.dtype) == result.real
