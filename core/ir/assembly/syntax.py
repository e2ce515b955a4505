"""How a dialect module gives ops their syntax and their checks.

Syntax is looked up by op name, so it also serves ops that a pass built with xDSL's constructors.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from xdsl import irdl
from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl.operations import verify_variadic_size
from xdsl.traits import IsTerminator, OpTrait, Pure
from xdsl.utils.exceptions import VerifyException

from irlens.core.ir.assembly.verifying import problem_of
from irlens.core.ir.verbatim import UndefinedAlias, differ, holds
from irlens.core.reading.traits import NO_EFFECT, traits_of
from irlens.core.support.memo import per_object
from irlens.core.support.op_table import OpTable

if TYPE_CHECKING:
    from irlens.core.ir.assembly.op_printer import OpPrinter
    from irlens.core.ir.assembly.parser import OpParser

Check = Callable[[Any], None]
Built = TypeVar("Built", bound=irdl.IRDLOperation)
_MOST_REMEMBERED = 256  # for each kind of op
_CONSTRUCTS = (irdl.VarIRConstruct.OPERAND, irdl.VarIRConstruct.RESULT, irdl.VarIRConstruct.REGION)


class Syntax(Protocol):
    def parse(self, parser: OpParser, kind: Any, /) -> Operation:
        """Reads what follows the op's name, up to its location."""

    def print(self, printer: OpPrinter, op: Any, /) -> None: ...


@dataclass(frozen=True)
class Custom:
    """Syntax given as two functions."""

    parse: Callable[[OpParser, Any], Operation]
    print: Callable[[OpPrinter, Any], None]
    hides_body: Callable[[Any], object] | None = None  # whether the op's region is left unwritten


SYNTAX: OpTable[Any] = OpTable("ops")  # each is a `Syntax`
RENAMED: dict[str, str] = {}  # the names of older versions of MLIR, and what they are now
UPGRADES: dict[str, Callable[[Any], None]] = {}  # each adds the properties that an older generic form lacks


def hides_body(op: Operation) -> bool:
    test = getattr(SYNTAX.get(op.name), "hides_body", None)
    return bool(test and test(op))


class InvalidOp(VerifyException):
    """The op is wrong in any version of MLIR. Any other failure to verify only makes it opaque."""

    def __init__(self, op: Operation, problem: str) -> None:
        super().__init__(f"'{op.name}' {problem}")
        self.op = op


def adopt(
    kind: type[Built],
    syntax: Syntax,
    properties: str = "",
    check: Check | None = None,
    defaults: Mapping[str, Attribute] | None = None,
    methods: Mapping[str, object] | None = None,
    is_local: bool = False,
) -> type[Built]:
    """Gives an op class its syntax, more optional properties, and `check` in place of its verifier.

    Nothing else changes what xDSL's classes do. They are changed in place, not subclassed, so its passes and
    ours build and match the same class. Its verifiers reject much that MLIR accepts.

    `is_local` says that the checks read only what `_particulars` lists. Of the ops that agree in that, as
    those of a model's layers do, only one is then checked.
    """
    definition = kind.get_irdl_definition()
    for name in properties.split():
        known = definition.properties.get(name)
        if known is None or known.default_value is None:
            definition.properties[name] = irdl.OptPropertyDef(irdl.AnyAttr())
    for name in definition.properties.keys() & (defaults or {}):
        definition.properties[name].default_value = (defaults or {})[name]
    required = {n for n, each in definition.properties.items() if not isinstance(each, irdl.OptionalDef)}
    checks = [each for each in (getattr(syntax, "check", None), check) if each]
    is_terminator = kind.has_trait(IsTerminator)
    check_sizes = _size_check(definition)

    def verify(op: Operation) -> None:
        check_sizes(op)
        for name in required - op.properties.keys():
            raise VerifyException(f"it has no '{name}'")
        for name, value in op.properties.items():
            if name not in definition.properties:
                raise VerifyException(f"its property '{name}' is not known")
            if name != "function_type" and _lacks_alias(value):
                raise VerifyException(f"its '{name}' uses an alias that the text does not define")
        if is_terminator and op.next_op:
            raise InvalidOp(op, "has to be the last op of its block")
        for each in checks:
            each(op)
        if problem := problem_of(op):
            raise InvalidOp(op, problem)

    for name, method in {**(methods or {}), "verify_": _once(verify) if is_local else verify}.items():
        setattr(kind, name, method)
    SYNTAX.register(kind.name)(syntax)
    return kind


def _once(verify: Check) -> Check:
    right: dict[tuple[int, ...], list[object]] = {}  # it holds the objects, so that their ids stay their own

    def verify_once(op: Operation) -> None:
        particulars = _particulars(op)
        if (key := tuple(map(id, particulars))) not in right:
            verify(op)
            if len(right) == _MOST_REMEMBERED:
                right.clear()
            right[key] = particulars

    return verify_once


