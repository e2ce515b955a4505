"""Signatures, calls and returns on buffers."""

from dataclasses import replace

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from irlens.core.bufferization.functions import callee_name, signature
from irlens.core.bufferization.rewrite.builder import Builder, without_casts
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter, Values
from irlens.core.dialects.func.bufferize import argument_attribute
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import returns_of
from irlens.core.ir.semantics.types import is_tensor

_USED_UP = ("bufferization.writable", "bufferization.buffer_layout", "bufferization.access")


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


def rewrite_body(rewriter: Rewriter, function: Operation) -> None:
    types, body = signature(function), function.regions[0]
    for argument, type_ in zip(body.blocks[0].args, types.inputs, strict=True):
        if is_tensor(argument.type):
            rewriter.retype(argument, Layout.of(type_))
    returns = returns_of(function)
    tensors = [n for n, each in enumerate(returns[0].operands if returns else ()) if is_tensor(each.type)]
    rewriter.rewrite_region(body, yields_buffers=True)
    infers = rewriter.options.function_boundary_type_conversion == "infer-layout-map"
    outputs, returned = list(types.outputs), {}
    for position in tensors:
        slots = [(op, position) for op in returns]
        if infers and function not in rewriter.plan.graph.recursive:
            for op in returns:
                op.operands[position] = _most_precise(op.operands[position])
            layout = rewriter.agreed_layout(slots)
        elif function in rewriter.plan.graph.recursive:
            layout = Layout.of(outputs[position])
        else:
            layout = replace(Layout.of(outputs[position]), space=rewriter.agreed_layout(slots).space)
        rewriter.pass_on(slots, layout)
        outputs[position] = layout.type
        root, *others = {rewriter.root(op.operands[position]) for op in returns}
        if not others and isinstance(root, BlockArgument) and root.block is body.first_block:
            returned[position] = root.index
    rewriter.ledger.returned_arguments[function] = returned
    function.properties["function_type"] = FunctionType.from_lists(list(types.inputs), outputs)


def _most_precise(buffer: SSAValue) -> SSAValue:
    source = without_casts(buffer)
    return source if Layout.of(source.type).shape == Layout.of(buffer.type).shape else buffer


@RULES.register("func.call")
def call(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    callee = rewriter.plan.graph.callees.get(op)
    if callee is None:
        raise builder.error(f"calls @{callee_name(op)}, which is no func.func of this module")
    types, operands = signature(callee), list(operands)
    for index in rewriter.flow.operands.get(op, {}):
        operands[index] = builder.convert(
            operands[index], Layout.of(types.inputs.data[index]), "for its callee"
        )
    results = builder.remake(operands, list(types.outputs)).results
    for result, argument in rewriter.ledger.returned_arguments.get(callee, {}).items():
        rewriter.same_as[results[result]] = rewriter.root(operands[argument])
    return results
