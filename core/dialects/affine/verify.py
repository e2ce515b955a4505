"""Affine maps have to fit the operands and the memrefs that they are applied to."""

from typing import Any

from irlens.core.dialects.scf.verify import ends_with
from irlens.core.ir.assembly.verifying import Problems, Type, rule, same_elements
from irlens.core.ir.attributes import numbers_of


@rule("affine.apply affine.min affine.max", "index -> index")
def _apply(op: Any, *_: Type) -> Problems:
    mapping = op.properties["map"].data
    if len(op.operands) != mapping.num_dims + mapping.num_symbols:
        yield f"has {len(op.operands)} operands for a map of {mapping.num_dims + mapping.num_symbols}"
    if not mapping.results or (op.name == "affine.apply" and len(mapping.results) > 1):
        yield f"cannot take a map with {len(mapping.results)} results"


@rule("affine.load affine.vector_load", "memref index ->")
@rule("affine.store affine.vector_store", "_ memref index ->")
def _access(op: Any, *types: Type) -> Problems:
    memref, value = (types[0], types[-1]) if op.results else (types[1], types[0])
    yield from same_elements(memref, value) if memref.number != "other" else ()
    if "map" in op.properties and (count := len(op.properties["map"].data.results)) != memref.rank:
        yield f"has {count} indices for {memref}"


@rule("affine.for", "->")
def _for(op: Any, *_: Type) -> Problems:
    if op.step.value.data <= 0:
        yield f"needs a positive step, not {op.step.value.data}"
    if not op.inits.types == op.result_types == tuple(op.body.block.arg_types[1:]):
        yield "needs an initial value and a block argument for each result"
    yield from ends_with(op, "affine.yield")


@rule("affine.if", "index ->")
def _if(op: Any, *_: Type) -> Problems:
    condition = op.properties["condition"].data
    if len(op.operands) != condition.num_dims + condition.num_symbols:
        yield f"has {len(op.operands)} operands for a set of {condition.num_dims + condition.num_symbols}"
    if op.results and not op.regions[1].blocks:
        yield "needs an else region to have results"
    yield from ends_with(op, "affine.yield")


@rule("affine.delinearize_index affine.linearize_index", "indices -> indices")
def _basis(op: Any, *_: Type) -> Problems:
    count, basis = len(op.multi_index), numbers_of(op, "static_basis")
    if count - len(basis) not in (0, 1):
        yield f"has a basis of {len(basis)} for {count} indices"
    if 0 in basis and op.name == "affine.delinearize_index":
        yield "has a basis of size 0"
