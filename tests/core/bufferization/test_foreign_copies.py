"""Copies that another compiler made or will make, and what to do about them."""

import re

import pytest

from irlens.core.bufferization.view.view import explain
from irlens.core.reading.logs.alone import function_alone
from irlens.core.reading.logs.log import log_from_text
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.steps import IREE_BUFFERIZE, PassSpec
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine, PipelineRun, run_pipeline
from support.dispatch_programs import EXECUTABLES, WORKGROUPS
from support.logs import dump, module
from support.pipelines import texts_of
from support.tools import conformance, iree_opt, tool

T, M = "tensor<8xf32>", "memref<8xf32>"
SHARED_FILL = f"""func.func @f(%a: {T}, %z: f32) -> ({T}, {T}) {{
  %e = tensor.empty() : {T}
  %zeros = linalg.fill ins(%z : f32) outs(%e : {T}) -> {T}
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = tensor.extract %a[%c0] : {T}
  %x = tensor.insert %v into %zeros[%c0] : {T}
  %y = tensor.insert %v into %zeros[%c1] : {T}
  return %x, %y : {T}, {T}
}}"""
INTO_BUFFER = f"""func.func @f(%out: {M}, %z: f32) {{
  %e = tensor.empty() : {T}
  %r = linalg.fill ins(%z : f32) outs(%e : {T}) -> {T}
  bufferization.materialize_in_destination %r in restrict writable %out : ({T}, {M}) -> ()
  return
}}"""
LAYOUT = (
    "<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>"
)


def sentences(request, kind=None):
    return [each.sentence for each in explain(request).findings if kind in (None, each.kind)]


def at_end(run):
    return run.request(run.last, run.text(run.last), None)


def loop(sliced):
    return f"""func.func @f(%t: {T}, %v: f32) -> {T} {{
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %r = scf.for %i = %c0 to %c8 step %c2 iter_args(%it = %t) -> {T} {{
    %s = tensor.extract_slice {sliced}[%i] [2] [1] : {T} to tensor<2xf32>
    %n = tensor.insert %v into %s[%c0] : tensor<2xf32>
    %u = tensor.insert_slice %n into %it[%i] [2] [1] : tensor<2xf32> into {T}
    scf.yield %u : {T}
  }}
  return %r : {T}
}}"""


def dispatch(start, old_style):
    """It changes one element of binding `start`, and stores that in binding 1."""
    window = "offsets = [0], sizes = [8], strides = [1]"
    kinds = [
        f"!iree_tensor_ext.dispatch.tensor<{each}:{T}>" if old_style else M
        for each in ("readonly", "readwrite")
    ]
    load = (
        f"iree_tensor_ext.dispatch.tensor.load %b{start}, {window}"
        if old_style
        else f"iree_codegen.load_from_buffer %b{start}"
    )
    store = (
        f"iree_tensor_ext.dispatch.tensor.store %r, %b1, {window} : {T} ->"
        if old_style
        else f"iree_codegen.store_to_buffer %r, %b1 : {T} into"
    )
    return f"""func.func @main_dispatch_0() {{
  %c0 = arith.constant 0 : index
  %v = arith.constant 2.0 : f32
  %b0 = hal.interface.binding.subspan layout({LAYOUT}) binding(0) flags(ReadOnly) : {kinds[0]}
  %b1 = hal.interface.binding.subspan layout({LAYOUT}) binding(1) : {kinds[1]}
  %t = {load} : {kinds[start]} -> {T}
  %r = tensor.insert %v into %t[%c0] : {T}
  {store} {kinds[1]}
  return
}}"""


@pytest.mark.parametrize("old_style", [False, True])
@pytest.mark.parametrize(("start", "copies"), [(1, 0), (0, 2)])
def test_irees_bindings_are_written_in_place_unless_read_only(start, copies, old_style):
    text = dispatch(start, old_style)
    said = sentences(ViewRequest(text))
    assert len(said) == copies
    assert copies == 0 or "whose binding is read-only" in " ".join(said)
    with conformance():
        made = iree_opt(text, f"--pass-pipeline=builtin.module(func.func({IREE_BUFFERIZE},cse,canonicalize))")
        assert made.count("linalg.generic") + made.count("memref.copy") == copies
        log = log_from_text(dump("start", module(text)) + dump(IREE_BUFFERIZE, unwrapped(made)))
        traced = sentences(at_end(PipelineRun("", log=log, start=1)))
        assert sum(each.startswith("Inferred from") for each in traced) == copies


