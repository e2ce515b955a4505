"""The functions of a module, who calls whom, and what each does to its arguments."""

from itertools import combinations

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from irlens.core.bufferization.order import is_function
from irlens.core.bufferization.sharing import Sharing
from irlens.core.bufferization.summaries import Summary
from irlens.core.bufferization.terminators import holds_constant
from irlens.core.dialects.func.bufferize import argument_attribute, signature
from irlens.core.ir.attributes import callee_name, string_of
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import ancestors, returns_of
from irlens.core.ir.types import is_tensor
from irlens.core.records.bufferization import Argument

_DECLARED_ACCESS = {"none": (False, False), "read": (True, False), "write": (False, True)}


class CallGraph:
    """Its nodes are the functions, and the module for the ops outside any."""

    def __init__(self, program: Program) -> None:
        self.names = {op: string_of(op, "sym_name") for op in program.module.walk() if is_function(op)}
        self.calls: dict[Operation, list[Operation]] = {op: [] for op in (*self.names, program.module)}
        self.callees: dict[Operation, Operation] = {}
        by_name = {(op.parent_op(), name): op for op, name in self.names.items() if op.name == "func.func"}
        edges = []
        for call in program.module.walk():
            if call.name == "func.call":
                scopes = list(ancestors(call))
                caller = next(scope for scope in scopes if scope in self.calls)
                self.calls[caller].append(call)
                found = (by_name.get((scope, callee_name(call))) for scope in scopes)
                if callee := next(filter(None, found), None):
                    self.callees[call] = callee
                    edges.append((callee, caller))
        self.callees_first: list[Operation] = list(self.calls)
        self.recursive: set[Operation] = set()
        self.reaches_recursion: set[Operation] = set()
        if edges:
            self._follow(edges)

    def _follow(self, edges: list[tuple[Operation, Operation]]) -> None:
        import networkx  # slow to import

        graph: networkx.DiGraph[Operation] = networkx.DiGraph()
        graph.add_nodes_from(self.calls)
        graph.add_edges_from(edges)
        cycles, rank = networkx.condensation(graph), {op: n for n, op in enumerate(self.calls)}
        ordered = [
            sorted(cycles.nodes[n]["members"], key=rank.__getitem__)
            for n in networkx.topological_sort(cycles)
        ]
        self.callees_first = [op for cycle in ordered for op in cycle]
        self.recursive = {op for cycle in ordered for op in cycle if len(cycle) > 1 or graph.has_edge(op, op)}
        self.reaches_recursion = set(self.recursive)
        for function in self.callees_first:
            if not self.reaches_recursion.isdisjoint(graph.predecessors(function)):
                self.reaches_recursion.add(function)


def _declared_access(function: Operation, index: int) -> tuple[bool, bool] | None:
    declared = argument_attribute(function, index, "bufferization.access")
    return _DECLARED_ACCESS.get(declared.data, (True, True)) if isinstance(declared, StringAttr) else None


def worst_case(program: Program, function: Operation, as_declared: bool) -> Summary:
    """Every argument may be read, written and returned as any result."""
    types, entry = signature(function), function.regions[0].first_block
    results = tuple(index for index, each in enumerate(types.outputs) if is_tensor(each))
    arguments = {}
    for index, each in enumerate(types.inputs):
        if is_tensor(each):
            read, written = (as_declared and _declared_access(function, index)) or (True, True)
            name = program.value_name(entry.args[index]) if entry else f"%arg{index}"
            arguments[index] = Argument(index, name, read, written, results, ())
    return Summary(arguments)


def summarise(program: Program, sharing: Sharing) -> Summary:
    function, alias_sets = sharing.flow.root, sharing.alias_sets
    returns = [op.operands for op in returns_of(function)]
    results = [index for index, each in enumerate(signature(function).outputs) if is_tensor(each)]
    arguments = {}
    for value in function.regions[0].blocks[0].args:
        if is_tensor(value.type):
            found = value in sharing.flow.read_values, sharing.is_written(value)
            read, written = _declared_access(function, value.index) or found
            shared = tuple(
                n for n in results if any(alias_sets[each[n]] is alias_sets[value] for each in returns)
            )
            same = tuple(n for n in shared if all(sharing.are_equivalent(each[n], value) for each in returns))
            name = program.value_name(value)
            arguments[value.index] = Argument(value.index, name, read, written, shared, same)
    pairs = list(combinations(results, 2))
    return Summary(
        arguments,
        frozenset(
            n for n in results if any(holds_constant(sharing, alias_sets[each[n]]) for each in returns)
        ),
        tuple(
            (a, b) for a, b in pairs if any(alias_sets[each[a]] is alias_sets[each[b]] for each in returns)
        ),
        tuple((a, b) for a, b in pairs if all(each[a] is each[b] for each in returns)),
    )
