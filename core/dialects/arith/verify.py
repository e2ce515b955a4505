"""The types that arith's ops take."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import Problems, Type, castable_shapes, rule, shaped, typed


def _names(words: str) -> str:
    return " ".join(f"arith.{word}" for word in words.split())


_INTEGER_OPS = (
    "addi subi muli shli divsi divui shrsi shrui floordivsi ceildivsi ceildivui remsi remui minsi maxsi minui"
    " maxui andi ori xori mului_extended mulsi_extended cmpi"
)
typed(_names(_INTEGER_OPS), "ints|indices ->")
typed(_names("addf subf mulf divf remf minimumf maximumf minnumf maxnumf negf cmpf"), "floats ->")


@rule(_names("sitofp uitofp"), "ints -> floats")
@rule(_names("fptosi fptoui"), "floats -> ints")
def _same_shape(op: Operation, source: Type, result: Type) -> Problems:
    if source.kind != result.kind:
        yield f"cannot cast {source} to {result}"
    yield from castable_shapes(source, result)


@rule(_names("extsi extui trunci"), "ints -> ints")
@rule(_names("extf truncf"), "floats -> floats")
def _resize(op: Operation, source: Type, result: Type) -> Problems:
    yield from _same_shape(op, source, result)
    widens = ".ext" in op.name
    if source.bits == result.bits or (source.bits < result.bits) != widens:
        yield f"needs a {'wider' if widens else 'narrower'} type than {source}, not {result}"


@rule(_names("index_cast index_castui"), "->")
def _index_cast(op: Operation, source: Type, result: Type) -> Problems:
    yield from _same_shape(op, source, result)
    if {source.number, result.number} != {"int", "index"}:
        yield f"casts between index and signless integers, not from {source} to {result}"


@rule("arith.bitcast", "->")
def _bitcast(op: Operation, source: Type, result: Type) -> Problems:
    yield from _same_shape(op, source, result)
    if not {source.number, result.number} <= {"int", "float"} or source.bits != result.bits:
        yield f"needs integers or floats of one width, not {source} and {result}"


@rule("arith.addui_extended", "ints|indices -> _ bools")
def _add_with_carry(op: Operation, left: Type, right: Type, total: Type, carry: Type) -> Problems:
    yield from _same_shape(op, total, carry)


@rule("arith.select", "bools _ ->")
def _select(op: Operation, condition: Type, first: Type, second: Type, result: Type) -> Problems:
    if not first.whole == second.whole == result.whole:
        yield f"chooses between {first} and {second} for a result of {result}"
    if condition.kind not in ("scalar", result.kind):
        yield f"cannot choose the elements of {result} by {condition}"
    elif condition.kind != "scalar":
        yield from shaped("condition", condition, result.shape)


@rule("arith.constant", "->")
def _constant(op: Any, result: Type) -> Problems:
    if result.kind == "scalar" and result.number == "other":
        yield f"needs a signless type, not {result}"
