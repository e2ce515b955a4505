"""The last line of defence: any exception as a message of one line."""

import os
import traceback
from collections.abc import Callable
from typing import TypeVar

from irlens.core.records.source import Diagnostic, InputError

Result = TypeVar("Result")

_TRACEBACK_VARIABLE = "IRLENS_TRACEBACK"
_LONGEST_CAUSE = 200


def diagnostic_of(error: BaseException) -> Diagnostic:
    if isinstance(error, InputError):
        return error.diagnostic
    if isinstance(error, RecursionError):
        return Diagnostic("it is nested too deeply for this command")
    if isinstance(error, MemoryError):
        return Diagnostic("it needs more memory than this computer has")
    print_traceback_if_asked(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    cause = str(error).strip().partition("\n")[0][:_LONGEST_CAUSE]
    return Diagnostic(
        f"internal error ({type(error).__name__} at {where}: {cause}); "
        f"set {_TRACEBACK_VARIABLE}=1 to see the traceback"
    )


def is_internal(error: BaseException) -> bool:
    """Whether irlens's own code slipped, as against input that upset a library."""
    frames = list(traceback.walk_tb(error.__traceback__))
    module = frames[-1][0].f_globals.get("__name__", "") if frames else ""
    return isinstance(error, AttributeError | TypeError | NameError) and module.startswith("irlens.")


def call_with_operands(rule: Callable[..., Result], *arguments: object) -> Result:
    """For a rule with a parameter for each operand: another count is the op's fault, and no slip of ours."""
    try:
        return rule(*arguments)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next is None:
            raise ValueError("it has too few or too many operands") from None
        raise


def print_traceback_if_asked(error: BaseException) -> None:
    if os.environ.get(_TRACEBACK_VARIABLE):
        traceback.print_exception(error)
