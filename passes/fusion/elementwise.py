"""`linalg-fuse-elementwise-ops`."""

from dataclasses import dataclass

from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from irlens.core.fusion.elementwise import Pair, operands_read, pairs_into, producer_loops
from irlens.core.fusion.producers import is_producer
from irlens.core.fusion.verdicts import Verdict
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import redirect, remove, replace_op
from irlens.core.ir.building.generic import create_generic
from irlens.core.ir.building.motion import erase_if_dead
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.windows import result_number
from irlens.passes.base import Notes, Pass, option
from irlens.passes.targets import NAMED_BY, ops_named


@dataclass(frozen=True, kw_only=True)
class FuseElementwiseOps(Pass):
    """Merges elementwise ops into the structured ops that read their results."""

    producer: str | None = option(None, help=f"Only this producer, even if that repeats work, {NAMED_BY}")
    consumer: str | None = option(None, help=f"Only into this op, {NAMED_BY}")
    no_recompute: bool = option(False, help="Leave arithmetic whose result is broadcast where it is")

    def run(self, program: Program, notes: Notes) -> None:
        ops = [op for op in program.module.walk() if is_producer(op)]
        chosen = set(ops_named(program, self.producer, ops, "producer")) if self.producer else None

        def is_wanted(pair: Pair) -> bool:
            if chosen is None:
                return pair.level.verdict is Verdict.LEGAL and not (self.no_recompute and _repeats(pair))
            return pair.producer in chosen and pair.level.is_legal

        # From the last op backwards, so that each body is copied only once.
        for consumer in reversed(ops_named(program, self.consumer, ops, "consumer")):
            while consumer.parent and (pair := next(filter(is_wanted, pairs_into(program, consumer)), None)):
                consumer = _merge(pair)
            for pair in pairs_into(program, consumer) if chosen and consumer.parent else ():
                if chosen and pair.producer in chosen:
                    notes.decline(pair.producer, f"`{pair.producer.name}` is not merged. {pair.level.reason}")


def _repeats(pair: Pair) -> bool:
    model = structured(pair.producer)
    return (pair.level.figures.recompute or 1) > 1 and model is not None and len(model.body.ops) > 1


def _merge(pair: Pair) -> Operation:
    """Puts the producer's body at the start of the consumer's, and makes a generic op of that."""
    first, second = structured(pair.producer), structured(pair.consumer)
    assert first is not None and second is not None and second.body.first_op is not None
    body, result, read = second.body, result_number(pair.value), second.indexing_maps[pair.position]
    through = producer_loops(first, result, read)
    inputs = list(zip(second.inputs, second.indexing_maps, strict=False))
    merged = [body.args[n] for n, each in enumerate(inputs) if each == (pair.value, read)]

    values: dict[SSAValue, SSAValue] = {}
    for n in operands_read(first):
        old, wanted = first.body.args[n], (pair.producer.operands[n], first.indexing_maps[n].compose(through))
        if wanted not in inputs:
            inputs.insert(merged[0].index, wanted)
            body.insert_arg(old.type, merged[0].index).name_hint = old.name_hint or "in"
        values[old] = body.args[inputs.index(wanted)]
    computed = _copy_body(Builder.before(second.body.first_op, pair.producer), first, values, through)[result]
    for argument in merged:
        redirect(argument, computed)
        del inputs[argument.index]
        body.erase_arg(argument)

    maps = [*(indexing for _, indexing in inputs), *second.indexing_maps[len(second.inputs) :]]
    operands = [*(operand for operand, _ in inputs), *second.outputs]
    generic = create_generic(
        operands, len(second.outputs), pair.consumer.detach_region(0), maps, second.iterators
    )
    Builder.before(pair.consumer).add(generic)
    for replaced, replacement in zip(pair.consumer.results, generic.results, strict=True):
        replacement.name_hint = replaced.name_hint
    replace_op(pair.consumer, generic.results)
    erase_if_dead(pair.producer)
    return generic


def _copy_body(
    build: Builder, model: Structured, values: dict[SSAValue, SSAValue], loops: AffineMap
) -> list[SSAValue]:
    """What the copy yields. `loops` says what the body's own loop indices are in the merged op."""
    *ops, end = model.body.ops
    copies = [build.add(op.clone(values)) for op in ops]
    moved: dict[SSAValue, SSAValue] = {}
    for old in [inner for copy in copies for inner in copy.walk() if isinstance(inner, IndexOp)]:
        moved[old.result] = _loop_index(Builder.before(old), loops, old.dim.value.data)
        redirect(old.result, moved[old.result])
        remove(old)
    yielded = [values.get(value, value) for value in end.operands]
    return [moved.get(value, value) for value in yielded]


def _loop_index(build: Builder, loops: AffineMap, number: int) -> SSAValue:
    index, count = loops.results[number], loops.num_dims
    positions = [build.add(IndexOp(n)).result if n in index.used_dims() else 0 for n in range(count)]
    return build.value(build.apply(lambda *at: index.replace_dims_and_symbols(at, []), *positions))
