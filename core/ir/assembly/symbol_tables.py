"""Finds the op that a name stands for, in the module around its user."""

from functools import lru_cache

from xdsl.ir import Operation

from irlens.core.ir.attributes import string_of


def symbol_named(user: Operation, name: str) -> Operation | None:
    """None is no error: the text may be a fragment."""
    module = user.parent_op()
    while module is not None and module.name != "builtin.module":
        module = module.parent_op()
    if module is None:
        return None
    # The table is made anew only when a pass has outdated it, and not for each of thousands of uses.
    known = _symbols_of(module).get(name)
    if known is None or known.parent_op() is not module or string_of(known, "sym_name") != name:
        _symbols_of.cache_clear()
    return _symbols_of(module).get(name)


@lru_cache(maxsize=1)
def _symbols_of(module: Operation) -> dict[str, Operation]:
    return {string_of(op, "sym_name"): op for op in module.regions[0].ops}
