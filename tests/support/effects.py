"""Sums up effects, for tests of what ops do to memory."""

from functools import reduce
from operator import or_

from irlens.core.ir.semantics.effects import own_effects


def effects_of(op):
    """Those of the op and of all that is inside it."""
    return reduce(or_, map(own_effects, op.walk()))
