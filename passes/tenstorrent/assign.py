"""`ttir-layout`: gives each TTIR tensor a layout, with a `ttir.to_layout` wherever one changes."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from xdsl.dialects import tensor
from xdsl.dialects.builtin import FunctionType, UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.constants import made_by
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import bare_symbol, expand_aliases, functions, runs_on_cpu
from irlens.core.reading.types import split_list
from irlens.core.reading.values import Value
from irlens.core.records.source import InputError
from irlens.core.tenstorrent.decoding import TensorType, decode_type
from irlens.core.tenstorrent.dialects.ttir.ops import CustomToLayoutOp, EmptyOp, ToLayoutOp
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.facts import Facts
from irlens.core.tenstorrent.flow import Flow, flow_of
from irlens.core.tenstorrent.layout import DRAM, HOST, L1, MemoryConfig, Place, TensorSpec
from irlens.core.tenstorrent.ops import AUTO_MARK, CALLS, EMPTIES, IN_PLACE, facts_of
from irlens.core.tenstorrent.sizes import sharded
from irlens.core.tenstorrent.weights import host_weights
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.emitter import Emitter

Memory = Literal["dram", "l1", "auto", "height-sharded", "width-sharded", "block-sharded"]
_SHARDINGS: tuple[Memory, ...] = ("block-sharded", "height-sharded", "width-sharded")
_STRUCTURE = ("func.return", *CALLS)


class _Form(NamedTuple):
    tiled: bool
    memory: MemoryConfig


_TILED_IN_DRAM, _ON_HOST = _Form(True, DRAM), _Form(False, HOST)


@dataclass(frozen=True, kw_only=True)
class AssignLayouts(Pass):
    """Gives TTIR tensors their layouts, converting wherever an op needs another."""

    memory: Memory = option(  # noqa: RUF009
        "dram",
        help="Where ops read and write: interleaved in DRAM or L1, in L1 where it fits, or sharded in L1",
    )
    grid: tuple[int, ...] = option(
        (), help="The most rows and columns of cores to shard over; by default all"
    )

    def __post_init__(self) -> None:
        if self.grid and (len(self.grid) != 2 or min(self.grid) < 1):
            raise InputError("'grid' is the rows and columns of cores, such as grid=4,8")

    def run(self, program: Program, notes: Notes) -> None:
        outline = program.outline
        on_device = [function for function in functions(outline) if not runs_on_cpu(function)]
        if not any(op.dialect == "ttir" for function in on_device for op in outline.subtree(function)):
            notes.decline(None, "there is no function with TTIR ops")
            return
        assigner = _Assigner(Emitter(program, notes.device), self)
        chosen = [function for function in on_device if assigner.takes(function)]
        for function in chosen:
            assigner.type_signature(function)
        for function in chosen:
            assigner.type_body(function)
        if self.memory == "auto":  # only TTNN ops say what they need, so the choice waits for them
            for function in chosen:
                program.source.ops[function.index].attributes[AUTO_MARK] = UnitAttr()
        bare = (each.typed for each in flow_of(outline).tensors.values() if not each.has_layout)
        for element, dtype in {(typed.element, typed.spec.dtype): None for typed in bare}:
            if dtype.scalar and element not in (dtype.scalar, "i32"):
                notes.decline(None, f"the device has no {element}; such tensors are held as {dtype}")


def _form_of(argument: SSAValue, marks: str) -> _Form:
    """A cache is kept as its ops need it."""
    uses = {(op_name(use.operation), use.index) for use in argument.uses}
    is_cache = "kv_cache" in marks or any(name in IN_PLACE and number == 0 for name, number in uses)
    return _Form(is_cache or "argument_type<input>" not in marks, DRAM)


def _facts(op: Op, flow: Flow) -> Facts:
    """StableHLO's gather will be an embedding."""
    if op.name == "ttir.gather" and "dim" not in flow.attributes(op):
        return Facts(2, row_major=(0, 1), unsigned=(1,))
    return facts_of(op.name) or Facts()


def _in_rows(spec: TensorSpec) -> TensorSpec:
    return spec.with_tiling(spec.dtype.is_block_float).with_memory(DRAM)


def _on_host(spec: TensorSpec) -> TensorSpec:
    return spec.with_tiling(spec.dtype.is_block_float).with_memory(HOST)


