"""Replaces each lookup of an executable by a global that an initializer fills, as `Needs` has decided."""

from collections.abc import Sequence
from itertools import count

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import (
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.assembly.directives import integers
from irlens.core.iree.dialects.hal import ops as hal
from irlens.core.iree.dialects.util import ops as util
from irlens.core.iree.inventory import DEVICE, EXECUTABLE, DeviceGlobal, Variant
from irlens.core.iree.needs import Need, Needs
from irlens.core.iree.platform import FORMAT_QUERY
from irlens.core.records.source import InputError

_UNAVAILABLE = 14
_PRIVATE = StringAttr("private")
_INDEX = IndexType()


def materialize_caches(needs: Needs, queue_affinity: bool = True) -> None:
    inventory = needs.inventory
    for problem in needs.problems[:1]:
        raise InputError.at(inventory.program.site(problem.op), problem.message)
    for device in inventory.devices.values():
        if needs.by_device[device.name]:
            ops = _Initializer(needs, device, queue_affinity).ops
            Rewriter.insert_op(ops, InsertPoint.after(device.op))
    for need in needs:
        for lookup in need.uses:
            load = _load(need.cache, EXECUTABLE)
            load.location = lookup.location
            Rewriter.replace_op(lookup, load)
    for variant in inventory.variants:
        for op in variant.host_code:
            Rewriter.erase_op(op)


class _Initializer:
    """`ops` are one device's globals, its initializer and its constant functions."""

    def __init__(self, needs: Needs, device: DeviceGlobal, queue_affinity: bool) -> None:
        self._needs = needs
        self._own = list(needs.by_device[device.name].values())
        declared = {"sym_visibility": _PRIVATE, "type": EXECUTABLE}
        self.ops: list[Operation] = [
            util.GlobalOp.create(properties={"sym_name": StringAttr(need.cache), **declared})
            for need in self._own
        ]
        body = Block()
        self.ops.append(
            util.InitializerOp.create(properties={"function_type": util.NO_SIGNATURE}, regions=[Region(body)])
        )
        self._device = _add(body, _load(device.name, DEVICE))
        self._affinity = [_constant(body, -1, i64)] if queue_affinity else []
        if device.fallbacks:
            self._share_or_create(body, device.fallbacks)
        else:
            self._create_all(body)
        body.add_op(util.ReturnOp.create())
        for op in self.ops:
            op.location = device.op.location

    def _share_or_create(self, block: Block, fallbacks: Sequence[str]) -> None:
        same, cases, default = [], [], Block()
        for fallback in fallbacks:
            operands = [self._device, _add(block, _load(fallback, DEVICE))]
            same.append(_add(block, util.CmpEqOp.create(operands=operands, result_types=[i1])))
            cases.append(case := Block())
            for need in self._own:
                theirs = self._needs.by_device[fallback][need.executable]
                _store(case, _add(case, _load(theirs.cache, EXECUTABLE)), need)
            case.add_op(scf.YieldOp())
        self._create_all(default)
        default.add_op(scf.YieldOp())
        _switch(block, same, cases, default, [])

    def _create_all(self, block: Block) -> None:
        for need in self._own:
            variants = self._needs.inventory.executables[need.executable].variants
            # Numbered across the variants, where IREE starts again for each and so repeats a name.
            names = (f"{need.cache}_constant_block_{number}" for number in count())
            fitting = [self._fits(block, variant) for variant in variants]
            cases = [self._create(need, x, [next(names) for _ in x.constant_blocks]) for x in variants]
            switch = _switch(block, fitting, cases, self._fail(need, variants), [EXECUTABLE])
            _store(block, switch.results[0], need)

    def _fits(self, block: Block, variant: Variant) -> SSAValue:
        asked = {"category": StringAttr(FORMAT_QUERY), "key": StringAttr(variant.format)}
        properties = asked | {"default_value": IntegerAttr(0, i1)}
        query = hal.QueryOp.create(operands=[self._device], result_types=[i1, i1], properties=properties)
        block.add_op(query)
        query.ok.name_hint, query.value.name_hint = "ok", "value"
        if variant.condition is None:
            return query.results[1]  # type: ignore[no-any-return]
        body = _copy_of_body(variant.condition, scf.YieldOp)
        for argument in body.blocks[0].args:
            argument.replace_all_uses_with(self._device)
            body.blocks[0].erase_arg(argument)
        holds = _add(block, scf.ExecuteRegionOp.create(result_types=[i1], regions=[body]))
        return _add(block, arith.AndIOp(query.value, holds))

    def _create(self, need: Need, variant: Variant, function_names: Sequence[str]) -> Block:
        block = Block()
        operands = [self._device, *self._affinity]
        for source, name in zip(variant.constant_blocks, function_names, strict=True):
            type = source.properties["function_type"]
            assert isinstance(type, FunctionType)
            properties = {"sym_name": StringAttr(name), "sym_visibility": _PRIVATE, "function_type": type}
            body = _copy_of_body(source, util.ReturnOp)
            self.ops.append(util.FuncOp.create(properties=properties, regions=[body]))
            call = util.CallOp.create(
                operands=[self._device] * len(type.inputs),
                result_types=type.outputs.data,
                properties={"callee": SymbolRefAttr(name)},
            )
            block.add_op(call)
            operands += call.results
        target = {"executable_target": SymbolRefAttr(need.executable, [variant.name])}
        create = hal.CreateOp.create(operands=operands, result_types=[EXECUTABLE], properties=target)
        create.result.name_hint = "executable"
        block.add_ops([create, scf.YieldOp(create)])
        return block

    def _fail(self, need: Need, variants: Sequence[Variant]) -> Block:
        block, formats = Block(), ", ".join(variant.format for variant in variants)
        message = StringAttr(f"{no_variant_message(need)} available formats: [{formats}]")
        status = _constant(block, _UNAVAILABLE, i32)
        null = util.NullOp.create(result_types=[EXECUTABLE])
        check = util.CheckOkOp.create(operands=[status], properties={"message": message})
        block.add_ops([check, null, scf.YieldOp(null)])
        return block


def no_variant_message(need: Need) -> str:
    """How the program's own error begins."""
    return f"HAL device `{need.device}` does not support any variant of executable `{need.executable}`;"


def _add(block: Block, op: Operation) -> SSAValue:
    block.add_op(op)
    return op.results[0]


def _constant(block: Block, number: int, type: IntegerType | IndexType) -> SSAValue:
    return _add(block, arith.ConstantOp(IntegerAttr(number, type)))


def _load(name: str, type: Attribute) -> Operation:
    properties = {"global": SymbolRefAttr(name)}
    load: Operation = util.GlobalLoadOp.create(result_types=[type], properties=properties)
    if SSAValue.is_valid_name(name):
        load.results[0]._name = name  # the setter would drop a suffix such as `_0`
    return load


def _store(block: Block, value: SSAValue, need: Need) -> None:
    properties = {"global": SymbolRefAttr(need.cache)}
    block.add_op(util.GlobalStoreOp.create(operands=[value], properties=properties))


def _switch(
    block: Block,
    conditions: Sequence[SSAValue],
    cases: Sequence[Block],
    default: Block,
    types: list[Attribute],
) -> Operation:
    """Runs the first case whose condition holds."""
    chosen = _constant(block, -1, _INDEX)
    for number in reversed(range(len(cases))):
        chosen = _add(block, arith.SelectOp(conditions[number], _constant(block, number, _INDEX), chosen))
    switch = scf.IndexSwitchOp.create(
        operands=[chosen],
        result_types=types,
        properties={"cases": integers(range(len(cases)))},
        regions=[Region(each) for each in (default, *cases)],
    )
    block.add_op(switch)
    return switch


def _copy_of_body(op: Operation, terminator: type[Operation]) -> Region:
    body = op.regions[0].clone()
    for block in body.blocks:
        if (last := block.last_op) and last.name == "hal.return":
            Rewriter.replace_op(last, terminator.create(operands=last.operands, location=last.location))
    return body
