"""Leads each copy in a bufferized step back to its cause, by doing the rewrite once more."""

from collections.abc import Hashable

from xdsl.ir import Operation, OpResult, SSAValue

from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.ir import live
from irlens.core.ir.assembly.printer import reprinted
from irlens.core.ir.bufferizable.options import Options, options_of
from irlens.core.ir.semantics.buffer_views import root_of, same_view
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.copies import copy_ends
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.nesting import ancestors, end_of
from irlens.core.ir.semantics.windows import kept_dims, window_of
from irlens.core.ir.types import static_shape
from irlens.core.reading.traits import traits_of
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec

_FULL, _LOOSE = 4, 2  # how much of their likeness two copies share


def trace_copies(previous_text: str, spec: PassSpec, text: str) -> dict[int, CopyCause]:
    """By index in the outline of `text`, which `spec` made of `previous_text`."""
    program = live.private(previous_text)
    causes = bufferize(program, options_of(spec))
    printed = reprinted(program)
    found = {site.op: cause for op, cause in causes.items() if (site := printed.site(op))}
    if printed.text == text:
        return found
    from irlens.core.reading.changes.matching import match_ops  # slow to import

    matching = match_ops(printed.text, text)  # `create-deallocs` has added ops since
    return {match.after: cause for index, cause in found.items() if (match := matching.successor(index))}


def infer_copies(given: str, options: Options, made: str) -> dict[int, tuple[CopyCause, bool]]:
    """The same for a tool's output, whose copies are paired in order with those that irlens would make.

    Each cause comes with whether its copy agreed in little more than shape.
    """
    from irlens.core.reading.changes.alignment import align  # slow to import

    try:
        ours, theirs = live.private(given), live.shared(made)
        causes = bufferize(ours, options)
    except InputError:
        return {}
    expected = [op for op in ours.module.walk() if op in causes and moves_data(op)]
    actual = list(filter(moves_data, theirs.module.walk()))
    found: dict[int, tuple[CopyCause, bool]] = {}
    for detail in (_FULL, _LOOSE):
        pairs = align(*([_likeness(op)[:detail] for op in ops] for ops in (expected, actual)))
        for mine, its in pairs:
            if site := theirs.site(actual[its]):
                found[site.op] = causes[expected[mine]], detail == _LOOSE
        for mine, its in reversed(pairs):
            del expected[mine], actual[its]
    return found


def moves_data(op: Operation) -> bool:
    ends = copy_ends(op) if op.parent else None
    return ends is not None and not same_elements(*ends)


def same_elements(source: SSAValue, target: SSAValue) -> bool:
    """MLIR's bufferizer copies a buffer to itself, also through a loop or a view of all of it."""
    return same_view(_underlying(source), _underlying(target))


def _underlying(buffer: SSAValue) -> SSAValue:
    if isinstance(buffer, OpResult) and buffer.op.name == "scf.for" and (loop := loop_of(buffer.op)):
        passed_on = _underlying(end_of(loop.body).operands[buffer.index])
        if passed_on is loop.carried[buffer.index]:
            return _underlying(loop.inits[buffer.index])
    if view := made_by(buffer, "memref.subview"):
        whole, window = view.operands[0], window_of(view)
        if len(kept_dims(view)) == len(window) and all(x.is_all_of(whole, n) for n, x in enumerate(window)):
            return _underlying(whole)
    return buffer


def _likeness(copy: Operation) -> tuple[Hashable, ...]:
    """Its function and shape; then its loop depth, and which of its ends are allocated."""
    ends, around = copy_ends(copy) or (), list(ancestors(copy))
    names = tuple(op.get_attr_or_prop("sym_name") for op in around if op.name == "func.func")
    roots = (root_of(end).owner for end in ends)
    allocated = tuple(isinstance(op, Operation) and traits_of(op.name).allocates for op in roots)
    shape = static_shape(ends[0].type) if ends else None
    return names, shape, sum(traits_of(op.name).is_loop for op in around), allocated
