"""The pipeline that a crash reproducer records. It is only read; nothing is executed."""

import re
from contextlib import suppress

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runline import names_a_program

FLAG = "--run-reproducer"
_BLOCK = re.compile(r'mlir_reproducer"?\s*:\s*\{[^{}]*?pipeline"?\s*:\s*"((?:[^"\\\n]|\\.)*)"')
_ESCAPE = re.compile(r"\\([0-9A-Fa-f]{2}|.)")


def recorded_pipeline(text: str) -> str:
    """As it is spelled there; empty if there is none, or if it would start a program."""
    metadata = text.rfind("{-#")
    if metadata < 0 or not (found := _BLOCK.search(text, metadata)):
        return ""
    spelling = _ESCAPE.sub(lambda each: chr(int(each[1], 16)) if len(each[1]) == 2 else each[1], found[1])
    with suppress(InputError):  # whoever uses it will say what is wrong
        if any(map(names_a_program, parse_pipeline(spelling))):
            return ""
    return spelling


def recorded_passes(text: str, file: str) -> tuple[PassSpec, ...]:
    if not (spelling := recorded_pipeline(text)):
        raise InputError(
            f"{FLAG} needs an mlir_reproducer block with a pipeline that irlens may run", file=file
        )
    try:
        return parse_pipeline(spelling)
    except InputError as error:
        cause = error.diagnostic
        raise InputError(
            f"in its recorded pipeline, at column {cause.column}: {cause.message}", file=file
        ) from None
