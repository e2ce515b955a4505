"""How each TTIR op becomes TTNN ops."""

from irlens.core.tenstorrent.attributes import Malformed
from irlens.core.tenstorrent.dialects.ttnn.facts import TTNN
from irlens.core.tenstorrent.facts import Kind
from irlens.passes.tenstorrent.lowering import LOWERINGS, Lowering, Made, spell_shape
from irlens.passes.tenstorrent.lowerings import lookups, reductions, shapes, windows

__all__ = ["lookups", "lower", "reductions", "shapes", "windows"]

_RENAMED_SINCE_2024 = {"div": "divide", "pow": "pow_tensor", "slice": "slice_static"}


def lower(op: Lowering) -> Made:
    """An op without a lowering of its own becomes the TTNN op of its name, if that has a row of facts."""
    if op.name in LOWERINGS:
        return LOWERINGS[op.name](op)
    if (facts := TTNN.get(op.name)) is None:
        raise Malformed("irlens has no lowering for it")
    if op.op.regions:
        raise Malformed(f"ttnn.{op.name} has no region")
    if facts.kind is Kind.IN_PLACE:
        return _in_place(op)
    if facts.kind is Kind.CREATION:
        name = "zeros" if op.name == "empty" and op.result.on_host else op.name
        shape = {} if op.name in ("constant", "rand") else {"shape": spell_shape(op.result)}
        return op.create(name, {**op.properties(), **shape})
    if facts.kind is Kind.COLLECTIVE:
        raise Malformed("irlens lowers no collective op")
    name = op.name if op.syntax.core == "tt" else _RENAMED_SINCE_2024.get(op.name, op.name)
    properties = {**op.properties(), **(op.segments() if facts.inputs is None and name != "concat" else {})}
    if len(op.op.results) > 1:
        inputs = [each.value for each in op.inputs[: facts.inputs]]
        return op.add(name, inputs, op.op.result_types, properties)
    return op.emit(name, op.inputs, properties)


def _in_place(op: Lowering) -> Made:
    """TTNN's has no result: the cache itself stands for it."""
    if op.op.results and (op.first_is_read_later or op.op.results[0].type != op.inputs[0].value.type):
        raise Malformed("TTNN changes the cache in place, but it is still needed as it was")
    op.add(op.name, [each.value for each in op.inputs], [], op.properties())
    return op.inputs[0]
