"""Labels name ops in a way that outlasts tiling, which lines and value numbers do not."""

from xdsl.ir import Operation

from irlens.core.ir.attributes import string_of

LABEL = "irlens.label"


def label_of(op: Operation) -> str:
    """Such as `conv2` or `conv2.out`; empty if it has none."""
    return string_of(op, LABEL)


def group_name(op: Operation) -> str:
    return label_of(op).partition(".")[0]
