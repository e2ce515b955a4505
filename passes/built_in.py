"""One step, made by a built-in pass."""

import io
import re
import shlex
import traceback
import warnings
from contextlib import redirect_stdout

from xdsl.utils.exceptions import VerifyException

from irlens.core.engine.loader import load
from irlens.core.engine.printer import print_abridged
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step
from irlens.passes.base import Notes
from irlens.passes.registry import create_pass

_QUOTED_MODULE = re.compile(r"\AModuleOp\(\n.*\n\)", re.DOTALL)


def run_built_in_pass(text: str, spec: PassSpec, index: int) -> tuple[Step, str]:
    printed = io.StringIO()  # some of xDSL's passes print, which must not end up among the IR
    try:
        with redirect_stdout(printed), warnings.catch_warnings(record=True) as warned:
            changed, after, diagnostics = _apply(text, spec)
        printed.writelines(f"warning: {each.message}\n" for each in warned)
    except InputError as error:
        changed, after, diagnostics = False, text, [error.diagnostic]
    except Exception as error:
        changed, after, diagnostics = False, text, [Diagnostic(f"'{spec.name}' failed: {_cause(error)}")]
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
    program = load(text)
    before, notes = print_abridged(program), Notes(program)
    chosen.run(program, notes)
    try:
        program.verify()
    except VerifyException as error:
        raise InputError(f"'{spec.name}' made invalid IR: {_cause(error)}") from error
    after = print_abridged(program)
    whole = text if after == program.outline.text else program.source.weights.restored(after)
    return after != before, whole, notes.diagnostics


def _cause(error: Exception) -> str:
    """xDSL puts the whole module into some messages; the first line of the first cause says enough."""
    root: BaseException = error
    while root.__cause__:
        root = root.__cause__
    message = _QUOTED_MODULE.sub("the module", str(root))
    if isinstance(root, AssertionError) and not message:
        return f"it does not handle this IR (`{traceback.extract_tb(root.__traceback__)[-1].line}` is false)"
    return message.strip().partition("\n")[0][:500] or type(root).__name__
