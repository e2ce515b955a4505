"""The platform that a program hopes for: each device that it asks for, with what its conditions test."""

from collections.abc import Container, Iterator

from xdsl.dialects.arith import AndIOp, CmpiOp
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.index_values import constant_value
from irlens.core.iree.conditions import asked_by, condition_queries
from irlens.core.iree.inventory import Inventory
from irlens.core.iree.platform import FORMAT_QUERY, ID_QUERY, feature_name, format_platform
from irlens.core.records.start_up import PhysicalDevice, Platform

_HOST = "local-task"
_MOST_OF_A_KIND = 64
# What to add to the constant on the right of arith.cmpi to make it hold, by the predicate's number.
_TO_SATISFY = {0: 0, 1: 1, 2: -1, 3: 0, 4: 1, 5: 0, 6: -1, 7: 0, 8: 1, 9: 0}


def default_platform(inventory: Inventory) -> Platform:
    choices = [choice for device in inventory.devices.values() for choice in device.choices]
    asked = [key for _, category, key in _queries(inventory) if category == FORMAT_QUERY]
    every_format = list(filter(None, [*(variant.format for variant in inventory.variants), *asked]))
    counts: dict[str, int] = {}
    formats: dict[str, list[str]] = {}
    for choice in choices:
        if choice.kind in ("target", "alias"):
            id = _HOST if choice.name == "local" else choice.name
            counts[id] = max(counts.get(id, 0), min(choice.ordinal + 1, _MOST_OF_A_KIND))
            formats.setdefault(id, []).extend(choice.formats or every_format)
    ordinals = {choice.ordinal for choice in choices if choice.kind == "ordinal"}
    ids = [id for id, count in counts.items() for _ in range(count)]
    ids += [_HOST] * (min(max(ordinals, default=0) + 1, _MOST_OF_A_KIND) - len(ids))
    devices = []
    for number, id in enumerate(ids):
        reported = [*formats.get(id, every_format), *(every_format if number in ordinals else ())]
        features = _features(inventory, _asked_of_others(inventory, reported))
        answered = tuple((name, value) for name, value in features.items() if value is not None)
        devices.append(PhysicalDevice(number, id, tuple(dict.fromkeys(reported)), answered))
    return tuple(devices)


def default_platform_text(inventory: Inventory) -> str:
    unreported = [name for name, value in _features(inventory).items() if value is None]
    return format_platform(default_platform(inventory), unreported)


def _queries(inventory: Inventory) -> Iterator[tuple[Operation, str, str]]:
    blocks = [block for variant in inventory.variants for block in variant.host_code]
    for op in [*(op for block in blocks for op in block.walk()), *inventory.host_ops("hal.device.query")]:
        if op.name == "hal.device.query":
            yield op, *asked_by(op)


def _asked_of_others(inventory: Inventory, formats: list[str]) -> set[Operation]:
    """The queries in the conditions of variants that a device with these formats cannot use anyway."""
    queries = condition_queries(inventory)
    others = (variant for variant in inventory.variants if variant.format not in formats)
    return {query for variant in others for query in queries.get((variant.executable, variant.name), ())}


def _features(inventory: Inventory, left_out: Container[Operation] = ()) -> dict[str, bool | int | None]:
    """Flags are set. A number is one that passes the program's tests, or None if there are none."""
    features: dict[str, bool | int | None] = {}
    for op, category, key in _queries(inventory):
        if category not in (FORMAT_QUERY, ID_QUERY) and op not in left_out:
            name, value = feature_name(category, key), op.results[1]
            features[name] = True if value.type == i1 else _passing(value, features.get(name))
    return dict(sorted(features.items()))


def _passing(value: SSAValue, number: int | None) -> int | None:
    for use in value.uses:
        user = use.operation
        if not isinstance(user, AndIOp | CmpiOp):
            continue
        other = constant_value(user.operands[1 - use.index])
        if other is not None and isinstance(user, AndIOp):
            number = (number or 0) | other
        elif other is not None and isinstance(user, CmpiOp):
            step = _TO_SATISFY[user.predicate.value.data]
            passing = other + (-step if use.index else step)
            number = passing if number is None else max(number, passing)
    return number
