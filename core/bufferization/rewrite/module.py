"""Bufferizes a whole program."""

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter as Edits

from irlens.core.bufferization.analysis import AnalysisState, analysis_state
from irlens.core.bufferization.empty_tensors import eliminate_empty_tensors
from irlens.core.bufferization.rewrite.rewriter import FunctionRewriter
from irlens.core.dialects.func.bufferize import convert_signature, rewrite_body
from irlens.core.ir.bufferizable.builder import WRAPPER, Builder, Ledger
from irlens.core.ir.bufferizable.model import UNKNOWN, is_left_out, touches_tensors
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.opaque import OpaqueOp, op_name
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.nesting import arguments_of
from irlens.core.ir.types import is_buffer, is_tensor
from irlens.core.reading.traits import traits_of
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.source import InputError
from irlens.core.support.collector import collector_paused
from irlens.core.support.search import search

_HELPERS = {WRAPPER, "bufferization.to_buffer", "arith.constant", "arith.addi"}
_HELPERS |= {"memref.alloc", "memref.dim", "memref.get_global"}


def checked_analysis(program: Program, options: Options) -> AnalysisState:
    """Raises the first error of the analysis."""
    if options.init_tensor_elimination:
        eliminate_empty_tensors(program, options)
    state = analysis_state(program, options)
    for error in state.analysis.errors[:1]:
        raise InputError.of(error)
    return state


def bufferize(program: Program, options: Options) -> dict[Operation, CopyCause]:
    """Rewrites the program, and returns why each copy is there."""
    state, ledger = checked_analysis(program, options), Ledger(program, options)
    if not options.allow_unknown_ops:
        _reject_unknown_ops(program, state, options)
    functions = {op for op in state.graph.names if op.name == "func.func" and not is_left_out(op, options)}
    if functions:
        _reject_function_values(program)
    with collector_paused():
        for function in functions:
            convert_signature(Builder(ledger, function), function)
        for function in state.graph.callees_first:
            rewriter = FunctionRewriter(ledger, state, function)
            if function in functions and function.regions[0].first_block:
                rewrite_body(rewriter, ledger, function)
            else:
                for region in function.regions:
                    rewriter.rewrite_region(region)
        _remove_unused(ledger.made)
    if options.use_alloca:
        _move_to_stack(ledger)
    return ledger.copies


def is_foregone(state: AnalysisState, options: Options) -> bool:
    """Whether the rewrite is sure to succeed, and to make only the copies that the analysis decided on."""
    places = (place for each in state.sharings.values() for place in each.flow.order.places.values())
    return (
        not (
            state.analysis.errors or options.must_infer_memory_space or options.use_encoding_for_memory_space
        )
        and options.function_boundary_type_conversion == "infer-layout-map"
        and all(
            place.model.is_plain or not (touches_tensors(place.op) or place.op.name == "func.constant")
            for place in places
        )
    )


def _reject_unknown_ops(program: Program, state: AnalysisState, options: Options) -> None:
    for function in state.graph.calls:
        for op, place in state.sharings[function].flow.order.places.items():
            if place.model is UNKNOWN and touches_tensors(op) and not is_left_out(op, options):
                raise InputError.at(
                    program.site(op),
                    f"'{op_name(op)}' cannot be bufferized: {_why_unknown(op)}; "
                    "to leave it on tensors, add allow-unknown-ops",
                )


def _why_unknown(op: Operation) -> str:
    if isinstance(op, OpaqueOp):
        return f"it is opaque, as {op.reason}"
    if op.name.startswith(("arith.", "math.")):
        return "it has no form on buffers until mlir-opt's convert-elementwise-to-linalg has run"
    return "it has no form on buffers"


def _reject_function_values(program: Program) -> None:
    """Only direct calls can follow a signature that changes."""
    for op in program.module.walk():
        type_ = op.results[0].type if op.name == "func.constant" else None
        if isinstance(type_, FunctionType) and any(map(is_tensor, (*type_.inputs, *type_.outputs))):
            raise InputError.at(
                program.site(op),
                f"'func.constant' takes {op.properties['value']} as a value, so its tensors have to stay; "
                "leave out bufferize-function-boundaries",
            )


def _remove_unused(made: list[Operation]) -> None:
    ours, pending = set(made), list(made)
    while pending:
        op = pending.pop()
        if op.parent and (op.name in _HELPERS or traits_of(op.name).view) and not op.results[0].first_use:
            pending += (
                each.owner for each in op.operands if isinstance(each.owner, Operation) and each.owner in ours
            )
            Edits.erase_op(op)


def _move_to_stack(ledger: Ledger) -> None:
    """A buffer that may outlive its block stays on the heap."""
    for op in list(ledger.made):
        if op.name == "memref.alloc" and op.parent and not _may_escape(op.results[0]):
            old = op.results[0]
            old.replace_all_uses_with(
                Builder(ledger, op).value("memref.alloca", op.operands, old.type, **op.properties)
            )
            Edits.erase_op(op)


def _may_escape(buffer: SSAValue) -> bool:
    def views(value: SSAValue) -> list[SSAValue]:
        made = (each for use in value.uses for each in (*use.operation.results, *arguments_of(use.operation)))
        return [each for each in made if is_buffer(each.type)]

    users = (use.operation for value in search([buffer], views) for use in value.uses)
    return any(
        user.next_op is None or user.name in (WRAPPER, "memref.dealloc") or isinstance(user, OpaqueOp)
        for user in users
    )
