"""Ops that the engine does not understand. They may read and write anything, and print as they came."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from xdsl.ir import Data, Operation
from xdsl.irdl import traits_def
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator

FORM = "irlens.form"


class Hole(NamedTuple):
    kind: Literal["operand", "successor", "region", "argument"]
    number: int
    region: int = 0  # that of an argument


@dataclass(frozen=True, slots=True)
class Form:
    name: str
    reason: str = field(compare=False)
    pieces: tuple[str | Hole, ...] = ()  # from the name on; none for an op in generic form
    labelled: frozenset[int] = frozenset()  # the regions whose first block has its label written


class FormAttr(Data[Form]):
    """Keeps the form among the op's properties, so that a clone has it too."""

    name = FORM

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Form:
        parser.raise_error("this attribute has no syntax of its own")

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data.name}>")


class OpaqueOp(Operation):
    """In generic form it has its real properties and attributes; in custom form, only its text."""

    name = "irlens.opaque"
    traits = traits_def(NoTerminator())  # its blocks may leave theirs out

    @property
    def form(self) -> Form:
        form = self.properties[FORM]
        assert isinstance(form, FormAttr)
        return form.data

    @property
    def reason(self) -> str:
        """Why it is opaque, as a clause: "irlens has no definition of it"."""
        return self.form.reason

    @property
    def text(self) -> str:
        """Its custom syntax, with `%` for each value and `{}` for each region."""
        marks = {"region": "{}", "successor": "^"}
        return "".join(x if isinstance(x, str) else marks.get(x.kind, "%") for x in self.form.pieces)

    def verify(self, verify_nested_ops: bool = True) -> None:
        for region in self.regions if verify_nested_ops else ():
            region.verify()


class OpaqueTerminator(OpaqueOp):
    traits = traits_def(NoTerminator(), IsTerminator())


class IsolatedOpaqueOp(OpaqueOp):
    """Its regions use no value from outside. That may be a rule of the op, so it has to stay true."""

    traits = traits_def(NoTerminator(), IsolatedFromAbove())


def is_opaque(op: Operation) -> bool:
    return isinstance(op, OpaqueOp)


def op_name(op: Operation) -> str:
    """The name as the user knows it."""
    return op.form.name if isinstance(op, OpaqueOp) else op.name
