"""Opens whatever a user may give as INPUT."""

from irlens.app.subject import Choices, Subject
from irlens.core.reading.files import BytecodeError, split_modules
from irlens.core.reading.logs.log import Log, open_input
from irlens.core.records.source import InputError
from irlens.passes.external.process import find_tools, run_tool
from irlens.passes.runner import Engine


def open_subjects(name: str, choices: Choices) -> list[Subject]:
    """One subject for each module of an IR file, or one for a log."""
    source = read_input(name, choices.engine)
    if isinstance(source, Log):
        return [Subject(name, 0, source, choices)]
    if not source.strip():
        raise InputError("it is empty", file=name)
    return [Subject(name, number, text, choices) for number, text in enumerate(split_modules(source))]


def read_input(name: str, engine: Engine) -> Log | str:
    """A log, or IR text. Bytecode is printed by the chosen tool, or else by the first that can read it."""
    try:
        return open_input(name)
    except BytecodeError as error:
        refusal = ""
        for tool in [engine.tool] if engine.tool else find_tools():
            run = run_tool(tool, ["--allow-unregistered-dialect"], error.data, engine.timeout)
            if not run.failure:
                return run.output
            cause = run.messages.strip().partition("\n")[0].rpartition("error: ")[2] or f"it {run.failure}"
            refusal = refusal or f"this is MLIR bytecode, and {tool} cannot read it: {cause}"
        raise (InputError(refusal, file=name) if refusal else error) from None
