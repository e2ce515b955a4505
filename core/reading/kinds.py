"""What kind of thing an op is, judged by its name, so that it works for any dialect."""

import re
from functools import cache

from irlens.core.reading.outline import Op
from irlens.core.records.diagram import Role

PARALLEL_LOOPS = frozenset({"scf.forall", "scf.parallel", "affine.parallel", "scf.foreach_thread"})
SEQUENTIAL_LOOPS = frozenset({"scf.for", "scf.while", "affine.for"})
LOOPS = PARALLEL_LOOPS | SEQUENTIAL_LOOPS

_TERMINATOR = re.compile(r"\.(\w*yield|return|condition|terminator|\w*_end)$")
_CONSTANT = re.compile(r"\.(constant|const(\.\w+)*|poison|undef)$")
_NOT_STRUCTURED = re.compile(r"linalg\.(yield|index|pack|unpack|softmax|winograd_\w+|init_tensor)$")
_ROLES = (
    (_TERMINATOR, Role.BOUNDARY),
    (re.compile(r"\.(br|cond_br|switch)$"), Role.SEQUENTIAL),
    (
        re.compile(
            r"\.(\w*(?<!from_)slice|\w*subview|view|subspan|\w*cast|\w+_shape|reshape|to_(tensor|buffer|memref))$"
            r"|^memref\.(transpose|assume_alignment)$"
        ),
        Role.VIEW,
    ),
    (
        re.compile(
            r"\.(\w*alloc\w*|empty|copy|clone|\w*load|\w*store|transfer\w*|\w*to_(layout|device)"
            r"|to_(memory_config|tensor_spec)|from_device|get_global|global"
            r"|materialize_in_destination|dma_\w+)$"
        ),
        Role.MEMORY,
    ),
    (
        re.compile(
            r"^(linalg|iree_linalg_ext|arith|math|complex|vector|tensor|tosa|stablehlo|mhlo|torch|ttir|ttnn)\."
            r"|\.(call|dispatch)$"
        ),
        Role.COMPUTE,
    ),
)


@cache
def role_of(name: str) -> Role:
    if name in LOOPS:
        return Role.PARALLEL if name in PARALLEL_LOOPS else Role.SEQUENTIAL
    return next((role for pattern, role in _ROLES if pattern.search(name)), Role.PLAIN)


@cache
def is_constant(name: str) -> bool:
    return bool(_CONSTANT.search(name))


def is_terminator(op: Op) -> bool:
    """Whether the op hands values back out of its region."""
    return role_of(op.name) is Role.BOUNDARY and op.block.ops[-1] is op


def may_loop(op: Op) -> bool:
    return op.name in LOOPS or (op.dialect == "linalg" and not _NOT_STRUCTURED.match(op.name))


def is_slice(op: Op) -> bool:
    return op.name == "memref.subview" or (op.dialect == "tensor" and op.name.endswith("_slice"))
