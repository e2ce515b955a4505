"""The programs that a session would start. None of them runs until the user has said so."""

from collections.abc import Iterable

from irlens.core.records.steps import PassSpec
from irlens.passes.runline import names_a_program
from irlens.passes.stages import Engine, runs_built_in


def passes_that_start_programs(specs: Iterable[PassSpec], tool: str | None) -> list[PassSpec]:
    """`tool` is the user's own choice, since it may be asked which passes it has."""

    def interprets(spec: PassSpec) -> bool:
        # xDSL's transform interpreter runs whichever passes the IR names, with their options.
        is_interpreter = spec.name.removeprefix("irlens.") == "transform-interpreter"
        return is_interpreter and runs_built_in(spec, Engine(tool or None))

    return [spec for spec in specs if names_a_program(spec) or interprets(spec)]


def program_of(spec: PassSpec) -> str | None:
    """None where the pass does not say."""
    programs = {value for key, value in spec.options if key == "executable"} or {"mlir-opt"}
    program = programs.pop() if names_a_program(spec) and len(programs) == 1 else None
    return program and program.strip("\"'")


def visible(text: str, longest: int = 400) -> str:
    """One line in which no character can hide or reorder another."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:longest])
    return shown + "…" * (len(text) > longest)
