"""The order in which ops are decided. It changes where copies go, never whether the result is right."""

from xdsl.ir import Operation, OpResult

from irlens.core.bufferization.flow import Flow
from irlens.core.ir.bufferizable.model import touches_tensors
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.types import is_tensor

_REGION_ENDS = ("scf.yield", "scf.condition", "func.return", "tensor.yield", "linalg.yield", "vector.yield")


def decision_order(flow: Flow, options: Options) -> list[Operation]:
    ops = list(flow.order.places)
    if options.analysis_fuzzer_seed or options.analysis_heuristic == "fuzzer":
        return _shuffled(list(filter(touches_tensors, ops)), options.analysis_fuzzer_seed)
    if options.analysis_heuristic == "top-down":
        return ops
    if options.analysis_heuristic == "bottom-up-from-terminators":
        inner_first = sorted(ops, key=lambda op: -flow.order.places[op].start)
        return list(dict.fromkeys([*_yielded_chains(flow), *inner_first]))
    return ops[::-1]


def _shuffled(ops: list[Operation], seed: int) -> list[Operation]:
    """A Fisher-Yates shuffle on the Mersenne twister, so that a seed means what it means to mlir-opt."""
    import numpy  # slow to import, and the passes need it for little else

    draws = numpy.random.RandomState(seed % 2**32).randint(0, 2**32, len(ops), dtype=numpy.uint32)
    for index in range(len(ops) - 1):
        other = index + int(draws[index]) % (len(ops) - index)
        ops[index], ops[other] = ops[other], ops[index]
    return ops


def _yielded_chains(flow: Flow) -> dict[Operation, None]:
    """Each terminator, then the ops whose results may end up in what it yields."""
    found: dict[Operation, None] = {}
    for terminator, place in flow.order.places.items():
        if terminator.name not in _REGION_ENDS or place.block is None or terminator in found:
            continue
        found[terminator] = None
        region = place.block.region
        pending = [value for value in terminator.operands if is_tensor(value.type)]
        while pending:
            value = pending.pop()
            if isinstance(value, OpResult) and value.op not in found and value.op in flow.order.places:
                found[value.op] = None
                if region.start <= flow.order.position(value) <= region.end:
                    pending += (operand.value for operand, _ in flow.feeders.get(value, ()))
    return found
