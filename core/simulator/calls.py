"""Functions and other symbols, each prepared when it is first needed."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation

from irlens.core.ir.attributes import string_of
from irlens.core.ir.semantics.nesting import ancestors, children
from irlens.core.simulator.code import Code, Function, as_tuple, leaves_region
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import Stop, unsupported


class Calls:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._functions: dict[Operation, Function] = {}
        self._symbols: dict[Operation, dict[str, Operation]] = {}
        self._depth = 0

    def symbol(self, user: Operation, reference: SymbolRefAttr) -> Operation:
        """The op that a symbol reference names, looked up from the user outwards."""
        path = [reference.root_reference.data, *(each.data for each in reference.nested_references)]
        scope = next((each for each in ancestors(user) if path[0] in self._symbols_in(each)), None)
        for name in path:
            scope = self._symbols_in(scope).get(name) if scope else None
        if scope is None:
            raise unsupported(f"{reference} is not defined")
        return scope

    def call(self, function: Operation, *arguments: Any) -> tuple[Any, ...]:
        limit = self._machine.limits.call_depth
        if self._depth >= limit:
            raise Stop("limit", f"goes past the limit of {limit} nested calls", limit=limit)
        if function not in self._functions:
            self._functions[function] = self._prepare(function)
        self._depth += 1
        try:
            results: tuple[Any, ...] = self._functions[function](*arguments)
        finally:
            self._depth -= 1
        return results

    def _prepare(self, function: Operation) -> Function:
        code, body = Code(self._machine, function), function.regions[0]
        results = [code.temporary() for _ in result_types(function)]
        with code.scope(function):
            code.region(body, results)
        code.spend(code.cost)
        code.line(f"return {as_tuple(results)}")
        return code.finish(code.names(body.blocks[0].args))

    def _symbols_in(self, scope: Operation) -> dict[str, Operation]:
        if scope not in self._symbols:
            self._symbols[scope] = {string_of(op, "sym_name"): op for op in children(scope)}
        return self._symbols[scope]


def result_types(function: Operation) -> Sequence[Attribute]:
    """Read from a return, since a function of an unknown dialect has no signature to ask."""
    ends = [block.last_op for block in function.regions[0].blocks]
    return next((end.operand_types for end in ends if end and leaves_region(end)), ())


def has_body(function: Operation) -> bool:
    return bool(function.regions and function.regions[0].blocks and function.regions[0].blocks[0].ops)
