"""A session as the INPUT of a command: it supplies each option that was not given."""

from argparse import Namespace
from collections.abc import Callable

from irlens.app.commands.answers import report_failure
from irlens.app.commands.options import changed, is_given
from irlens.app.session.format import is_session, read_session
from irlens.app.session.record import Session
from irlens.app.session.trust import passes_that_start_programs, program_of, visible
from irlens.core.records.source import InputError


def run_with_sessions(run: Callable[[Namespace], int], arguments: Namespace) -> int:
    """Each session brings options of its own, so where there is one the inputs are taken one by one."""
    names = getattr(arguments, "inputs", None) or [arguments.input or ""]
    if not any(map(is_session, names)):
        return run(changed(arguments, given=arguments))
    statuses = set[int]()
    for name in names:
        try:
            filled = with_session(arguments, name)
        except InputError as error:
            statuses.add(report_failure(error, name, arguments))
        else:
            statuses.add(run(changed(filled, inputs=[name], is_one_of_several=len(names) > 1)))
    return 1 if 1 in statuses else max(statuses)  # a failure outweighs what could not be checked


def with_session(arguments: Namespace, name: str) -> Namespace:
    """The result has the arguments as typed in `given`, and the session, if `name` is one, in `session`."""
    if not is_session(name):
        return changed(arguments, given=arguments)
    session = read_session(name)
    stored = {
        "pipeline": session.enabled_passes,
        "timeout": session.engine.timeout,
        "function": session.function,
    }
    if session.device and not is_given(arguments, "device"):
        stored["device"] = session.device.choice()
    taken = {option: value for option, value in stored.items() if not is_given(arguments, option)}
    filled = changed(arguments, given=arguments, session=session, **taken)
    if filled.pipeline and filled.step is None:
        filled.step = session.start
    if refusal := _refusal(session, filled):
        raise InputError(refusal, file=name)
    return filled


def _refusal(session: Session, filled: Namespace) -> str:
    if filled.pipeline and session.engine.tool and filled.tool is None:
        return (
            f"this session runs its pipeline with the program '{visible(session.engine.tool)}'; "
            "choose one yourself with --tool PATH, or the built-in passes with --tool ''"
        )
    own = () if is_given(filled.given, "pipeline") else filled.pipeline
    for spec in passes_that_start_programs(own, filled.tool):
        program = program_of(spec)
        if not program or program != filled.tool:
            allow = "name the same program with --tool, or " if program else ""
            return (
                f"this session has a pass that can start a program, {visible(str(spec))}; "
                f"to allow that, {allow}give the pipeline yourself with -p"
            )
    return ""
