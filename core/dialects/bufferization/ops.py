"""The ops between tensors and buffers."""

from typing import Any

from xdsl.dialects import bufferization, builtin
from xdsl.ir import Attribute, Operation

from irlens.core.ir.assembly.directives import Directive, signature
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import RENAMED, Custom, adopt, assemble, define

RENAMED["bufferization.to_memref"] = "bufferization.to_buffer"


def _tensor_like(type: Any) -> Attribute:
    if isinstance(type, builtin.UnrankedMemRefType):
        return builtin.UnrankedTensorType(type.element_type)
    return builtin.TensorType(type.element_type, type.shape)


def _conversion(source: str, result: str) -> Directive:
    """`A to B`. Before MLIR 20 only the memref's type was written."""

    def parse(parser: OpParser, draft: Any, _: str) -> None:
        first = parser.parse_type()
        if parser.accept("to"):
            draft.types |= {source: [first], result: [parser.parse_type()]}
        else:
            draft.types |= {"memref": [first], "tensor": [_tensor_like(first)]}

    def print(printer: OpPrinter, op: Operation, _: str) -> None:
        printer.write(printer.types_of(op.operands), " to ", printer.types_of(op.results))

    return Directive(parse, print, types=(source, result))


def _parse_dealloc(parser: OpParser, kind: Any) -> Operation:
    memrefs, conditions, retained = [], [], []
    if parser.accept("("):
        memrefs = parser.parse_typed_operands()
        parser.require(")")
        parser.require("if")
        conditions = parser.listed("(", lambda: parser.parse_operand(builtin.i1))
    if parser.accept("retain"):
        with parser.in_parens():
            retained = parser.parse_typed_operands()
    results = [builtin.i1] * len(retained)
    return assemble(kind, [memrefs, conditions, retained], results, parser.parse_rest(kind))


def _print_dealloc(printer: OpPrinter, op: Any) -> None:
    if op.memrefs:
        printer.write(f" ({printer.typed(op.memrefs)}) if ({printer.name_all(op.conditions)})")
    if op.retained:
        printer.write(f" retain ({printer.typed(op.retained)})")
    printer.print_rest(op)


_FLAGS = "(? restrict$restrict:unit?)(? writable$writable:unit?)"
OPS = [
    adopt(
        define("bufferization.dealloc", "memrefs* conditions* retained*", "updated_conditions*"),
        Custom(_parse_dealloc, _print_dealloc),
    ),
    adopt(define("bufferization.dealloc_tensor", "tensor"), Format(" $0{} : @0")),
]
adopt(
    bufferization.AllocTensorOp,
    Format("($0)(? copy($1)?)(? size_hint=$2?){} : @r", {"1": "r", "*": INDEX}),
    "memory_space",
)
adopt(bufferization.CloneOp, Format(" $0{} : @0 to @r"))
adopt(
    bufferization.ToTensorOp, Format(f" $0{_FLAGS}{{}} : $types:both", both=_conversion("memref", "tensor"))
)
adopt(
    bufferization.ToBufferOp,
    Format(" $0(? read_only$read_only:unit?){} : $types:both", both=_conversion("tensor", "memref")),
)
adopt(
    bufferization.MaterializeInDestinationOp,
    Format(f" $0 in{_FLAGS} $1{{}} : $types:signature", signature=signature("source dest", "result")),
)
