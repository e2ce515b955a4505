import random
import subprocess

import pytest

from irlens.core.costs.measure import measure_costs
from irlens.core.costs.series import Meter, timeline_costs
from irlens.core.reading.changes.history import earlier_events, follow_op
from irlens.core.reading.logs.failure import ops_blamed, root_failure
from irlens.core.reading.logs.log import log_from_text, open_input
from irlens.core.reading.logs.phases import dispatch_named, dispatch_of, dispatch_steps, phases_of
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import symbol_of
from irlens.passes.inquiry.insertion import Question, blame_log
from support.logs import REPORT, dump, function, iree_log, module
from support.tools import conformance, tool


def test_phases_set_constant_evaluation_apart():
    phases = phases_of(log_from_text(iree_log()).steps)
    assert [(each.name, len(each.steps), each.is_nested) for each in phases] == [
        ("input", 1, False),
        ("global-optimization", 1, False),
        ("constant evaluation", 101, True),
        ("global-optimization", 1, False),
        ("flow", 1, False),
        ("executable-targets", 6, False),
    ]


def test_a_dispatch_is_touched_by_its_own_steps_and_those_around_it():
    steps = log_from_text(iree_log()).steps
    assert [dispatch_of(step)[-1:] for step in steps[-6:]] == ["1", "0", "1", "0", "", ""]
    chosen = dispatch_steps(steps, dispatch_named("@main_dispatch_1_matmul_4x4"))
    assert [step.index for step in chosen] == [0, 103, 104, 105, 107, 110]


def test_a_timing_report_gives_totals_and_the_time_of_each_step():
    log = log_from_text(iree_log() + REPORT)
    times = [(each.name, each.seconds, len(each.steps), each.runs_others) for each in log.timing.passes]
    assert times[:2] == [("iree-codegen-tile-and-distribute", 3.0, 2, False), ("cse", 0.5, 4, False)]
    assert times[-1] == ("iree-consteval-jit-globals", 4.0, 1, True)
    assert [(round(step.seconds, 6), step.is_mean) for step in log.steps[-3:]] == [
        (0.1, True),
        (0.1, True),
        (0.2, False),
    ]
    assert log.timing.seconds == 9.0
    assert not log.steps[-1].tool_output


@pytest.mark.parametrize(
    "flag", ["--mlir-timing-display=tree", "--mlir-timing-display=list", "--mlir-output-format=json"]
)
def test_each_form_of_the_real_report_is_read(flag, tmp_path):
    with conformance():
        command = [tool("mlir-opt-22"), "--pass-pipeline=builtin.module(func.func(cse),symbol-dce)", flag]
        given = function("f", "addi") + "\n" + function("g", "muli")
        run = subprocess.run(
            [*command, "--mlir-timing", "--mlir-print-ir-after-all"],
            input=given,
            text=True,
            capture_output=True,
            check=True,
        )
        runs = {each.name: len(each.steps) for each in log_from_text(run.stderr).timing.passes}
        assert (runs["cse"], runs["symbol-dce"]) == (2, 1)


@pytest.mark.parametrize("seed", range(5))
def test_costs_from_patches_are_those_of_the_whole_text(seed):
    chance = random.Random(seed)

    def some(name):
        copies = (
            "  %m = memref.alloc() : memref<4xf32>\n  memref.copy %m, %m : memref<4xf32> to memref<4xf32>\n"
        )
        text = function(name, *["addi"] * chance.randrange(4))
        return text.replace("  return", copies * chance.randrange(2) + '  "x.y"() : () -> ()\n  return')

    dumps = [
        dump("p", module(some("f"), some("g")))
        if not n or chance.random() < 0.2
        else dump("p", some(chance.choice("fgh")))
        for n in range(30)
    ]
    log = log_from_text("".join(dumps))
    whole = [measure_costs(log.text(step.index)) for step in log.steps]
    assert list(timeline_costs(log)) == whole
    meter, order = Meter(log, None, None), chance.sample(range(30), 30)
    assert [meter.costs(index) for index in order] == [whole[index] for index in order]


def test_configuration_and_translation_are_one_phase_where_they_alternate():
    names = [
        "iree-stream-conversion",
        *["iree-hal-configure-executables", "iree-hal-translate-all-executables"] * 2,
    ]
    log = log_from_text("".join(dump(name, module(function("f"))) for name in names))
    assert [each.name for each in phases_of(log.steps)] == ["stream", "executables"]


def test_history_in_a_long_text_reads_only_the_steps_of_its_function():
    filler = function("big", *["addi"] * 7000)
    steps = [
        module(filler, function("f", "muli")),
        function("f", "xori", "muli"),
        *[function("big", *["ori"] * n) for n in (7000, 7001, 7002, 7003)],
        function("f", "subi", "xori", "muli"),
    ]
    log = log_from_text("".join(dump(f"p{n}", text) for n, text in enumerate(steps)))
    read, text = [], log.text
    log.text = lambda index: read.append(index) or text(index)
    last = next(op for op in outline_of(text(6)).ops if op.name == "arith.xori")
    (event,) = earlier_events(log, 6, last.index)
    assert (event.step, event.kind, event.name, event.site.line) == (1, "appeared", "arith.xori", 7006)
    assert not {2, 3, 4} & set(read)
    assert follow_op(text(1), text(6), event.site.op).after == last.index


def test_what_the_adaptor_shows_is_blamed_on_the_pass_around_it():
    small, large = module(function("f", "addi")), function("f", "addi", "muli")
    log = log_from_text(
        dump("cse", small) + dump("iree-op-pipeline-adaptor", large) + dump("iree-lower", large)
    )
    assert blame_log(log, 2, Question("ops")).inserted_by == "iree-lower"


def failing(name):
    return dump("check", function(name, "addi", "muli")).replace("CheckPass:", "CheckPass Failed:")


def test_an_error_that_threads_held_back_goes_to_the_pass_that_failed(tmp_path):
    start = dump("cse", module(*(function(name, "addi", "muli") for name in "fgh")))
    errors = [f"x.py:1:2: error: 'arith.muli' op is wrong in {name}\n" for name in "fg"]
    summaries = [f'x.py:1:1: error: failed\n"func.func"() <{{sym_name = "{name}"}}>\n' for name in "fg"]
    (path := tmp_path / "log").write_text(start + failing("g") + dump("cse", function("h")) + errors[1])
    log = open_input(str(path))
    assert [step.error and step.error.message[-1] for step in log.steps] == [None, "g", None]
    failed = root_failure(log.steps)
    (op,) = ops_blamed(outline := outline_of(log.text(1)), failed.error.message, "", failed.function)
    assert symbol_of(outline, op.parent) == "g"
    with path.open("a") as file:
        file.write(summaries[1])
    assert log.refresh() and [len(step.diagnostics) for step in log.steps] == [0, 2, 0]

    both = "".join(error + summary for error, summary in zip(errors, summaries, strict=True))
    steps = log_from_text(start + failing("g") + failing("f") + dump("cse", function("h")) + both).steps
    assert [step.error and step.error.message[-1] for step in steps] == [None, "g", "f", None]
