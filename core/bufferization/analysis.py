"""The bufferization analysis of a whole module: callees first, then their callers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from xdsl.ir import Operation

from irlens.core.bufferization.alias_sets import position_of
from irlens.core.bufferization.flow import Flow, Operand
from irlens.core.bufferization.functions import CallGraph, summarise, worst_case
from irlens.core.bufferization.recording import Recorder
from irlens.core.bufferization.relevance import Slot
from irlens.core.bufferization.sharing import Sharing
from irlens.core.bufferization.summaries import Summary
from irlens.core.bufferization.terminators import changed_carries, loop_copies, returned_copies
from irlens.core.ir.attributes import callee_name
from irlens.core.ir.bufferizable.model import is_left_out
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import returns_of
from irlens.core.records.bufferization import Analysis, Assumption, Call, Cause, Decision, Function
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import suggestion


@dataclass(frozen=True, slots=True)
class AnalysisState:
    """The records, and the way to them from the ops of the program."""

    analysis: Analysis
    decisions: dict[Slot, Decision]
    sharings: dict[Operation, Sharing]  # by function
    graph: CallGraph


def analysis_state(program: Program, options: Options) -> AnalysisState:
    """What the analysis cannot follow goes into `errors`; only a wrong option raises `InputError`."""
    with collector_paused():
        return _ModuleAnalysis(program, options).run()


class _ModuleAnalysis:
    def __init__(self, program: Program, options: Options) -> None:
        self._program, self._options = program, options
        self._graph = CallGraph(program)
        self._summaries: dict[Operation, Summary] = {}
        known = list(self._graph.names.values())
        for name in options.no_analysis_func_filter:
            if name not in known:
                hint = suggestion(name, known)
                raise InputError(f"'no-analysis-func-filter' names '{name}', which is no function here{hint}")

    def run(self) -> AnalysisState:
        graph = self._graph
        sharings = {function: self._share(function) for function in graph.callees_first}
        decisions: dict[Slot, Decision] = {}
        errors: list[Diagnostic] = []
        for function in graph.calls:
            sharing = sharings[function]
            recorder = Recorder(self._program, sharing, graph.names.get(function, ""))
            forced_copies = self._forced_copies(sharing)
            for operand in sorted(sharing.flow.all_operands(), key=position_of):
                decisions[operand.op, operand.index] = recorder.decision(operand, forced_copies.get(operand))
            errors += self._errors(sharing, recorder) if sharing.analysed else ()
        functions = tuple(self._describe(function, sharings[function]) for function in graph.names)
        errors.sort(key=lambda error: error.line)
        analysis = Analysis(tuple(decisions.values()), functions, tuple(errors))
        return AnalysisState(analysis, decisions, sharings, graph)

    def _forced_copies(self, sharing: Sharing) -> dict[Operand, Cause]:
        function = sharing.flow.root
        causes: dict[Operand, Cause] = dict.fromkeys(
            loop_copies(sharing) if sharing.analysed else (), "loop-carried"
        )
        if function in self._graph.recursive and not is_left_out(function, self._options):
            causes |= dict.fromkeys(returned_copies(sharing, returns_of(function)), "returned")
        return causes

    def _assumption(self, function: Operation) -> Assumption:
        if function.name != "func.func" or is_left_out(function, self._options):
            return "boundary"
        if not function.regions[0].blocks:
            return "declaration"
        if not self._is_analysed(function):
            return "filtered"
        return "recursive" if function in self._graph.reaches_recursion else ""

    def _is_analysed(self, function: Operation) -> bool:
        is_listed = self._graph.names.get(function) in self._options.no_analysis_func_filter
        return not (is_listed or self._options.copy_before_write)

    def _share(self, function: Operation) -> Sharing:
        callees = {call: self._graph.callees.get(call) for call in self._graph.calls[function]}
        known = {
            call: self._summaries[callee] for call, callee in callees.items() if callee in self._summaries
        }
        sharing = Sharing(Flow(function, self._options, known), self._options, self._is_analysed(function))
        match self._assumption(function):
            case "":
                self._summaries[function] = summarise(self._program, sharing)
            case "declaration":
                self._summaries[function] = worst_case(self._program, function, as_declared=True)
            case "filtered" | "recursive" if function not in self._graph.recursive:
                found = summarise(self._program, sharing)
                arguments = worst_case(self._program, function, as_declared=False).arguments
                self._summaries[function] = replace(found, arguments=arguments)
        return sharing

    def _describe(self, function: Operation, sharing: Sharing) -> Function:
        summary = self._summaries.get(function)
        if summary is None and function.name == "func.func":
            summary = worst_case(self._program, function, as_declared=False)
        return Function(
            self._graph.names[function],
            self._program.site(function),
            sharing.analysed,
            self._assumption(function),
            tuple(summary.arguments.values()) if summary else (),
            tuple(Call(self._program.site(call), callee_name(call)) for call in self._graph.calls[function]),
        )

    def _errors(self, sharing: Sharing, recorder: Recorder) -> Iterator[Diagnostic]:
        program, flow, name = self._program, sharing.flow, self._graph.names.get(sharing.flow.root)
        if not name:
            advice = "use 'copy-before-write'"
        elif self._options.bufferize_function_boundaries:
            advice = f"to copy at every write in that function only, add no-analysis-func-filter={name}"
        else:
            advice = (
                f"add bufferize-function-boundaries and no-analysis-func-filter={name}, or copy-before-write"
            )

        def error(op: Operation, message: str) -> Diagnostic:
            return InputError.at(program.site(op), message).diagnostic

        subject = f"@{name}" if name else "the module"
        for op, place in flow.order.places.items():
            site = program.site(op)
            written = program.outline.ops[site.op].name if site else op_name(op)
            if obstacle := place.model.obstacle(op, written):
                yield error(op, f"{subject} cannot be analysed: '{written}' {obstacle}; {advice}")
        for operand in sharing.refusals:
            if operand.access.pinned == "promises":
                why = recorder.decision(operand, None).reason.replace("`", "'").removesuffix(".")
                yield error(
                    operand.op,
                    f"'{op_name(operand.op)}' cannot use its operand in place, and has to: {why}; {advice}",
                )
        for operand in () if self._options.allow_return_allocs_from_loops else changed_carries(sharing):
            kept = sharing.alias_sets[operand.value]
            moved = (
                recorder.decision(each, None).reason.replace("`", "'").removesuffix(".")
                for each in sharing.refusals
                if any(sharing.alias_sets.get(alias.value) is kept for alias in each.access.aliases)
            )
            because = next((f", because {reason}" for reason in moved), "")
            yield error(
                operand.op,
                f"'{op_name(operand.op)}' passes on {program.value_name(operand.value)} in another "
                f"buffer than the iteration received{because}; add allow-return-allocs-from-loops",
            )
