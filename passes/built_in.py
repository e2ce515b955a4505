"""One step, made by a built-in pass."""

import io
import shlex
import warnings
from contextlib import redirect_stdout

from irlens.core.ir.assembly.causes import XDSL_FAILURES, stated_cause
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_abridged
from irlens.core.records.failures import diagnostic_of, print_traceback_if_asked
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step
from irlens.passes.base import Notes, TextPass
from irlens.passes.registry import create_pass


def run_built_in_pass(text: str, spec: PassSpec, index: int) -> tuple[Step, str]:
    printed = io.StringIO()  # some of xDSL's passes print, which must not end up among the IR
    try:
        with redirect_stdout(printed), warnings.catch_warnings(record=True) as warned:
            changed, after, diagnostics = _apply(text, spec)
        printed.writelines(f"warning: {each.message}\n" for each in warned)
    except Exception as error:
        changed, after, diagnostics = False, text, [diagnostic_of(error)]
    step = Step(
        index,
        spec.name,
        changed=changed,
        failed=any(each.severity == "error" for each in diagnostics),
        spec=spec,
        diagnostics=tuple(diagnostics),
        tool_output=printed.getvalue(),
        command=shlex.join(["irlens", "opt", f"step{index - 1}.mlir", "-p", str(spec)]),
    )
    return step, after


def _apply(text: str, spec: PassSpec) -> tuple[bool, str, list[Diagnostic]]:
    chosen = create_pass(spec)
    if isinstance(chosen, TextPass):
        rewritten = chosen.rewrite(text)
        return rewritten != text, rewritten, []
    program = load(text)
    before, notes = print_abridged(program), Notes(program)
    chosen.run(program, notes)
    try:
        program.verify()
        after = print_abridged(program)
    except XDSL_FAILURES as error:
        print_traceback_if_asked(error)
        cause = stated_cause(error)
        raise InputError(f"'{spec.name}' made invalid IR{f': {cause}' if cause else ''}") from None
    whole = text if after == program.outline.text else program.source.weights.restored(after)
    return after != before, whole, notes.diagnostics
