"""What a device needs at the stages that have no lookups: before them dispatches tell, after them caches."""

import re
from collections import defaultdict
from typing import Any

from xdsl.ir import Operation, SSAValue

from irlens.core.engine.opaque import op_name
from irlens.core.iree.default_platform import asked_by
from irlens.core.iree.inventory import Inventory, referenced, top_level
from irlens.core.iree.needs import Needs, cache_prefix
from irlens.core.iree.platform import FORMAT_QUERY, feature_name
from irlens.core.reading.patterns import SYMBOL
from irlens.core.reading.symbols import bare_symbol
from irlens.core.semantics.index_values import constant_value

_DISPATCHES = ("flow.dispatch", "stream.tensor.dispatch", "stream.async.dispatch", "stream.cmd.dispatch")
_LOADS = ("util.global.load", "vm.global.load.ref")
_AFFINITY = re.compile(rf"#hal\.device\.(?:affinity|promise)<({SYMBOL})")


def add_dispatches(needs: Needs) -> None:
    inventory = needs.inventory
    for op in inventory.host_ops(*_DISPATCHES):
        executable = referenced(op, "entry_points")
        device = _affinity(inventory, op) or (
            next(iter(needs.by_device)) if len(needs.by_device) == 1 else ""
        )
        if device in needs.by_device and executable in inventory.executables:
            needs.need(device, executable).uses.append(op)


def add_caches(needs: Needs) -> None:
    inventory = needs.inventory
    loads: dict[str, list[Operation]] = defaultdict(list)
    for op in inventory.host_ops(*_LOADS):
        if not _is_only_shared(op):
            loads[referenced(op, "global")].append(op)
    for name in inventory.executable_globals:
        if found := _named_like_a_cache(needs, name) or _created_in(needs, name):
            need = needs.need(*found)
            need.cache = name
            need.uses += loads[name]


def conditions(inventory: Inventory) -> dict[tuple[str, str], list[str]]:
    """The features that each variant's condition asks for, by executable and variant."""
    found = {
        (executable.name, variant.name): _features(list(variant.condition.walk()))
        for executable in inventory.executables.values()
        for variant in executable.variants
        if variant.condition
    }
    for create in inventory.host_ops("hal.executable.create"):
        target: Any = create.properties.get("executable_target")
        if target and target.nested_references and (region := _inlined_condition(create)):
            found[target.root_reference.data, target.nested_references.data[0].data] = _features(
                list(region.walk())
            )
    return found


def _features(ops: list[Operation]) -> list[str]:
    asked = (asked_by(op) for op in ops if op.name == "hal.device.query")
    return list(dict.fromkeys(feature_name(*each) for each in asked if each[0] != FORMAT_QUERY))


def _inlined_condition(create: Operation) -> Operation | None:
    """The `scf.execute_region` that helps to select the case which holds the create."""
    switch: Any = create.parent_op()
    if switch.name != "scf.index_switch" or (region := create.parent_region()) is switch.default_region:
        return None
    number = switch.cases.get_values()[switch.get_region_index(region) - 1]
    select = _made_by(switch.operands[0], "arith.select")
    while select and constant_value(select.operands[1]) != number:
        select = _made_by(select.operands[2], "arith.select")
    both = _made_by(select.operands[0], "arith.andi") if select else None
    return _made_by(both.operands[1], "scf.execute_region") if both else None


def _made_by(value: SSAValue, name: str) -> Operation | None:
    return value.owner if isinstance(value.owner, Operation) and value.owner.name == name else None


def _affinity(inventory: Inventory, op: Operation | None) -> str:
    """The device that the nearest op around says the work is for."""
    while op is not None:
        if found := _AFFINITY.search(inventory.text_of(op)):
            return bare_symbol(found[1])
        op = op.parent_op()
    return ""


def _is_only_shared(load: Operation) -> bool:
    """Whether an initializer only hands the executable on to another device's cache."""
    users = [op_name(use.operation) for result in load.results for use in result.uses]
    is_handed_on = all("global.store" in name or name.endswith(("br", "yield", "select")) for name in users)
    return is_handed_on and op_name(top_level(load)).endswith(".initializer")


def _named_like_a_cache(needs: Needs, name: str) -> tuple[str, str] | None:
    for device in sorted(needs.by_device, key=len, reverse=True):
        if found := re.fullmatch(rf"{re.escape(cache_prefix(device))}\d+_(.+)", name):
            return device, found[1]
    return None


def _created_in(needs: Needs, name: str) -> tuple[str, str] | None:
    origins = (
        origin for store in needs.origins.stores[name] for origin in needs.origins.of(store.operands[0])
    )
    for create in filter(None, (_made_by(origin, "hal.executable.create") for origin in origins)):
        if device := needs.device_of(create.operands[0]):
            return device, referenced(create, "executable_target")
    return None
