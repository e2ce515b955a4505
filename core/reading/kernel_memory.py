"""The stack and workgroup memory of a kernel."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from irlens.core.reading.lowered_types import lowered_bytes
from irlens.core.reading.memory_spaces import PRIVATE, WORKGROUP, space_name
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import bare_symbol, expand_aliases, is_function, symbol_of
from irlens.core.reading.target_limits import CUDA_STATIC, shared_limit, stack_limit
from irlens.core.reading.tokens import ANY_SYMBOL
from irlens.core.reading.types import shaped_type, short_type, split_list
from irlens.core.reading.value_types import type_at, type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.support.phrasing import format_bytes

_GPU_TARGET = re.compile(r'iree_gpu\.|#spirv\.|#nvvm\.|#rocdl\.|"(cuda|rocm|hip|vulkan-spirv)["\:]')
_TRITON_TOTAL = re.compile(r'\b(?:ttg|triton_gpu)\.shared"? = (\d{1,12})')
_EXPORTED_TOTAL = re.compile(r"\bworkgroup_local_memory = (\d{1,12})")
_DYNAMIC_SIZE = re.compile(r"\bdynamic_shared_memory_size\s*\Z")
_ATTRIBUTION = re.compile(r"\b(workgroup|private)\s*\(")
_MEMDESC = re.compile(r"!(?:ttg|tt)\.memdesc<(.*)>", re.S)
_SPIRV_POINTER = re.compile(r"!spirv\.ptr<(.*),\s*(Workgroup|Function|Private)>", re.S)
_LLVM_ELEMENT = re.compile(r"\sx\s+|elem_type = ")
_ALIGNMENT = re.compile(r"\balignment = (\d{1,9})")
_ADDRESS_SPACE = re.compile(r"\baddr_space = (\d+)")
_INTEGER = re.compile(r"(?:\s*+\(?|.*?value = )(\d{1,18})\b(?!\.)")
_ALLOCATIONS = ("memref.alloc", "memref.alloca", "iree_gpu.alloc_tensor", "bufferization.alloc_tensor")
_STORES_TENSOR = ("dispatch.tensor.store", ".store_to_buffer")


@dataclass(frozen=True, slots=True)
class KernelBuffer:
    op: Op
    name: str
    type: str  # as a label
    bytes: int | None


@dataclass(frozen=True, slots=True)
class Usage:
    """Of one kind of memory. The buffers are sorted largest first, after those of unknown size."""

    buffers: tuple[KernelBuffer, ...] = ()
    limit: int | None = None
    target: str = ""  # whose limit it is
    stated: int | None = None  # a total that the compiler has written down
    pending: str = ""  # why the compiler may yet need more, or less
    padding: int = 0  # what alignment adds, which counts against the limit

    @property
    def known(self) -> int:
        return self.stated if self.stated is not None else sum(each.bytes or 0 for each in self.buffers)

    @property
    def total(self) -> int | None:
        if self.stated is None and (self.pending or any(each.bytes is None for each in self.buffers)):
            return None
        return self.known

    @property
    def fits(self) -> bool | None:
        return None if self.limit is None or self.total is None else self.total + self.padding <= self.limit

    def in_words(self) -> str:
        """Such as `128 KiB, over the 64 KiB of gfx942`."""
        size, limit = format_bytes(self.known), f"the {format_bytes(self.limit)} of {self.target}"
        if self.total is None:
            cause = self.pending or "a buffer's size is dynamic"
            so_far = f"; the buffers so far take {size}" * bool(self.known)
            return f"not known, since {cause}{so_far}" + f", against {limit}" * bool(so_far and self.limit)
        size += f" ({format_bytes(self.known + self.padding)} once aligned)" * bool(self.padding)
        if self.limit is None:
            return f"{size}; the limit is not known, since the IR names no target that sets one"
        return f"{size}, {'within' if self.fits else 'over'} {limit}"


@dataclass(frozen=True, slots=True)
class KernelMemory:
    stack: Usage  # on a GPU, each thread's private memory
    shared: Usage


def is_gpu_kernel(outline: Outline, op: Op) -> bool:
    if op.name in ("gpu.launch", "gpu.func", "tt.func"):
        return bool(op.regions)
    return is_function(op) and bool(op.regions) and _is_for_gpu(outline, op)


def space_of(outline: Outline, op: Op, type: str) -> str | None:
    """The name of the memory space of a memref that this op defines."""
    shaped = shaped_type(expand_aliases(outline, type))
    if shaped is None or shaped.memory_space is None:
        return None
    on_gpu = any(is_gpu_kernel(outline, each) for each in (op, *op.ancestors()))
    return space_name(shaped.memory_space, on_gpu)


@lru_cache(maxsize=1024)
def kernel_memory(outline: Outline, kernel: Op) -> KernelMemory:
    is_gpu = is_gpu_kernel(outline, kernel)
    found: dict[str | None, list[KernelBuffer]] = {WORKGROUP: [], PRIVATE: []}
    for space, buffer in _buffers(outline, kernel, is_gpu):
        found.setdefault(space, []).append(buffer)
    stack, shared = (
        tuple(sorted(found[space], key=lambda each: (each.bytes is not None, -(each.bytes or 0))))
        for space in (PRIVATE, WORKGROUP)
    )
    headers = _headers(outline, kernel)
    pending = "it is not bufferized yet" * _is_on_tensors(outline, kernel)
    stated = _number(_TRITON_TOTAL, headers) if kernel.name != "gpu.launch" else None
    if kernel.name == "tt.func":
        # Triton reuses the space of dead buffers, and adds scratch for layout conversions and reductions.
        shared_pending = "Triton has not laid out its shared memory yet"
    else:
        stated, shared_pending = stated or _exported_total(outline, kernel), pending
    static = [each.bytes or 0 for each in shared if each.op.name != "gpu.dynamic_shared_memory"]
    is_static = len(static) == len(shared) or sum(static) > CUDA_STATIC
    limit, target = shared_limit(headers, is_static and kernel.name != "tt.func" and stated is None)
    return KernelMemory(
        Usage(stack, stack_limit(headers), "its target", None, pending, _padding(outline, stack)),
        Usage(shared, limit, target, stated, shared_pending),
    )


def constant_integer(outline: Outline, value: Value) -> int | None:
    op = value.op
    if op is None or value.is_argument or not op.name.endswith(".constant"):
        return None
    found = _INTEGER.match(outline.text, op.name_end, min(op.end, op.name_end + 80))
    return int(found[1]) if found else None


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    return int(found[1]) if (found := pattern.search(text)) else None


@lru_cache(maxsize=1024)
def _header(outline: Outline, op: Op) -> str:
    return expand_aliases(outline, outline.own_text(op))


def _headers(outline: Outline, kernel: Op) -> str:
    """The attributes of the kernel and of what holds it. The top module's devices may be several."""
    holders = [kernel, *kernel.ancestors()]
    last = next((n for n, op in enumerate(holders) if op.name.endswith(".variant")), len(holders))
    return "\n".join(_header(outline, op) for op in holders[: last + 1])


