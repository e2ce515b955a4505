"""The last line of defence: any exception as a message of one line."""

import os
import traceback

from irlens.core.records.source import Diagnostic, InputError

_TRACEBACK_VARIABLE = "IRLENS_TRACEBACK"
_LONGEST_CAUSE = 200


def diagnostic_of(error: Exception) -> Diagnostic:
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


def print_traceback_if_asked(error: Exception) -> None:
    if os.environ.get(_TRACEBACK_VARIABLE):
        traceback.print_exception(error)