class _Assigner:
    def __init__(self, emitter: Emitter, options: AssignLayouts) -> None:
        self._emitter, self._flow, self._memory = emitter, emitter.flow, options.memory
        device = emitter.device
        self._rows, self._columns = options.grid or (device.rows, device.columns)
        if self._rows > device.rows or self._columns > device.columns:
            raise InputError(f"'grid' is larger than the device, which has {device.rows},{device.columns}")
        self._typed: dict[Attribute, TensorType | None] = {}
        self._signatures: dict[str, FunctionType] = {}
        self._weights: set[Value] = set()
        self._made: dict[tuple[SSAValue, Attribute], SSAValue] = {}

    def takes(self, function: Op) -> bool:
        """Functions of other dialects are left alone; one that mixes them with TTIR is an error."""
        ops = list(function.children())
        known = (*_STRUCTURE, *EMPTIES)
        on_tensors = [op for op in ops if self._flow.inputs(op) or self._flow.results(op)]
        foreign = [op for op in on_tensors if op.dialect != "ttir" and op.name not in known]
        has_ttir = any(op.dialect == "ttir" for op in self._flow.outline.subtree(function))
        lacks_layouts = any(not each.has_layout for op in on_tensors for each in self._flow.results(op))
        if foreign and has_ttir and lacks_layouts:
            message = f"'{foreign[0].name}' is not TTIR, so its tensors cannot be given layouts"
            raise InputError.at(self._flow.outline.site(foreign[0]), message)
        return not foreign and isinstance(self._emitter.operation(function), FuncOp)

    def _decode(self, type: Attribute, op: Operation) -> TensorType | None:
        """None for what is not a tensor."""
        if type not in self._typed:
            text = expand_aliases(self._flow.outline, str(type))
            self._typed[type] = decode_type(text)
            if self._typed[type] is None and text.startswith("tensor<"):
                message = f"{type} needs a static shape and a dtype of the device to be given a layout"
                raise InputError.at(self._emitter.program.site(op), message)
        return self._typed[type]

    def type_signature(self, function: Op) -> None:
        op = self._emitter.operation(function)
        assert isinstance(op, FuncOp)
        marks = [str(each) for each in op.arg_attrs or ()]
        arguments = op.body.blocks[0].args if op.body.blocks else ()
        usual = _TILED_IN_DRAM if op.body.blocks else _ON_HOST  # what is only declared runs on the CPU
        forms = dict(enumerate(map(_form_of, arguments, marks)))
        written = self._flow.values.entry_arguments(function)
        marked = {
            value for value, mark in zip(written, marks, strict=False) if "argument_type<input>" in mark
        }
        self._weights |= host_weights(self._flow, function, marked)
        forms |= {number: _ON_HOST for number, value in enumerate(written) if value in self._weights}
        inputs = [
            self._at_boundary(type, op, forms.get(n, usual)) for n, type in enumerate(op.function_type.inputs)
        ]
        outputs = [self._at_boundary(type, op, usual) for type in op.function_type.outputs]
        op.function_type = self._signatures[op.sym_name.data] = FunctionType.from_lists(inputs, outputs)
        for argument, type in zip(arguments, inputs, strict=False):
            self._retype(argument, type)

    def _at_boundary(self, type: Attribute, op: Operation, form: _Form) -> Attribute:
        typed = self._decode(type, op)
        if typed is None or typed.encoding:
            return type
        spec, is_tiled = typed.spec, typed.spec.dtype.is_block_float
        if self._emitter.syntax.encoding == "tt.layout":
            return self._type(spec.with_tiling(is_tiled), type)
        return self._type(spec.with_tiling(is_tiled or form.tiled).with_memory(form.memory), type)

    def _type(self, spec: TensorSpec, like: Attribute) -> Attribute:
        type = self._emitter.type(spec, like)
        self._typed.setdefault(type, TensorType(spec, "", "assigned"))
        return type

    def _retype(self, value: SSAValue, type: Attribute) -> None:
        if value.type != type:
            Rewriter.replace_value_with_new_type(value, type)

    def type_body(self, function: Op) -> None:
        own = self._emitter.operation(function)
        assert isinstance(own, FuncOp)
        for written in function.children():
            op = self._emitter.operation(written)
            if written.name == "func.return":
                self._convert_all(op, own.function_type.outputs.data)
            elif written.name in CALLS:
                signature = self._signatures.get(bare_symbol(str(op.properties["callee"])))
                if signature is None:
                    site = self._flow.outline.site(written)
                    raise InputError.at(site, "this calls a function that is not TTIR")
                self._convert_all(op, signature.inputs.data)
                for result, type in zip(op.results, signature.outputs, strict=True):
                    self._retype(result, type)
            elif written.name not in EMPTIES:
                self._type_op(written, op)
        for written in function.children():  # those that are no op's destination
            if written.name in EMPTIES:
                self._type_results(self._emitter.operation(written), self._memory)

    def _type_op(self, written: Op, op: Operation) -> None:
        typed = [self._decode(type, op) for type in (*op.operand_types, *op.result_types)]
        if all(each.has_layout for each in self._flow.results(written) or self._flow.inputs(written)):
            return
        constraints = split_list(self._flow.attributes(written).get("operand_constraints", "[]")[1:-1])
        memories = [self._allowed(each) for each in constraints] + [self._memory] * (len(op.operands) + 1)
        has_destination = self._flow.destination(written) is not None
        last = len(op.operands) - has_destination
        facts = _facts(written, self._flow)
        is_weight = not self._weights.isdisjoint(self._flow.values.results[written.index])
        for number, each in enumerate(typed[:last]):
            if each and not (number == 0 and written.name in IN_PLACE) and written.name != "ttir.to_layout":
                wanted = self._for_operand(facts, number, each.spec, memories[number])
                wanted = _on_host(wanted) if is_weight else wanted
                self._convert(op, number, self._type(wanted, op.operands[number].type))
        if written.name in IN_PLACE and op.results:
            self._retype(op.results[0], op.operands[0].type)
        for result, each in zip(op.results, typed[len(op.operands) :], strict=True):
            if each and (is_weight or facts.row_major_result):
                spec = _on_host(each.spec) if is_weight else _in_rows(each.spec)
                self._retype(result, self._type(spec, result.type))
        self._type_results(op, memories[last])
        if has_destination:  # it only lends its buffer, so its contents need no conversion
            if made_by(op.operands[last], *EMPTIES) and op.operands[last].has_one_use():
                self._retype(op.operands[last], op.results[0].type)
            elif op.operands[last].type != op.results[0].type:
                op.operands[last] = self._empty(op, op.results[0].type)

    def _type_results(self, op: Operation, memory: Memory) -> None:
        for result in op.results:
            if (typed := self._decode(result.type, op)) and not typed.encoding:
                self._retype(result, self._type(self._placed(typed.spec, memory), result.type))

    def _allowed(self, constraint: str) -> Memory:
        """The chosen memory, unless a 2024 operand constraint rules DRAM out."""
        flags = set(re.findall(r"\w+", constraint.partition("<")[2]))
        if flags & {"dram", "any", "any_device", "any_device_tile"} or not any("l1" in f for f in flags):
            return self._memory
        asked = (each for each in _SHARDINGS if any(each.replace("-", "_") in flag for flag in flags))
        return next(asked, "l1")

    def _for_operand(self, facts: Facts, number: int, spec: TensorSpec, memory: Memory) -> TensorSpec:
        if number in facts.unsigned and not spec.dtype.is_float:
            spec = spec.with_dtype(DTYPES["u32"])
        if number in facts.row_major:
            return _in_rows(spec)
        if number in facts.on_host:
            return _on_host(spec)
        return self._placed(spec, memory)

    def _placed(self, spec: TensorSpec, memory: Memory) -> TensorSpec:
        spec = spec.with_tiling(True)
        if memory not in _SHARDINGS:
            return spec.with_memory(L1 if memory == "l1" else DRAM)
        most = MemoryConfig("l1", memory.replace("-", "_"), (self._rows, self._columns))
        return sharded(spec, most, self._columns if self._emitter.syntax.has_core_ranges else None)

    def _convert_all(self, op: Operation, types: tuple[Attribute, ...]) -> None:
        for number, type in enumerate(types):
            self._convert(op, number, type)

    def _convert(self, op: Operation, number: int, type: Attribute) -> None:
        if empty := made_by(op.operands[number], *EMPTIES):
            self._type_results(empty, self._memory)
        value, typed = op.operands[number], self._decode(type, op)
        if value.type == type or typed is None:
            return
        if (value, type) in self._made:
            op.operands[number] = self._made[value, type]
            return
        kind = ToLayoutOp if self._emitter.syntax.has_destinations else CustomToLayoutOp
        new = kind.create(operands=[value, self._empty(op, type)], result_types=[type], location=op.location)
        Rewriter.insert_op(new, InsertPoint.before(op))
        op.operands[number] = new.results[0]
        is_changed_later = any(op_name(use.operation) in IN_PLACE for use in value.uses)
        # L1 is too small to keep a copy for later.
        if typed.spec.place is not Place.L1 and not is_changed_later:
            self._made[value, type] = new.results[0]

    def _empty(self, before: Operation, type: Attribute) -> SSAValue:
        kind = tensor.EmptyOp if self._emitter.syntax.has_destinations else EmptyOp
        op = kind.create(result_types=[type], location=before.location)
        Rewriter.insert_op(op, InsertPoint.before(before))
        return op.results[0]
