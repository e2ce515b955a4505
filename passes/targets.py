"""How a pass is told which ops to work on."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from xdsl.ir import Operation

from irlens.core.ir.program import Program
from irlens.core.ir.semantics.labels import label_of
from irlens.core.records.source import InputError

NAMED_BY = "by its line, its %value, its op name or its label"
LAYER_HELP = "Only the ops of this layer of the model"


def ops_in_layer(program: Program, layer: str | None) -> list[Operation]:
    """All of the ops if no layer is asked for."""
    if layer is None:
        return list(program.module.walk())
    from irlens.core.reading.layers.hierarchy import layers_of  # slow to import

    layers = layers_of(program.outline)
    inside = layers.ops_in(layers.named(layer))
    return [op for op in program.module.walk() if (site := program.site(op)) and site.op in inside]


def ops_named(program: Program, wanted: str | None, among: Sequence[Operation], role: str) -> list[Operation]:
    """All of the ops if none is asked for. A name that fits none is an error."""
    if wanted is None:
        return list(among)
    found = [op for op in among if is_named(program, op, wanted)]
    if not found:
        raise InputError(f"no {role} is '{wanted}'; name one {NAMED_BY}")
    return found


def is_named(program: Program, op: Operation, wanted: str) -> bool:
    """Several names may be given, with commas between them. `*` stands for any part of a label."""
    names, label = set(wanted.split(",")), label_of(op)
    if names & {op.name, op.name.partition(".")[2]} or any(label and fnmatchcase(label, n) for n in names):
        return True
    if not any(name[:1] == "%" or name[:1].isdigit() for name in names):
        return False
    site = program.site(op)
    values = [program.value_name(result).partition("#")[0] for result in op.results]
    places = [str(site.line), f"{site.line}:{site.column}"] if site else []
    return bool(names.intersection((*values, *places)))
