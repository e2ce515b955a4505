"""The memory spaces of GPUs, by one name each, however a dialect spells them."""

import re

WORKGROUP, PRIVATE, GLOBAL = "workgroup", "private", "global"

_SPELLINGS = (
    (re.compile(r"address_space<workgroup>|storage_class<Workgroup>|\.shared_memory\b"), WORKGROUP),
    (re.compile(r"address_space<private>|storage_class<(Private|Function)>"), PRIVATE),
    (re.compile(r"address_space<(global|fat_raw_buffer)>|<(StorageBuffer|storage_buffer)>"), GLOBAL),
    (re.compile(r"address_space<constant>|<(Uniform|uniform_buffer)>"), "constant"),
    (re.compile(r"\.tensor_memory\b"), "tensor"),
)
_NUMBERED = {"1": GLOBAL, "3": WORKGROUP, "4": "constant", "5": PRIVATE}  # NVVM and AMDGPU agree on these


def space_name(spelling: str | None, on_gpu: bool = False) -> str | None:
    """A number means one of these only `on_gpu`."""
    if not spelling:
        return None
    if named := next((name for pattern, name in _SPELLINGS if pattern.search(spelling)), None):
        return named
    return _NUMBERED.get(spelling.partition(":")[0].strip()) if on_gpu else None
