"""Checks that xDSL prints an op as it was written, for dialects where it may not."""

import re

from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.assembly.attribute_printer import AttributePrinter
from irlens.core.ir.program import Source
from irlens.core.ir.verbatim import without_spacing
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases, location_start
from irlens.core.reading.tokens import VALUE

_NAME = re.compile(rf"{VALUE}(?:#\d+)?|\^[\w$.\-]+")


class _HeaderPrinter(AttributePrinter):
    def print_ssa_value(self, value: SSAValue) -> str:
        self.print_string("%")
        return ""

    def print_block_name(self, block: Block) -> str:
        self.print_string("%")
        return ""

    def print_region(self, region: Region, *_: bool, **__: bool) -> None:
        self.print_string("{}")


def prints_as_written(op: Operation, outline: Outline, node: Op, source: Source) -> bool:
    printer = _HeaderPrinter(source.literals, aliases=None)
    op.print(printer)
    written = outline.own_text(node)
    written = written[: len(written) - (node.end - location_start(outline, node))]
    printed, written = (expand_aliases(outline, text) for text in (printer.text(), _NAME.sub("%", written)))
    return without_spacing(printed) == without_spacing(written)
