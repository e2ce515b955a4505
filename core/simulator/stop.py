"""How an op ends a run, and the limits past which it has to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from irlens.core.records.device import Core
from irlens.core.records.trace import FaultKind


@dataclass(frozen=True, slots=True)
class Limits:
    tensor_bytes: int = 4 * 2**30  # of this computer's memory, for one tensor or buffer
    buffer_bytes: int = 8 * 2**30  # for all live buffers together
    steps: int = 1_000_000_000  # a step is about the work of one scalar op
    turns: int = 20_000_000  # of one loop whose trips are not known when it starts
    events: int = 5_000_000
    call_depth: int = 200


class Stop(Exception):
    """`cause` goes on from "<op> on core (x, y) ", which the run puts before it."""

    def __init__(
        self,
        kind: FaultKind,
        cause: str,
        *,
        cores: Sequence[Core] | None = None,
        buffers: Sequence[int] = (),
        **numbers: int,
    ) -> None:
        super().__init__(cause)
        self.kind, self.cause, self.cores = kind, cause, cores
        self.buffers, self.numbers = tuple(buffers), tuple(numbers.items())


def unsupported(why: str) -> Stop:
    return Stop("unsupported", f"cannot be simulated: {why}")


class Unknown:
    """A value that the run has not computed. Any real use of it stops the run, for this cause."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def refuse(self, *_: object) -> NoReturn:
        raise Stop("unsupported", self._cause)

    __bool__ = __index__ = __float__ = __neg__ = __pos__ = __lt__ = __le__ = __gt__ = __ge__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = refuse


UNKNOWN: Any = Unknown("depends on data, which a run without values does not have")
