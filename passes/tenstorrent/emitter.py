"""Makes TTNN ops, types and attributes in the syntax of the program that they are added to."""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import StringAttr, TensorType
from xdsl.ir import Attribute, Block, Operation, SSAValue

from irlens.core.ir.assembly.attribute_parser import AttributeParser
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import op_name
from irlens.core.ir.verbatim import Spelling, TextAttr, without_spacing
from irlens.core.reading.outline import Op
from irlens.core.reading.values import Value
from irlens.core.tenstorrent.decomposition import PAD, SLICE, Decomposition, Step
from irlens.core.tenstorrent.dialects.ttcore.ops import op_class
from irlens.core.tenstorrent.dtypes import DType, dtype_named
from irlens.core.tenstorrent.flow import Conversion, Tensor, flow_of
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import RULE_ATTRIBUTE, Move
from irlens.core.tenstorrent.spelling import spell_buffer, spell_element, spell_encoding, spell_request
from irlens.core.tenstorrent.system import device_for
from irlens.core.tenstorrent.system_spelling import spell_device

_ASKS_FOR = {
    Move.TO_DEVICE.value: "memory_config",
    Move.TO_MEMORY_CONFIG.value: "memory_config",
    Move.TO_LAYOUT.value: "layout",
    Move.TYPECAST.value: "dtype",
}
Properties = Mapping[str, Attribute | str]  # a string is parsed


