"""Which ops allocate, copy or convert a layout, judged from the outline."""

import re

from irlens.core.reading.copies import BUFFER_COPIES, is_buffer_copy
from irlens.core.reading.outline import Op, Outline
from irlens.core.tenstorrent.ops import LAYOUT_OPS

_ALLOCATIONS = (
    *("memref.alloc", "memref.alloca", "memref.realloc", "gpu.alloc", "llvm.alloca", "ttnn.empty"),
    *("stream.resource.alloc", "stream.resource.alloca", "stream.async.alloca"),
    *("hal.allocator.allocate", "hal.device.queue.alloca", "ttg.local_alloc"),
)
_COPIES = (
    *BUFFER_COPIES,
    *("memref.dma_start", "affine.dma_start", "nvgpu.device_async_copy"),
    *("llvm.intr.memcpy", "llvm.intr.memmove", "flow.tensor.clone", "stream.tensor.clone"),
    *("stream.async.clone", "stream.async.copy", "stream.async.update", "stream.async.transfer"),
    *("stream.cmd.copy", "hal.command_buffer.copy_buffer", "hal.device.queue.copy"),
)
_CONVERSIONS = (
    *LAYOUT_OPS,
    *("linalg.pack", "linalg.unpack", "tensor.pack", "tensor.unpack", "ttg.convert_layout"),
    *("iree_encoding.set_encoding", "iree_encoding.unset_encoding", "triton_gpu.convert_layout"),
)
_BY_NAME: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_ALLOCATIONS, ("allocations",)),
    **dict.fromkeys(_COPIES, ("copies",)),
    **dict.fromkeys(_CONVERSIONS, ("layout_conversions",)),
    "bufferization.clone": ("allocations", "copies"),
}
_CALLS = ("llvm.call", "vm.call", "vm.call.variadic")  # what those ops are lowered to
_BY_CALLEE = _BY_NAME | {
    "malloc": ("allocations",),
    "aligned_alloc": ("allocations",),
    "memrefCopy": ("copies",),
}
_CALLEE = re.compile(r"@([\w.]+)")

CANDIDATES = frozenset({*_BY_NAME, *_CALLS})


def counts_of(outline: Outline, op: Op) -> tuple[str, ...]:
    """The counted costs that the op adds one to, besides `ops`."""
    if op.name in BUFFER_COPIES and not is_buffer_copy(outline, op):
        return ()
    if op.name in _CALLS and (callee := _CALLEE.search(outline.text, op.name_end, op.end)):
        return _BY_CALLEE.get(callee[1], ())
    return _BY_NAME.get(op.name, ())
