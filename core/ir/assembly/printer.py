"""A program as text that reads like mlir-opt's output, and that the tool it came from accepts."""

import re
from dataclasses import replace
from itertools import accumulate

from irlens.core.ir.assembly.attribute_printer import Aliases
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.program import Program
from irlens.core.ir.verbatim import on_one_line
from irlens.core.reading.outline import Alias, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.support.collector import collector_paused

_ALIAS_USE = re.compile(r"[#!][A-Za-z_][\w$.]*+(?>(?:-(?!>)[\w$.]*+)*)")


def print_program(program: Program) -> str:
    return program.source.weights.restored(_print(program)[0])


def reprinted(program: Program) -> Program:
    """The same module, tied to its printed text as if it had been loaded from that. `program` is spent."""
    text, printer, aliases, body_start = _print(program)
    outline, offsets = outline_of(text), list(accumulate(map(len, printer.pieces), initial=body_start))
    at_offset = {offsets[piece]: op for op, piece in printer.starts.items()}
    ops = {node.index: at_offset[node.start] for node in outline.ops if node.start in at_offset}
    names = printer.names.settled()
    known = program.source.aliases | {name: each for each, name in aliases.names.items()}
    kept = {name: known[name] for name in outline.aliases if name in known}
    source = replace(program.source, text=text, ops=ops, names=names, aliases=kept, is_printed=True)
    return Program(program.module, program.context, outline, source)


def _print(program: Program) -> tuple[str, OpPrinter, Aliases, int]:
    """The text, with the stand-ins for long literals left in; what made it; and where its ops start."""
    module, outline = program.module, program.outline
    aliases = Aliases(program.source.aliases, outline.text)
    with collector_paused():
        printer = OpPrinter(module, program.source, aliases)
        is_written = program.site(module) or module.attributes or module.properties
        for op in [module] if is_written else module.ops:
            printer.print_op(op)
            printer.write("\n")
    body = printer.text()
    added = _added_aliases(program, printer, body)
    head: list[str] = []
    foot: list[str] = []
    for alias in needed_aliases(outline, "".join([body, *added])):
        value = on_one_line(outline.text[alias.value_start : alias.end])
        is_late = value.startswith("loc(") and outline.ops and alias.start > outline.ops[0].start
        (foot if is_late else head).append(f"{alias.name} = {value}\n")
    head += [*(f"{name} = {definition}\n" for name, definition in aliases.added.items()), *added]
    foot += [f"\n{outline.text[start:end]}\n" for start, end in outline.metadata]
    return "".join([*head, body, *foot]), printer, aliases, sum(map(len, head))


def _added_aliases(program: Program, printer: OpPrinter, body: str) -> list[str]:
    """The definitions of the aliases that passes added. Each may use earlier ones."""
    names = [name for name in program.source.aliases if name not in program.outline.aliases]
    used, lines = set(_ALIAS_USE.findall(body) if names else ()), []
    for name in reversed(names):
        if name in used:
            lines.append(f"{name} = {printer.spell_out(program.source.aliases[name])}\n")
            used.update(_ALIAS_USE.findall(lines[-1]))
    return lines[::-1]


def needed_aliases(outline: Outline, body: str) -> list[Alias]:
    needed: set[str] = set()
    texts = [body] if outline.aliases else []
    while texts:
        for name in (set(_ALIAS_USE.findall(texts.pop())) & outline.aliases.keys()) - needed:
            needed.add(name)
            texts.append(outline.text[outline.aliases[name].value_start : outline.aliases[name].end])
    return [alias for name, alias in outline.aliases.items() if name in needed]