def unwrapped(text):
    """The one function of a module, as a nested pass dumps it."""
    aliases, _, body = text.partition("module {\n")
    return aliases + "\n".join(line[2:] for line in body.rstrip().splitlines()[:-1])


def test_irees_bufferizer_is_known_to_fail_where_a_loop_yields_another_buffer():
    text = f"""func.func @f(%t: {T}, %v: f32, %n: index) -> {T} {{
  %r = scf.for %i = %n to %n step %n iter_args(%it = %t) -> {T} {{
    %new = tensor.insert %v into %it[%i] : {T}
    %old = tensor.extract %it[%i] : {T}
    vector.print %old : f32
    scf.yield %new : {T}
  }}
  return %r : {T}
}}"""
    (said,) = sentences(ViewRequest(text, next_passes=(PassSpec(IREE_BUFFERIZE),)), "would fail")
    assert "because 'tensor.insert' on line 3 would overwrite '%it', which line 4 still reads" in said
    allowed = parse_pipeline(f"{IREE_BUFFERIZE}{{allow-return-allocs-from-loops}}")
    assert not sentences(ViewRequest(text, next_passes=allowed), "would fail")


def test_a_copy_in_a_log_leads_back_to_its_conflict_and_says_that_it_is_inferred():
    run = run_pipeline(
        module(SHARED_FILL), parse_pipeline("one-shot-bufferize{bufferize-function-boundaries}")
    )
    given, made = (text.rstrip() for text in texts_of(run))
    log = log_from_text(dump("cse", given) + dump("one-shot-bufferize", made) + dump("canonicalize", made))
    (said,) = sentences(at_end(PipelineRun("", log=log, start=2)), "conflict")
    assert said.startswith(
        "Inferred from the IR that `one-shot-bufferize` was given (step 0): `tensor.insert` on line 8"
    )
    assert "a `linalg.fill` of its own" in said


def test_eliminating_empty_tensors_is_offered_only_where_it_helps():
    (finding,) = explain(ViewRequest(INTO_BUFFER)).findings
    assert finding.action.spelling == "eliminate-empty-tensors"
    assert finding.sentence.endswith("it left 0 copies of 1.")
    (finding,) = explain(ViewRequest(INTO_BUFFER.replace("restrict ", ""))).findings
    assert finding.action is None


def test_a_tools_copy_comes_with_its_cause_and_remedy():
    with conformance():
        passes = parse_pipeline("one-shot-bufferize,canonicalize")
        (said,) = sentences(at_end(run_pipeline(INTO_BUFFER, passes, Engine(tool("mlir-opt-22")))), "copy")
        assert "`bufferization.materialize_in_destination` on line 4" in said
        assert "run `eliminate-empty-tensors`" in said


def test_slicing_the_carried_value_is_advised_and_cures_the_copy():
    assert "Slice `%it` instead" in sentences(ViewRequest(loop("%t")), "conflict")[0]
    assert not sentences(ViewRequest(loop("%it")))


def test_a_buffer_for_an_unused_loop_result_is_found():
    text = f"""func.func @f(%t: {T}, %v: f32) -> {T} {{
  %e = tensor.empty() : {T}
  %r = scf.forall (%i) in (8) shared_outs(%o = %e) -> {T} {{
    %s = tensor.extract_slice %o[%i] [1] [1] : {T} to tensor<1xf32>
    %f = linalg.fill ins(%v : f32) outs(%s : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %f into %o[%i] [1] [1] : tensor<1xf32> into {T}
    }}
  }}
  return %t : {T}
}}"""
    (said,) = sentences(ViewRequest(text), "unused result")
    assert said.startswith("`%e` needs a buffer of 32 B")
    assert said.endswith("a `tensor.empty` of 4 B.")
    assert not sentences(ViewRequest(text.replace("return %t", "return %r")))


