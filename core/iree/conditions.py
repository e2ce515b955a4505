"""The queries that decide whether a variant fits, also once they have moved to an initializer."""

from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.dialects.scf import IndexSwitchOp
from xdsl.ir import Operation

from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.index_values import constant_value
from irlens.core.iree.inventory import Inventory


def condition_queries(inventory: Inventory) -> dict[tuple[str, str], list[Operation]]:
    """By the names of executable and variant, for those that have a condition."""
    bodies = [(variant.executable, variant.name, variant.condition) for variant in inventory.variants]
    for create in inventory.host_ops("hal.executable.create"):
        if isinstance(target := create.properties.get("executable_target"), SymbolRefAttr):
            executable, condition = target.root_reference.data, _inlined_condition(create)
            bodies += [(executable, each.data, condition) for each in target.nested_references]
    found: dict[tuple[str, str], list[Operation]] = {}
    for executable_name, variant_name, body in bodies:
        if body is not None:
            queries = (op for op in body.walk() if op.name == "hal.device.query")
            found.setdefault((executable_name, variant_name), []).extend(queries)
    return found


def asked_by(query: Any) -> tuple[str, str]:
    """The category and the key of a `hal.device.query`."""
    return query.category.data, query.key.data


def _inlined_condition(create: Operation) -> Operation | None:
    """The `scf.execute_region` that helps to select the case which holds the create."""
    switch, region = create.parent_op(), create.parent_region()
    if not isinstance(switch, IndexSwitchOp) or region is None or region is switch.default_region:
        return None
    number = switch.cases.get_values()[switch.get_region_index(region) - 1]
    select = made_by(switch.operands[0], "arith.select")
    while select and constant_value(select.operands[1]) != number:
        select = made_by(select.operands[2], "arith.select")
    both = made_by(select.operands[0], "arith.andi") if select else None
    return made_by(both.operands[1], "scf.execute_region") if both else None
