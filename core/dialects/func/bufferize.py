"""Which arguments may be written, and the worst that a call can do."""

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from irlens.core.ir.bufferizable.model import MODELS, UNKNOWN, Access, Model

MODELS.register("func.return")(Model)


def argument_attribute(function: Operation, index: int, name: str) -> Attribute | None:
    listed = function.get_attr_or_prop("arg_attrs")
    attributes = listed.data[index] if isinstance(listed, ArrayAttr) else None
    return attributes.data.get(name) if isinstance(attributes, DictionaryAttr) else None


@MODELS.register("func.func")
class Function(Model):
    def is_writable(self, value: SSAValue) -> bool:
        assert isinstance(value, BlockArgument)
        function = value.block.parent_op()
        if function is None or value.block.prev_block:
            return True
        marked = argument_attribute(function, value.index, "bufferization.writable")
        return not isinstance(marked, IntegerAttr) or bool(marked.value.data)


@MODELS.register("func.call")
class Call(Model):
    """The worst that a callee can do. The analysis knows better once it has the callee's summary."""

    separate_writes = True
    contiguous_results = False

    def access(self, op: Operation, index: int) -> Access:
        return UNKNOWN.access(op, index)
