"""TTIR and TTNN ops, prepared once: which operands they read, where their results go, what they compute."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import prod
from typing import cast

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.types import is_tensor
from irlens.core.records.failures import call_with_operands
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.elements import Array, element_of, fixed_shape
from irlens.core.simulator.ownership import shared
from irlens.core.simulator.stop import UNKNOWN, Stop, unsupported
from irlens.core.support.phrasing import counted, format_shape
from irlens.core.tenstorrent.attributes import Malformed
from irlens.core.tenstorrent.constraints import broken_by_compute, broken_by_move
from irlens.core.tenstorrent.decoding import TensorType
from irlens.core.tenstorrent.decomposition import RULE_SETS, Request, Step, decompose
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import (
    CPU_CALL_MARK,
    CREATIONS,
    DEALLOCATIONS,
    EMPTIES,
    IN_PLACE,
    RESHAPES,
    RULE_ATTRIBUTE,
    Move,
    frees_input,
    has_destination,
    needs_several_chips,
    reshape_is_view,
)
from irlens.core.tenstorrent.runtime.call import Call, kernel_for
from irlens.core.tenstorrent.runtime.formats import device_element, narrowed, stored
from irlens.core.tenstorrent.runtime.runtime import Runtime
from irlens.core.tenstorrent.runtime.tensors import Held, Tensor
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.state import compute, convert

_UNMODELLED = re.compile(r"#tt(?!nn\.trace_id)")
_REQUEST = ("layout", "dtype", "memory_config")


def _broken(why: str) -> Stop:
    return Stop("constraint", f"breaks a constraint of the device: {why}", cores=())


def _users(value: SSAValue) -> list[Operation]:
    """Freeing a tensor is not a use."""
    return [use.operation for use in value.uses if use.operation.name not in DEALLOCATIONS]


def _is_beside_cpu_call(op: Operation) -> bool:
    users = _users(op.results[0])
    neighbours = (op.operands[0].owner, *(users if len(users) == 1 else ()))
    calls = (each for each in neighbours if isinstance(each, Operation) and each.name == "func.call")
    return any(CPU_CALL_MARK in key for call in calls for key in call.attributes)


class _Prepared:
    """Called with the op's tensor operands, as `operands` lists them."""

    def __init__(self, runtime: Runtime, op: Operation) -> None:
        self.runtime, self.op, self.maker = runtime, op, runtime.maker(op)
        self.name, self.is_ttnn = self.maker.op, self.maker.op.startswith("ttnn.")
        self.operands = [value for value in op.operands if runtime.typed(value) or is_tensor(value.type)]
        self.results = [runtime.typed(value) for value in op.results]
        self.has_destination = self._has_destination()
        # In TTIR it stands only for the result's type, unless it has been lowered without its op.
        if self.has_destination and not self.is_ttnn and not made_by(self.operands[-1], "ttnn.empty"):
            self.operands.pop()
            self.has_destination = False

    def _has_destination(self) -> bool:
        if len(self.operands) < 2 or len(self.results) != 1:
            return False
        last, result = self.operands[-1], self.op.results[0]
        may_have_one = not self.is_ttnn or self.runtime.syntax.has_destinations
        is_empty = may_have_one and made_by(last, *EMPTIES) is not None
        if not has_destination(self.name, len(self.operands), is_empty):
            return False
        return fixed_shape(last.type) == fixed_shape(result.type)

    def texts(self, keys: Iterable[str]) -> dict[str, str]:
        found = ((key, self.op.get_attr_or_prop(key)) for key in keys)
        return {key: self.runtime.text_of(each) for key, each in found if each is not None}

    def text(self, key: str) -> str:
        return self.texts([key]).get(key, "")

    def state_of(self, value: SSAValue, given: Held) -> TensorSpec | None:
        """None for a tensor without a layout."""
        if isinstance(given, Tensor):
            given.check_alive()
            return given.spec
        shared(given)  # a result may be a view of it
        typed = self.runtime.typed(value)  # made by another dialect, so it is taken at its word
        return typed.spec if typed and typed.encoding else None

    def result_name(self, place: int = 0) -> str:
        return self.runtime.machine.program.value_name(self.op.results[place])

    def deliver(self, place: int, spec: TensorSpec, values: Array | None, destination: Held | None) -> Tensor:
        if isinstance(destination, Tensor):
            destination.check_alive()
            return self.runtime.occupy(destination, spec, values)
        machine, typed = self.runtime.machine, self.results[place]
        if typed and typed.is_guess:
            machine.report(self.op, f"{typed.encoding} is not defined; it is taken to be {spec}")
        if spec.memory.buffer == "l1_small":
            machine.report(self.op, "the size of l1_small is not known; this tensor is placed in ordinary L1")
        return self.runtime.create(self.maker, self.result_name(place), spec, values)

    def plain(self, place: int, values: Array | None) -> object:
        """A result that has no layout, or none that the model covers."""
        machine, type_, typed = self.runtime.machine, self.op.results[place].type, self.results[place]
        if not is_tensor(type_):
            return UNKNOWN
        if not typed and _UNMODELLED.search(self.runtime.text_of(type_)):
            machine.report_unknown_memory(self.op, "this layout is not modelled")
        if values is None:
            return element_of(type_).blank(self.shape(place))
        if typed and typed.spec.dtype.is_block_float:
            return stored(values, typed.spec.dtype)
        return narrowed(values, element_of(type_))

    def shape(self, place: int = 0) -> tuple[int, ...]:
        shape = fixed_shape(self.op.results[place].type)
        if shape is None:
            raise unsupported("its result has no static shape")
        return shape


