"""A step that is not printed, and that the next pass finds as if it had been.

Printing does more than give text: it names new values, gives new maps an alias, and drops aliases that are
no longer used. All later steps depend on that, and must not depend on which steps someone has asked for.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from xdsl.dialects.builtin import AffineMapAttr, AffineSetAttr, DictionaryAttr, IntAttr, ModuleOp
from xdsl.ir import Attribute, Block, Operation

from irlens.core.ir.assembly.attribute_printer import MAP_OR_SET, Aliases
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.printer import needed_aliases
from irlens.core.ir.assembly.syntax import SYNTAX
from irlens.core.ir.opaque import FormAttr, OpaqueOp
from irlens.core.ir.program import Program
from irlens.core.ir.snapshot import Snapshot
from irlens.core.ir.verbatim import TextAttr, TextLayout, TextType, UndefinedAlias
from irlens.core.support.memo import per_object

_MAY_NEED_ALIASES = frozenset[type](
    {AffineMapAttr, AffineSetAttr, DictionaryAttr, FormAttr, TextAttr, TextLayout, TextType, UndefinedAlias}
)


class _HeaderPrinter(OpPrinter):
    def print_block(self, block: Block, *_: bool, **__: bool) -> None:
        self.print_list(block.args, self.print_block_argument)


def unprinted(program: Program, snapshot: Snapshot) -> Program | None:
    """As `reprinted`, but its ops have no sites and its outline is stale. None if it has to be printed."""
    module, outline, source = program.module, program.outline, program.source
    ops = snapshot.held()
    foreign = [op for op in ops if not SYNTAX.get(op.name)]  # xDSL's syntax may fail, or hide a region
    if any(op.regions and not isinstance(op, ModuleOp | OpaqueOp) for op in foreign):
        return None
    aliases = Aliases(source.aliases, outline.text)
    printer = _HeaderPrinter(module, source, aliases)
    for op in (*foreign, *_samples(ops, _MAY_NEED_ALIASES.union(map(type, aliases.names)))):
        printer.print_op(op)
        printer.write("\n")
    sample = " ".join([printer.text(), *{op.name for op in ops}])
    mentioned = {*MAP_OR_SET.findall(outline.text), *source.aliases}
    if (
        aliases.added
        or mentioned.difference(alias.name for alias in needed_aliases(outline, sample))
        or replace(source, text=sample).may_be_newer != source.may_be_newer
    ):
        return None
    top: dict[int, Operation] = {at: module for at, op in source.ops.items() if op is module}  # if written
    source = replace(source, ops=top, names=printer.names.settled(), is_printed=False)
    return Program(module, program.context, outline, source)


def _samples(ops: dict[Operation, tuple[Attribute, ...]], kinds: frozenset[type]) -> Iterator[Operation]:
    """For each attribute or type that has one of these kinds in it, one op of each name that holds it."""
    seen = defaultdict[str, set[int]](set)
    for op, held in ops.items():
        if not (known := seen[op.name]).issuperset(map(id, held)):
            if any(id(each) not in known and not kinds.isdisjoint(_kinds_in(each)) for each in held):
                yield op
            known.update(map(id, held))


@per_object
def _kinds_in(attribute: Attribute) -> tuple[type, ...]:
    inside = getattr(attribute, "parameters", None) or getattr(attribute, "data", ())
    parts = (
        [x for x in inside if type(x) is not IntAttr and isinstance(x, Attribute)]
        if type(inside) is tuple
        else ()
    )
    return tuple({type(attribute)}.union(*map(_kinds_in, parts)))
