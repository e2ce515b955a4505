"""Structured loops and conditions."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl import irdl
from xdsl.dialects import scf
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, UnitAttr, i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.traits import IsTerminator, NoTerminator, RecursiveMemoryEffect

from irlens.core.dialects.tensor.ops import YIELD
from irlens.core.ir.assembly.directives import integers, mixed, parse_mixed, spell_mixed, split_mixed
from irlens.core.ir.assembly.formats import INDEX, Format
from irlens.core.ir.assembly.op_printer import OpPrinter
from irlens.core.ir.assembly.parser import OpParser
from irlens.core.ir.assembly.syntax import (
    Custom,
    InvalidOp,
    adopt,
    assemble,
    check_types,
    check_yields,
    terminated,
)

Bounds = Sequence[int | SSAValue]
_STATIC_BOUNDS = ("staticLowerBound", "staticUpperBound", "staticStep")


@irdl.irdl_op_definition
class InParallelOp(irdl.IRDLOperation):
    name = "scf.forall.in_parallel"
    region = irdl.region_def()
    traits = irdl.traits_def(IsTerminator(), NoTerminator(), RecursiveMemoryEffect())

    def __init__(self, ops: Sequence[Operation] = ()) -> None:
        super().__init__(regions=[Region(Block(ops))])


@irdl.irdl_op_definition
class ForallOp(irdl.IRDLOperation):
    """Its block takes the induction variables, then the shared outputs."""

    name = "scf.forall"
    dynamic_lower_bound = irdl.var_operand_def()
    dynamic_upper_bound = irdl.var_operand_def()
    dynamic_step = irdl.var_operand_def()
    outputs = irdl.var_operand_def()
    res = irdl.var_result_def()
    static_lower_bound = irdl.prop_def(DenseArrayBase, prop_name="staticLowerBound")
    static_upper_bound = irdl.prop_def(DenseArrayBase, prop_name="staticUpperBound")
    static_step = irdl.prop_def(DenseArrayBase, prop_name="staticStep")
    mapping = irdl.opt_prop_def(ArrayAttr)
    body = irdl.region_def()
    irdl_options = (irdl.AttrSizedOperandSegments(as_property=True),)
    traits = irdl.traits_def(RecursiveMemoryEffect())

    def __init__(
        self, lower: Bounds, upper: Bounds, step: Bounds, outputs: Sequence[SSAValue], body: Region
    ) -> None:
        static, dynamic = zip(*map(split_mixed, (lower, upper, step)), strict=True)
        super().__init__(
            operands=[*dynamic, outputs],
            result_types=[[output.type for output in outputs]],
            properties=dict(zip(_STATIC_BOUNDS, static, strict=True)),
            regions=[body],
        )

    @property
    def bounds(self) -> tuple[Bounds, Bounds, Bounds]:
        """The lower bounds, the upper bounds and the steps."""
        return (
            mixed(self.static_lower_bound, self.dynamic_lower_bound),
            mixed(self.static_upper_bound, self.dynamic_upper_bound),
            mixed(self.static_step, self.dynamic_step),
        )


def parse_assignments(parser: OpParser) -> list[tuple[Any, Any]]:
    """`(%argument = %operand, …)`"""

    def assignment() -> tuple[Any, Any]:
        argument = parser.parse_argument(expect_type=False)
        parser.require("=")
        return argument, parser.parse_unresolved_operand()

    return parser.listed("(", assignment)


def bind(
    parser: OpParser, pairs: list[tuple[Any, Any]], types: Sequence[Attribute]
) -> tuple[list[Parser.Argument], list[SSAValue]]:
    if len(pairs) != len(types):
        raise parser.broken(f"{len(pairs)} carried values are given {len(types)} types", parser.pos)
    typed = [(*pair, type) for pair, type in zip(pairs, types, strict=True)]
    arguments = [argument.resolve(type) for argument, _, type in typed]
    return arguments, [parser.resolve_operand(operand, type) for _, operand, type in typed]


def spell_assignments(printer: OpPrinter, arguments: Sequence[SSAValue], values: Sequence[SSAValue]) -> str:
    pairs = zip(arguments, values, strict=True)
    return f"({', '.join(f'{printer.name(argument)} = {printer.name(value)}' for argument, value in pairs)})"


def print_body(printer: OpPrinter, region: Region, lead: str = " ") -> None:
    """A region whose arguments are in the op's header and whose empty terminator is implied."""
    printer.write(lead)
    printer.print_region(region, False, False, False)


