"""The tensors and buffers that bufferization's ops join have to be alike."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import (
    Problems,
    Type,
    castable_shapes,
    rule,
    same_elements,
    shaped,
    typed,
)

typed("bufferization.dealloc_tensor", "anytensor ->")


@rule("bufferization.to_tensor", "anymemref -> anytensor")
@rule("bufferization.to_buffer", "anytensor -> anymemref")
@rule("bufferization.clone", "anymemref -> anymemref")
def _alike(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    yield from shaped("result", result, source.shape, loosely=op.name == "bufferization.clone")


@rule("bufferization.alloc_tensor", "-> anytensor")
def _allocate(op: Any, *types: Type) -> Problems:
    if len(op.dynamic_sizes) != (0 if op.copy else types[-1].shape.count(None)):
        yield f"is given {len(op.dynamic_sizes)} sizes for {types[-1]}{' and a copy' if op.copy else ''}"


@rule("bufferization.materialize_in_destination", "anytensor anytensor|anymemref -> anytensor")
def _materialize(op: Operation, source: Type, target: Type, *results: Type) -> Problems:
    yield from same_elements(source, target)
    yield from castable_shapes(source, target)
    if [each.whole for each in results] != [target.whole] * (target.kind == "tensor"):
        yield f"needs a result like its destination, {target}, if that is a tensor"
    if ("writable" in op.properties) != (target.kind == "memref"):
        yield "has to be `writable` just when its destination is a memref"


@rule("bufferization.dealloc", "->")
def _dealloc(op: Any, *_: Type) -> Problems:
    if len(op.memrefs) != len(op.conditions) or len(op.retained) != len(op.results):
        yield "needs a condition for each memref, and a result for each that it retains"
