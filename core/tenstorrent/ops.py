"""What the layout model needs to know about ops, by name."""

import re
from enum import StrEnum

from irlens.core.tenstorrent.layout import TILE, Place, TensorSpec


class Move(StrEnum):
    """What a layout op does. The values of the five primitive ones are their op names."""

    TO_DEVICE = "ttnn.to_device"
    FROM_DEVICE = "ttnn.from_device"
    TO_LAYOUT = "ttnn.to_layout"
    TYPECAST = "ttnn.typecast"
    TO_MEMORY_CONFIG = "ttnn.to_memory_config"
    ALL_IN_ONE = "all-in-one"


LAYOUT_OPS = {move.value: move for move in Move if move is not Move.ALL_IN_ONE} | {
    "ttnn.to_dtype": Move.TYPECAST,
    "ttnn.composite_to_layout": Move.ALL_IN_ONE,
    "ttnn.to_tensor_spec": Move.ALL_IN_ONE,
    "ttir.to_layout": Move.ALL_IN_ONE,
}
DEALLOCATIONS = frozenset({"ttnn.dealloc", "ttnn.deallocate"})
EMPTIES = frozenset({"tensor.empty", "ttir.empty", "ttnn.empty"})
CREATIONS = frozenset(
    f"ttnn.{name}" for name in ("empty", "zeros", "ones", "full", "arange", "constant", "rand")
)
CALLS = frozenset({"func.call", "ttcore.load_cached", "tt.load_cached"})
# These change their first operand.
IN_PLACE = frozenset(
    f"{dialect}.{name}"
    for dialect in ("ttir", "ttnn")
    for name in ("update_cache", "fill_cache", "paged_update_cache", "paged_fill_cache")
)
# The result is the operand's buffer, or may be: see `reshape_is_view`.
RESHAPES = frozenset({"ttnn.reshape", "ttnn.view"})
CPU_CALL_MARK = "cpu_hoist"  # in the name of an attribute of a call that runs on the host
RULE_ATTRIBUTE = "irlens.rule"  # on each op that decomposition emits

UNARY = frozenset(
    """abs acos asin atan bitwise_not cbrt ceil cos erf erfc exp expm1 floor gelu hardsigmoid isfinite
    leaky_relu log log1p logical_not mish neg reciprocal relu relu6 rsqrt sigmoid sign silu sin sqrt tan
    tanh""".split()  # noqa: SIM905
)
BINARY = frozenset(
    """add atan2 bitwise_and bitwise_or bitwise_xor div divide eq ge gt le logical_and logical_or logical_xor
    lt maximum minimum multiply ne pow pow_tensor remainder subtract""".split()  # noqa: SIM905
)
_INPUT_COUNTS = (
    dict.fromkeys(UNARY, 1)
    | dict.fromkeys(BINARY, 2)
    | {"where": 3, "matmul": 2, "embedding": 2, "dot_general": 2, "to_layout": 1}
    | dict.fromkeys(("slice", "slice_static", "max_pool2d", "softmax", "typecast", "reshape"), 1)
    | dict.fromkeys(("transpose", "permute", "broadcast", "squeeze", "unsqueeze"), 1)
    | dict.fromkeys(("sum", "mean", "max", "min", "prod", "argmax", "reduce_or", "reduce_and"), 1)
)
# Without their dialect: the ops that are known to do nothing but compute their result.
COMPUTE = frozenset(
    (_INPUT_COUNTS.keys() - {"to_layout"})
    | {
        "linear",
        "concat",
        "rms_norm",
        "conv2d",
        "pad",
        "repeat",
        "constant",
        "full",
        "zeros",
        "ones",
        "arange",
    }
)


def has_destination(name: str, tensor_operands: int, last_is_empty: bool) -> bool:
    """Whether the op's result occupies its last tensor operand.

    Most periods have ops with and without one under the same name, so the operands have to tell.
    """
    dialect, _, short = name.partition(".")
    if dialect not in ("ttir", "ttnn") or name in IN_PLACE or name in DEALLOCATIONS:
        return False
    inputs = _INPUT_COUNTS.get(short)
    return tensor_operands > 1 and last_is_empty if inputs is None else tensor_operands > inputs


def frees_input(conv_config: str, source: TensorSpec) -> bool:
    """Whether a convolution with this `conv2d_config` frees its first operand."""
    return (
        source.place is Place.L1 and re.search(r"deallocate_activation\s*=\s*true", conv_config) is not None
    )


def reshape_is_view(source: TensorSpec, result: TensorSpec) -> bool:
    """Whether `ttnn.reshape` gives back its operand's buffer."""
    (old_rows, old_columns), (rows, columns) = ((1, 1, *spec.shape)[-2:] for spec in (source, result))
    if old_columns != columns or (source.memory, source.tiled) != (result.memory, result.tiled):
        return False
    return not source.tiled or old_rows == rows or (old_rows % TILE == 0 and rows % TILE == 0)
