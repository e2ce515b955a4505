"""The scf dialect."""

from xdsl.ir import Operation

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.emitting.looping import branch, carrying_loop, counted_loop
from irlens.core.simulator.endless import while_cycles

EXECUTION.register("scf.for")(carrying_loop)


@EXECUTION.register("scf.forall")
def _forall(code: Code, op: Operation) -> None:
    loop = as_loop(op)
    outputs = code.names(loop.carried)
    code.assign(outputs, code.kept(op, loop.inits))
    with counted_loop(code, loop, spread=True):
        for region in code.block(loop.body).regions:
            for insert in region.ops:
                code.op(insert)
    code.assign(code.names(op.results), outputs)


@EXECUTION.register("scf.parallel")
def _parallel(code: Code, op: Operation) -> None:
    loop, totals = as_loop(op), code.names(op.results)
    code.assign(totals, code.kept(op, loop.inits))
    with counted_loop(code, loop, spread=True):
        reduce = code.block(loop.body)
        parts = code.kept(reduce, reduce.operands)
        for total, part, region in zip(totals, parts, reduce.regions, strict=True):
            code.assign(code.names(region.block.args), [total, part])
            code.region(region, [total])


@EXECUTION.register("scf.while")
def _while(code: Code, op: Operation) -> None:
    before, after = op.regions
    carried, forwarded = code.names(before.block.args), code.names(after.block.args)
    code.assign(carried, code.kept(op, op.operands))
    outer_cost, code.cost = code.cost, 5
    with code.until_break(while_cycles(op)):
        condition = code.block(before.block)
        code.assign(forwarded, code.kept(condition, condition.operands[1:]))
        code.line(f"if not {code.name(condition.operands[0])}: break")
        code.region(after, carried)
        code.spend(code.cost)
    code.cost = outer_cost
    code.assign(code.names(op.results), forwarded)


@EXECUTION.register("scf.if")
def _if(code: Code, op: Operation) -> None:
    branch(code, op, f"if {code.name(op.operands[0])}:", op.regions[0])
    branch(code, op, "else:", op.regions[1])


@EXECUTION.register("scf.index_switch")
def _index_switch(code: Code, op: Operation) -> None:
    default, *cases = op.regions
    for place, (value, region) in enumerate(zip(numbers_of(op, "cases"), cases, strict=True)):
        branch(code, op, f"{'elif' if place else 'if'} +{code.name(op.operands[0])} == {value:d}:", region)
    branch(code, op, "else:" if cases else "if True:", default)


@EXECUTION.register("scf.execute_region")
def _execute_region(code: Code, op: Operation) -> None:
    code.region(op.regions[0], code.names(op.results))
