"""Names for values and blocks: the user's own where they are free, else those that mlir-opt would give."""

import re
from collections.abc import Container

from xdsl.dialects.builtin import IndexType, IntegerAttr, i1
from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.assembly.syntax import hides_body

_ARGUMENT = re.compile(r"arg\d+")
_SUFFIX = re.compile(r"_\d+$")
_USUAL_NAMES = {
    "memref.alloc": "alloc",
    "memref.alloca": "alloca",
    "memref.cast": "cast",
    "memref.collapse_shape": "collapse_shape",
    "memref.dim": "dim",
    "memref.expand_shape": "expand_shape",
    "memref.subview": "subview",
    "tensor.cast": "cast",
    "tensor.collapse_shape": "collapsed",
    "tensor.dim": "dim",
    "tensor.expand_shape": "expanded",
    "tensor.extract": "extracted",
    "tensor.extract_slice": "extracted_slice",
    "tensor.insert": "inserted",
    "tensor.insert_slice": "inserted_slice",
    "tensor.pad": "padded",
}


class Names:
    """`values` and `blocks` have their sigils; `results` is what stands before an op's `=`."""

    def __init__(self, top: Operation, written: Container[SSAValue]) -> None:
        self.values: dict[SSAValue, str] = {}
        self.blocks: dict[Block, str] = {}
        self.results: dict[Operation, str] = {}
        self._written = written
        self._taken: dict[str, None] = {}  # ordered, so that a region can give its own back
        self._number = self._argument = self._suffix = 0
        self._name_results(top)
        for region in top.regions:
            self._name_region(region)

    def settled(self) -> dict[SSAValue, str]:
        """Gives each value its name for good, as reading the text would."""
        for value, name in self.values.items():
            value._name = None if name[1].isdigit() else name[1:].partition("#")[0]
        return self.values

    def _name_region(self, region: Region) -> None:
        outer = len(self._taken), self._number, self._argument, self._suffix
        labels: set[str] = set()
        nested: list[Region] = []
        for position, block in enumerate(region.blocks):
            label = block.name_hint
            is_usable = label and label not in labels and not Block.is_default_block_name(label)
            labels.add(label := label if label and is_usable else f"bb{position}")
            self.blocks[block] = f"^{label}"
            for argument in block.args:
                self.values[argument] = self._claim(argument.name_hint or ("arg0" if position == 0 else None))
            for op in block.ops:
                self._name_results(op)
                if op.regions and not hides_body(op):
                    nested += op.regions
        for inner in nested:
            self._name_region(inner)
        size, self._number, self._argument, self._suffix = outer
        while len(self._taken) > size:
            self._taken.popitem()

    def _name_results(self, op: Operation) -> None:
        if not (results := op.results):
            return
        if len(results) == 1:
            (result,) = results
            hint = result.name_hint or (None if result in self._written else _usual_name(op))
            self.results[op] = self.values[result] = self._claim(hint)
        elif len({result.name_hint for result in results}) == 1:
            name = self._claim(results[0].name_hint)
            self.values.update((result, f"{name}#{result.index}") for result in results)
            self.results[op] = f"{name}:{len(results)}"
        else:
            self.values.update((result, self._claim(result.name_hint)) for result in results)
            self.results[op] = ", ".join(self.values[result] for result in results)

    def _claim(self, hint: str | None) -> str:
        if hint is None:
            self._number += 1
            return f"%{self._number - 1}"
        name = hint
        while name in self._taken:
            if _ARGUMENT.fullmatch(hint):
                name, self._argument = f"arg{self._argument}", self._argument + 1
            else:
                name, self._suffix = f"{_SUFFIX.sub('', hint) or hint}_{self._suffix}", self._suffix + 1
        self._taken[name] = None
        return f"%{name}"


def _usual_name(op: Operation) -> str | None:
    if op.name != "arith.constant":
        return _USUAL_NAMES.get(op.name)
    value = op.properties.get("value")
    if not isinstance(value, IntegerAttr):
        return "cst"
    if value.type == i1:
        return "true" if value.value.data else "false"
    return f"c{value.value.data}" + ("" if isinstance(value.type, IndexType) else f"_{value.type}")
