"""What xDSL raises, in words for someone who has never seen its code."""

import linecache
import re
import struct
import traceback

from xdsl.utils.exceptions import DiagnosticException, ParseError, VerifyException

from irlens.core.records.failures import diagnostic_of, is_internal

# xDSL's parsers and constructors report what they cannot take in all of these ways.
XDSL_FAILURES = (
    *(ParseError, VerifyException, NotImplementedError, AssertionError, struct.error),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)
_LONGEST = 300
_QUOTED_MODULE = re.compile(r"\AModuleOp\(\n.*\n\)", re.DOTALL)
_PYTHON_OBJECT = re.compile(r"\b[A-Z]\w+\((?:\w+=|\n|\Z)|<class '|<\w+ \d{6}| object at 0x")
_PLUMBING = ("xdsl.ir", "xdsl.rewriter", "xdsl.pattern_rewriter", "xdsl.builder", "xdsl.utils")


def cause_of(error: BaseException) -> str:
    return stated_cause(error) or "it is malformed, or has a form that irlens does not know"


def stated_cause(error: BaseException) -> str | None:
    """The first line of the first cause, if someone wrote it for a user. Some quote a whole module."""
    if is_internal(error := root_of(error)):
        return diagnostic_of(error).message
    message = error.msg if isinstance(error, ParseError) else _QUOTED_MODULE.sub("the module", str(error))
    line = message.strip().partition("\n")[0][:_LONGEST]
    is_stated = isinstance(error, ParseError | DiagnosticException) or _is_deliberate(error)
    return line if line and is_stated and not _PYTHON_OBJECT.search(line) else None


def root_of(error: BaseException) -> BaseException:
    while error.__cause__:
        error = error.__cause__
    return error


def _is_deliberate(error: BaseException) -> bool:
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-1:]:
        statement = linecache.getline(frame.f_code.co_filename, line).lstrip()
        is_plumbing = frame.f_globals.get("__name__", "").startswith(_PLUMBING)
        return statement.startswith(("raise ", "assert ")) and not is_plumbing
    return False
