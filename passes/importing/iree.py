"""Runs IREE's importers, which the extra `irlens[import]` installs."""

import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from irlens.core.reading.weight_store import whole
from irlens.core.reading.weights import put_away
from irlens.core.records.source import InputError
from irlens.passes.external.process import locate, run_tool

TIMEOUT = 900.0
_ERROR = re.compile(r"^(?:<stdin>:(\d+):(\d+): |.*?: )?error: (.*)", re.MULTILINE)
_TO_INPUT = (
    "--compile-to=input",
    "--iree-input-demote-f64-to-f32=false",  # an import keeps the model's types
)
_LOCATIONS = "--mlir-print-debuginfo"


def missing_extra(purpose: str) -> InputError:
    command = shlex.join([sys.executable, "-m", "pip", "install", "irlens[import]"])
    return InputError(f"{purpose} needs IREE's importers; install them with: {command}")


def lower_with_iree(text: str, dialect: str) -> str:
    """What IREE's input stage makes of the text."""
    if " loc(" not in text:
        return _run("iree-compile", [*_TO_INPUT, "-"], text, dialect)
    lowered = _run("iree-compile", [*_TO_INPUT, _LOCATIONS, "-"], text, dialect)
    return _run("iree-opt", [_LOCATIONS], lowered, dialect)  # iree-compile spells out each location in full


def _run(name: str, arguments: Sequence[str], given: str, dialect: str) -> str:
    tool = locate(str(Path(sys.executable).with_name(name))) or locate(name)
    if tool is None:
        raise missing_extra(f"lowering {dialect}")
    run = run_tool(tool, arguments, whole(given).encode(), TIMEOUT)
    if not run.failure:
        return put_away(run.output)
    found = _ERROR.search(run.messages)
    if found is None:
        raise InputError(f"IREE's importer {run.failure}")
    raise InputError(f"IREE cannot lower this: {found[3][:400]}", int(found[1] or 0), int(found[2] or 0))