@lru_cache(maxsize=1024)
def _is_for_gpu(outline: Outline, function: Op) -> bool:
    holders = [op.name for op in function.ancestors()]
    if "gpu.module" in holders or "spirv.module" in holders:
        return True
    has_target = "hal.executable.variant" in holders or "translation_info" in outline.own_text(function)
    return has_target and bool(_GPU_TARGET.search(_headers(outline, function)))


def _exported_total(outline: Outline, kernel: Op) -> int | None:
    """Once IREE has lowered a kernel to LLVM, its export holds the size of its shared memory."""
    variant = next((op for op in kernel.ancestors() if op.name.endswith(".variant")), None)
    if variant is None or kernel.name != "llvm.func":
        return None
    name = f"@{symbol_of(outline, kernel)} "
    beside = (*variant.children(), *kernel.block.ops)
    texts = (outline.own_text(op) for op in beside if op.name.endswith((".export", ".dispatch_config")))
    return _number(_EXPORTED_TOTAL, "\n".join(text for text in texts if name in text))


def _is_on_tensors(outline: Outline, kernel: Op) -> bool:
    return kernel.name == "flow.dispatch.region" or any(
        op.name.endswith(_STORES_TENSOR)
        or (op.dialect == "linalg" and op.start != op.name_start and op.name != "linalg.index")
        for op in outline.subtree(kernel)
    )


