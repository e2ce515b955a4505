"""Which ops allocate, copy or convert a layout, judged from the outline."""

import re

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.types import split_list
from irlens.core.reading.values import values_of
from irlens.core.tenstorrent.ops import LAYOUT_OPS

_ALLOCATIONS = (
    *("memref.alloc", "memref.alloca", "memref.realloc", "gpu.alloc", "llvm.alloca", "ttnn.empty"),
    *("stream.resource.alloc", "stream.resource.alloca", "stream.async.alloca"),
    *("hal.allocator.allocate", "hal.device.queue.alloca", "ttg.local_alloc"),
)
_COPIES = (
    *("memref.copy", "memref.dma_start", "affine.dma_start", "gpu.memcpy", "nvgpu.device_async_copy"),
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
_MAPS = re.compile(r"indexing_maps\s*=\s*\[(.*?>)\s*\]", re.DOTALL)

CANDIDATES = frozenset({*_BY_NAME, "linalg.copy", "linalg.generic", *_CALLS})


def counts_of(outline: Outline, op: Op) -> tuple[str, ...]:
    """The counted costs that the op adds one to, besides `ops`."""
    if op.name in ("linalg.copy", "linalg.generic"):
        is_on_buffers = op.start == op.name_start
        return (
            ("copies",) if is_on_buffers and (op.name == "linalg.copy" or _only_copies(outline, op)) else ()
        )
    if op.name in _CALLS and (callee := _CALLEE.search(outline.text, op.name_end, op.end)):
        return _BY_CALLEE.get(callee[1], ())
    return _BY_NAME.get(op.name, ())


def _only_copies(outline: Outline, op: Op) -> bool:
    """Whether a `linalg.generic` yields its one input, indexed as its output is."""
    body = list(op.children())
    if len(body) != 1 or not (maps := _MAPS.search(expand_aliases(outline, outline.own_text(op)))):
        return False
    indexings = ["".join(each.split()) for each in split_list(maps[1])]
    if len(indexings) != 2 or indexings[0] != indexings[1]:
        return False
    values = values_of(outline)
    return [use.value for use in values.operands[body[0].index]] == values.arguments(body[0].block)[:1]
