"""One step, made by a built-in pass."""

import io
import shlex
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from typing import NamedTuple

from irlens.core.ir import live
from irlens.core.ir.assembly.causes import XDSL_FAILURES, stated_cause
from irlens.core.ir.assembly.printer import print_program, reprinted
from irlens.core.ir.assembly.unprinted import unprinted
from irlens.core.ir.program import Program
from irlens.core.ir.snapshot import Snapshot
from irlens.core.records.failures import diagnostic_of, print_traceback_if_asked
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.collector import collector_paused
from irlens.passes.base import Notes, Pass, Planner, TextPass
from irlens.passes.registry import create_pass

_left: dict[Program, Snapshot] = {}  # by the last pass, which spares the next one a look at the module


class Unprinted:
    """A step's text, which `str` makes: from the module, or by a replay once a later pass has taken that."""

    def __init__(self, name: str, program: Program, replay: Callable[[], "Text"]) -> None:
        self.program: Program | None = program
        self._name, self._replay, self._text = name, replay, ""

    def __str__(self) -> str:
        if unseen := self.program:
            with _checking(self._name), collector_paused():
                program, self._text = _printed(unseen)
            self.program = None
            _leave(program, _left.get(unseen))
        elif not self._text:
            self._text = str(self._replay())
        return self._text


Text = str | Unprinted


class Outcome(NamedTuple):
    text: Text
    changed: bool = False
    diagnostics: Sequence[Diagnostic] = ()
    passes: tuple[PassSpec, ...] = ()  # those that take a planner's place
    reads_device: bool = False


def run_built_in_pass(
    text: Text, spec: PassSpec, device: str | None, keeps: bool, prints: bool
) -> tuple[Step, Outcome]:
    printed = io.StringIO()  # some of xDSL's passes print, which must not end up among the IR
    try:
        with redirect_stdout(printed), warnings.catch_warnings(record=True) as warned:
            outcome = _apply(text, spec, device, keeps, prints)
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


def _apply(text: Text, spec: PassSpec, device: str | None, keeps: bool, prints: bool) -> Outcome:
    with collector_paused():  # this imports the pass
        chosen = create_pass(spec)
    if isinstance(chosen, TextPass):
        rewritten = chosen.rewrite(str(text))
        return Outcome(rewritten, rewritten != str(text))
    if isinstance(chosen, Planner):
        notes = Notes(program := live.shared(str(text)), device)
        passes = tuple(chosen.expand(program, notes))
        return Outcome(text, False, notes.diagnostics, passes, notes.reads_device)

    def replay() -> Text:
        return _apply(str(text), spec, device, keeps=False, prints=True).text

    rewrite = partial(_rewrite, chosen, spec.name, device, None if prints else replay)
    with collector_paused():
        if isinstance(text, Unprinted) and text.program and not chosen.needs_text(text.program):
            program, text.program = text.program, None
            with suppress(InputError):  # a message needs its lines, and so a run on the text
                if not (outcome := rewrite(text, program)).diagnostics:
                    return outcome
        return rewrite(str(text), (live.private if keeps else live.take)(str(text)))


def _rewrite(
    chosen: Pass,
    name: str,
    device: str | None,
    replay: Callable[[], Text] | None,
    text: Text,
    program: Program,
) -> Outcome:
    before, notes = _left.pop(program, None) or Snapshot(program.module), Notes(program, device)
    chosen.run(program, notes)
    after = Snapshot(program.module)
    touched, was_printed, made = after.touched_since(before), program.source.is_printed, text
    has_other_ops = bool(touched) and after.has_other_ops(before)
    after.order_uses()
    with _checking(name):
        after.verify(program, touched, before)
        if not touched and isinstance(text, Unprinted):
            text.program = program
        elif not touched and was_printed:
            live.publish(str(text), program, is_ordered=True)
        # With the same ops, only the text can tell whether anything has changed.
        elif replay and (has_other_ops or not touched) and (unseen := unprinted(program, after)):
            made = Unprinted(name, program := unseen, replay)
        else:
            program, made = _printed(program, text)
    _leave(program, after)
    changed = bool(touched) and made != text
    if changed and not has_other_ops:
        # Text that the printer did not write differs in its spelling too, which is no change.
        is_foreign = isinstance(text, str) and not was_printed
        changed = made != (print_program(live.shared(str(text))) if is_foreign else str(text))
    return Outcome(made, changed, notes.diagnostics, (), notes.reads_device)


def _printed(program: Program, given: Text | None = None) -> tuple[Program, str]:
    """It is published under its text. Its uses have to be in order."""
    before, program = program.outline.text, reprinted(program)
    text = given if isinstance(given, str) and program.outline.text == before else program.text
    live.publish(text, program, is_ordered=True)
    return program, text


def _leave(program: Program, snapshot: Snapshot | None) -> None:
    _left.clear()
    if snapshot:
        _left[program] = snapshot


@contextmanager
def _checking(name: str) -> Iterator[None]:
    try:
        yield
    except XDSL_FAILURES as error:
        print_traceback_if_asked(error)
        cause = stated_cause(error)
        raise InputError(f"'{name}' made invalid IR{f': {cause}' if cause else ''}") from None
