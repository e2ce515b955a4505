"""Leads each copy in a bufferized step back to its cause, by doing the rewrite once more."""

from collections import defaultdict

from irlens.core.bufferization.options import options_of
from irlens.core.bufferization.records import CopyCause
from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.records.steps import PassSpec


def trace_copies(previous_text: str, spec: PassSpec, text: str) -> dict[int, CopyCause]:
    """By index in the outline of `text`, which `spec` made of `previous_text`."""
    program = load(previous_text)
    causes = bufferize(program, options_of(spec))
    printed, names = print_program(program), {op.name for op in causes}
    written = defaultdict(list)
    for each in reversed(outline_of(printed).ops):
        written[each.name].append(each.index)
    indices = {op: written[op.name].pop() for op in program.module.walk() if op.name in names}
    found = {indices[op]: cause for op, cause in causes.items()}
    if printed == text:
        return found
    matching = match_ops(printed, text)  # `create-deallocs` has added ops since
    return {match.after: cause for index, cause in found.items() if (match := matching.successor(index))}