class Computation(_Prepared):
    """Any op but a layout op. Without values it needs only its types, so it need not be a known one."""

    def __init__(self, runtime: Runtime, op: Operation) -> None:
        super().__init__(runtime, op)
        self._kernel = None if is_opaque(op) else kernel_for(self.name)
        if needs_several_chips(self.name, self.texts(["shard_type"])):
            if runtime.machine.values:
                raise unsupported("it needs several chips, and irlens models one")
            runtime.machine.report(op, "this op needs several chips; only one chip's tensors are counted")
        if runtime.machine.values and self.name not in EMPTIES and not self._kernel:
            cause = "irlens does not know what it computes; a run without values accounts for its memory"
            raise Stop("unsupported", f"cannot be simulated: {cause}", cores=())
        if self.name.startswith("ttir.") and self.name not in EMPTIES:
            account = runtime.machine.state(Activity).account(op)
            why = "TTIR is not counted until it is lowered to TTNN"
            account.flops_unknown = account.traffic_unknown = why
        self._request = self.texts(_REQUEST) if self.name in CREATIONS else {}
        self._attributes = tuple(self.texts([*op.properties, *op.attributes]).items()) if self.is_ttnn else ()
        self._conv_config = self.text("conv2d_config") if ".conv" in self.name else ""
        self._changes_first = self.name in IN_PLACE and not (op.results and _is_read_after(op))
        is_identity = self.name.endswith(".mesh_shard") and "identity" in self.text("shard_type")
        self._passes_on = self._changes_first or is_identity

    def __call__(self, *given: Held) -> object:
        runtime, inputs = self.runtime, given[:-1] if self.has_destination else given
        states = [spec for pair in zip(self.operands, inputs, strict=False) if (spec := self.state_of(*pair))]
        if why := broken_by_compute(self.name, states):
            raise _broken(why)
        specs = [self._result_state(typed, states) for typed in self.results]
        values = self._values(inputs, specs) if runtime.machine.values else [None] * max(1, len(specs))
        source, spec = inputs[0] if inputs else None, specs[0] if specs else None
        if self._changes_first and isinstance(source, Tensor):
            runtime.occupy(source, source.spec, values[0])
        elif self._changes_first and not specs:
            return source if values[0] is None else values[0]  # `tensor_op` gives the operand this value
        if isinstance(source, Tensor) and spec and self._is_view(source.spec, spec):
            return runtime.view(self.maker, self.result_name(), source, spec)
        destination = given[-1] if self.has_destination else None

        def deliver() -> list[object]:
            return [
                self.deliver(place, each, values[place], destination)
                if each
                else self.plain(place, values[place])
                for place, each in enumerate(specs)
            ]

        work = self._work(states, spec)
        results = runtime.launch(self.maker, work, source, deliver) if work else deliver()
        runtime.memory.end_op()
        if self._conv_config and isinstance(source, Tensor) and frees_input(self._conv_config, source.spec):
            runtime.free_buffer(self.maker, source)
        return source if self._changes_first and not specs else results[0] if len(results) == 1 else results

    def _is_view(self, source: TensorSpec, result: TensorSpec) -> bool:
        if self.name not in RESHAPES:
            return self._passes_on and len(self.results) == 1 and source.memory == result.memory
        is_same_data = source.dtype == result.dtype and prod(source.shape) == prod(result.shape)
        return is_same_data and not self.has_destination and reshape_is_view(source, result)

    def _result_state(self, typed: TensorType | None, inputs: Sequence[TensorSpec]) -> TensorSpec | None:
        if typed is None or self.name == "ttir.empty":
            return None
        first = inputs[0] if inputs else None
        spec = compute(self.name, self._request, first, typed.spec, self.runtime.syntax)
        return spec if typed.encoding or not spec.on_host else None

    def _work(self, states: Sequence[TensorSpec], result: TensorSpec | None) -> Work | None:
        """None if nothing runs on the device. An op without results is taken to work on its first operand."""
        if not self.is_ttnn or self.name in CREATIONS or all(spec.on_host for spec in states):
            return None
        return Work(self.name, tuple(states), result or states[0], self._attributes)

    def _values(self, inputs: Sequence[Held], specs: Sequence[TensorSpec | None]) -> Sequence[Array | None]:
        """Of each result. An op without any gives the new contents of its first operand."""
        shapes = [self.shape(place) for place in range(len(specs))] or [np.shape(inputs[0])]
        if self._kernel is None:
            element = device_element(specs[0].dtype) if specs[0] else element_of(self.op.results[0].type)
            return [element.blank(shapes[0])]
        call = Call(self.op, self.name, shapes[0], self.runtime.machine, self.runtime.text_of)
        try:
            made = call_with_operands(self._kernel, call, *map(np.asarray, inputs))
        except Malformed as reason:
            raise unsupported(str(reason)) from None
        arrays = made if isinstance(made, tuple) else (made,)
        if len(arrays) != len(shapes):
            raise unsupported(f"it has {counted(len(shapes), 'result')}, not {len(arrays)}")
        return [_shaped(np.asarray(each), shape) for each, shape in zip(arrays, shapes, strict=True)]


