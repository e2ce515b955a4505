import pickle

import pytest

from irlens.core.bufferization.tracing import trace_copies
from irlens.core.reading.scanner import outline_of
from irlens.core.records.source import InputError
from irlens.passes.pipeline import parse_pipeline
from support.tensor_programs import random_program
from support.upstream_decisions import WHOLE, analysis_of, ours


def function(*lines, marks=""):
    """The first of `lines` is line 2. `T` stands for the tensor type."""
    head = f"func.func @f(%t: T{marks}, %x: f32, %i: index, %c: i1) -> T {{"
    return "\n".join([head, *lines, "}"]).replace("T", "tensor<8xf32>")


INSERT = "%u = tensor.insert %x into %t[%i] : T"
CONFLICT = function(INSERT, "return %t : T")


def only_refusal(text, options=WHOLE):
    (decision,) = [each for each in analysis_of(text, options).decisions if each.cause]
    return decision


def test_a_conflict_names_definition_write_and_read():
    decision = only_refusal(CONFLICT)
    conflict = decision.conflict
    assert [each.site.line for each in (conflict.definition, conflict.write, conflict.read)] == [1, 2, 3]
    assert (decision.use.operand, decision.in_place, decision.new_buffer) == (1, False, "copy")
    assert decision.reason == "`tensor.insert` on line 2 would overwrite `%t`, which line 3 still reads."


def test_a_read_in_the_next_iteration_names_the_loop():
    text = function(
        "scf.for %j = %i to %i step %i {", INSERT, "}", "%e = tensor.empty() : T", "return %e : T"
    )
    decision = only_refusal(text)
    assert decision.conflict.loop.line == 2
    assert "in the next iteration of the loop on line 2" in decision.reason


def test_branches_that_exclude_each_other_do_not_conflict():
    text = function(
        *("%r = scf.if %c -> T {", INSERT, "scf.yield %u : T"),
        *("} else {", "scf.yield %t : T", "}", "return %r : T"),
    )
    analysis = analysis_of(text)
    assert all(each.in_place for each in analysis.decisions)
    assert analysis.functions[0].arguments[0].equivalent_to == (0,)


@pytest.mark.parametrize(("marks", "options"), [(" {bufferization.writable = false}", WHOLE), ("", "")])
def test_an_argument_that_is_not_writable(marks, options):
    decision = only_refusal(function(INSERT, "return %u : T", marks=marks), options)
    assert (decision.cause, decision.culprit.name) == ("not writable", "%t")


def test_parallel_iterations_get_their_own_buffer_unless_told_otherwise():
    text = function(
        "%e = tensor.empty() : T",
        "scf.forall (%j) in (4) {",
        "%u = linalg.fill ins(%x : f32) outs(%e : T) -> T",
        "%y = tensor.extract %u[%j] : T",
        "}",
        "return %t : T",
    )
    decision = only_refusal(text)
    assert (decision.cause, decision.new_buffer) == ("parallel", "allocation")
    assert all(each.in_place for each in analysis_of(text, f"{WHOLE} check-parallel-regions=false").decisions)


SWAP = function(
    "%e = tensor.splat %x : T",
    "%r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> T {",
    "scf.yield %e : T",
    "}",
    "return %r : T",
)


def test_a_yield_is_in_place_and_yet_copied():
    decision = only_refusal(SWAP)
    assert (decision.cause, decision.in_place, decision.new_buffer) == ("loop-carried", True, "copy")


def test_an_opaque_op_is_assumed_to_write_and_says_so():
    decision = only_refusal(function('"acme.peek"(%t) : (T) -> ()', "return %t : T"))
    assert (decision.use.assumed, decision.in_place, decision.new_buffer) == (True, False, "none")
    assert "assumed to read and write" in decision.reason


def test_functions_say_what_callers_assume():
    text = CONFLICT + '\nfunc.func private @g(tensor<8xf32> {bufferization.access = "read"})'
    listed, declared = analysis_of(text, f"{WHOLE} no-analysis-func-filter=f").functions
    assert (listed.analysed, listed.assumed, listed.arguments[0].written) == (False, "filtered", True)
    assert (declared.assumed, declared.arguments[0].read, declared.arguments[0].written) == (
        "declaration",
        True,
        False,
    )


def test_records_survive_the_way_to_the_window():
    analysis = analysis_of(random_program(3))
    assert pickle.loads(pickle.dumps(analysis)) == analysis


@pytest.mark.parametrize(
    ("text", "options", "line", "message"),
    [
        (CONFLICT, "no-analysis-func-filter=f", 0, "needs 'bufferize-function-boundaries'"),
        (CONFLICT, f"{WHOLE} no-analysis-func-filter=ff", 0, "no function here; did you mean 'f'"),
        (CONFLICT, "copy-before-write test-analysis-only", 0, "cannot be used with 'test-analysis-only'"),
        (CONFLICT, "print-conflicts", 0, "needs 'test-analysis-only'"),
        (CONFLICT, "buffer-alignment=24", 0, "power of two"),
        (
            function("%g = func.constant @f : (T, f32, index, i1) -> T", "return %t : T"),
            WHOLE,
            2,
            "takes @f as a value",
        ),
        ("ml_program.global private mutable @g : tensor<2xf32>", "", 1, "needs dense elements"),
        (function("%g = ml_program.global_load @g : T", "return %g : T"), "", 2, "no ml_program.global"),
        (SWAP, "", 4, "add allow-return-allocs-from-loops"),
        (function("%u = arith.addf %t, %t : T", "return %u : T"), WHOLE, 2, "add allow-unknown-ops"),
        (
            function(
                "%s = tensor.splat %x : T",
                "%u = bufferization.materialize_in_destination %s in %t : (T, T) -> T",
                "return %t : T",
            ),
            WHOLE,
            3,
            "would overwrite '%t', which line 4 still reads",
        ),
    ],
)
def test_errors_say_where_and_what_to_do(text, options, line, message):
    with pytest.raises(InputError, match=message) as raised:
        ours(text, options)
    assert raised.value.diagnostic.line == line


@pytest.mark.parametrize("options", ["", "use-linalg-copy", "create-deallocs"])
@pytest.mark.parametrize("seed", range(3))
def test_every_copy_leads_back_to_its_cause(seed, options):
    before, options = random_program(seed), f"{WHOLE} {options}"
    after = ours(before, options)
    causes = trace_copies(before, parse_pipeline(f"one-shot-bufferize{{{options}}}")[0], after)
    ops = outline_of(after).ops
    assert {ops[index].name for index in causes} == {
        "linalg.generic" if "linalg" in options else "memref.copy"
    }
    assert len(causes) == ours(before).count("memref.copy")
    decided = [each for each in analysis_of(before).decisions if each.new_buffer == "copy"]
    assert {cause.decision for cause in causes.values()} - {None} == set(decided)
