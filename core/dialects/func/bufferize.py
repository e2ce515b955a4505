"""Which arguments may be written, the worst that a call can do, and signatures and calls on buffers."""

from dataclasses import replace

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, IntegerAttr
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from irlens.core.ir.attributes import callee_name
from irlens.core.ir.bufferizable.builder import Builder, Ledger
from irlens.core.ir.bufferizable.model import MODELS, UNKNOWN, Access, Model
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.constants import looking_through
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import returns_of
from irlens.core.ir.types import is_tensor

_USED_UP = ("bufferization.writable", "bufferization.buffer_layout", "bufferization.access")


@MODELS.register("func.return")
class Return(Model):
    is_plain = True


def argument_attribute(function: Operation, index: int, name: str) -> Attribute | None:
    listed = function.get_attr_or_prop("arg_attrs")
    attributes = listed.data[index] if isinstance(listed, ArrayAttr) else None
    return attributes.data.get(name) if isinstance(attributes, DictionaryAttr) else None


@MODELS.register("func.func")
class Function(Model):
    is_plain = True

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


def signature(function: Operation) -> FunctionType:
    found = function.get_attr_or_prop("function_type")
    assert isinstance(found, FunctionType)
    return found


def convert_signature(builder: Builder, function: Operation) -> None:
    """To types that suit any body, so that a recursive call can be rewritten before its callee."""

    def converted(type_: Attribute, given: Attribute | None = None) -> Attribute:
        if not is_tensor(type_):
            return type_
        encoded = builder.ledger.options.use_encoding_for_memory_space
        layout = builder.default_layout(type_) if encoded else Layout.of(type_)
        if given is not None:
            return layout.with_attribute(given).type
        is_identity = builder.ledger.options.function_boundary_type_conversion == "identity-layout-map"
        return (layout if is_identity else layout.dynamic()).type

    old = signature(function)
    layouts = (argument_attribute(function, n, "bufferization.buffer_layout") for n in range(len(old.inputs)))
    inputs, outputs = map(converted, old.inputs, layouts), map(converted, old.outputs)
    function.properties["function_type"] = FunctionType.from_lists(list(inputs), list(outputs))
    listed = function.properties.pop("arg_attrs", None)
    if isinstance(listed, ArrayAttr):
        kept = [{name: value for name, value in each.data.items() if name not in _USED_UP} for each in listed]
        if any(kept):
            function.properties["arg_attrs"] = ArrayAttr(map(DictionaryAttr, kept))


def rewrite_body(rewriter: Rewriter, ledger: Ledger, function: Operation) -> None:
    types, body = signature(function), function.regions[0]
    for argument, type_ in zip(body.blocks[0].args, types.inputs, strict=True):
        if is_tensor(argument.type):
            rewriter.retype(argument, Layout.of(type_))
    returns = returns_of(function)
    tensors = [n for n, each in enumerate(returns[0].operands if returns else ()) if is_tensor(each.type)]
    rewriter.rewrite_region(body, yields_buffers=True)
    infers = ledger.options.function_boundary_type_conversion == "infer-layout-map"
    outputs, returned = list(types.outputs), {}
    for position in tensors:
        slots = [(op, position) for op in returns]
        if infers and not rewriter.is_recursive(function):
            for op in returns:
                op.operands[position] = _most_precise(op.operands[position])
            layout = rewriter.agreed_layout(slots)
        elif rewriter.is_recursive(function):
            layout = Layout.of(outputs[position])
        else:
            layout = replace(Layout.of(outputs[position]), space=rewriter.agreed_layout(slots).space)
        rewriter.pass_on(slots, layout)
        outputs[position] = layout.type
        root, *others = {rewriter.root(op.operands[position]) for op in returns}
        if not others and isinstance(root, BlockArgument) and root.block is body.first_block:
            returned[position] = root.index
    ledger.returned_arguments[function] = returned
    function.properties["function_type"] = FunctionType.from_lists(list(types.inputs), outputs)


def _most_precise(buffer: SSAValue) -> SSAValue:
    source = looking_through(buffer, "memref.cast")
    return source if Layout.of(source.type).shape == Layout.of(buffer.type).shape else buffer


@RULES.register("func.call")
def call(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    callee = rewriter.callee(op)
    if callee is None:
        raise builder.error(f"calls @{callee_name(op)}, which is no func.func of this module")
    types, operands = signature(callee), list(operands)
    for index in rewriter.accesses(op):
        wanted = Layout.of(types.inputs.data[index])
        operands[index] = builder.convert(operands[index], wanted, "for its callee")
    results = builder.remake(operands, list(types.outputs)).results
    for result, argument in builder.ledger.returned_arguments.get(callee, {}).items():
        rewriter.same_as[results[result]] = rewriter.root(operands[argument])
    return results
