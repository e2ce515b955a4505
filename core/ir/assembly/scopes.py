"""The rules on where a name may be defined and used, for the ops whose rules irlens knows."""

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.assembly.syntax import SYNTAX
from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.opaque import is_opaque
from irlens.core.reading.outline import Op

_SHARE_THEIR_SCOPE = ("scf.", "affine.", "tensor.", "linalg.generic")


def may_hide_names(op: Op) -> bool:
    """Whether a region of the op may define a name that is already defined outside it."""
    return not op.name.startswith(_SHARE_THEIR_SCOPE)


def is_used_too_early(value: SSAValue, user: Operation) -> bool:
    """For a use that comes before the definition in the text, as it may in a graph or in another block."""
    block = value.owner if isinstance(value.owner, Block) else value.owner.parent
    owner = block.parent_op() if block else None
    if block is None or owner is None or is_opaque(user) or not user.operands:
        return False
    if not owner.is_ancestor(user):
        return True
    is_ordered = SYNTAX.get(owner.name) is not None and owner.name != "builtin.module"
    return is_ordered and block.is_ancestor(user) and _is_reachable(block)


def _is_reachable(block: Block) -> bool:
    return block.parent is None or block in reachable_blocks(block.parent)
