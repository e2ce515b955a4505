"""What kind of thing an op is, by its traits, or else by its name, so that it works for any dialect."""

import re
from functools import cache

from irlens.core.reading.outline import Op
from irlens.core.reading.traits import OpsThat, traits_of
from irlens.core.records.diagram import Role

LOOPS = OpsThat(lambda traits: traits.is_loop)
PARALLEL_LOOPS = OpsThat(lambda traits: traits.is_parallel)
SEQUENTIAL_LOOPS = OpsThat(lambda traits: traits.is_loop and not traits.is_parallel)

_TERMINATOR = re.compile(r"\.(\w*yield|return|condition|terminator|\w*_end)$")
_CONSTANT = re.compile(r"\.(constant|const(\.\w+)*|poison|undef)$")
_ROLES = (
    (_TERMINATOR, Role.BOUNDARY),
    (re.compile(r"\.(br|cond_br|switch)$"), Role.SEQUENTIAL),
    (
        re.compile(
            r"\.(\w*(?<!from_)slice|\w*subview|view|subspan|\w*cast|\w+_shape|reshape|to_(tensor|buffer|memref))$"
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
    traits = traits_of(name)
    if traits.is_loop:
        return Role.PARALLEL if traits.is_parallel else Role.SEQUENTIAL
    if traits.view:
        return Role.VIEW
    return next((role for pattern, role in _ROLES if pattern.search(name)), Role.PLAIN)


@cache
def is_constant(name: str) -> bool:
    return bool(_CONSTANT.search(name))


def is_terminator(op: Op) -> bool:
    """Whether the op hands values back out of its region."""
    return role_of(op.name) is Role.BOUNDARY and op.block.ops[-1] is op


def may_loop(op: Op) -> bool:
    return op.name in LOOPS or (traits_of(op.name).destination_style)


def is_slice(op: Op) -> bool:
    return op.name == "memref.subview" or (op.dialect == "tensor" and op.name.endswith("_slice"))
