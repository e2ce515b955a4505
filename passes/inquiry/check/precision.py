"""Which outputs of a function have been through a float of 16 bits or fewer."""

from collections import defaultdict

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.attributes import string_of
from irlens.core.ir.semantics.buffer_views import root_of
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.nesting import arguments_of
from irlens.core.ir.types import is_buffer
from irlens.core.simulator.elements import element_if_held
from irlens.core.support.search import search
from irlens.passes.inquiry.results import tolerance_of

PRINTED = "printed"
_COARSEST = 2**-3.5  # that of bf16; an f8 is only stored, and computed with in something wider


def narrow_tolerances(module: Operation, function: Operation) -> dict[str, float]:
    """By the output's key, the tolerance of the coarsest such float that it depends on."""
    ops = list(module.walk())
    body = function.regions[0].blocks
    own: dict[float, list[object]] = defaultdict(list)
    for value in (*body[0].args, *(value for op in ops for value in op.results)):
        if tolerance := _tolerance(value):
            own[tolerance].append(value)
    if not own:
        return {}
    users = _users(ops, function)
    reached: dict[object, float] = {}
    for tolerance in sorted(own):  # the coarsest last
        reached |= dict.fromkeys(search(own[tolerance], lambda each: users.get(each, ())), tolerance)
    found = {f"arg{each.index}": reached.get(each, 0) for each in body[0].args}
    for end in (block.last_op for block in body if block.last_op and not block.last_op.successors):
        for place, value in enumerate(end.operands):
            key = f"result{place}"
            found[key] = max(found.get(key, 0), reached.get(value, 0), reached.get(root_of(value), 0))
    return found | {PRINTED: reached.get(PRINTED, 0)}


def _tolerance(value: SSAValue) -> float:
    element = element_if_held(value.type)
    if element is None or not element.is_float or element.bits > 16:
        return 0
    return min(tolerance_of(element.dtype), _COARSEST)


def _users(ops: list[Operation], entry: Operation) -> dict[object, list[object]]:
    """What each value may flow into. An op stands for all that it computes, and a name for a symbol."""
    users: dict[object, list[object]] = defaultdict(list)
    for op in ops:
        effects, parent = own_effects(op), op.parent_op()
        for operand in op.operands:
            users[operand].append(op)
            if is_buffer(operand.type):
                users[root_of(operand)].append(op)
        users[op] += [*op.results, *effects.writes, *map(root_of, effects.writes)]
        users[op] += [each for block in op.successors for each in block.args]
        if "print" in f"{op.name} {op.get_attr_or_prop('callee')}":
            users[op].append(PRINTED)
        if name := string_of(op, "sym_name"):
            users[name].append(op)
            users[op].append(name)
        for key in ("callee", "global", "name"):
            if symbol := string_of(op, key):
                users[op].append(symbol)
                users[symbol].append(op)
        if op is not entry:
            users[op] += arguments_of(op)
        if parent is not None and op.next_op is None:
            users[op].append(parent)
        for result in op.results:
            if is_buffer(result.type) and op.regions:
                users[result] += [each for each in op.operands if is_buffer(each.type)]
    return users
