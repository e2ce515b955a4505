"""The `index` dialect."""

from typing import Any

from xdsl.dialects.builtin import BoolAttr, IntegerAttr, i1

from irlens.core.ir.assembly.directives import enum_case, of_property
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.syntax import adopt, define

BINARY = (
    "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor"
)
_NUMBER = of_property(
    lambda parser: IntegerAttr(parser.parse_integer(), INDEX), lambda _, x: str(x.value.data)
)
_TRUTH = of_property(lambda parser: BoolAttr.from_bool(parser.parse_boolean()), lambda _, x: str(x))
_PREDICATE = of_property(
    lambda parser: parser.dialect_attribute(f"#index<cmp_predicate {parser.parse_identifier()}>"),
    lambda _, predicate: enum_case(predicate).split()[-1],
)


def _op(name: str, operands: str, properties: str, syntax: Format) -> Any:
    return adopt(define(f"index.{name}", operands, "result", properties), syntax)


OPS = [
    *(_op(name, "lhs rhs", "", Format(" $0, $1{}")) for name in BINARY.split()),
    *(_op(name, "input", "", Format(" $0{} : @0 to @r")) for name in ("casts", "castu")),
    _op("constant", "", "value", Format("{} $value:number", number=_NUMBER)),
    _op("bool.constant", "", "value", Format("{} $value:truth", {"r": i1}, truth=_TRUTH)),
    _op("cmp", "lhs rhs", "pred", Format(" $pred:word($0, $1){}", {"r": i1}, word=_PREDICATE)),
]
