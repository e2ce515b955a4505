"""The types that index's casts take."""

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import Problems, Type, rule


@rule("index.casts index.castu", "scalar -> scalar")
def _cast(op: Operation, source: Type, result: Type) -> Problems:
    kinds = {source.number, result.number}
    if len(kinds) != 2 or "index" not in kinds or "float" in kinds:
        yield f"casts between index and integers, not from {source} to {result}"
