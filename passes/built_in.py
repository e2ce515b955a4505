"""One step, made by a built-in pass."""

import io
import shlex
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NamedTuple

from irlens.core.ir import live
from irlens.core.ir.assembly.causes import XDSL_FAILURES, stated_cause
from irlens.core.ir.assembly.printer import print_program, reprinted
from irlens.core.ir.program import Program
from irlens.core.ir.snapshot import Snapshot
from irlens.core.records.failures import diagnostic_of, print_traceback_if_asked
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.collector import collector_paused
from irlens.passes.base import Notes, Pass, Planner, TextPass
from irlens.passes.registry import create_pass

_left: dict[Program, Snapshot] = {}  # by the last pass, which spares the next one a look at the module


class Outcome(NamedTuple):
    text: str
    changed: bool = False
    diagnostics: Sequence[Diagnostic] = ()
    passes: tuple[PassSpec, ...] = ()  # those that take a planner's place
    reads_device: bool = False


def run_built_in_pass(text: str, spec: PassSpec, device: str | None, keep: bool) -> tuple[Step, Outcome]:
    printed = io.StringIO()  # some of xDSL's passes print, which must not end up among the IR
    try:
        with redirect_stdout(printed), warnings.catch_warnings(record=True) as warned:
            outcome = _apply(text, spec, device, keep)
        printed.writelines(f"warning: {each.message}\n" for each in warned)
    except Exception as error:
        outcome = Outcome(text, diagnostics=[diagnostic_of(error)])
    chosen = ["--device", device] if device and outcome.reads_device else []
    step = Step(
        0,
        spec.name,
        changed=outcome.changed,
        failed=any(each.severity == "error" for each in outcome.diagnostics),
        spec=spec,
        diagnostics=tuple(outcome.diagnostics),
        tool_output=printed.getvalue(),
        command=shlex.join(["irlens", "opt", "step0.mlir", "-p", str(spec), *chosen]),
    )
    return step, outcome


def _apply(text: str, spec: PassSpec, device: str | None, keep: bool) -> Outcome:
    with collector_paused():  # this imports the pass
        chosen = create_pass(spec)
    if isinstance(chosen, TextPass):
        rewritten = chosen.rewrite(text)
        return Outcome(rewritten, rewritten != text)
    if isinstance(chosen, Planner):
        notes = Notes(program := live.shared(text), device)
        passes = tuple(chosen.expand(program, notes))
        return Outcome(text, False, notes.diagnostics, passes, notes.reads_device)
    with collector_paused():
        return _rewrite(chosen, spec.name, text, live.private(text) if keep else live.take(text), device)


def _rewrite(chosen: Pass, name: str, text: str, program: Program, device: str | None) -> Outcome:
    before, notes = _left.pop(program, None) or Snapshot(program.module), Notes(program, device)
    chosen.run(program, notes)
    after = Snapshot(program.module)
    touched, was_printed, made = after.touched_since(before), program.source.is_printed, text
    try:
        after.verify(program, touched, before)
        if touched or not was_printed:
            given, program = program.outline.text, reprinted(program)
            made = text if program.outline.text == given else program.text
    except XDSL_FAILURES as error:
        print_traceback_if_asked(error)
        cause = stated_cause(error)
        raise InputError(f"'{name}' made invalid IR{f': {cause}' if cause else ''}") from None
    # Text that the printer did not write differs in its spelling too, which is no change.
    is_new = was_printed or before.op_names != after.op_names
    changed = bool(touched) and made != text and (is_new or made != print_program(live.shared(text)))
    live.publish(made, program, after)
    _left.clear()
    _left[program] = after
    return Outcome(made, changed, notes.diagnostics, (), notes.reads_device)