def parse_variables(parser: OpParser) -> list[Parser.Argument]:
    return parser.listed("(", lambda: parser.parse_argument(expect_type=False).resolve(INDEX))


def _parse_bounds(parser: OpParser, parse: Callable[[], Any]) -> list[Any]:
    """`= lower to upper step step`"""
    bounds = []
    for word in ("=", "to", "step"):
        parser.require(word)
        bounds.append(parse())
    return bounds


def _parse_for(parser: OpParser, kind: Any) -> Operation:
    entries: dict[str, Attribute] = {"unsignedCmp": UnitAttr()} if parser.accept("unsigned") else {}
    variable = parser.parse_argument(expect_type=False)
    bounds = _parse_bounds(parser, parser.parse_unresolved_operand)
    pairs = parse_assignments(parser) if parser.accept("iter_args") else []
    types = parser.parse_arrow_types()
    type = parser.parse_type() if parser.accept(":") else INDEX
    arguments, inits = bind(parser, pairs, types)
    operands = [parser.resolve_operand(bound, type) for bound in bounds]
    body = terminated(parser.parse_region([variable.resolve(type), *arguments]), scf.YieldOp)
    return assemble(scf.ForOp, [operands, inits], types, entries | parser.parse_rest(kind), [body])


def _print_for(printer: OpPrinter, op: scf.ForOp) -> None:
    variable, *carried = op.body.block.args
    names = map(printer.name, (variable, op.lb, op.ub, op.step))
    printer.write(
        " unsigned" if "unsignedCmp" in op.properties else "", " {} = {} to {} step {}".format(*names)
    )
    if carried:
        printer.write(" iter_args", spell_assignments(printer, carried, op.iter_args))
        printer.write(printer.arrow(op.result_types, always_bracketed=True))
    printer.write("" if variable.type == INDEX else f"  : {printer.spell(variable.type)}")
    print_body(printer, op.body)
    printer.print_rest(op, ("unsignedCmp",))


def _check_for(op: scf.ForOp) -> None:
    check_types(op, "starts with", op.iter_args.types, op.result_types)
    check_types(op, "has the block arguments", op.body.block.arg_types, [op.lb.type, *op.result_types])
    _check_yields(op)


def _check_yields(op: Operation) -> None:
    check_yields(op, "scf.yield")


def _parse_forall(parser: OpParser, kind: Any) -> Operation:
    variables = parse_variables(parser)
    if parser.accept("in"):
        rank = len(variables)
        bounds = [(integers([0] * rank), []), parse_mixed(parser, "("), (integers([1] * rank), [])]
    else:
        bounds = _parse_bounds(parser, lambda: parse_mixed(parser, "("))
    pairs = parse_assignments(parser) if parser.accept("shared_outs") else []
    types = parser.parse_arrow_types()
    arguments, outputs = bind(parser, pairs, types)
    operands = [[parser.resolve_operand(each, INDEX) for each in dynamic] for _, dynamic in bounds]
    body = terminated(parser.parse_region([*variables, *arguments]), InParallelOp)
    entries = {name: static for name, (static, _) in zip(_STATIC_BOUNDS, bounds, strict=True)}
    return assemble(ForallOp, [*operands, outputs], types, entries | parser.parse_rest(kind), [body])


