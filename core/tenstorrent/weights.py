"""The weights of convolutions, which stay on the host: tiling a 1×1 kernel would pad it a thousandfold."""

from irlens.core.reading.outline import Op
from irlens.core.reading.values import Value
from irlens.core.tenstorrent.flow import Flow
from irlens.core.tenstorrent.ops import facts_of

_MAKERS = {f"ttir.{name}" for name in ("constant", "full", "ones", "zeros")}
_PREPARERS = {
    f"ttir.{name}" for name in ("permute", "reshape", "squeeze", "transpose", "typecast", "unsqueeze")
}


def host_weights(flow: Flow, function: Op, inputs: set[Value]) -> set[Value]:
    """Arguments and constants that end up only as weights, and what is made of them on the way there.

    `inputs` are the arguments that are on the device in any case.
    """
    ops, values, wanted = list(function.children()), flow.values, set[Value]()
    arguments = values.all_arguments(function)

    def is_weight_for(user: Op, value: Value) -> bool:
        places = {place for place, use in enumerate(values.operands[user.index]) if use.value is value}
        if user.name in _PREPARERS:
            return places == {0} and wanted.issuperset(values.results[user.index])
        facts = facts_of(user.name)
        return facts is not None and places <= set(facts.on_host) and not is_destination(user, value)

    def is_destination(user: Op, value: Value) -> bool:
        return (destination := flow.destination(user)) is not None and destination.value is value

    for value in (*(each for op in reversed(ops) for each in values.results[op.index]), *arguments):
        if value.uses and all(is_weight_for(use.op, value) for use in value.uses):
            wanted.add(value)
    found = wanted.intersection(arguments) - inputs
    for op in ops:
        operands = values.operands[op.index]
        if op.name in _MAKERS or (op.name in _PREPARERS and operands and operands[0].value in found):
            found |= wanted.intersection(values.results[op.index])
    return found