def _particulars(op: Operation) -> list[object]:
    """Its attributes and types, and the types that its blocks take and yield."""
    found: list[object] = [*op.operand_types, None, *op.result_types]
    for entries in (op.properties, op.attributes):
        found += (None, *map(sys.intern, entries), *entries.values()) if entries else (None,)
    for region in op.regions:
        found.append(Region)
        for block in region.blocks:
            last = block.last_op
            found += (*block.arg_types, type(last), *(last.operand_types if last else ()), None)
    return found


def _size_check(definition: irdl.OpDef) -> Check:
    """For the numbers of operands, results and regions. Each combination is looked at once."""
    segments = [each for each in definition.options if isinstance(each, irdl.AttrSizedSegments)]
    right: set[tuple[object, ...]] = set()

    def check(op: Operation) -> None:
        sizes: tuple[object, ...] = len(op._operands), len(op.results), len(op.regions)
        for each in segments:
            sizes += (each.container(op).get(each.attribute_name),)
        if sizes not in right:
            for construct in _CONSTRUCTS:
                verify_variadic_size(op, definition, construct)
            right.add(sizes)

    return check


@per_object
def _lacks_alias(value: Attribute) -> bool:
    return not hasattr(value, "type") and holds(value, UndefinedAlias)


def define(
    name: str,
    operands: str = "",
    results: str = "",
    properties: str = "",
    regions: str = "",
    traits: Iterable[OpTrait] = (),
    same_sizes: bool = False,
) -> Any:
    """An op class from lists of names, in which `name*` is variadic and `name?` optional."""
    makers: list[tuple[str, Mapping[str, Callable[[], Any]]]] = [
        (operands, {"": irdl.operand_def, "*": irdl.var_operand_def, "?": irdl.opt_operand_def}),
        (results, {"": irdl.result_def, "*": irdl.var_result_def, "?": irdl.opt_result_def}),
        (properties, {"": partial(irdl.prop_def, Attribute), "?": partial(irdl.opt_prop_def, Attribute)}),
        (regions, {"": irdl.region_def}),
    ]
    declared = traits_of(name)
    if declared.effects is NO_EFFECT and not declared.storage and results and not regions:
        traits = (*traits, Pure())  # for xDSL's own passes
    members: dict[str, Any] = {"name": name, "traits": irdl.traits_def(*traits)}
    for names, maker in makers:
        for word in names.split():
            make = maker[word[-1] if word[-1] in "*?" else ""]
            members[word.rstrip("*?")] = make()
    if same_sizes:
        members["irdl_options"] = (irdl.SameVariadicOperandSize(),)
    elif operands.count("*") + operands.count("?") > 1:
        members["irdl_options"] = (irdl.AttrSizedOperandSegments(as_property=True),)
    return irdl.irdl_op_definition(type(class_name(name), (irdl.IRDLOperation,), members))


def class_name(name: str) -> str:
    return name.partition(".")[2].replace(".", "_").title().replace("_", "") + "Op"


def assemble(
    kind: Any,
    operands: Sequence[Sequence[SSAValue]],
    result_types: Sequence[Attribute] = (),
    entries: Mapping[str, Attribute] | None = None,
    regions: Sequence[Region] = (),
) -> Operation:
    """An op from its groups of operands. `entries` are sorted into properties and attributes by name."""
    known = kind.get_irdl_definition().properties
    properties: dict[str, Attribute] = {}
    attributes: dict[str, Attribute] = {}
    for name, each in entries.items() if entries else ():
        (properties if name in known else attributes)[name] = each
    if "operandSegmentSizes" in known:
        properties["operandSegmentSizes"] = segment_sizes(tuple(map(len, operands)))
    return kind.create(  # type: ignore[no-any-return]
        operands=[value for group in operands for value in group],
        result_types=result_types,
        properties=properties,
        attributes=attributes,
        regions=regions,
    )


@cache
def segment_sizes(sizes: tuple[int, ...]) -> Attribute:
    return DenseArrayBase.from_list(i32, sizes)


def terminated(region: Region, make: Callable[[], Operation]) -> Region:
    """The region, with the terminator that its syntax may leave out."""
    if not region.blocks:
        region.add_block(Block())
    last = region.blocks[-1].last_op
    if last is None or not last.has_trait(IsTerminator):
        region.blocks[-1].add_op(make())
    return region


def check_types(op: Operation, what: str, found: Sequence[Attribute], expected: Sequence[Attribute]) -> None:
    if len(found) != len(expected) or any(map(differ, found, expected)):
        found_text, expected_text = (", ".join(map(str, types)) for types in (found, expected))
        raise InvalidOp(op, f"{what} ({found_text}), but ({expected_text}) is expected")


def check_yields(op: Operation, terminator: str, expected: Sequence[Attribute] | None = None) -> None:
    """Each block of the op that ends with `terminator` has to yield the op's result types."""
    for region in op.regions:
        for block in region.blocks:
            if (last := block.last_op) and last.name == terminator:
                check_types(
                    last, "gives", last.operand_types, op.result_types if expected is None else expected
                )
