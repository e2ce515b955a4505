"""`drop-equivalent-buffer-results`."""

from dataclasses import dataclass

from xdsl.ir import Operation, OpResult, SSAValue

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import drop_operands, drop_results, redirect
from irlens.core.ir.folding.shapes import can_cast, new_cast
from irlens.core.ir.types import is_buffer
from irlens.passes.base import Notes, Pass, option
from irlens.passes.deallocation.functions import Function, Functions
from irlens.passes.deallocation.joins import Join, Receiver, joins_of

_VARIES = -1


@dataclass(frozen=True, kw_only=True)
class DropEquivalentBufferResults(Pass):
    """Removes the results of a function that are always one of its buffer arguments."""

    modify_public_functions: bool = option(True, help="Also change public functions, unlike mlir-opt 22")

    def run(self, program: Program, notes: Notes) -> None:
        functions = Functions(program.module)
        for function, equal in _Equivalences(functions).found.items():
            if not equal:
                continue
            if function.is_referenced:
                notes.decline(
                    function.op, f"@{function.name} keeps its results: it is used otherwise than in calls"
                )
            elif function.is_private or self.modify_public_functions:
                _drop(function, equal)
            else:
                cause = "it is public, and modify-public-functions is off"
                notes.decline(function.op, f"@{function.name} keeps its results: {cause}")


class _Equivalences:
    """`found` has the argument that each result is. A recursive call is trusted until it is disproved."""

    def __init__(self, functions: Functions) -> None:
        self._callees = functions.callee
        self._joins: dict[Receiver, Join] = {
            receiver: join
            for function in functions.callees_first
            for op in function.op.walk()
            if op.regions
            for join in joins_of(op)
            for receiver in join.receivers
        }
        self._known: dict[tuple[Function, int], int] = {}
        while sum(map(self._update, functions.callees_first)):
            pass
        self.found: dict[Function, dict[int, int]] = {function: {} for function in functions.callees_first}
        for (function, result), argument in self._known.items():
            if argument != _VARIES and _fits(function.op.args[argument], function, result):
                self.found[function][result] = argument

    def _update(self, function: Function) -> bool:
        changed = False
        for number, type in enumerate(function.result_types):
            if is_buffer(type) and self._known.get((function, number)) != _VARIES:
                sources = self._sources(function, [end.operands[number] for end in function.returns])
                if sources:
                    argument = sources.pop() if len(sources) == 1 else _VARIES
                    changed |= self._known.get((function, number)) != argument
                    self._known[function, number] = argument
        return changed

    def _sources(self, function: Function, work: list[SSAValue]) -> set[int]:
        sources, seen = set[int](), set[SSAValue]()
        while work:
            if (value := work.pop()) in seen:
                continue
            seen.add(value)
            owner = value.owner
            if owner is function.op.body.first_block:
                sources.add(function.op.args.index(value))
            elif join := self._joins.get(owner):
                number = list(join.received(owner)).index(value)
                work += (join.sent(sender)[number] for sender in join.senders)
            elif isinstance(value, OpResult) and value.op in self._callees:
                argument = self._known.get((self._callees[value.op], value.index))
                if argument == _VARIES:
                    return {_VARIES}
                work += [] if argument is None else [value.op.operands[argument]]
            elif isinstance(owner, Operation) and owner.name in ("memref.cast", "arith.select"):
                work += (operand for operand in owner.operands if is_buffer(operand.type))
            else:
                return {_VARIES}
        return sources


def _fits(argument: SSAValue, function: Function, result: int) -> bool:
    """Whether one cast leads from the argument to the result."""
    types = argument.type, function.result_types[result]
    return types[0] == types[1] or can_cast(*types) or type(types[0]) is not type(types[1])


def _drop(function: Function, equal: dict[int, int]) -> None:
    for call in function.calls:
        for number, argument in equal.items():
            result, buffer = call.results[number], call.operands[argument]
            if result.first_use and buffer.type != result.type:
                buffer = Builder.before(call).add(new_cast(buffer, result.type)).results[0]
            redirect(result, buffer)
        drop_results(call, equal)
    for end in function.returns:
        drop_operands(end, equal)
    function.set_results([number for number in range(len(function.result_types)) if number not in equal])
