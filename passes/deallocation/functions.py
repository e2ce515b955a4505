"""The functions of a program, their calls, and changes to their results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Operation

from irlens.core.ir.attributes import is_private
from irlens.core.ir.opaque import OpaqueOp
from irlens.core.ir.semantics.nesting import ancestors, returns_of
from irlens.core.ir.verbatim import TextAttr
from irlens.core.reading.symbols import bare_symbol
from irlens.core.reading.tokens import SYMBOL


@dataclass(eq=False)
class Function:
    op: FuncOp
    calls: list[CallOp] = field(default_factory=list)
    is_referenced: bool = False  # otherwise than by a call

    @property
    def name(self) -> str:
        return self.op.sym_name.data

    @property
    def is_private(self) -> bool:
        return is_private(self.op)

    @property
    def returns(self) -> list[Operation]:
        return returns_of(self.op)

    @property
    def result_types(self) -> tuple[Attribute, ...]:
        return self.op.function_type.outputs.data

    def set_results(self, kept: Sequence[int], added: Sequence[Attribute] = ()) -> None:
        """Changes the signature, and the attributes of results here and on the calls."""
        types = [*(self.result_types[number] for number in kept), *added]
        self.op.properties["function_type"] = FunctionType.from_lists(
            self.op.function_type.inputs.data, types
        )
        for op in (self.op, *self.calls):
            if isinstance(old := op.properties.pop("res_attrs", None), ArrayAttr) and types:
                new = [*(old.data[number] for number in kept), *(DictionaryAttr({}) for _ in added)]
                op.properties["res_attrs"] = ArrayAttr(new)


class Functions:
    """Those that have a body. `callees_first` is in that order as far as recursion allows."""

    def __init__(self, module: Operation) -> None:
        ops = list(module.walk())
        defined = [Function(op) for op in ops if isinstance(op, FuncOp) and op.body.blocks]
        by_name = {(each.op.parent, each.name): each for each in defined}
        self.callee: dict[Operation, Function] = {}
        import networkx  # slow to import, and bufferization imports this

        graph: networkx.DiGraph[Operation] = networkx.DiGraph()
        graph.add_nodes_from(each.op for each in defined)
        referenced: set[str] = set()
        for op in ops:
            if not isinstance(op, CallOp) or op.callee.nested_references.data:
                referenced.update(_symbols_in(op))
                continue
            for outer in ancestors(op):
                if callee := by_name.get((outer.parent, op.callee.root_reference.data)):
                    callee.calls.append(op)
                    self.callee[op] = callee
                    graph.add_edge(outer, callee.op)
                if callee or outer.parent is None or outer.name == "builtin.module":
                    break
        for each in defined:
            each.is_referenced = each.name in referenced
        by_op: dict[Operation, Function] = {each.op: each for each in defined}
        self.callees_first = [by_op[op] for op in networkx.dfs_postorder_nodes(graph) if op in by_op]


def _symbols_in(op: Operation) -> Iterator[str]:
    texts = [op.text] if isinstance(op, OpaqueOp) else []
    attributes = [*op.properties.values(), *op.attributes.values()]
    while attributes:
        attribute = attributes.pop()
        if isinstance(attribute, ArrayAttr):
            attributes += attribute.data
        elif isinstance(attribute, DictionaryAttr):
            attributes += attribute.data.values()
        elif isinstance(attribute, SymbolRefAttr | TextAttr):
            texts.append(str(attribute))
    return (bare_symbol(found) for text in texts for found in re.findall(SYMBOL, text))
