"""Tenstorrent's core dialect."""

from collections.abc import Sequence

from xdsl.ir import Operation

from irlens.core.ir.attributes import attribute
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import ELEMENTS, Element
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.decoding import decode_type
from irlens.core.tenstorrent.runtime.formats import device_element
from irlens.core.tenstorrent.runtime.runtime import Runtime
from irlens.core.tenstorrent.runtime.tensors import Held


@ELEMENTS.register("ttcore.tile", "tt.tile")
def _tile(text: str) -> Element | None:
    tiles = decode_type(f"tensor<{text}>")
    return device_element(tiles.spec.dtype) if tiles else None


class _Cache:
    """It keeps a handle to each result, so that those stay on the device."""

    def __init__(self, machine: Machine) -> None:
        self._calls = machine.state(Calls)
        self._entries: dict[tuple[int, ...], tuple[Sequence[Held], Sequence[Held]]] = {}

    def results(self, function: Operation, arguments: Sequence[Held]) -> Sequence[Held]:
        key = (id(function), *map(id, arguments))
        if key not in self._entries:  # the arguments are kept, so that their ids stay theirs
            self._entries[key] = arguments, self._calls.call(function, *arguments)
        return self._entries[key][1]


@EXECUTION.register("ttcore.load_cached")
def load_cached(code: Code, op: Operation) -> None:
    machine, reference = code.machine, attribute(op, "callee")
    runtime, function = machine.state(Runtime), machine.state(Calls).symbol(op, reference)
    if not has_body(function):
        raise unsupported(f"{reference} has no body")
    cache, arguments = machine.state(_Cache), code.kept(op, op.operands)
    code.call_for_all(op, lambda *given: runtime.lend(op, cache.results(function, given)), arguments)
