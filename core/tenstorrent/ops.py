"""What the layout model needs to know about ops, by name."""

import re
from collections.abc import Mapping
from enum import StrEnum

from irlens.core.tenstorrent.facts import Facts, Kind, rows_of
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
TTIR_CAST = "ttir.typecast"  # it computes like any TTIR op, but makes chains like a layout op
DEALLOCATIONS = frozenset({"ttnn.dealloc", "ttnn.deallocate"})
EMPTIES = frozenset({"tensor.empty", "ttir.empty", "ttnn.empty"})
CALLS = frozenset({"func.call", "ttcore.load_cached", "tt.load_cached"})
_ROWS = rows_of("ttnn") | rows_of("ttir")


def _of_kind(*kinds: Kind) -> frozenset[str]:
    return frozenset(name for name, facts in _ROWS.items() if facts.kind in kinds)


CREATIONS = frozenset(f"ttnn.{name}" for name in _of_kind(Kind.CREATION))
IN_PLACE = frozenset(f"{dialect}.{name}" for dialect in ("ttir", "ttnn") for name in _of_kind(Kind.IN_PLACE))
# These three are without the dialect. COMPUTE are the ops that do nothing but compute their results.
UNARY, BINARY = _of_kind(Kind.UNARY), _of_kind(Kind.BINARY)
COMPUTE = frozenset(_ROWS) - _of_kind(Kind.IN_PLACE, Kind.COLLECTIVE) - {"empty", "rand", "view"}
# The result is the operand's buffer, or may be: see `reshape_is_view`.
RESHAPES = frozenset({"ttnn.reshape", "ttnn.view"})
CPU_CALL_MARK = "cpu_hoist"  # in the name of an attribute of a call that runs on the host
AUTO_MARK = "irlens.auto_memory"  # on a function, from `ttir-layout{memory=auto}` until it is lowered
RULE_ATTRIBUTE = "irlens.rule"  # on each op that decomposition emits


def facts_of(name: str) -> Facts | None:
    """The row of a TTIR or TTNN op."""
    dialect, _, short = name.partition(".")
    return _ROWS.get(short) if dialect in ("ttir", "ttnn") else None


def needs_several_chips(name: str, attributes: Mapping[str, str]) -> bool:
    """A `mesh_shard` that only marks a tensor, or copies it to every chip, works on one chip too."""
    facts = facts_of(name)
    is_whole = re.search(r"identity|replicate|maximal", attributes.get("shard_type", ""))
    return facts is not None and facts.kind is Kind.COLLECTIVE and not is_whole


def has_destination(name: str, tensor_operands: int, last_is_empty: bool) -> bool:
    """Whether the op's result occupies its last tensor operand.

    Most periods have ops with and without one under the same name, so the operands have to tell.
    """
    dialect, _, short = name.partition(".")
    if dialect not in ("ttir", "ttnn") or name in IN_PLACE or name in DEALLOCATIONS:
        return False
    inputs = 1 if short == "to_layout" else _ROWS.get(short, Facts()).inputs
    return tensor_operands > 1 and last_is_empty if inputs is None else tensor_operands > inputs


def frees_input(conv_config: str, source: TensorSpec) -> bool:
    """Whether a convolution with this `conv2d_config` frees its first operand."""
    return (
        source.place is Place.L1 and re.search(r"deallocate_activation\s*=\s*true", conv_config) is not None
    )


def reshape_is_view(source: TensorSpec, result: TensorSpec) -> bool:
    """Whether `ttnn.reshape` gives back its operand's buffer."""
    (old_rows, old_columns), (rows, columns) = source.plane, result.plane
    if old_columns != columns or (source.memory, source.tiled) != (result.memory, result.tiled):
        return False
    return not source.tiled or old_rows == rows or (old_rows % TILE == 0 and rows % TILE == 0)
