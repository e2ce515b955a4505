"""Opens whatever a user may give as INPUT."""

from dataclasses import replace

from irlens.app.session.format import begins_as_session, is_session, read_session
from irlens.app.subject import Choices, Subject
from irlens.core.reading.files import BytecodeError, has_code, only_an_error, split_modules
from irlens.core.reading.logs.log import Log, open_input
from irlens.core.reading.weight_store import open_store
from irlens.core.reading.weights import put_away
from irlens.core.records.source import InputError
from irlens.passes.external.process import find_tools, run_tool
from irlens.passes.importing.onnx_file import is_onnx, read_onnx
from irlens.passes.reproducer import recorded_passes
from irlens.passes.runner import Engine


def open_subjects(name: str, choices: Choices) -> list[Subject]:
    """One subject for each module of an IR file, or one for a log or a session."""
    source = read_input(name, choices.engine)
    if choices.replays:
        recorded = recorded_passes(source if isinstance(source, str) else "", name)
        choices = replace(choices, pipeline=(*recorded, *choices.pipeline))
    if isinstance(source, Log):
        return [Subject(name, 0, source, choices)]
    if not has_code(source):
        raise InputError("it holds only comments" if source.strip() else "it is empty", file=name)
    if choices.pipeline:  # or each step would hold the weights
        open_store()
        source = put_away(source)
    modules = split_modules(source)
    if len(modules) > 1 and is_session(name):
        modules = [modules[min(read_session(name).module, len(modules) - 1)]]
    return [Subject(name, number, text, choices) for number, text in enumerate(modules)]


def read_input(name: str, engine: Engine) -> Log | str:
    """A log, or IR text. Bytecode is printed by the chosen tool, or else by the first that can read it."""
    if is_session(name):
        return _input_of_session(name)
    if is_onnx(name):
        return read_onnx(name)
    try:
        source = open_input(name)
    except BytecodeError as error:
        refusal = ""
        for tool in [engine.tool] if engine.tool else find_tools():
            run = run_tool(tool, ["--allow-unregistered-dialect"], error.data, engine.timeout)
            if not run.failure:
                return run.output
            cause = run.messages.strip().partition("\n")[0].rpartition("error: ")[2] or f"it {run.failure}"
            refusal = refusal or f"this is MLIR bytecode, and {tool} cannot read it: {cause}"
        raise (InputError(refusal, file=name) if refusal else error) from None
    if isinstance(source, str) and begins_as_session(source):
        raise InputError("a session cannot be piped or compressed; give the path of its file", file=name)
    if isinstance(source, str) and (first := only_an_error(source)):
        raise InputError(f"it holds no IR, since the compiler stopped before any dump: {first}", file=name)
    return source


def _input_of_session(name: str) -> Log | str:
    given = read_session(name).input
    try:
        return given if isinstance(given, str) else Log(given.unpack())
    except InputError as error:
        raise InputError(error.diagnostic.message, file=name) from None
