"""What a device needs at the stages that have no lookups: before them dispatches tell, after them caches."""

import re
from collections import defaultdict

from xdsl.ir import Operation

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.iree.conditions import asked_by, condition_queries
from irlens.core.iree.inventory import Inventory, referenced, top_level
from irlens.core.iree.needs import Needs, cache_prefix
from irlens.core.iree.platform import feature_name
from irlens.core.reading.symbols import bare_symbol
from irlens.core.reading.tokens import SYMBOL

_DISPATCHES = ("flow.dispatch", "stream.tensor.dispatch", "stream.async.dispatch", "stream.cmd.dispatch")
_LOADS = ("util.global.load", "vm.global.load.ref")
_AFFINITY = re.compile(rf"#hal\.device\.(?:affinity|promise)<({SYMBOL})")


def add_dispatches(needs: Needs) -> None:
    inventory = needs.inventory
    only_device = next(iter(needs.by_device)) if len(needs.by_device) == 1 else ""
    for op in inventory.host_ops(*_DISPATCHES):
        named = map(bare_symbol, re.findall(SYMBOL, inventory.text_of(op)))
        executable = next((name for name in named if name in inventory.executables), "")
        device = _affinity(inventory, op) or only_device
        if device in needs.by_device and executable:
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
    return {
        names: list(dict.fromkeys(feature_name(*asked_by(query)) for query in queries))
        for names, queries in condition_queries(inventory).items()
    }


def _affinity(inventory: Inventory, op: Operation) -> str:
    """The device that the nearest op around says the work is for."""
    found = (_AFFINITY.search(inventory.text_of(each)) for each in (op, *ancestors(op)))
    return next((bare_symbol(each[1]) for each in found if each), "")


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
    stores = needs.origins.stores[name]
    origins = (origin for store in stores for origin in needs.origins.of(store.operands[0]))
    for create in filter(None, (made_by(origin, "hal.executable.create") for origin in origins)):
        if device := needs.device_of(create.operands[0]):
            return device, referenced(create, "executable_target")
    return None
