"""Which function a run starts with."""

from xdsl.ir import Operation

from irlens.core.ir.program import Program
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import functions, is_private, runs_on_cpu, symbol_of
from irlens.core.records.source import InputError
from irlens.core.simulator.calls import has_body


def entry_function(outline: Outline) -> str:
    """`main`, else the first public function, else the first."""

    def rank(op: Op) -> tuple[bool, ...]:
        text = outline.own_text(op)
        is_helper = "const_eval" in text or "$async(" in text or runs_on_cpu(op)
        return symbol_of(outline, op) != "main", is_private(outline, op), is_helper

    defined = [op for op in functions(outline) if op.name.endswith(".func") and any(op.children())]
    if not defined:
        raise InputError("there is no function with a body to run")
    return symbol_of(outline, min(defined, key=rank)) or ""


def find_entry(program: Program, name: str) -> Operation:
    found = [op for each in functions(program.outline, name) if (op := program.op_at(each.index))]
    entry = next(filter(has_body, found), None)
    if entry is None:
        raise InputError.at(program.site(found[0]) if found else None, f"@{name} has no body to run")
    return entry
