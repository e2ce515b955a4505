"""A load is its buffer, and a store copies unless its source is there already."""

import re

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import IREE_MODELS, Access, Model, View
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.opaque import op_name
from irlens.core.ir.types import is_buffer
from irlens.core.iree.bufferizing import STORED, DestinationStyle, in_place, passed_on, written

_READ_ONLY = re.compile(r'flags\("?[\w|]*ReadOnly|descriptor_flags = \d*[13579]\b')  # it is the lowest bit

IREE_MODELS.register("iree_codegen.inner_tiled")(DestinationStyle)
RULES.register("iree_codegen.inner_tiled")(in_place)
IREE_MODELS.register("iree_codegen.swizzle_hint")(View)
RULES.register("iree_codegen.swizzle_hint", "iree_codegen.load_from_buffer")(passed_on)


@IREE_MODELS.register("iree_codegen.load_from_buffer")
class Load(Model):
    contiguous_results = False

    def is_writable(self, value: SSAValue) -> bool:
        """Unless the binding behind the views is read-only."""
        op = value.owner
        while isinstance(op, Operation) and op.operands and is_buffer(op.operands[0].type):
            op = op.operands[0].owner
        is_binding = isinstance(op, Operation) and op_name(op) == "hal.interface.binding.subspan"
        return not (is_binding and isinstance(op, Operation) and _READ_ONLY.search(written(op)))


@IREE_MODELS.register("iree_codegen.store_to_buffer")
class Store(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True, pinned="nature")

    def inserts(self, op: Operation) -> bool:
        return True


@RULES.register("iree_codegen.store_to_buffer")
def store(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    if rewriter.root(operands[0]) is not rewriter.root(operands[1]):
        builder.copy(operands[0], operands[1], STORED)
    return []
