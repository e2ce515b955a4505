"""`linalg-fuse-elementwise-ops`."""

from dataclasses import dataclass

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.dialects.linalg.ops import GenericOp, IndexOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.utils.type import get_element_type_or_self

from irlens.core.building.builder import Builder
from irlens.core.building.motion import erase_if_dead
from irlens.core.engine.program import Program
from irlens.core.fusion.elementwise import Pair, operands_read, pairs_into, producer_loops
from irlens.core.fusion.producers import is_producer
from irlens.core.fusion.verdicts import Verdict
from irlens.core.semantics.structured import Structured, structured
from irlens.passes.base import Notes, Pass, option
from irlens.passes.fusion.choice import NAMED_BY, ops_named


@dataclass(frozen=True, kw_only=True)
class FuseElementwiseOps(Pass):
    """Merges elementwise ops into the structured ops that read their results."""

    producer: str | None = option(None, help=f"Only this producer, even if that repeats work, {NAMED_BY}")
    consumer: str | None = option(None, help=f"Only into this op, {NAMED_BY}")

    def run(self, program: Program, notes: Notes) -> None:
        ops = [op for op in program.module.walk() if is_producer(op)]
        chosen = set(ops_named(program, self.producer, ops, "producer")) if self.producer else None

        def is_wanted(pair: Pair) -> bool:
            if chosen is None:
                return pair.level.verdict is Verdict.LEGAL
            return pair.producer in chosen and pair.level.is_legal

        # From the last op backwards, so that each body is copied once and not once for each later op.
        for consumer in reversed(ops_named(program, self.consumer, ops, "consumer")):
            while consumer.parent and (pair := next(filter(is_wanted, pairs_into(program, consumer)), None)):
                consumer = _merge(pair)
            for pair in pairs_into(program, consumer) if chosen and consumer.parent else ():
                if chosen and pair.producer in chosen:
                    notes.decline(pair.producer, f"`{pair.producer.name}` is not merged. {pair.level.reason}")


def _merge(pair: Pair) -> Operation:
    first, second = structured(pair.producer), structured(pair.consumer)
    assert first is not None and second is not None
    result = list(pair.producer.results).index(pair.value)
    through = producer_loops(first, result, second.indexing_maps[pair.position])
    body = Block()
    end = YieldOp()
    body.add_op(end)
    inputs: dict[tuple[SSAValue, AffineMap], SSAValue] = {}

    def argument(operand: SSAValue, indexing: AffineMap, old: SSAValue) -> SSAValue:
        if (operand, indexing) not in inputs:
            inputs[operand, indexing] = body.insert_arg(old.type, len(body.args))
            inputs[operand, indexing].name_hint = old.name_hint or "in"
        return inputs[operand, indexing]

    values: dict[SSAValue, SSAValue] = {}
    merged = (pair.value, second.indexing_maps[pair.position])
    for operand, indexing, old in zip(second.inputs, second.indexing_maps, second.body.args, strict=False):
        if (operand, indexing) != merged:
            values[old] = argument(operand, indexing, old)
            continue
        for n in operands_read(first):
            inner = first.body.args[n]
            values[inner] = argument(
                pair.producer.operands[n], first.indexing_maps[n].compose(through), inner
            )
    build = Builder.before(end, pair.consumer)
    computed = _copy_body(build, first, values, through)[result]
    for operand, indexing, old in zip(second.inputs, second.indexing_maps, second.body.args, strict=False):
        if (operand, indexing) == merged:
            values[old] = computed
    for number, output in enumerate(second.outputs):
        new = body.insert_arg(get_element_type_or_self(output.type), len(body.args))
        new.name_hint = "out"
        values.update((old, new) for old in second.body.args[len(second.inputs) + number :][:1])
    end.operands = _copy_body(build, second, values, None)

    maps = [*(indexing for _, indexing in inputs), *second.indexing_maps[len(second.inputs) :]]
    generic = GenericOp(
        [operand for operand, _ in inputs],
        second.outputs,
        Region(body),
        [AffineMapAttr(indexing) for indexing in maps],
        [IteratorTypeAttr(IteratorType(kind)) for kind in second.iterators],
        pair.consumer.result_types,
    )
    Builder.before(pair.consumer).add(generic)
    for old, replacement in zip(pair.consumer.results, generic.results, strict=True):
        replacement.name_hint = old.name_hint
        old.replace_all_uses_with(replacement)
    pair.consumer.detach()
    pair.consumer.erase()
    erase_if_dead(pair.producer)
    return generic


def _copy_body(
    build: Builder, model: Structured, values: dict[SSAValue, SSAValue], loops: AffineMap | None
) -> list[SSAValue]:
    """What the copy yields. `loops` says what the body's own loop indices are in the merged op."""
    *ops, end = model.body.ops
    for op in ops:
        copy = build.add(op.clone(values))
        for old in [inner for inner in copy.walk() if isinstance(inner, IndexOp)] if loops else ():
            assert loops is not None
            inside, index = Builder.before(old), loops.results[old.dim.value.data]
            used = index.used_dims()
            positions = [inside.add(IndexOp(n)).result if n in used else 0 for n in range(loops.num_dims)]
            new = inside.value(
                inside.apply(lambda *at, index=index: index.replace_dims_and_symbols(at, []), *positions)
            )
            old.result.replace_all_uses_with(new)
            values.update({op.results[0]: new} if old is copy else {})
            erase_if_dead(old)
    return [values.get(value, value) for value in end.operands]