def _print_forall(printer: OpPrinter, op: ForallOp) -> None:
    (lower, upper, step), block = op.bounds, op.body.block
    texts = [spell_mixed(printer, each) for each in (lower, upper, step)]
    is_normal = all(each == 0 for each in lower) and all(each == 1 for each in step)
    printer.write(f" ({printer.name_all(block.args[: len(upper)])})")
    printer.write(f" in ({texts[1]})" if is_normal else " = ({}) to ({}) step ({})".format(*texts))
    if op.outputs:
        printer.write(" shared_outs", spell_assignments(printer, block.args[len(upper) :], op.outputs))
        printer.write(printer.arrow(op.result_types, always_bracketed=True))
    printer.write(" ")
    printer.print_region(op.body, False, False, bool(op.outputs))
    printer.print_rest(op, _STATIC_BOUNDS)


def _check_forall(op: ForallOp) -> None:
    lower, upper, step = op.bounds
    if not len(lower) == len(upper) == len(step):
        raise InvalidOp(op, "needs as many lower bounds and steps as upper bounds")
    check_types(op, "starts with", op.outputs.types, op.result_types)
    check_types(
        op, "has the block arguments", op.body.block.arg_types, [INDEX] * len(upper) + [*op.result_types]
    )


def _parse_in_parallel(parser: OpParser, kind: Any) -> Operation:
    return assemble(InParallelOp, [], [], regions=[parser.parse_region([])], entries=parser.parse_rest(kind))


def _print_in_parallel(printer: OpPrinter, op: InParallelOp) -> None:
    print_body(printer, op.region)
    printer.print_rest(op)


def _parse_parallel(parser: OpParser, kind: Any) -> Operation:
    variables = parse_variables(parser)
    bounds = _parse_bounds(parser, lambda: parser.listed("(", lambda: parser.parse_operand(INDEX)))
    position, inits = parser.pos, parser.parse_op_args_list() if parser.accept("init") else []
    types = parser.parse_arrow_types()
    operands = [*bounds, parser.resolve_operands(inits, types, position)]
    body = terminated(parser.parse_region(variables), scf.ReduceOp.create)
    return assemble(scf.ParallelOp, operands, types, parser.parse_rest(kind), [body])


def _print_parallel(printer: OpPrinter, op: scf.ParallelOp) -> None:
    lists = map(printer.name_all, (op.body.block.args, op.lowerBound, op.upperBound, op.step))
    printer.write(" ({}) = ({}) to ({}) step ({})".format(*lists))
    printer.write(
        f" init ({printer.name_all(op.initVals)})" if op.initVals else "", printer.arrow(op.result_types)
    )
    printer.write(" ")
    printer.print_region(op.body, False, False)
    printer.print_rest(op)


def _parse_reduce(parser: OpParser, kind: Any) -> Operation:
    operands, regions = [], []
    if parser.accept("("):
        operands = parser.parse_typed_operands()
        parser.require(")")
        regions = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_region)
    return assemble(scf.ReduceOp, [operands], [], parser.parse_rest(kind), regions)


def _print_reduce(printer: OpPrinter, op: Operation) -> None:
    printer.write(f"({printer.typed(op.operands)}) " if op.operands else "")
    printer.print_list(op.regions, printer.print_region)
    printer.print_rest(op)


def _parse_if(parser: OpParser, kind: Any) -> Operation:
    condition, types = parser.parse_operand(i1), parser.parse_arrow_types()
    then = terminated(parser.parse_region(), scf.YieldOp)
    otherwise = terminated(parser.parse_region(), scf.YieldOp) if parser.accept("else") else Region()
    return assemble(scf.IfOp, [[condition]], types, parser.parse_rest(kind), [then, otherwise])


def print_branches(printer: OpPrinter, op: Operation) -> None:
    print_body(printer, op.regions[0])
    if op.regions[1].blocks:
        print_body(printer, op.regions[1], " else ")


def _print_if(printer: OpPrinter, op: scf.IfOp) -> None:
    printer.write(" ", printer.name(op.cond), printer.arrow(op.result_types, always_bracketed=True))
    print_branches(printer, op)
    printer.print_rest(op)


