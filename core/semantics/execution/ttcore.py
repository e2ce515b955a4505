"""Tenstorrent's core dialect."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation

from irlens.core.simulator.attributes import attribute
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import unsupported
from irlens.core.simulator.tenstorrent.runtime import Runtime


class _Cache:
    """It keeps a handle to each result, so that those stay on the device."""

    def __init__(self, machine: Machine) -> None:
        self._calls = machine.state(Calls)
        self._entries: dict[tuple[int, ...], tuple[Sequence[Any], Sequence[Any]]] = {}

    def results(self, function: Operation, arguments: Sequence[Any]) -> Sequence[Any]:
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
    maker, names = runtime.maker(op), [machine.program.value_name(result) for result in op.results]

    def load(*arguments: Any) -> Any:
        cached = machine.state(_Cache).results(function, arguments)
        results = [runtime.lend(maker, *pair) for pair in zip(names, cached, strict=True)]
        return results[0] if len(results) == 1 else results

    code.call(op, load)
