"""One TTIR op on its way to TTNN: what it has, and ways to make the ops that replace it."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from xdsl.ir import Attribute, SSAValue

from irlens.core.ir.opaque import FORM
from irlens.core.reading.outline import Op
from irlens.core.records.source import InputError
from irlens.core.support.op_table import Registry
from irlens.core.tenstorrent.attributes import Attributes, Malformed, axes_of
from irlens.core.tenstorrent.layout import DRAM, L1, Place, TensorSpec
from irlens.core.tenstorrent.ops import BINARY, IN_PLACE, UNARY
from irlens.passes.tenstorrent.emitter import Emitter, Properties, i32_list

_ELEMENTWISE = UNARY | BINARY | {"where"}
_TAKE_DESTINATIONS = _ELEMENTWISE | {"matmul", "linear", "concat", "slice", "conv2d", "max_pool2d"}
_END_IN_DEVICE = ("conv2d", "max_pool2d")
_TTIR_ONLY = (FORM, "operand_constraints", "operandSegmentSizes", "channel_last", "conservative_folding")


class Operand(NamedTuple):
    value: SSAValue
    spec: TensorSpec


class Lowering(Attributes):
    """What cannot be lowered raises `Malformed`, and the ops made until then are taken back."""

    def __init__(self, emitter: Emitter, written: Op) -> None:
        self.emitter, self.syntax, self.op = emitter, emitter.syntax, emitter.operation(written)
        flow = emitter.flow
        inputs, results = flow.inputs(written), flow.results(written)
        is_modelled = (len(inputs), len(results)) == (len(self.op.operands), len(self.op.results))
        results = results or (inputs[:1] if written.name in IN_PLACE else [])
        if not is_modelled or not results:
            raise Malformed("it needs a result, and static tensors in layouts that irlens models")
        self.name, self.result = written.name.partition(".")[2], results[0].real
        self.inputs = [
            Operand(value, tensor.real) for value, tensor in zip(self.op.operands, inputs, strict=True)
        ]
        self.has_destination = flow.destination(written) is not None
        if self.has_destination:
            self.inputs.pop()
        self.first_is_read_later = bool(inputs) and any(
            user.index > written.index for user in flow.users(inputs[0])
        )
        super().__init__(flow.attributes(written))

    def take(self, count: int) -> list[Operand]:
        if len(self.inputs) < count:
            raise Malformed(f"it has {len(self.inputs)} of its {count} inputs")
        return self.inputs[:count]

    def properties(self, *without: str) -> dict[str, Attribute | str]:
        """The op's own, for a TTNN op that spells them alike."""
        entries = {**self.op.attributes, **self.op.properties}
        left_out = (*_TTIR_ONLY, *without)
        return {key: each for key, each in entries.items() if key not in left_out and "." not in key}

    def axis(self, key: str, default: int | None = None) -> int:
        """Of the first operand."""
        return axes_of([self.integer(key, default)], len(self.take(1)[0].spec.shape))[0]

    def segments(self) -> dict[str, str]:
        """Which optional operands it has, as TTNN says that."""
        sizes = self.integers("operandSegmentSizes", [])
        sizes = sizes[:-1] if self.has_destination else sizes
        return {"operandSegmentSizes": i32_array(sizes)} if sizes else {}

    def shaped(self, shape: Sequence[int], like: TensorSpec | None = None) -> TensorSpec:
        """For a tensor on the way to the result. It is interleaved, since a shard grid suits one shape."""
        like = like or self.result
        memory = like.memory if not like.memory.is_sharded else L1 if like.place is Place.L1 else DRAM
        return like.with_shape(tuple(shape)).with_memory(memory)

    def emit(
        self,
        name: str,
        operands: Sequence[Operand | SSAValue],
        properties: Properties,
        spec: TensorSpec | None = None,
    ) -> Operand:
        """A TTNN op that makes `spec`, by default the result."""
        spec, properties = spec or self.result, dict(properties)
        values = [each.value if isinstance(each, Operand) else each for each in operands]
        type = self._type(spec)
        if self.syntax.has_destinations and name in _TAKE_DESTINATIONS:
            if name in _ELEMENTWISE:
                properties["operandSegmentSizes"] = i32_array([len(values), 1])
            destination = self.create("empty", {"shape": spell_shape(spec)}, spec).value
            values.insert(len(values) - (name in _END_IN_DEVICE), destination)
        return Operand(self.add(name, values, [type], properties)[0], spec)

    def add(
        self, name: str, operands: Sequence[SSAValue], types: Sequence[Attribute], properties: Properties
    ) -> Sequence[SSAValue]:
        op = self.emitter.add(self.op, f"ttnn.{name}", operands, types, properties)
        op.attributes.update({key: each for key, each in self.op.attributes.items() if "." in key})
        return op.results

    def convert(self, source: Operand, spec: TensorSpec) -> Operand:
        """With an all-in-one layout op, even where that changes nothing."""
        return Operand(self.emitter.all_in_one(self.op, source.value, spec, self._type(spec)), spec)

    def _type(self, spec: TensorSpec) -> Attribute:
        own = self.op.results[0].type
        return own if spec == self.result else self.emitter.type(spec, own, *self.op.operand_types)

    def converted(self, source: Operand, spec: TensorSpec) -> Operand:
        return source if source.spec == spec else self.convert(source, spec)

    def viewed(self, source: Operand, shape: Sequence[int]) -> Operand:
        """Reshaped on the way to the result."""
        is_same = tuple(shape) == source.spec.shape
        return source if is_same else self.reshape(source, self.shaped(shape, source.spec))

    def permuted(self, source: Operand, order: Sequence[int], spec: TensorSpec | None = None) -> Operand:
        """Into `spec`, or on the way to the result. The host cannot permute, so the device does."""
        if list(order) == sorted(order):
            return self.reshape(source, spec) if spec else source
        spec = spec or self.shaped([source.spec.shape[axis] for axis in order], source.spec)
        if spec.on_host:
            source = self.converted(source, source.spec.with_memory(DRAM))
            return self.convert(self.permuted(source, order, spec.with_memory(DRAM)), spec)
        permutation = f"array<i64: {', '.join(map(str, order))}>"
        return self.emit("permute", [source], {"permutation": permutation}, spec)

    def create(self, name: str, properties: Properties, spec: TensorSpec | None = None) -> Operand:
        spec = spec or self.result
        devices = [] if spec.on_host else [self.emitter.device_value(self.op)]
        return self.emit(name, devices, {**properties, **self.emitter.request(spec)}, spec)

    def reshape(self, source: Operand, spec: TensorSpec) -> Operand:
        if source.spec == spec:
            return source
        if prod(source.spec.shape) != prod(spec.shape):
            message = f"the shapes of 'ttir.{self.name}' do not agree"
            raise InputError.at(self.emitter.program.site(self.op), message)
        return self.emit("reshape", [source], {"shape": i32_list(spec.shape)}, spec)


def spell_shape(spec: TensorSpec) -> str:
    return f"#ttnn.shape<{'x'.join(map(str, spec.shape))}>"


def i32_array(numbers: Sequence[int]) -> str:
    return f"array<i32: {', '.join(str(int(number)) for number in numbers)}>"


Made = Operand | Sequence[SSAValue]  # what stands for the op's result, or for each of several
LOWERINGS = Registry[Callable[[Lowering], Made]]()  # by the op's name without its dialect
lowers = LOWERINGS.register
