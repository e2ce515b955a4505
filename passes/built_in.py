"""One step, made by a built-in pass."""

import io
import shlex
import warnings
from contextlib import redirect_stdout

from irlens.core.ir import live
from irlens.core.ir.assembly.causes import XDSL_FAILURES, stated_cause
from irlens.core.ir.assembly.printer import print_program, reprinted
from irlens.core.ir.snapshot import Snapshot
from irlens.core.records.failures import diagnostic_of, print_traceback_if_asked
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.collector import collector_paused
from irlens.passes.base import Notes, TextPass
from irlens.passes.registry import create_pass


def run_built_in_pass(text: str, spec: PassSpec, index: int, keep: bool = False) -> tuple[Step, str]:
    printed = io.StringIO()  # some of xDSL's passes print, which must not end up among the IR
    try:
        with redirect_stdout(printed), warnings.catch_warnings(record=True) as warned, collector_paused():
            changed, after, diagnostics = _apply(text, spec, keep)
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


def _apply(text: str, spec: PassSpec, keep: bool) -> tuple[bool, str, list[Diagnostic]]:
    chosen = create_pass(spec)
    if isinstance(chosen, TextPass):
        rewritten = chosen.rewrite(text)
        return rewritten != text, rewritten, []
    program = live.private(text) if keep else live.take(text)
    before, notes = Snapshot(program), Notes(program)
    chosen.run(program, notes)
    after = Snapshot(program)
    touched, was_printed, made = after.touched_since(before), program.source.is_printed, text
    try:
        after.verify(program, touched, before)
        if touched or not was_printed:
            given, program = program.outline.text, reprinted(program)
            made = text if program.outline.text == given else program.text
    except XDSL_FAILURES as error:
        print_traceback_if_asked(error)
        cause = stated_cause(error)
        raise InputError(f"'{spec.name}' made invalid IR{f': {cause}' if cause else ''}") from None
    # Text that the printer did not write differs in its spelling too, which is no change.
    is_new = was_printed or before.op_names != after.op_names
    changed = bool(touched) and made != text and (is_new or made != print_program(live.shared(text)))
    live.publish(made, program)
    return changed, made, notes.diagnostics
