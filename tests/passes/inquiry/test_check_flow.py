"""The check, and the dispatches, in logs of IREE's flow phase."""

import re
import subprocess

from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.logs.log import log_from_text
from irlens.core.records.explanation import ViewRequest
from irlens.passes.inquiry.check import Setup, check_steps
from support.dispatch_programs import EXECUTABLES, REGIONS, WORKGROUPS, log_of, main, negation, product
from support.tools import tool

EVALUATED = "module {\n  util.func public @jit_eval() {\n    util.return\n  }\n}\n"


def statuses(*dumps):
    return [each.status for each in check_steps(log_from_text(log_of(*dumps)), Setup())]


def test_the_step_that_breaks_a_dispatch_is_found():
    wrong = EXECUTABLES.replace("arith.negf", "math.absf")
    dumps = zip(
        ("iree-a", "iree-b", "iree-c", "iree-d"), (REGIONS, WORKGROUPS, EXECUTABLES, wrong), strict=True
    )
    assert statuses(*dumps) == ["reference", "same", "same", "differs"]


def test_constant_evaluation_is_judged_by_what_comes_back():
    start = [("iree-global-opt-a", REGIONS), ("iree-auto-input-conversion", EVALUATED)]
    wrong = REGIONS.replace("arith.negf", "math.absf")
    assert statuses(*start, ("iree-consteval-jit-globals", REGIONS)) == ["reference", "same", "same"]
    assert statuses(*start, ("iree-consteval-jit-globals", wrong))[-1] == "differs"
    assert statuses(*start)[-1] == "skipped"


def test_every_step_of_a_real_compile_is_compared_and_its_dispatches_are_found():
    text = main(negation("%a") + "\n" + product("%n", "%b").replace("%e", "%e2").replace("%p", "%r"))
    flags = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx --compile-to=flow"
    dumps = "--mlir-print-ir-after-all --mlir-print-ir-after-change --mlir-disable-threading"
    command = [tool("iree-compile"), "-", *flags.split(), *dumps.split()]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True, timeout=300)
    found = [each.status for each in check_steps(log_from_text(done.stderr), Setup())]
    assert len(found) > 8 and set(found[1:]) == {"same"}
    listed = VIEWS["dispatches"].load().explain(ViewRequest(done.stdout)).data["dispatches"]
    assert (
        [each["name"] for each in listed] == re.findall(r"executable.export public @(\w+)", done.stdout) != []
    )


def initializer(name, op, uses="%c"):
    return f"""util.initializer {{
      %c = arith.constant dense<0.5> : tensor<2xf32>
      %v = {op} {uses} : tensor<2xf32>
      util.global.store %v, @{name} : tensor<2xf32>
      util.return
    }}
"""


def with_globals(*initializers):
    return f"""module {{
      util.global private mutable @a : tensor<2xf32>
      util.global private mutable @b : tensor<2xf32>
      {"".join(initializers)}
      util.func public @main() -> tensor<2xf32> {{
        %a = util.global.load @a : tensor<2xf32>
        util.return %a : tensor<2xf32>
      }}
    }}"""


def test_a_dump_of_an_initializer_replaces_the_one_that_stores_its_global():
    start = with_globals(initializer("a", "arith.addf", "%c, %c"), initializer("b", "math.cos"))
    dumps = ("iree-a", start), ("iree-b", initializer("b", "arith.addf", "%c, %c"))
    assert statuses(*dumps) == ["reference", "same"]
    assert statuses(*dumps, ("iree-c", initializer("a", "math.cos")))[-1] == "differs"


def test_a_dump_whose_place_is_a_guess_raises_no_alarm_until_the_whole_module_does():
    twins = [initializer("a", "math.cos")] * 2
    dumps = [("iree-a", with_globals(*twins))] + [("iree-b", initializer("a", "math.sin"))] * 2
    wrong = with_globals(*[initializer("a", "math.sin")] * 2)
    assert "differs" not in statuses(*dumps, ("iree-c", with_globals(*twins)))
    assert statuses(*dumps, ("iree-c", wrong))[-1] == "differs"
