"""The ops through which a dispatch's body reads and writes, and barriers that compute nothing."""

from irlens.core.iree.bindings import emit_load, emit_store
from irlens.core.iree.dialects.flow.execute import bitcast, one_workgroup
from irlens.core.iree.dialects.util.execute import pass_on
from irlens.core.simulator.code import OPAQUE_EXECUTION

for _name, _emit in {
    "compute_barrier.start": pass_on,
    "compute_barrier.end": pass_on,
    "dispatch.workload.ordinal": pass_on,
    "dispatch.tensor.load": emit_load,
    "dispatch.tensor.store": emit_store,
    "dispatch.workgroup_count_from_slice": one_workgroup,
    "bitcast": bitcast,
}.items():
    OPAQUE_EXECUTION.register(f"iree_tensor_ext.{_name}")(_emit)