def _parse_while(parser: OpParser, kind: Any) -> Operation:
    pairs = parse_assignments(parser) if parser.word == "(" else []
    parser.require(":")
    type = parser.parse_function_type()
    arguments, inits = bind(parser, pairs, type.inputs.data)
    before = parser.parse_region(arguments)
    parser.require("do")
    regions = [before, parser.parse_region()]
    return assemble(scf.WhileOp, [inits], type.outputs.data, parser.parse_keyword_attributes(), regions)


def _print_while(printer: OpPrinter, op: scf.WhileOp) -> None:
    if op.operands:
        printer.write(" ", spell_assignments(printer, op.before_region.block.args, op.operands))
    printer.write(f" : ({printer.types_of(op.operands)})", printer.arrow(op.result_types) or " -> ()", " ")
    printer.print_region(op.before_region, False)
    printer.write(" do ")
    printer.print_region(op.after_region)
    printer.print_rest(op, lead=" attributes ")


def _check_while(op: scf.WhileOp) -> None:
    check_yields(op, "scf.yield", op.operand_types)
    check_yields(op, "scf.condition", [i1, *op.result_types])


def _parse_execute_region(parser: OpParser, kind: Any) -> Operation:
    types = parser.parse_arrow_types()
    entries: dict[str, Attribute] = {"no_inline": UnitAttr()} if parser.accept("no_inline") else {}
    body = parser.parse_region()
    return assemble(scf.ExecuteRegionOp, [], types, entries | parser.parse_rest(kind), [body])


def _print_execute_region(printer: OpPrinter, op: Operation) -> None:
    printer.write(printer.arrow(op.result_types), " no_inline " if "no_inline" in op.properties else " ")
    printer.print_region(op.regions[0])
    printer.print_rest(op, ("no_inline",))


def _parse_switch(parser: OpParser, kind: Any) -> Operation:
    index, entries, types = parser.parse_operand(INDEX), parser.parse_rest(kind), parser.parse_arrow_types()
    cases, regions = [], []
    while parser.accept("case"):
        cases.append(parser.parse_integer())
        regions.append(terminated(parser.parse_region(), scf.YieldOp))
    parser.require("default")
    regions.insert(0, terminated(parser.parse_region(), scf.YieldOp))
    return assemble(scf.IndexSwitchOp, [[index]], types, entries | {"cases": integers(cases)}, regions)


def _print_switch(printer: OpPrinter, op: scf.IndexSwitchOp) -> None:
    printer.write(" ", printer.name(op.arg))
    printer.print_rest(op, ("cases",))
    printer.write(f" -> {printer.types_of(op.results)}" if op.results else "")
    for number, region in zip(op.cases.get_values(), op.case_regions, strict=True):
        printer.print_string(f"\ncase {number} ")
        printer.print_region(region)
    printer.print_string("\ndefault ")
    printer.print_region(op.default_region)


OPS = [
    adopt(ForallOp, Custom(_parse_forall, _print_forall), check=_check_forall),
    adopt(InParallelOp, Custom(_parse_in_parallel, _print_in_parallel)),
]
adopt(scf.ForOp, Custom(_parse_for, _print_for), "unsignedCmp", _check_for)
adopt(scf.ParallelOp, Custom(_parse_parallel, _print_parallel))
adopt(scf.ReduceOp, Custom(_parse_reduce, _print_reduce))
adopt(scf.ReduceReturnOp, Format(" $0{} : @0"))
adopt(scf.IfOp, Custom(_parse_if, _print_if), check=_check_yields)
adopt(scf.WhileOp, Custom(_parse_while, _print_while), check=_check_while)
adopt(scf.ConditionOp, Format("($0){}(? $1 : @1?)", {"0": i1}))
adopt(scf.ExecuteRegionOp, Custom(_parse_execute_region, _print_execute_region), "no_inline", _check_yields)
adopt(scf.IndexSwitchOp, Custom(_parse_switch, _print_switch), check=_check_yields)
adopt(scf.YieldOp, YIELD)
