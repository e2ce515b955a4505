"""What follows when tensors change their layout: which go along, and which users need the old form back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from networkx.utils import UnionFind

from irlens.core.reading.outline import Op
from irlens.core.records.device import Device
from irlens.core.tenstorrent.dialects.ttnn.memory import scratch_of
from irlens.core.tenstorrent.facts import Facts, Kind
from irlens.core.tenstorrent.flow import Flow, Tensor
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import DEALLOCATIONS, RESHAPES, Move, facts_of, reshape_is_view
from irlens.core.tenstorrent.runtime.work import Work

Changes = Mapping[Tensor, TensorSpec]
_MIXING_FLOATS = {"ttnn.matmul", "ttnn.linear", "ttnn.conv2d"}  # as binary ops do
_STAYING = (Move.TYPECAST, Move.TO_LAYOUT)


def with_destinations(flow: Flow, changes: Changes) -> dict[Tensor, TensorSpec]:
    """A result that occupies a destination changes with it."""
    makers = ((flow.producer(tensor), spec) for tensor, spec in changes.items())
    destinations = ((flow.destination(maker), spec) for maker, spec in makers if maker)
    return {**{tensor: spec for tensor, spec in destinations if tensor}, **changes}


def wanted_by(flow: Flow, user: Op, tensor: Tensor, spec: TensorSpec, device: Device) -> TensorSpec:
    """The form in which an op has to be given a tensor that now is `spec`."""
    old, facts = tensor.real, facts_of(user.name) or Facts()
    if user.name in DEALLOCATIONS or user in flow.conversions or flow.destination(user) is tensor:
        return spec if user.dialect == "ttnn" else old
    if user.dialect != "ttnn" or user.regions or old.on_host:
        return old
    mixes = facts.kind is Kind.BINARY or user.name in _MIXING_FLOATS
    if not (mixes and spec.dtype.is_float and old.dtype.is_float):
        spec = spec.with_dtype(old.dtype)
    spec = spec.with_tiling(old.tiled) if old.tiled or not spec.dtype.is_block_float else old
    if spec.memory.is_sharded and not facts.shards:
        inputs = (spec if each is tensor else each.real for each in flow.inputs(user))
        result = next(iter(flow.results(user)), tensor).real
        work = Work(user.name, tuple(inputs), result, tuple(flow.attributes(user).items()))
        return spec.with_memory(old.memory) if scratch_of(work, device).unknown else spec
    return spec


def companions(flow: Flow, ops: Iterable[Op]) -> dict[Tensor, list[Tensor]]:
    """For each tensor, those that stay in the same memory with it unless an op is added: views and casts."""
    groups: UnionFind[Tensor] = UnionFind()
    tensors = []
    for op in ops:
        inputs, results = flow.inputs(op), flow.results(op)
        tensors += [*inputs, *results]
        conversion = flow.conversions.get(op)
        is_view = (
            op.name in RESHAPES and inputs and results and reshape_is_view(inputs[0].real, results[0].real)
        )
        if is_view or (conversion and conversion.move in _STAYING):
            groups.union(inputs[0], results[0])
    members: dict[Tensor, list[Tensor]] = defaultdict(list)
    for tensor in dict.fromkeys(tensors):
        members[groups[tensor]].append(tensor)
    return {tensor: members[groups[tensor]] for tensor in tensors}
