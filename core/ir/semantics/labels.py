"""Labels name ops in a way that outlasts tiling, which lines and value numbers do not."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

LABEL = "irlens.label"


def label_of(op: Operation) -> str:
    """Such as `conv2` or `conv2.out`; empty if it has none."""
    label = op.attributes.get(LABEL)
    return label.data if isinstance(label, StringAttr) else ""


def group_name(op: Operation) -> str:
    return label_of(op).partition(".")[0]
