import re

import pytest

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support import iree_programs as programs
from support.iree_programs import DEVICE, PASS, fallback, load, lookup, module, ordinal, select
from support.pipelines import after
from support.tools import case, cases, conformance, iree_opt


def assert_same_as_iree(text):
    assert iree_opt(after(text, PASS)) == iree_opt(text, f"--{PASS}")


def failure(text):
    step = run_pipeline(text, parse_pipeline(PASS)).steps[-1]
    assert step.failed
    return step.diagnostics[0]


@pytest.mark.parametrize("path", cases("resource-caches/*.out.mlir"))
def test_each_case_gives_its_recorded_output(path):
    given, expected = path.with_name(path.name.replace(".out.", ".in.")).read_text(), path.read_text()
    if "2024" not in path.name:
        assert iree_opt(after(given, PASS)) == iree_opt(expected)
        return

    def readable(text):
        """Today's iree-opt needs an affinity."""
        assert "affinity" not in text
        text = text.replace("util.initializer {", "util.initializer {\n%any = arith.constant -1 : i64")
        return iree_opt(text.replace(") target(@", ") affinity(%any) target(@"))

    assert readable(after(given, f"{PASS}{{syntax=2024}}")) == readable(expected)


@pytest.mark.parametrize("path", cases("resource-caches/*.out.err"))
def test_each_recorded_error_stands_on_its_op(path):
    given = path.with_name(path.name.replace(".out.err", ".in.mlir")).read_text()
    recorded, error = path.read_text().splitlines()[0].removeprefix("error: "), failure(given)
    assert error.message.startswith(recorded)
    assert given.splitlines()[error.line - 1][error.column - 1 :].startswith(recorded.split("'")[1] + " ")


@pytest.mark.parametrize("name", programs.COMPILES)
def test_fresh_captures_come_out_as_from_iree(name):
    given = programs.captured(name)[0]
    assert re.search(r"hal.executable.lookup device\(%arg", given)
    assert ("case 1" in after(given, PASS)) == (name == "two variants")
    assert_same_as_iree(given)


@pytest.mark.parametrize("seed", range(12))
def test_random_modules_come_out_as_from_iree(seed):
    assert_same_as_iree(programs.random_module(seed))


@pytest.mark.parametrize("flag", ["--mlir-print-op-generic", "--mlir-print-debuginfo"])
def test_generic_form_and_locations_make_no_difference(flag):
    assert_same_as_iree(iree_opt(case("resource-caches/fallback.in.mlir").read_text(), flag))


def test_a_second_run_adds_nothing():
    once = after(programs.random_module(3), PASS)
    assert after(once, PASS) == once


def test_constant_blocks_of_several_variants_get_names_of_their_own():
    block = """{ hal.executable.constant.block() -> i32 as "k" {
      %c = arith.constant 1 : i32
      hal.return %c : i32 } }"""
    variants = "".join(f"hal.executable.variant @{x} target({programs.target(x)}) {block}\n" for x in "xy")
    text = module(
        {"d": ordinal(0)}, [load("d"), lookup("%e", "%d", "b")], f"hal.executable @b {{\n{variants}}}"
    )
    assert re.findall(r"util.func private @(\w+)", after(text, PASS)) == [
        "__d_executable_0_b_constant_block_0",
        "__d_executable_0_b_constant_block_1",
    ]


@pytest.mark.parametrize(
    "route",
    [
        f"%n = util.null : {DEVICE}\n%x = arith.select %c, %d, %n : {DEVICE}",
        f"cf.cond_br %c, ^a(%d : {DEVICE}), ^b\n^b:\ncf.br ^a(%d : {DEVICE})\n^a(%x: {DEVICE}):",
        f"cf.switch %k : i32, [default: ^b(%o : {DEVICE}), 1: ^b(%o : {DEVICE}), 2: ^a(%d : {DEVICE})]\n"
        f"^b(%y: {DEVICE}):\nutil.return\n^a(%x: {DEVICE}):",
        f"%x = scf.while (%y = %d) : ({DEVICE}) -> {DEVICE} {{ scf.condition(%c) %y : {DEVICE} }}"
        f" do {{ ^bb0(%z: {DEVICE}):\n scf.yield %z : {DEVICE} }}",
        f"%x = util.call @again(%d, %c) : ({DEVICE}, i1) -> {DEVICE}",
    ],
    ids=["null", "branches", "switch", "while", "recursion"],
)
def test_the_device_is_followed_through(route):
    again = f"""util.func private @again(%d: {DEVICE}, %c: i1) -> {DEVICE} {{
      %r = util.call @again(%d, %c) : ({DEVICE}, i1) -> {DEVICE}
      %x = arith.select %c, %r, %d : {DEVICE}
      util.return %x : {DEVICE} }}"""
    body = [load("o"), load("d"), route, lookup("%e", "%x")]
    text = after(module({"o": ordinal(0), "d": ordinal(1)}, body, again, "%c: i1, %k: i32"), PASS)
    with conformance():
        iree_opt(text)
    assert re.findall(r"global private @(__\w+)", text) == ["__d_executable_0_a"]


USE = [load("d"), lookup("%e", "%d")]
EITHER = [load("d"), load("o"), f"%x = arith.select %c, %d, %o : {DEVICE}", lookup("%e", "%x")]
FOUND = ["%c0 = arith.constant 0 : index", f"%x = hal.devices.get %c0 : {DEVICE}", lookup("%e", "%x")]
UNCALLED = f"util.func private @f(%x: {DEVICE}) {{ {lookup('%e', '%x')}\nutil.return }}"
TAKEN = "util.global private @__d_executable_0_a : i32"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (module({"d": ordinal(0), "o": ordinal(1)}, EITHER, arguments="%c: i1"), 8, "may be @d or @o"),
        (module({"d": ordinal(0)}, FOUND), 6, "%x of hal.devices.get on line 5"),
        (module({"d": ordinal(0)}, [], UNCALLED), 5, "%x of @f, which nothing calls"),
        (module({"d": ordinal(0)}, [load("gone"), lookup("%e", "%gone")]), 5, "loaded from @gone"),
        (module({"d": ordinal(0)}, [load("d"), lookup("%e", "%d", "aa")]), 5, "@aa, which is no executable"),
        (module({"d": fallback("gone")}, USE), 2, "falls back to @gone, which is no device global"),
        (module({"d": fallback("d")}, USE), 2, "cycle of fallbacks: @d → @d"),
        (module({"o": fallback("d"), "d": select(ordinal(0), fallback("o"))}, []), 2, "@o → @d → @o"),
        (module({"d": fallback("o"), "o": ordinal(0)}, USE), 2, "@o, which is defined later"),
        (module({"d": f'#hal.device.alias<"local"> : {DEVICE}'}, USE), 2, "the alias 'local'"),
        (module({"d": f"#util.uninitialized : {DEVICE}"}, USE), 2, "#util.uninitialized is not a target"),
        (module({"d": select(select(ordinal(0)))}, USE), 2, "#hal.device.select is not a target"),
        (module({"d": ordinal(0)}, USE, TAKEN), 7, "has the name @__d_executable_0_a"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_an_error_stands_on_the_op_at_fault(text, line, words):
    error = failure(text)
    assert words in error.message
    assert error.line == line