def _buffers(outline: Outline, kernel: Op, is_gpu: bool) -> Iterator[tuple[str | None, KernelBuffer]]:
    values, seen = values_of(outline), set[str]()
    yield from _attributions(outline, kernel)
    for op in outline.subtree(kernel)[1:]:
        if not (results := values.results[op.index]):
            continue
        if op.name in _ALLOCATIONS:
            type = type_of(outline, results[0]) or ""
            space = space_name(_header(outline, op)) or _space_in(type, is_gpu)
            space = WORKGROUP if op.dialect == "iree_gpu" else space
            default = PRIVATE if op.name.endswith("alloca") else None
            yield space or default, _buffer(op, results[0].name, type)
        elif op.name.endswith(".local_alloc") and (held := _MEMDESC.search(_header(outline, op))):
            yield WORKGROUP, _buffer(op, results[0].name, f"tensor<{split_list(held[1])[0]}>")
        elif op.name == "llvm.alloca":
            yield PRIVATE, _llvm_alloca(outline, op)
        elif op.name == "spirv.Variable" and "array<" in _header(outline, op):  # the rest become registers
            yield from _spirv_variable(outline, op, results[0].name)
        elif op.name in ("memref.get_global", "llvm.mlir.addressof", "spirv.mlir.addressof"):
            symbol = ANY_SYMBOL.search(outline.text, op.name_end, op.end)
            if symbol and symbol[0] not in seen:
                seen.add(symbol[0])
                yield from _global(outline, op, symbol[0], is_gpu)
        elif op.name == "gpu.dynamic_shared_memory" and "" not in seen:
            seen.add("")
            yield WORKGROUP, KernelBuffer(op, results[0].name, "dynamic", _dynamic_size(outline, kernel))


def _padding(outline: Outline, buffers: Iterable[KernelBuffer]) -> int:
    """IREE rounds each stack buffer up to its alignment before it checks the total."""
    return sum(-(each.bytes or 0) % (_number(_ALIGNMENT, _header(outline, each.op)) or 1) for each in buffers)


def _buffer(op: Op, name: str, type: str) -> KernelBuffer:
    shaped = shaped_type(type)
    label = short_type(type).removeprefix("memref ").partition(" in ")[0]
    return KernelBuffer(op, name, label, shaped.bytes if shaped else None)


def _space_in(type: str, on_gpu: bool) -> str | None:
    shaped = shaped_type(type)
    return space_name(shaped.memory_space, on_gpu) if shaped else None


def _attributions(outline: Outline, kernel: Op) -> Iterator[tuple[str | None, KernelBuffer]]:
    for argument in values_of(outline).entry_arguments(kernel) if kernel.dialect == "gpu" else ():
        type = type_of(outline, argument) or ""
        if outline.is_generic(kernel):
            space = _space_in(type, on_gpu=True)
        else:
            space = next(reversed(_ATTRIBUTION.findall(outline.text, kernel.name_end, argument.start)), None)
        yield space, _buffer(kernel, argument.name, type)


def _dynamic_size(outline: Outline, kernel: Op) -> int | None:
    for use in values_of(outline).operands[kernel.index]:
        if _DYNAMIC_SIZE.search(outline.text, max(0, use.start - 40), use.start):
            return constant_integer(outline, use.value)
    return None


def _llvm_alloca(outline: Outline, op: Op) -> KernelBuffer:
    values, text = values_of(outline), outline.own_text(op)
    start = _LLVM_ELEMENT.search(text)
    element = (type_at(text, start.end()) if start else None) or "?"
    counts = [constant_integer(outline, use.value) for use in values.operands[op.index]]
    count, size = next(iter(counts), None), lowered_bytes(element)
    total = None if count is None or size is None else count * size
    return KernelBuffer(op, values.results[op.index][0].name, f"{count or '?'} {element}", total)


def _spirv_variable(outline: Outline, op: Op, name: str) -> Iterator[tuple[str | None, KernelBuffer]]:
    if held := _SPIRV_POINTER.search(_header(outline, op)):
        label = held[1].replace("!spirv.", "").removeprefix("struct<(").removesuffix(")>")
        space = WORKGROUP if held[2] == "Workgroup" else PRIVATE
        yield space, KernelBuffer(op, name, label, lowered_bytes(held[1]))


def _global(outline: Outline, op: Op, symbol: str, is_gpu: bool) -> Iterator[tuple[str | None, KernelBuffer]]:
    if op.dialect == "spirv":
        yield from _spirv_variable(outline, op, symbol)
        return
    if op.dialect == "memref":
        type = type_of(outline, values_of(outline).results[op.index][0]) or ""
        if _space_in(type, is_gpu) == WORKGROUP:
            yield WORKGROUP, _buffer(op, symbol, type)
        return
    beside = (
        each for holder in op.ancestors() for each in holder.block.ops if each.name == "llvm.mlir.global"
    )
    for text in map(outline.own_text, beside if is_gpu else ()):
        named = ANY_SYMBOL.search(text)
        if named and bare_symbol(named[0]) == bare_symbol(symbol) and _number(_ADDRESS_SPACE, text) == 3:
            type = type_at(text, text.rfind(": ") + 1) or ""
            # An array of no elements stands for memory whose size is given at the launch.
            yield WORKGROUP, KernelBuffer(op, symbol, type, lowered_bytes(type) or None)
            return
