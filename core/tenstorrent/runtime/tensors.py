"""A tensor that has a layout, at run time. One without is a plain array, as in any other dialect."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from irlens.core.records.source import on_line
from irlens.core.records.trace import NO_BUFFER, FaultKind, Origin
from irlens.core.simulator.elements import Array
from irlens.core.simulator.memrefs import Allocation, describe
from irlens.core.simulator.stop import Stop
from irlens.core.tenstorrent.layout import TensorSpec


@dataclass(slots=True, eq=False)
class Storage:
    values: Array | None  # absent in a run without values
    allocation: Allocation | None  # absent on the host
    handles: int = 0
    freed: Origin | None = None


class Handle:
    """What `ttnn.deallocate` gives up. A destination and the result in it have one; a view has its own."""

    __slots__ = ("freed", "origin", "storage")

    def __init__(self, storage: Storage, origin: Origin) -> None:
        self.storage, self.origin = storage, origin
        self.freed: Origin | None = None
        storage.handles += 1


@dataclass(slots=True, eq=False)
class Tensor:
    spec: TensorSpec  # its real state, whatever its type says
    handle: Handle

    @property
    def shape(self) -> tuple[int, ...]:
        return self.spec.shape

    @property
    def buffer(self) -> int:
        allocation = self.handle.storage.allocation
        return allocation.index if allocation else NO_BUFFER

    def check_alive(self) -> None:
        if freed := self.handle.freed or self.handle.storage.freed:
            cause = f"uses {describe(self.handle.origin)} after it was freed"
            raise self.misuse("use after free", cause, freed)

    def read(self) -> Array:
        self.check_alive()
        values = self.handle.storage.values
        if values is None:
            return np.broadcast_to(np.float32("nan"), self.shape)
        return values.reshape(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.read(), dtype, copy=copy)

    def misuse(self, kind: FaultKind, cause: str, freed: Origin) -> Stop:
        cause += on_line(freed.site)
        allocation = self.handle.storage.allocation
        if allocation is None:
            return Stop(kind, cause, cores=())
        address, size = allocation.address, allocation.bytes_per_bank
        cause += f": {size:,} bytes in each bank of {self.spec.place}, at address {address:,}"
        return Stop(kind, cause, cores=(), buffers=[allocation.index], address=address, bytes=size)


Held = Tensor | Array  # any tensor of a run
