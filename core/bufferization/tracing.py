"""Leads each copy in a bufferized step back to its cause, by doing the rewrite once more."""

from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.ir import live
from irlens.core.ir.assembly.printer import reprinted
from irlens.core.ir.bufferizable.options import options_of
from irlens.core.reading.changes.matching import match_ops
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.steps import PassSpec


def trace_copies(previous_text: str, spec: PassSpec, text: str) -> dict[int, CopyCause]:
    """By index in the outline of `text`, which `spec` made of `previous_text`."""
    program = live.private(previous_text)
    causes = bufferize(program, options_of(spec))
    printed = reprinted(program)
    found = {site.op: cause for op, cause in causes.items() if (site := printed.site(op))}
    if printed.text == text:
        return found
    matching = match_ops(printed.text, text)  # `create-deallocs` has added ops since
    return {match.after: cause for index, cause in found.items() if (match := matching.successor(index))}
