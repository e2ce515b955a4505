"""Prints ops, one on each line."""

from collections.abc import Container, Iterable, Mapping

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.traits import IsTerminator

from irlens.core.ir.assembly.attribute_printer import Aliases, AttributePrinter
from irlens.core.ir.assembly.naming import Names
from irlens.core.ir.assembly.syntax import SYNTAX
from irlens.core.ir.opaque import FORM, OpaqueOp
from irlens.core.ir.program import Source

MEMOIZED = "linalg.memoized_indexing_maps"
_DERIVED = ("operandSegmentSizes", MEMOIZED)  # from what the custom form shows
_STRICT_DIALECTS = ("memref.", "vector.", "bufferization.")
_SHORT_NAMES = {
    "builtin.module": ("module", "builtin.module"),
    "func.call": ("call", "func.func"),
    "func.return": ("return", "func.func"),
}


class OpPrinter(AttributePrinter):
    def __init__(self, top: Operation, source: Source, aliases: Aliases | None) -> None:
        super().__init__(source.literals, aliases)
        self.source, self.names = source, Names(top, source.names)
        self.starts: dict[Operation, int] = {}  # the first piece of each op that has been printed
        self._unspelled: Operation | None = None  # the last op whose custom form the user's tool may refuse
        # It holds the attributes, so that their ids stay their own.
        self._dictionaries: dict[tuple[object, ...], tuple[object, str]] = {}

    def name(self, value: SSAValue) -> str:
        return self.names.values.get(value) or "%<<undefined>>"

    def name_all(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.name, values))

    def types_of(self, values: Iterable[SSAValue]) -> str:
        return ", ".join([self.spell(value.type) for value in values])

    def typed(self, values: Iterable[SSAValue]) -> str:
        """`%a, %b : A, B`"""
        values = tuple(values)
        return f"{self.name_all(values)} : {self.types_of(values)}"

    def arrow(self, types: Iterable[Attribute], always_bracketed: bool = False) -> str:
        """` -> A`, ` -> (A, B)` or nothing."""
        texts = [self.spell(each) for each in types]
        if len(texts) == 1 and not always_bracketed and not texts[0].startswith("("):
            return f" -> {texts[0]}"
        return f" -> ({', '.join(texts)})" if texts else ""

    def print_ssa_value(self, value: SSAValue) -> str:
        self.write(name := self.name(value))
        return name[1:]

    def print_block_name(self, block: Block) -> str:
        self.write(name := self.names.blocks[block])
        return name[1:]

    def print_block_argument(self, arg: BlockArgument, print_type: bool = True) -> None:
        self.write(self.name(arg))
        if print_type:
            self.write(": ", self.spell(arg.type))
            self.print_location(arg.location)

    def print_location(self, location: Attribute) -> None:
        if not isinstance(location, UnknownLoc):
            self.write(" ", self.spell(location))

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        key = (*attr_dict, *map(id, attr_dict.values()))
        if key not in self._dictionaries:
            start, entries = len(self.pieces), dict(sorted(attr_dict.items()))
            super().print_attr_dict(entries)
            self._dictionaries[key] = entries, "".join(self.pieces[start:])
        else:
            self.write(self._dictionaries[key][1])

    def print_rest(self, op: Operation, shown: Container[str] = (), lead: str = " ") -> None:
        """The dictionary of the attributes, and of the properties that the op's syntax has not shown."""
        if not (op.attributes or op.properties):
            return
        rest = {name: each for name, each in op.attributes.items() if name not in _DERIVED}
        for name, each in op.properties.items():
            if name not in shown and name not in _DERIVED and not is_default(op, name):
                rest[name] = each
        if rest and self._lacks_spelling(op, rest):
            self._unspelled = op
        if rest and (spellings := self.source.spellings):
            outside = {name: form for name in sorted(rest) if (form := spellings.get((op.name, name)))}
            self._print_op_properties({name: rest[name] for name, form in outside.items() if form == "<>"})
            for name, form in outside.items():
                value = self.spell_short(rest.pop(name))
                self.write("" if form == "<>" else form.format(value))
        if rest:
            self.write(lead)
            self.print_attr_dict(rest)

    def _lacks_spelling(self, op: Operation, names: Iterable[str]) -> bool:
        """Newer versions refuse a property in the dictionary. All of them take the generic form."""
        return (
            op.name.startswith(_STRICT_DIALECTS)
            and any(name in op.properties and (op.name, name) not in self.source.spellings for name in names)
            and not op.name.startswith("vector.transfer_")
            and self.source.may_be_newer
        )

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        self.write("{")
        for block in region.blocks:
            is_labelled = block.prev_block is not None or bool(
                (block.args and print_entry_block_args) or (print_empty_block and block.first_op is None)
            )
            last = block.last_op
            # An implicit terminator is left out only if nothing is lost with it.
            keeps_last = print_block_terminators or bool(last and (last.operands or last.attributes))
            self.print_block(block, is_labelled, keeps_last)
        self._print_new_line()
        self.write("}")

    def print_block(
        self, block: Block, print_block_args: bool = True, print_block_terminator: bool = True
    ) -> None:
        if print_block_args:
            self._print_new_line()
            self.print_block_name(block)
            if block.args:
                with self.in_parens():
                    self.print_list(block.args, self.print_block_argument)
            self.write(":")
        self._indent += 1
        new_line = "\n" + "  " * self._indent
        for op in block.ops:
            if print_block_terminator or op.next_op or not _may_be_implied(op):
                self.write(new_line)
                self.print_op(op)
        self._indent -= 1

    def print_op(self, op: Operation) -> None:
        self.starts[op] = len(self.pieces)
        if op.results:
            self.write(self.names.results[op], " = ")
        if isinstance(op, OpaqueOp):
            self._print_opaque(op)
        elif syntax := SYNTAX.get(op.name):
            start = len(self.pieces)
            self.write(_short_name(op))
            syntax.print(self, op)
            if self._unspelled is op:
                del self.pieces[start:]
                self._print_generic(op, op.name)
        elif type(op).print is Operation.print or op.name in self.source.generic:
            self._print_generic(op, op.name)
        else:
            self.write(_short_name(op))
            op.print(self)
        self.print_location(op.location)

    def _print_generic(self, op: Operation, name: str) -> None:
        self.write(f'"{name}"({self.name_all(op.operands)})')
        if op.successors:
            self.write(f"[{', '.join(self.names.blocks[block] for block in op.successors)}]")
        self._print_op_properties({key: each for key, each in op.properties.items() if key != FORM})
        self.print_regions(op.regions)
        self.print_op_attributes(op.attributes)
        self.write(f" : ({self.types_of(op.operands)})", self.arrow(op.result_types) or " -> ()")

    def _print_opaque(self, op: OpaqueOp) -> None:
        form = op.form
        if not form.pieces:
            self._print_generic(op, form.name)
        for piece in form.pieces:
            if isinstance(piece, str):
                self.write(piece)
            elif piece.kind == "operand":
                self.print_ssa_value(op.operands[piece.number])
            elif piece.kind == "successor":
                self.print_block_name(op.successors[piece.number])
            elif piece.kind == "argument":
                self.print_ssa_value(op.regions[piece.region].blocks[0].args[piece.number])
            else:
                is_labelled = piece.number in form.labelled
                self.print_region(op.regions[piece.number], is_labelled, is_labelled)


def is_default(op: Operation, name: str) -> bool:
    """Whether the property has the value that it gets when it is left out."""
    definition = op.get_irdl_definition().properties.get(name) if isinstance(op, IRDLOperation) else None
    default = definition and definition.default_value
    return default is not None and (default is op.properties[name] or default == op.properties[name])


def _may_be_implied(last: Operation) -> bool:
    is_empty = all(block.first_op is None for region in last.regions for block in region.blocks)
    return is_empty and last.has_trait(IsTerminator)


def _short_name(op: Operation) -> str:
    """An op's dialect may be left out only directly inside an op that has it as its default."""
    if op.name not in _SHORT_NAMES:
        return op.name
    short, home = _SHORT_NAMES[op.name]
    parent = op.parent_op()
    return short if parent is None or parent.name == home else op.name
