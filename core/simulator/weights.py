"""The constants of a run. One whose elements are not in the text gets a seeded stand-in."""

import re
import zlib
from collections.abc import Hashable
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DenseResourceAttr
from xdsl.ir import Attribute

from irlens.core.ir.semantics.domains import ANY, Domain, domains
from irlens.core.ir.verbatim import TextAttr
from irlens.core.records.stand_ins import StandIn
from irlens.core.simulator.elements import Array, Element, element_of, fixed_shape, read_constant
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.random_values import narrowed, random_weights
from irlens.core.simulator.stop import Stop, unsupported
from irlens.core.support.rounding import ceil_div

_PARAMETER = re.compile(r'#\w+\.parameter\.named<(?:"[^"]*"::)?"([^"]*)"')


def parameter_name(attribute: Attribute) -> str | None:
    """That of a weight which IREE reads from an archive at run time."""
    found = _PARAMETER.match(attribute.data.meaning) if isinstance(attribute, TextAttr) else None
    return found[1] if found else None


def constant_value(machine: Machine, attribute: Attribute, type_: Attribute | None = None) -> Any:
    """A scalar, or a read-only array. `type_` is for an attribute that is kept as text."""
    if isinstance(attribute, DenseResourceAttr):
        return machine.state(Weights).read(attribute, attribute.resource_handle.data, attribute.type)
    if type_ is not None and (name := parameter_name(attribute)):
        return machine.state(Weights).read(attribute, name, type_)
    return read_constant(attribute, machine.program)


class Weights:
    """A stand-in follows from the seed, its name and its type alone, so that each step gets the same one."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.seed = 0
        self.stand_ins: dict[StandIn, Array] = {}
        self._bytes = 0

    @cached_property
    def domains(self) -> dict[Hashable, Domain]:
        return domains(self._machine.program.module)

    def read(self, attribute: Attribute, name: str, type_: Attribute) -> Array:
        element, shape = element_of(type_), fixed_shape(type_) or ()
        if not self._machine.values:
            return element.blank(shape)
        data = self._machine.program.resource(name)
        if data is not None:
            return np.broadcast_to(_unpacked(data, element, prod(shape), name).reshape(shape), shape)
        domain = narrowed(element, self.domains.get(attribute, ANY))
        sizes = tuple(size for size in shape if size != 1)
        dtype = element.name if element.is_float else f"i{element.bits}"
        key = StandIn(name, sizes, dtype, domain.below, domain.positive and len(sizes) > 1)
        if key not in self.stand_ins:
            self._spend(shape, element)
            seed = self.seed, zlib.crc32(name.encode()), *sizes
            self.stand_ins[key] = random_weights(element, sizes, seed, domain)
        return np.broadcast_to(self.stand_ins[key].view(element.dtype).reshape(shape), shape)

    def _spend(self, shape: tuple[int, ...], element: Element) -> None:
        self._machine.check_size(shape, element)
        self._bytes += prod(shape) * element.bytes
        if self._bytes > (limit := self._machine.limits.buffer_bytes):
            cause = f"takes the stand-ins for weights past the limit of {limit:,} bytes"
            raise Stop("limit", f"{cause}; a run without values has no such limit", limit=limit)


def _unpacked(data: memoryview, element: Element, count: int, name: str) -> Array:
    """An integer takes whole bytes in a blob, of which only its own bits count."""
    size = ceil_div(element.bits, 8)
    if len(data) != size * count:
        raise unsupported(
            f"the resource '{name}' has {len(data):,} bytes, and its type needs {size * count:,}"
        )
    if element.is_native:
        return np.frombuffer(data, element.dtype)
    if size in (1, 2, 4, 8):
        return element.wrap(np.frombuffer(data, f"<u{size}"))
    numbers = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    return element.wrap(np.array(numbers, object))