def _shaped(values: Array, shape: tuple[int, ...]) -> Array:
    if [size for size in values.shape if size != 1] != [size for size in shape if size != 1]:
        cause = f"makes {format_shape(values.shape) or 'a scalar'}, but its type says {format_shape(shape)}"
        raise Stop("out of bounds", cause, cores=())
    return shared(values.reshape(shape))


def _is_read_after(op: Operation) -> bool:
    """Whether its first operand may be."""
    return any(user.parent is not op.parent or op.is_before_in_block(user) for user in _users(op.operands[0]))


class Conversion(_Prepared):
    """A layout op. An all-in-one op runs as the steps that it would be decomposed into."""

    def __init__(self, runtime: Runtime, op: Operation) -> None:
        super().__init__(runtime, op)
        if not self.operands or len(self.results) != 1:
            raise unsupported("a layout op takes a tensor and gives one")
        self._request = self.texts(_REQUEST)
        # A decomposed op is held to the rules that made it.
        rule = self.text(RULE_ATTRIBUTE)
        self._rules = next((each for each in RULE_SETS if rule.startswith(f'"{each}/')), runtime.syntax.rules)

    def __call__(self, source: Held, *rest: Held) -> object:
        runtime, (typed,), before = self.runtime, self.results, self.state_of(self.operands[0], source)
        if np.shape(source) != (typed.spec.shape if typed else self.shape()):
            cause = f"cannot turn {format_shape(np.shape(source))} into {format_shape(self.shape())}"
            raise Stop("out of bounds", cause, cores=())
        values = np.asarray(source) if runtime.machine.values else None
        if typed is None or not (typed.encoding or before):
            return self.plain(0, values)
        if before is None:
            plain = runtime.typed(self.operands[0])
            before = plain.spec if plain else typed.spec
        move, after = convert(self.name, self._request, before, typed.spec, runtime.syntax)
        if why := broken_by_move(move, before, after, self._rules):
            raise _broken(why)
        destination = rest[-1] if self.has_destination else None
        if before == after and isinstance(source, Tensor) and destination is None:
            return runtime.view(self.maker, self.result_name(), source, after)
        steps: Sequence[Step] = [Step(move.value, after)]
        if move is Move.ALL_IN_ONE:
            request = Request(before, after, _is_beside_cpu_call(self.op))
            steps = decompose(request, self._rules).steps if self.is_ttnn else ()
        return self._run(steps or [Step("", after)], before, source, values, destination)

    def _run(
        self,
        steps: Sequence[Step],
        state: TensorSpec,
        source: Held,
        values: Array | None,
        destination: Held | None,
    ) -> Tensor:
        runtime, held = self.runtime, source
        for number, step in enumerate(steps, 1):
            if number < len(steps) and step.result == state:
                continue  # the runtime hands its operand back
            make: Callable[[], Tensor] = partial(self.deliver, 0, step.result, values, destination)
            if number < len(steps):
                name = f"{self.result_name()} (step {number})"
                make = partial(runtime.create, self.maker, name, step.result, None, temporary=True)
            made = self._move(step, state, held, make)
            if held is not source and isinstance(held, Tensor):
                runtime.release(self.maker, held)
            held, state = made, step.result
        runtime.memory.end_op()
        return made

    def _move(self, step: Step, state: TensorSpec, held: Held, make: Callable[[], Tensor]) -> Tensor:
        if not step.name or (state.on_host and step.result.on_host):
            return make()
        work = Work(str(step.name), (state,), step.result)
        return cast(Tensor, self.runtime.launch(self.maker, work, held, lambda: [make()])[0])
