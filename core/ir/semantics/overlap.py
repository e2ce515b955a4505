"""Whether two buffers may share elements, given what the callers of their function pass."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from xdsl.dialects.builtin import MemRefType, StridedLayoutAttr, SymbolRefAttr
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.attributes import callee_name, is_private, string_of
from irlens.core.ir.opaque import OpaqueOp
from irlens.core.ir.semantics.buffer_views import may_overlap, root_of
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.types import shape_of

_Pair = tuple[SSAValue, SSAValue]


class Overlap:
    """Nothing shows what a caller outside the module passes, so its buffers count as separate."""

    def __init__(self, module: Operation) -> None:
        self.module = module
        self.trusted: dict[Operation, None] = {}  # the entry functions on whose callers an answer rests

    def possible(self, first: SSAValue, second: SSAValue) -> bool:
        work, seen, entries = [(first, second)], {(first, second)}, []
        while work:
            pair = work.pop()
            if may_overlap(*pair):
                return True
            if function := _left_to_callers(pair):
                calls = self._calls.get(string_of(function, "sym_name"), [])
                if self._is_called_indirectly(function):
                    return True
                if not calls or not is_private(function):
                    entries.append(function)
                fresh = [each for call in calls for each in _as_passed(pair, call) if each not in seen]
                seen.update(fresh)
                work += fresh
        self.trusted.update(dict.fromkeys(entries))
        return False

    def assumptions(self) -> Iterator[tuple[Operation, str]]:
        """What a pass that acted on the answers has to say."""
        for function in self.trusted:
            name = string_of(function, "sym_name")
            yield function, f"this relies on callers passing `@{name}` buffers that do not overlap"

    @cached_property
    def _calls(self) -> dict[str, list[Operation]]:
        calls = defaultdict(list)
        for op in self.module.walk():
            if op.name == "func.call":
                calls[callee_name(op)].append(op)
        return calls

    @cached_property
    def _other_references(self) -> str:
        """The text of the ops that may name a function without being a plain call."""
        ops = [op for op in self.module.walk() if op.name not in ("func.call", "func.func")]
        entries = (each for op in ops for each in (*op.properties.values(), *op.attributes.values()))
        references = [str(each) for each in entries if isinstance(each, SymbolRefAttr)]
        return " ".join([*references, *(op.text for op in ops if isinstance(op, OpaqueOp)), ""])

    def _is_called_indirectly(self, function: Operation) -> bool:
        mention = re.escape(str(SymbolRefAttr(string_of(function, "sym_name"))))
        return bool(re.search(rf"{mention}(?![\w$.])", self._other_references))


def overlaps_itself(buffer: SSAValue) -> bool:
    """Whether its strides show that two indices may name one element, as in a broadcast view."""
    if not isinstance(buffer.type, MemRefType) or not isinstance(buffer.type.layout, StridedLayoutAttr):
        return False
    return strides_overlap(buffer.type.layout.get_strides(), shape_of(buffer))


def strides_overlap(strides: Sequence[int | None], shape: Sequence[int | None]) -> bool:
    axes, reach = zip(strides, shape, strict=True), 0
    for stride, size in sorted((abs(s), n or 2) for s, n in axes if s is not None and n not in (0, 1)):
        if stride <= reach:
            return True
        reach += stride * (size - 1)
    return False


def _left_to_callers(pair: _Pair) -> Operation | None:
    """The function whose argument one buffer is, if the other is another argument or a global."""
    roots = list(map(root_of, pair))
    blocks = [root.owner for root in roots if isinstance(root.owner, Block)]
    is_outer = all(isinstance(root.owner, Block) or made_by(root, "memref.get_global") for root in roots)
    return blocks[0].parent_op() if blocks and is_outer and roots[0] is not roots[1] else None


def _as_passed(pair: _Pair, call: Operation) -> Iterator[_Pair]:
    def passed(buffer: SSAValue) -> list[SSAValue]:
        root = root_of(buffer)
        if not isinstance(root.owner, Block):
            return [root]
        # A slice of the operands, since a function of the same name in another module may take fewer.
        given = call.operands[root.owner.args.index(root) :][:1]
        return [root_of(each) if _may_leave_its_source(buffer) else each for each in given]

    return product(passed(pair[0]), passed(pair[1]))


def _may_leave_its_source(view: SSAValue) -> bool:
    while view is not root_of(view) and isinstance(view.owner, Operation):
        if view.owner.name == "memref.reinterpret_cast":
            return True
        view = view.owner.operands[0]
    return False
