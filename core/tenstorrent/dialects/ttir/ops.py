"""TTIR: tensor ops before they are given to a back end."""

from typing import Any, Self

from xdsl.traits import Pure

from irlens.core.tenstorrent.dialects.ttcore.ops import TenstorrentOp, op_class
from irlens.core.tenstorrent.dialects.ttnn.ops import SoftmaxOp
from irlens.core.tenstorrent.ops import COMPUTE


class EmptyOp(TenstorrentOp):
    """It is not pure: two of them are two destinations."""

    name = "ttir.empty"

    @classmethod
    def parse(cls, parser: Any) -> Self:
        parser.require("(")
        parser.require(")")
        attributes = parser.parse_optional_attr_dict()
        parser.require(":")
        return cls.create(result_types=[parser.parse_type()], attributes=attributes)

    def print(self, printer: Any) -> None:
        printer.write("()")
        printer.print_rest(self)
        printer.write(" : ", printer.types_of(self.results))


class ToLayoutOp(TenstorrentOp):
    """In generic form, which is the only one that the tools of 2024 read."""

    name = "ttir.to_layout"

    @classmethod
    def parse(cls, parser: Any) -> Any:
        position, operands = parser.pos, parser.parse_operand_list()
        attributes = parser.parse_optional_attr_dict()
        parser.require(":")
        types = [parser.parse_type()]
        parser.require("into")
        types.append(parser.parse_type())
        attributes |= parser.parse_optional_attr_dict()
        return CustomToLayoutOp.create(
            operands=parser.resolve_operands(operands, types, position),
            result_types=parser.parse_arrow_types(),
            attributes=attributes,
        )


class CustomToLayoutOp(ToLayoutOp):
    def print(self, printer: Any) -> None:
        source, destination = (printer.spell(each) for each in self.operand_types)
        printer.write(f" {printer.name_all(self.operands)} : {source} into {destination}")
        printer.print_rest(self)
        printer.write(printer.arrow(self.result_types))


OPS = [
    EmptyOp,
    ToLayoutOp,
    op_class("ttir.softmax", Pure(), base=SoftmaxOp),
    *(op_class(f"ttir.{name}", Pure()) for name in sorted(COMPUTE - {"softmax"})),
]
fallback_op = op_class  # not known to be pure
