"""Which ops allocate, copy or convert a layout, judged from the outline."""

import re
from functools import cache

from irlens.core.reading.copies import is_buffer_copy
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.traits import traits_of

_CALLS = ("llvm.call", "vm.call", "vm.call.variadic")  # what those ops are lowered to
_LIBRARY = {"malloc": ("allocations",), "aligned_alloc": ("allocations",), "memrefCopy": ("copies",)}
_CALLEE = re.compile(r"@([\w.]+)")


@cache
def may_count(name: str) -> bool:
    return name in _CALLS or bool(_counts_by_name(name))


def counts_of(outline: Outline, op: Op) -> tuple[str, ...]:
    """The counted costs that the op adds one to, besides `ops`."""
    if traits_of(op.name).copies_whole and not is_buffer_copy(outline, op):
        return ()
    if op.name in _CALLS and (callee := _CALLEE.search(outline.text, op.name_end, op.end)):
        return _LIBRARY.get(callee[1]) or _counts_by_name(callee[1])
    return _counts_by_name(op.name)


def _counts_by_name(name: str) -> tuple[str, ...]:
    traits = traits_of(name)
    has = {
        "allocations": traits.allocates,
        "copies": traits.copy,
        "layout_conversions": traits.converts_layout,
    }
    return tuple(cost for cost in has if has[cost])
