"""The table of kernels, and what a kernel may ask about its op."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation

from irlens.core.ir.attributes import attribute, numbers_of
from irlens.core.ir.verbatim import TextAttr
from irlens.core.simulator.elements import Array
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import unsupported
from irlens.core.simulator.weights import constant_value
from irlens.core.support.op_table import Registry

Kernel = Callable[..., Any]  # of a `Call` and the input arrays; it gives an array, or one for each result
KERNELS = Registry[Kernel]()  # by the op's name without its dialect
kernel = KERNELS.register


def kernel_for(name: str) -> Kernel | None:
    return KERNELS.get(name.partition(".")[2])


@dataclass(frozen=True, slots=True)
class Call:
    op: Operation
    name: str
    shape: tuple[int, ...]  # of the first result, or of the operand that it changes
    machine: Machine
    text_of: Callable[[Attribute], str]

    @property
    def is_ttnn(self) -> bool:
        return self.name.startswith("ttnn.")

    @property
    def texts(self) -> dict[str, str]:
        """All its attributes."""
        return {key: self.text(key) for key in (*self.op.properties, *self.op.attributes)}

    def has(self, key: str) -> bool:
        return attribute(self.op, key) is not None

    def text(self, key: str) -> str:
        found = attribute(self.op, key)
        return "" if found is None else self.text_of(found)

    def value(self, key: str, default: float | None = None) -> Any:
        """A number, a flag or a constant tensor."""
        found = attribute(self.op, key)
        if found is None and default is None:
            raise unsupported(f"it has no '{key}'")
        if isinstance(found, builtin.IntegerAttr):
            return found.value.data
        return default if found is None else constant_value(self.machine, found)

    def integers(self, key: str, default: Sequence[int] | None = None) -> list[int]:
        """One integer, or a list of them in any spelling."""
        found = attribute(self.op, key)
        if found is None:
            if default is None:
                raise unsupported(f"it has no '{key}'")
            return list(default)
        if isinstance(found, TextAttr):
            return [int(each) for each in re.findall(r"-?\d+", self.text(key).partition("<")[2])]
        return [int(each) for each in np.ravel(numbers_of(self.op, key))]

    def optional_inputs(self, given: Sequence[Array], count: int, required: int = 1) -> list[Array | None]:
        """Those after the required ones, with None for each that is left out."""
        sizes = self.integers("operandSegmentSizes", [])[required:] or [1] * len(given)
        rest = iter(given)
        return [next(rest, None) if size else None for size in (*sizes, *[0] * count)[:count]]
