"""The pipelines named in a test file's `// RUN:` lines. They are only read; nothing is executed."""

import re
import shlex
from collections.abc import Iterator

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import format_pipeline, parse_pipeline

_RUN = re.compile(r"//[ \t]*RUN:(.*)")
_OPT_TOOL = re.compile(r"[\w./-]*-opt(-\d+)?")
_NOT_A_PASS = re.compile(
    r"(mlir|load|no|log|remarks?|debug|irdl)-.*|.*(split-input-file|verify-diagnostics)|allow-unregistered-.*"
    r"|verify-(each|roundtrip)|emit-bytecode.*|dump-pass-pipeline|print-(op-generic|debuginfo)|output-.*"
    r"|iree-(hal-(target|local)|llvmcpu-target|gpu-test-target|rocm-target|input-type).*|debug|o|t"
)
_PIPELINE_FLAGS = ("pass-pipeline", "p", "passes")


def run_line_pipelines(text: str) -> list[str]:
    """One pipeline for each RUN command that has passes."""
    script = "\n".join(line.strip() for line in _RUN.findall(text)).replace("\\\n", " ")
    pipelines = []
    for command in script.splitlines():
        try:
            specs = [spec for spec in _passes_of(command) if not names_a_program(spec)]
        except (ValueError, InputError):
            continue
        if specs:
            pipelines.append(format_pipeline(specs))
    return list(dict.fromkeys(pipelines))


def names_a_program(spec: PassSpec) -> bool:
    """xDSL's `mlir-opt` pass starts whatever its options name, so a file must not be able to ask for it."""
    return spec.name.removeprefix("irlens.") == "mlir-opt"


def _passes_of(command: str) -> Iterator[PassSpec]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars="|&;")
    lexer.whitespace_split, lexer.commenters = True, ""
    in_opt_tool = False
    for word in lexer:
        if word[:1] in ("|", "&", ";"):
            in_opt_tool = False
        elif not in_opt_tool:
            in_opt_tool = bool(_OPT_TOOL.fullmatch(word))
        elif word.startswith("-") and word.strip("-"):
            flag, _, value = word.lstrip("-").partition("=")
            if flag in _PIPELINE_FLAGS:
                yield from parse_pipeline(value or next(lexer, ""))
            elif not _NOT_A_PASS.fullmatch(flag):
                # `%name` is substituted by the test runner; an option that holds one has no value here.
                options = parse_pipeline(f"{flag}{{{value}}}")[0].options
                yield PassSpec(flag, tuple(option for option in options if "%" not in (option[1] or "")))
