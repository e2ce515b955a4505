"""One step, made by a tool."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from irlens.core.reading.weight_store import whole
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.phrasing import suggestion
from irlens.passes.external.catalog import catalog_of, pass_arguments
from irlens.passes.external.process import ToolRun, run_tool

_MESSAGE = re.compile(r"^(?:<stdin>:(\d+):(\d+)|.*?:\d+(?::\d+)?): (error|warning): (.*)", re.MULTILINE)
_DUMPING = ("--mlir-print-ir-after-all", "--mlir-print-ir-module-scope", "--mlir-disable-threading")
# A pass on functions may stand unnested as a flag, but not in a pipeline that nests others.
_CANNOT_NEST = re.compile(r"Can't add pass|failed to add `")
_NOT_AS_ALONE = "in one run, the tool's passes end otherwise than one by one; this step shows the one run"
_MAX_MESSAGES = 200_000  # characters; a failing tool may print the whole module with each error

_last_printed: dict[str, str] = {}  # by tool: text in its own format needs no reprint to be compared


def run_tool_stage(text: str, spec: PassSpec, tool: str, timeout: float) -> list[tuple[Step, str]]:
    """One step. A named pipeline that could not be expanded first leaves one for each of its dumps."""
    catalog = catalog_of(tool, timeout)
    arguments = [*pass_arguments([spec], catalog), *_format_flags(text)]
    dumping = _DUMPING if spec.name in catalog.pipelines else ()
    run = run_tool(tool, [*arguments, *dumping], whole(text).encode(), timeout)
    command = shlex.join([tool, *arguments, "step0.mlir"])
    inner = _dumped_steps(run, f"{command} {' '.join(dumping)}") if dumping else []
    if inner:
        run = replace(run, messages="\n".join(found[0] for found in _MESSAGE.finditer(run.messages)))
    step, after = _own_step(text, spec, run, tool, timeout)
    step = replace(step, command=command)
    if inner:
        # The tool's line numbers refer to the text that the whole pipeline was given, not to the last dump.
        placeless = tuple(replace(each, line=0, column=0) for each in step.diagnostics)
        step, after = (
            replace(step, changed=False, diagnostics=placeless),
            inner[-1][1] if step.failed else after,
        )
    return [*inner, (step, after)]


def run_tool_whole(
    text: str, specs: Sequence[PassSpec], tool: str, timeout: float, alone: tuple[Step, str], steps_back: int
) -> tuple[Step, str]:
    """The last pass's step, as it is in one run of them all. `alone` is what that pass gave by itself."""
    from irlens.core.reading.changes.diff import diff_texts

    step, after = alone
    if step.error and step.error.message.startswith(f"{tool} did not finish"):
        return alone
    arguments = [*pass_arguments(specs, catalog_of(tool, timeout)), *_format_flags(text)]
    run = run_tool(tool, arguments, whole(text).encode(), timeout * len(specs))
    if run.output == after or _CANNOT_NEST.search(run.messages):
        return alone
    together, made = _own_step(after, specs[-1], run, tool, timeout)
    if step.error and together.error and step.error.message == together.error.message:
        return alone
    if not (step.failed or together.failed or diff_texts(after, made).rows):  # they differ in locations only
        return step, made
    # The tool's line numbers refer to the text that the first pass was given.
    said = [replace(each, line=0, column=0) for each in together.diagnostics]
    if not step.failed:
        said.append(Diagnostic(_NOT_AS_ALONE, severity="note"))
    command = shlex.join([tool, *arguments, f"step{-steps_back}.mlir"])
    changed = not together.failed and (step.changed or together.changed)
    return replace(
        together, changed=changed, diagnostics=tuple(said), command=command, seconds=step.seconds
    ), made


def _dumped_steps(run: ToolRun, command: str) -> list[tuple[Step, str]]:
    from irlens.core.reading.logs.log import log_from_text

    log = log_from_text(run.messages)
    made: list[tuple[Step, str]] = []
    for step in log.steps if log else ():
        assert log is not None
        text = log.text(step.index) if step.changed or not made else made[-1][1]
        made.append((replace(step, command=command, failed=False), text))
    return made


def _own_step(text: str, spec: PassSpec, run: ToolRun, tool: str, timeout: float) -> tuple[Step, str]:
    catalog = catalog_of(tool, timeout)
    failure = run.failure or ("" if run.output.strip() else "printed no IR")
    diagnostics = _diagnostics(run)
    if failure and catalog.passes and spec.name not in catalog:
        hint = suggestion(spec.name, [*catalog.passes, *catalog.pipelines])
        diagnostics = [Diagnostic(f"{Path(tool).name} has no pass '{spec.name}'{hint}")]
    elif failure and not any(each.severity == "error" for each in diagnostics):
        first_line = run.messages.strip().partition("\n")[0][:300]
        cause = f": {first_line}" if first_line and failure.startswith("exited") else ""
        diagnostics.append(Diagnostic(f"{tool} {failure}{cause}"))
    changed = not failure and run.output != _in_format_of(tool, text, timeout)
    if not failure:
        _last_printed[tool] = run.output
    step = Step(
        0,
        spec.name,
        changed=changed,
        failed=bool(failure),
        spec=spec,
        diagnostics=tuple(diagnostics),
        tool_output=run.messages[:_MAX_MESSAGES],
    )
    return step, text if failure else run.output


def _format_flags(text: str) -> list[str]:
    return ["--allow-unregistered-dialect", *(["--mlir-print-debuginfo"] if " loc(" in text else [])]


def _in_format_of(tool: str, text: str, timeout: float) -> str:
    if _last_printed.get(tool) == text:
        return text
    return run_tool(tool, _format_flags(text), whole(text).encode(), timeout).output


def _diagnostics(run: ToolRun) -> list[Diagnostic]:
    return [
        Diagnostic(message, int(line or 0), int(column or 0), severity=severity)
        for line, column, severity, message in _MESSAGE.findall(run.messages)[:100]
    ]