def test_a_buffer_that_a_loop_passes_round_is_the_same_elements():
    text = f"""func.func @f(%a: {M}, %b: {M}, %n: index) {{
  %r = scf.for %i = %n to %n step %n iter_args(%it = %a) -> {M} {{
    scf.yield %it : {M}
  }}
  memref.copy %r, %a : {M} to {M}
  return
}}"""
    assert "same elements" in sentences(ViewRequest(text))[0]
    viewed = f"%v = memref.subview %a[0] [8] [1] : {M} to {M}\n  memref.copy %r, %v"
    assert "same elements" in sentences(ViewRequest(text.replace("memref.copy %r, %a", viewed)))[0]
    assert "same elements" not in sentences(ViewRequest(text.replace("yield %it", "yield %b")))[0]


def test_a_function_is_taken_from_its_module_with_aliases_of_several_lines():
    text = (
        "#weights = #util.composite<8xi8, [\n    dense<0> : vector<8xi8>,\n]>\n" + module(INTO_BUFFER) + "\n"
    )
    outline = outline_of(function_alone(text, "f").text)
    assert (outline.faults, outline.ops[0].name, outline.ops[0].line) == ([], "func.func", 5)


@pytest.mark.parametrize("old_style", [False, True])
def test_no_copy_is_predicted_that_irees_elimination_of_empty_tensors_avoids(old_style):
    text = re.sub(r"%t = .*", f"%t = tensor.empty() : {T}\n  \\g<0>", dispatch(0, old_style))
    text = re.sub(r"%t( = iree.*)", rf"%in\1\n  %w = tensor.extract %in[%c0] : {T}", text)
    text = text.replace("insert %v", "insert %w")
    bufferize, eliminate = PassSpec(IREE_BUFFERIZE), PassSpec("iree-eliminate-empty-tensors")
    assert not sentences(ViewRequest(text))
    assert not sentences(ViewRequest(text, next_passes=(eliminate, bufferize)))
    assert len(sentences(ViewRequest(text, next_passes=(bufferize,)))) == 1
    with conformance():
        passes = f"iree-codegen-bufferize-dispatch-tensor-load-store,{eliminate},{bufferize},cse,canonicalize"
        assert "alloc" not in iree_opt(text, f"--pass-pipeline=builtin.module(func.func({passes}))")


@pytest.mark.parametrize("text", [WORKGROUPS, EXECUTABLES])
def test_a_launch_is_not_taken_to_write_what_it_reads(text):
    explained = explain(ViewRequest(text))
    assert not explained.findings and "its copies are not predicted" in explained.lines[-1]


@pytest.mark.parametrize(("start", "copies"), [("%shared", 1), ("%t", 2)])
def test_a_barrier_passes_its_tensors_on_in_their_buffers(start, copies):
    guarded = f"""%shared = bufferization.alloc_tensor() : {T}
  %g = iree_gpu.barrier_region ins({start} : {T}) {{
  ^bb0(%in: {T}):
    %new = tensor.insert %v into %in[%c0] : {T}
    iree_gpu.yield %new : {T}
  }} : {T}
  %r = iree_gpu.value_barrier %g : {T}"""
    text = re.sub(r"%r = .*", guarded, dispatch(1, old_style=False))
    said = sentences(ViewRequest(text))
    assert len(said) == copies and "assumed" not in " ".join(said)
    with conformance():
        made = iree_opt(text, f"--pass-pipeline=builtin.module(func.func({IREE_BUFFERIZE},cse,canonicalize))")
        assert made.count("linalg.generic") + made.count("memref.copy") == copies


def test_a_copy_that_was_written_on_tensors_is_not_laid_to_the_bufferizer():
    text = f"""func.func @f(%a: {T}) -> {T} {{
  %e = tensor.empty() : {T}
  %r = linalg.copy ins(%a : {T}) outs(%e : {T}) -> {T}
  return %r : {T}
}}"""
    run = run_pipeline(text, parse_pipeline("one-shot-bufferize{bufferize-function-boundaries}"))
    (sentence,) = sentences(at_end(run), "copy")
    assert sentence.startswith("`linalg.copy` copies") and "added" not in sentence


def test_a_load_reads_its_binding_and_a_store_writes_it():
    lines = explain(ViewRequest(dispatch(0, old_style=False))).lines
    assert [line.rpartition(": ")[2] for line in lines if "external" in line] == ["read", "written"]
