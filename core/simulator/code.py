"""Turns ops into one Python function, so that nothing is looked up while loops run.

The source holds only fixed text, generated names and integers. Whatever comes from the user's file
reaches it as a bound object.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from types import TracebackType
from typing import Any

from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.opaque import OpaqueOp, op_name
from irlens.core.ir.types import is_tensor
from irlens.core.reading.traits import traits_of
from irlens.core.simulator.elements import element_of, fixed_shape, is_array, is_scalar
from irlens.core.simulator.endless import TURNS_BETWEEN_LOOKS, Cycle, branch_cycles, look
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.ownership import Uses, shared, writable
from irlens.core.simulator.stop import UNKNOWN, Stop, unsupported
from irlens.core.simulator.unwritten import watch
from irlens.core.support.op_table import OpTable

Emitter = Callable[["Code", Operation], None]
Function = Callable[..., Any]

EXECUTION = OpTable[Emitter]("execute")
# For opaque ops whose operands and results say enough, by the name that the user knows.
OPAQUE_EXECUTION = OpTable[Emitter]("execute")
# By the name of a dialect's type, such as `hal.device`: what the entry function is given for it.
HANDLES = OpTable[Callable[[Machine, str], object]]("execute")
# For ops outside functions, such as globals: run in order before the entry function.
START_UP = OpTable[Callable[[Machine, Operation], None]]("execute")
# Whether a run without values may skip the op, if all its results are arrays.
ONLY_MAKES_VALUES = OpTable[bool]("execute")
# Whether the op's result hides which NaN it was given.
QUIETS_NAN = OpTable[bool]("execute")

CALL_STEPS = 50  # an op that calls into NumPy, beside one that is a line of Python
_MOST_BLOCKS = 12  # Python allows 20 nested blocks in a function, and 100 levels of indentation
_MOST_INDENT = 90
_LINE_OPS = "__line_ops__"


class Code:
    """The function being written. `cost` counts the steps of the block being written."""

    def __init__(self, machine: Machine, op: Operation) -> None:
        self.machine = machine
        self.cost = self.loop_depth = 0
        self._op = op
        self._lines: list[tuple[str, Operation]] = []
        self._namespace: dict[str, Any] = {}
        self._names: dict[SSAValue, str] = {}
        self._numbers = count()
        self._indent, self._function_indent = 1, 0
        self._uses = Uses()

    def temporary(self) -> str:
        return f"t{next(self._numbers)}"

    def bind(self, thing: object) -> str:
        name = f"k{next(self._numbers)}"
        self._namespace[name] = thing
        return name

    def name(self, value: SSAValue | int) -> str:
        if isinstance(value, int):
            return f"({value:d})"
        if value not in self._names:
            self._names[value] = f"v{next(self._numbers)}"
        return self._names[value]

    def names(self, values: Iterable[SSAValue | int]) -> list[str]:
        return [self.name(value) for value in values]

    def tuple_of(self, values: Iterable[SSAValue | int]) -> str:
        return as_tuple(self.names(values))

    def kept(self, op: Operation, values: Iterable[SSAValue]) -> list[str]:
        """Operands that live on under another name."""
        return [
            f"{self.bind(shared)}({self.name(value)})"
            if is_tensor(value.type) and not self._uses.is_last(op, value)
            else self.name(value)
            for value in values
        ]

    def overwritten(self, op: Operation, value: SSAValue) -> str:
        """A tensor operand as an array to write into: itself where nobody could tell, else a copy."""
        if self._uses.is_last(op, value):
            return f"{self.bind(writable)}({self.name(value)})"
        return f"{self.name(value)}.copy()"

    def line(self, text: str, op: Operation | None = None) -> None:
        """A fault in it is that of `op`, else of the op being written."""
        self._lines.append((" " * self._indent + text, op or self._op))

    def assign(self, targets: Sequence[str], sources: Sequence[str]) -> None:
        if len(targets) != len(sources):
            raise unsupported(f"it passes on {len(sources)} values where {len(targets)} are expected")
        if targets:
            self.line(f"{', '.join(targets)} = {', '.join(sources)}")

    def call(self, op: Operation, function: Function, arguments: Sequence[str] | None = None) -> None:
        """Sets the op's results to what the function returns: one value, or a sequence of several.

        By default it is given the operands, and may return them or views of them.
        """
        given = self.kept(op, op.operands) if arguments is None else arguments
        targets = f"{', '.join(self.names(op.results))} = " if op.results else ""
        self.line(f"{targets}{self.bind(function)}({', '.join(given)})")
        self.cost += CALL_STEPS

    def call_for_all(self, op: Operation, function: Function, arguments: Sequence[str]) -> None:
        """As `call`, for a function that returns a sequence however many results there are."""
        self.line(f"{self.tuple_of(op.results)} = {self.bind(function)}({', '.join(arguments)})")
        self.cost += CALL_STEPS

    def spend(self, steps: int) -> None:
        self.line(f"{self.bind(self.machine.spend)}({steps:d})")

    @contextmanager
    def under(self, header: str) -> Iterator[None]:
        if self._indent >= _MOST_INDENT:
            raise Stop("limit", f"is nested past the limit of {_MOST_INDENT} levels")
        self.line(header)
        self._indent += 1
        first = len(self._lines)
        try:
            yield
            if len(self._lines) == first:
                self.line("pass")
        finally:
            self._indent -= 1

    @contextmanager
    def until_break(self, cycles: Iterable[Cycle], region: Region | None = None) -> Iterator[None]:
        """A loop that cannot pay for its steps ahead, so it is stopped when it is or seems to be endless.

        `region` is given where the loop goes through that region's blocks.
        """
        turns, cycles = self.machine.limits.turns, list(cycles)
        turn, seen = self.temporary(), self.temporary()
        if cycles:
            unset = [value for cycle in cycles for value in cycle.state] if region else []
            self.line(" = ".join([seen, *self.names(unset), "None"]))
        with self.under(f"for {turn} in range({turns:d}):"):
            for cycle in cycles:
                is_due, state = f"not {turn} % {TURNS_BETWEEN_LOOKS:d}", self.names(cycle.state)
                if region:
                    numbers = self.bind(frozenset(map(region.get_block_index, cycle.blocks)))
                    is_due += f" and {self.place_in(region)} in {numbers}"
                    state.append(self.place_in(region))
                self.line(
                    f"if {is_due}: {seen} = {self.bind(look)}{as_tuple([seen, turn, *state])}", cycle.op
                )
            yield
        endless = Stop("limit", f"is still looping at the limit of {turns:,} turns", limit=turns)
        self.line(f"else: raise {self.bind(endless)}")

    @contextmanager
    def scope(self, op: Operation) -> Iterator[None]:
        """Frees, at its end, what was allocated on the stack inside."""
        if not any(traits_of(inner.name).storage == "stack" for inner in op.walk()):
            yield
            return
        depth, machine = self.temporary(), self.bind(self.machine)
        self.line(f"{depth} = len({machine}.stack)")
        yield
        self.line(f"{machine}.unwind({depth}, {self.machine.origin(op):d})")

    def block(self, block: Block) -> Operation:
        """Writes all but the terminator, and gives that."""
        *ops, terminator = block.ops
        dying = _last_users(block)
        for op in ops:
            self.op(op)
            if op in dying:
                self.line(" = ".join([*self.names(dying[op]), "None"]))
        return terminator

    def region(self, region: Region, targets: Sequence[str]) -> None:
        """Runs a region whose arguments are set, and assigns what it yields."""
        if len(region.blocks) == 1 and leaves_region(region.block.last_op):
            end = self.block(region.block)
            self.assign(targets, self.kept(end, end.operands))
            return
        place, outer_cost = self.place_in(region), self.cost
        self.line(f"{place} = 0")
        with self.until_break(branch_cycles(region), region):
            for number, block in enumerate(region.blocks):
                with self.under(f"if {place} == {number:d}:"):
                    self.cost = len(region.blocks)
                    end = self.block(block)
                    self.spend(self.cost)
                    if end.successors:
                        self.op(end)
                    elif not leaves_region(end):
                        self.op(end)
                        self.line(f"raise {self.bind(unsupported('a block ends without a terminator'))}")
                    else:
                        self.assign(targets, self.kept(end, end.operands))
                        self.line("break")
        self.cost = outer_cost

    def place_in(self, region: Region) -> str:
        """The variable that holds the number of the region's next block."""
        return f"b{id(region):d}"

    def function(self, block: Block) -> str:
        """Defines a block as a local function of its arguments that returns a tuple, and gives its name."""
        name = self.temporary()
        with self._defining(name, self.names(block.args)):
            end = self.block(block)
            self.line(f"return {as_tuple(self.kept(end, end.operands))}")
        return name

    def op(self, op: Operation) -> None:
        """An op that cannot be prepared stops the run only if it is reached."""
        outer, first, loop_depth = self._op, len(self._lines), self.loop_depth
        self._op = op
        self.cost += 1
        try:
            if op.regions and self._indent - self._function_indent >= _MOST_BLOCKS:
                self._in_own_function(op)
            else:
                self._emit(op)
        except (Stop, ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
            del self._lines[first:]
            self.line(f"raise {self.bind(error)}")
        self._op, self.loop_depth = outer, loop_depth

    def finish(self, parameters: Sequence[str]) -> Function:
        self._namespace[_LINE_OPS] = [self._op, self._op, *(op for _, op in self._lines)]
        source = "\n".join(
            [f"def run({', '.join(parameters)}):", *(text for text, _ in self._lines), " pass"]
        )
        try:
            exec(compile(source, "<simulated>", "exec"), self._namespace)
        except SyntaxError:
            raise Stop("limit", "holds an expression or a region that is nested too deeply") from None
        function: Function = self._namespace["run"]
        return function

    @contextmanager
    def _defining(self, name: str, parameters: Sequence[str]) -> Iterator[None]:
        outer, self._function_indent = self._function_indent, self._indent
        try:
            with self.under(f"def {name}({', '.join(parameters)}):"):
                yield
        finally:
            self._function_indent = outer

    def _in_own_function(self, op: Operation) -> None:
        name, results = self.temporary(), self.tuple_of(op.results)
        with self._defining(name, []):
            self._emit(op)
            self.line(f"return {results}")
        self.line(f"{results} = {name}()")

    def _emit(self, op: Operation) -> None:
        emitter = OPAQUE_EXECUTION.get(op_name(op)) if isinstance(op, OpaqueOp) else EXECUTION.get(op.name)
        if self.machine.values:
            for result in op.results:
                if emitter and is_array(result.type) and (shape := fixed_shape(result.type)):
                    self.machine.check_size(shape, element_of(result.type))
        elif (emitter is None or _only_makes_arrays(op)) and self.leave_out(op, emitter is None):
            return
        if emitter is None:
            raise unsupported(
                op.reason if isinstance(op, OpaqueOp) else "irlens does not know what it computes"
            )
        if self.machine.values:
            watch(self, op)
        watching = self.machine.observer(op) if self.machine.observer else None
        if watching and watching.before:
            self.line(f"{self.bind(watching.before)}({self.tuple_of(op.operands)})")
        emitter(self, op)
        if watching and watching.after:
            self.line(f"{self.bind(watching.after)}({self.tuple_of(watching.values)})")

    def leave_out(self, op: Operation, is_unknown: bool) -> bool:
        """In a run without values, an op on values alone needs only the types of its results."""
        values = [*op.operands, *op.results]
        if any(not is_array(value.type) and not is_scalar(value.type) for value in values):
            return False
        if is_unknown and (op.regions or op.next_op is None):
            return False
        if any(fixed_shape(result.type) is None for result in op.results):
            return False
        if is_unknown and any(getattr(each.type, "encoding", NoneAttr()) != NoneAttr() for each in values):
            self.machine.report_unknown_memory(
                op, "irlens does not know the op, and its tensors have a layout"
            )
        elif is_unknown:
            self.machine.report(op, "this op is not known; it is taken to use no device memory")
        blanks = [
            element_of(result.type).blank(fixed_shape(result.type) or ())
            if is_array(result.type)
            else UNKNOWN
            for result in op.results
        ]
        self.assign(self.names(op.results), [self.bind(blank) for blank in blanks])
        return True


def as_tuple(expressions: Iterable[str]) -> str:
    return f"({''.join(f'{expression}, ' for expression in expressions)})"


def running_op(traceback: TracebackType | None) -> Operation | None:
    """The innermost op that was running when an exception was raised."""
    op = None
    while traceback:
        if ops := traceback.tb_frame.f_globals.get(_LINE_OPS):
            op = ops[min(traceback.tb_lineno, len(ops) - 1)]
        traceback = traceback.tb_next
    return op


def leaves_region(terminator: Operation | None) -> bool:
    return terminator is not None and op_name(terminator).endswith(("yield", "return"))


def _only_makes_arrays(op: Operation) -> bool:
    return bool(ONLY_MAKES_VALUES.get(op.name) and op.results) and all(map(is_array, op.result_types))


def _last_users(block: Block) -> dict[Operation, list[SSAValue]]:
    """The tensors that can be dropped after each op, so that a long model does not keep them all."""
    positions = {op: place for place, op in enumerate(block.ops)}
    dying: dict[Operation, list[SSAValue]] = {}
    for op in block.ops:
        for result in op.results:
            if is_tensor(result.type):
                users = [block.find_ancestor_op_in_block(use.operation) for use in result.uses]
                if None not in users:
                    last = max(filter(None, users), key=positions.__getitem__, default=op)
                    dying.setdefault(last, []).append(result)
    return dying