class Emitter:
    def __init__(self, program: Program, device: str | None = None) -> None:
        self.program, self.flow = program, flow_of(program.outline)
        self.syntax, self.device = self.flow.syntax, device_for(program.outline, device)
        self._parser = AttributeParser(program.context, program.outline)
        self._parser.source.aliases = program.source.aliases
        self._encodings: dict[TensorSpec, Attribute] = {}
        self._parsed: dict[str, Attribute] = {}
        self._devices: dict[Block, SSAValue] = {}
        self._buffer_aliases: dict[str, str] = {}
        self._moved: dict[SSAValue, SSAValue] = {}
        # An alias that only other aliases use has not been parsed yet, and so would not be reused.
        for alias in program.outline.aliases.values():
            if program.outline.text.startswith("#tt", alias.value_start):
                self.attribute(alias.name)

    def operation(self, op: Op) -> Operation:
        return self.program.source.ops[op.index]

    def value(self, value: Value) -> SSAValue:
        """The outline's value in the module, or what has replaced it."""
        assert value.op is not None  # the loader refuses undefined values
        op = self.operation(value.op)
        found: SSAValue | None = None if value.is_argument else op.results[value.number]
        for written, region in zip(value.op.regions, op.regions, strict=False) if found is None else ():
            for block, built in zip(written.blocks, region.blocks, strict=False):
                if value in self.flow.values.arguments(block):
                    found = built.args[value.number]
        assert found is not None
        while found in self._moved:
            found = self._moved[found]
        return found

    def replace(self, old: SSAValue, new: SSAValue) -> None:
        old.replace_all_uses_with(new)
        self._moved[old] = new
        if new not in self.program.source.names and not new.name_hint:
            new.name_hint = old.name_hint

    def attribute(self, text: str) -> Attribute:
        if text not in self._parsed:
            self._parsed[text] = self._parser.parse_snippet(text, self._parser.parse_attribute)
        return self._parsed[text]

    def aliased(self, stem: str, text: str, short: str = "") -> Attribute:
        """The attribute, under the alias that it has or a new one. `short` spells it with other aliases."""
        attribute = TextAttr(Spelling(short or text, without_spacing(text)))
        self.program.add_alias(stem, attribute)
        return attribute

    def _with_buffer_alias(self, text: str, spec: TensorSpec) -> str:
        buffer = spell_buffer(spec.memory.buffer, self.syntax)
        if buffer not in text:
            return text
        if buffer not in self._buffer_aliases:
            stem = f"#{buffer[buffer.index('<') + 1 : -1]}"
            self._buffer_aliases[buffer] = self.program.add_alias(stem, self.attribute(buffer))
        return text.replace(buffer, self._buffer_aliases[buffer])

    def type(self, spec: TensorSpec, *like: Attribute) -> TensorType[Attribute]:
        """Its element is spelled as in the first of `like` that has its dtype: `i32` stays `i32`."""
        if spec not in self._encodings:
            text = spell_encoding(spec, self.syntax, self.device)
            stem = "#layout" if self.syntax.encoding == "tt.layout" else "#ttnn_layout"
            self._encodings[spec] = self.aliased(stem, text, self._with_buffer_alias(text, spec))
        return TensorType(self._element(spec.dtype, like), spec.shape, self._encodings[spec])

    def _element(self, dtype: DType, like: Sequence[Attribute]) -> Attribute:
        elements = (each.element_type for each in like if isinstance(each, TensorType))
        same = next((element for element in elements if dtype_named(str(element)) == dtype), None)
        return same or self.attribute(spell_element(dtype, self.syntax))

    def request(self, spec: TensorSpec, *keys: str) -> dict[str, Attribute]:
        """The attributes that ask for `spec`, in periods that have them: those named, or all three."""
        return self.requesting(spec, *keys) if self.syntax.has_attributes else {}

    def requesting(self, spec: TensorSpec, *keys: str) -> dict[str, Attribute]:
        """As `request`, in any period."""
        texts = spell_request(spec, self.syntax, self.device)
        return {
            key: TextAttr(Spelling(self._with_buffer_alias(text, spec), without_spacing(text)))
            for key, text in texts.items()
            if key in keys or not keys
        }

    def add(
        self,
        before: Operation,
        name: str,
        operands: Sequence[SSAValue],
        results: Sequence[Attribute] = (),
        properties: Properties | None = None,
    ) -> Operation:
        """A new op, with the location of the one that it is put before."""
        given = sorted((properties or {}).items())
        op = op_class(name).create(
            operands=operands,
            result_types=results,
            properties={key: self.attribute(each) if isinstance(each, str) else each for key, each in given},
            location=before.location,
        )
        assert before.parent is not None
        before.parent.insert_op_before(op, before)
        return op

    def device_value(self, user: Operation) -> SSAValue:
        """The function's `ttnn.get_device`, which is made or moved to its top if need be."""
        outer = user
        while (parent := outer.parent_op()) and not op_name(parent).endswith((".func", ".module")):
            outer = parent
        assert outer.parent is not None and outer.parent.parent is not None
        block = outer.parent.parent.blocks[0]
        if block not in self._devices:
            first = block.first_op
            found = next((op for op in block.ops if op.name == "ttnn.get_device"), None)
            assert first is not None
            if found is None:
                found = self._get_device(first)
            elif found is not first:
                block.detach_op(found)
                block.insert_op_before(found, first)
            self._devices[block] = found.results[0]
        return self._devices[block]

    def _get_device(self, before: Operation) -> Operation:
        mesh, type = {"mesh_shape": "#ttnn<mesh_shape 1x1>"}, self.syntax.device_type
        if type == "!ttnn.device":
            mesh["mesh_offset"] = "#ttnn<mesh_offset 0x0>"
        elif "#device" not in self.flow.alias_names:
            self.aliased("#device", spell_device(self.device, self.syntax))
        return self.add(before, "ttnn.get_device", [], [self.attribute(type)], mesh)

    def carry_out(self, plan: Decomposition, source: Tensor, conversion: Conversion) -> SSAValue:
        """Puts the plan's ops before the conversion, and gives the value that they end in."""
        old, value, state = self.operation(conversion.op), self.value(source.value), source.real
        like = (old.results[0].type, value.type)
        for step in plan.steps:
            is_as_typed = step.result == conversion.result.typed.spec
            type = like[0] if is_as_typed else self.type(step.result, *like)
            devices = old.operands[1:2] if old.name.startswith("ttnn.") else ()
            value = self.step(old, plan, step, [value, *devices], state, type)
            config, asked = old.properties.get("memory_config"), conversion.result.real
            is_as_asked = (step.result.memory, step.result.shard) == (asked.memory, asked.shard)
            assert isinstance(value.owner, Operation)
            properties, state = value.owner.properties, step.result
            if config and "shard_spec" in str(config) and "memory_config" in properties and is_as_asked:
                properties["memory_config"] = config  # it may name cores that the type does not
        return value

    def step(
        self,
        before: Operation,
        plan: Decomposition,
        step: Step,
        given: Sequence[SSAValue],
        state: TensorSpec,
        type: Attribute,
    ) -> SSAValue:
        """One primitive op of a plan. `given` is its input, and the device if that is at hand."""
        operands = [given[0]]
        if step.name == Move.TO_DEVICE:
            operands.append(given[1] if given[1:] else self.device_value(before))
        op = self.add(before, str(step.name), operands, [type], self._properties(step, state))
        op.attributes[RULE_ATTRIBUTE] = StringAttr(plan.rule)
        return op.results[0]

    def all_in_one(self, before: Operation, value: SSAValue, spec: TensorSpec, type: Attribute) -> SSAValue:
        devices = [self.device_value(before)] if self.syntax.has_destinations and not spec.on_host else []
        op = self.add(before, self.syntax.all_in_one, [value, *devices], [type], self.request(spec))
        return op.results[0]

    def free(self, value: SSAValue, after: Operation | None) -> None:
        if after is not None and after.next_op is not None:
            force = {} if self.syntax.deallocate == "ttnn.dealloc" else {"force": "false"}
            self.add(after.next_op, self.syntax.deallocate, [value], [], force).location = after.location

    def _properties(self, step: Step, source: TensorSpec) -> Properties:
        shape = step.result.shape
        if step.name == PAD:
            padding = ", ".join(f"0, {new - old}" for old, new in zip(source.shape, shape, strict=True))
            return {"padding": f"array<i32: {padding}>", "value": "0.0 : f32", "use_multicore": "true"}
        if step.name == SLICE:
            bounds = {"begins": [0] * len(shape), "ends": shape, "step": [1] * len(shape)}
            return {key: i32_list(numbers) for key, numbers in bounds.items()}
        if step.name not in _ASKS_FOR or not step.states_memory:
            return {}
        casts = ("dtype",) if source.dtype != step.result.dtype else ()
        return self.request(step.result, _ASKS_FOR[step.name], *casts)


def i32_list(numbers: Sequence[int]) -> str:
    return f"[{', '.join(f'{number} : i32' for number in numbers)}]"
