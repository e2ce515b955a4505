"""What `test-analysis-only` writes on the ops, in mlir-opt's spelling so that its tests can be reused."""

from collections.abc import Iterable, Iterator
from itertools import count

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, UnitAttr, i64
from xdsl.ir import Attribute, Block, Operation, SSAValue

from irlens.core.bufferization.analysis import AnalysisState
from irlens.core.bufferization.sharing import Sharing
from irlens.core.dialects.func.bufferize import signature
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import arguments_of, returns_of
from irlens.core.records.bufferization import Function

_ACCESS = {(False, False): "none", (True, False): "read", (False, True): "write", (True, True): "read-write"}


def annotate(program: Program, state: AnalysisState, options: Options) -> None:
    conflicts, read_only = count(), count()
    for sharing in state.sharings.values():
        if not sharing.analysed:
            continue
        for op, operands in sharing.flow.operands.items():
            words = {index: str(state.decisions[op, index].in_place).lower() for index in operands}
            listed = (StringAttr(words.get(index, "none")) for index in range(len(op.operands)))
            op.attributes["__inplace_operands_attr__"] = ArrayAttr(listed)
        if options.print_conflicts:
            _mark_conflicts(sharing, conflicts, read_only)
        if options.dump_alias_sets:
            _list_aliases(program, sharing)
    for op, function in zip(state.graph.names, state.analysis.functions, strict=True):
        if function.assumed in ("", "declaration") and function.arguments:
            _describe_function(op, function)


def _mark_conflicts(sharing: Sharing, conflicts: Iterator[int], read_only: Iterator[int]) -> None:
    def mark_value(value: SSAValue, label: str) -> None:
        owner = value.owner
        part = (
            f"bbArg {owner.args.index(value)}"
            if isinstance(owner, Block)
            else f"result {owner.results.index(value)}"
        )
        sharing.flow.order.owner(value).op.attributes[f"{label}: {part}]"] = UnitAttr()

    for refusal in sharing.refusals.values():
        if conflict := refusal.conflict:
            name = f"C_{next(conflicts)}"
            conflict.write.op.attributes[f"{name}[CONFL-WRITE: {conflict.write.index}]"] = UnitAttr()
            conflict.read.op.attributes[f"{name}[READ: {conflict.read.index}]"] = UnitAttr()
            mark_value(conflict.definition, f"{name}[DEF")
        elif refusal.culprit and refusal.cause == "not writable":
            mark_value(refusal.culprit, f"W_{next(read_only)}[NOT-WRITABLE")


def _list_aliases(program: Program, sharing: Sharing) -> None:
    def sets(values: Iterable[SSAValue]) -> ArrayAttr[Attribute]:
        alias_sets = [sharing.alias_sets[value].values for value in values if value in sharing.alias_sets]
        ordered = (sorted(alias_set, key=sharing.flow.order.position) for alias_set in alias_sets)
        return ArrayAttr(
            ArrayAttr(StringAttr(program.value_name(each)) for each in alias_set) for alias_set in ordered
        )

    for op in sharing.flow.order.places:
        if results := sets(op.results):
            op.attributes["__opresult_alias_set_attr__"] = results
        if any(each in sharing.alias_sets for each in arguments_of(op)):
            regions = (ArrayAttr(sets(block.args) for block in region.blocks) for region in op.regions)
            op.attributes["__bbarg_alias_set_attr__"] = ArrayAttr(regions)


def _describe_function(op: Operation, function: Function) -> None:
    types, listed = signature(op), op.properties.get("arg_attrs")
    attributes = (
        [dict(each.data) for each in listed] if isinstance(listed, ArrayAttr) else [{} for _ in types.inputs]
    )
    equivalents: dict[int, int] = {}
    for argument in function.arguments:
        attributes[argument.index]["bufferization.access"] = StringAttr(
            _ACCESS[argument.read, argument.written]
        )
        equivalents |= dict.fromkeys(argument.equivalent_to, argument.index)
    op.properties["arg_attrs"] = ArrayAttr(map(DictionaryAttr, attributes))
    for each in returns_of(op)[:1] if equivalents else ():
        numbers = (IntegerAttr(equivalents.get(index, -1), i64) for index in range(len(types.outputs)))
        each.attributes["__equivalent_func_args__"] = ArrayAttr(numbers)
