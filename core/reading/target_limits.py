"""How much stack and workgroup memory a kernel may take, by the attributes that name its target."""

import re

_KIB = 1024
CUDA_STATIC = 48 * _KIB  # a kernel gets more only as dynamic shared memory, which Triton and IREE use
# By compute capability, the most that one workgroup can be given.
_CUDA_KIB = {70: 96, 72: 96, 75: 64, 80: 163, 86: 99, 87: 163, 89: 99, 90: 227, 100: 227, 103: 227, 120: 99}
_STATED_SHARED = re.compile(r"\b(?:max_workgroup_memory_bytes|max_compute_shared_memory_size) = (\d{1,12})")
_STATED_STACK = re.compile(r"\bmax_stack_allocation_size = (\d{1,12})")
_CHIP = re.compile(r'"(?:sm_|cuda:)(\d{2,3})[af]?"|"(?:hip:)?(gfx\w{3,4})\b')
_AMD_WITH_64_KIB = re.compile(r"gfx(9[04]\w|1[01]\d\w|120\d)$")


def stack_limit(attributes: str) -> int | None:
    return int(stated[1]) if (stated := _STATED_STACK.search(attributes)) else None


def shared_limit(attributes: str, is_static: bool) -> tuple[int | None, str]:
    """The bytes, and whose limit that is."""
    chip = _CHIP.search(attributes)
    name = "its target" if chip is None else chip[2] or f"sm_{chip[1]}"
    if stated := _STATED_SHARED.search(attributes):
        return int(stated[1]), name
    if chip is None:
        return None, name
    if chip[2]:
        most = 160 if chip[2] == "gfx950" else 64 if _AMD_WITH_64_KIB.match(chip[2]) else None
    elif is_static:
        return CUDA_STATIC, f"static shared memory on {name}"
    else:
        most = 48 if int(chip[1]) < 70 else _CUDA_KIB.get(int(chip[1]))
    return most and most * _KIB, name
