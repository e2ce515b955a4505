"""The outline and the engine agree on what an op does, since both read its dialect's traits."""

import pytest

from irlens.core.explain.dataflow.view import draw
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.copies import copy_ends
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.reading.accesses import may_write
from irlens.core.reading.copies import is_buffer_copy
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.values import values_of
from irlens.core.records.explanation import ViewRequest
from irlens.passes.cleanup.dead_code import remove_dead_code
from support.pipelines import after

M = "memref<8xf32>"
BUFFERS = f"ins(%a : {M}) outs(%b : {M})"
MAPS = 'indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ({})>], iterator_types = ["parallel"]'
BODY = "{ ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }"


def function(*ops):
    arguments = (
        f"%a: {M}, %b: {M}, %s: memref<1xindex>, %i: index, %f: f32, %v: vector<4xf32>, %m: vector<4xi1>"
    )
    return "\n".join((f"func.func @f({arguments}) {{", *ops, "return", "}"))


@pytest.mark.parametrize(
    ("op", "read", "changed", "copies"),
    [
        (f"%r = memref.load %a[%i] : {M}", "a", "", False),
        (f"memref.store %f, %a[%i] : {M}", "", "a", False),
        (f"%r = memref.dim %a, %i : {M}", "", "", False),
        (f"%r = memref.atomic_rmw addf %f, %a[%i] : (f32, {M}) -> f32", "a", "a", False),
        (f"%r = memref.reshape %a(%s) : ({M}, memref<1xindex>) -> memref<?xf32>", "s", "", False),
        (f"%r = memref.realloc %a : {M} to memref<16xf32>", "a", "a", False),
        (f"memref.copy %a, %b : {M} to {M}", "a", "b", True),
        (f"memref.dealloc %a : {M}", "", "a", False),
        (f"%r = bufferization.clone %a : {M} to {M}", "a", "", True),
        (f"affine.store %f, %b[0] : {M}", "", "b", False),
        (f"vector.store %v, %a[%i] : {M}, vector<4xf32>", "", "a", False),
        (f"vector.maskedstore %a[%i], %m, %v : {M}, vector<4xi1>, vector<4xf32>", "", "a", False),
        (f"vector.transfer_write %v, %b[%i] : vector<4xf32>, {M}", "", "b", False),
        (f"%r = vector.transfer_read %a[%i], %f : {M}, vector<4xf32>", "a", "", False),
        (f"linalg.softmax dimension(0) {BUFFERS}", "a", "b", False),
        (f"linalg.exp {BUFFERS}", "a", "b", False),
        (f"linalg.copy {BUFFERS}", "a", "b", True),
        (f"linalg.generic {{{MAPS.format('i')}}} {BUFFERS} {BODY}", "a", "b", True),
        (f"linalg.generic {{{MAPS.format('7 - i')}}} {BUFFERS} {BODY}", "a", "b", False),
    ],
)
def test_effects_are_those_of_mlirs_definition(op, read, changed, copies):
    text = function(op)
    outline, loaded = outline_of(text), load(text).op_at(1)
    assert not is_opaque(loaded)
    effects, uses = own_effects(loaded), values_of(outline).operands[1]
    assert not effects.unknown
    assert "".join(each.name_hint for each in effects.reads) == read
    assert "".join(each.name_hint for each in effects.writes + effects.frees) == changed
    buffers = [use for use in uses if use.value.name in ("%a", "%b", "%s")]
    assert "".join(use.value.name[1] for use in buffers if may_write(outline, use)) == changed
    assert is_buffer_copy(outline, outline.ops[1]) == (copy_ends(loaded) is not None) == copies


def test_asking_for_a_size_stands_between_no_accesses():
    text = function(
        f"memref.store %f, %a[%i] : {M}",
        f"%n = memref.dim %a, %i : {M}",
        f"%r = memref.load %a[%i] : {M}",
        '"some.use"(%n, %r) : (index, f32) -> ()',
    )
    edges = {(edge.source, edge.target) for edge in draw(ViewRequest(text)).edges}
    assert ("op1", "op3") in edges
    assert ("op1", "op2") not in edges and ("op2", "op3") not in edges


def test_cse_keeps_reshapes_apart_when_their_shape_changes():
    reshape = f"memref.reshape %a(%s) : ({M}, memref<1xindex>) -> memref<?xf32>"
    use = '"some.use"(%p, %q) : (memref<?xf32>, memref<?xf32>) -> ()'
    for between, count in (("memref.store %i, %s[%i] : memref<1xindex>", 2), ("", 1)):
        text = function(f"%p = {reshape}", between, f"%q = {reshape}", use)
        assert after(text, "cse").count("memref.reshape") == count


@pytest.mark.parametrize(
    ("name", "stays"), [("layer_norm", False), ("unheard_of", False), ("fill_cache", True)]
)
def test_a_dead_ttir_op_goes_unless_it_changes_its_operand(name, stays):
    tensor = "tensor<4xf32>"
    program = load(
        f'func.func @f(%x: {tensor}) {{\n%r = "ttir.{name}"(%x) : ({tensor}) -> {tensor}\nreturn }}'
    )
    remove_dead_code(program.module)
    assert (name in print_program(program)) == stays
