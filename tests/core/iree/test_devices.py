import pytest

from irlens.core.diagrams.layout import lay_out
from irlens.core.iree.view.devices.view import draw, explain
from irlens.core.records.diagram import Role
from irlens.core.records.examples import example
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.layout import Focus
from support import iree_programs as programs
from support.diagrams import flaws
from support.iree_programs import PASS, fallback, load, lookup, module, ordinal
from support.pipelines import after
from support.tools import cases, run_tool

EXAMPLE = example("executable-caches").text
BEFORE_AND_AFTER = pytest.mark.parametrize("text", [EXAMPLE, after(EXAMPLE, PASS)], ids=["before", "after"])


def edited(text, old, new):
    """A request whose platform is the default one, with its last `old` replaced."""
    default = dict(explain(ViewRequest(text)).defaults)["platform"]
    return ViewRequest(text, settings=(("platform", new.join(default.rsplit(old, 1))),))


def table(request):
    return {
        (device["name"], each["name"]): (
            each["status"],
            each["variant"],
            len(each["uses"]),
            each["on_behalf_of"],
        )
        for device in explain(request).data["devices"]
        for each in device["executables"]
    }


def assert_well_drawn(request, focus=None):
    diagram = draw(request)
    assert flaws(diagram, lay_out(diagram, focus)) == []


@BEFORE_AND_AFTER
def test_it_says_who_needs_what_and_why(text):
    assert table(ViewRequest(text)) == {
        ("host", "tokenize"): ("created", "any_x86", 0, ["frontend"]),
        ("host", "attention"): ("created", "avx512", 0, ["gpu"]),
        ("gpu", "attention"): ("created", "gpu_f16", 1, []),
        ("frontend", "tokenize"): ("shared", "any_x86", 1, []),
    }
    variants = explain(ViewRequest(text)).data["executables"][0]["variants"]
    assert [each["condition"] for each in variants] == [["hal.dispatch::f16"], ["hal.cpu::avx512f"], None]


@BEFORE_AND_AFTER
def test_without_the_gpu_its_executable_is_shared(text):
    request = edited(text, "present = true", "present = false")
    assert table(request)["gpu", "attention"] == ("shared", "avx512", 1, [])
    finding = explain(request).findings[0]
    assert finding.sentence.startswith("`@gpu` does not find vulkan and falls back to `@host`")
    assert "private @gpu" in text.splitlines()[finding.marks[0].site.line - 1]


@BEFORE_AND_AFTER
def test_a_failure_shows_the_programs_message_and_each_variants_reason(text):
    request = edited(text, 'f16" = true', 'f16" = false')
    finding = explain(request).findings[0]
    assert finding.sentence.startswith(
        "HAL device `gpu` does not support any variant of executable `attention`"
    )
    assert "not `@gpu_f16`: its condition fails; not `@avx512`: no embedded-elf-x86_64" in finding.sentence
    assert [node.badge for node in draw(request).nodes if node.role is Role.BAD] == ["failed"]
    assert_well_drawn(request)


def test_after_the_pass_it_shows_the_globals_and_initializers():
    text = after(EXAMPLE, PASS)
    drawn = [
        text.splitlines()[x.site.line - 1].strip()
        for x in draw(ViewRequest(text)).nodes
        if x.box == "device gpu"
    ]
    assert drawn[1:] == [
        "util.initializer {",
        "util.global private @__gpu_executable_0_attention : !hal.executable",
    ]


def test_what_would_fail_the_pass_is_a_finding():
    text = module({"d": ordinal(0)}, [load("d"), lookup("%e", "%d", "missing")])
    (finding,) = explain(ViewRequest(text)).findings
    assert (finding.role, finding.marks[0].site.line) == (Role.BAD, 5)


def test_a_cycle_is_found_and_drawn():
    request = ViewRequest(module({"a1": fallback("d"), "d": fallback("a1")}, [load("d"), lookup("%e", "%d")]))
    assert "@a1 → @d → @a1" in explain(request).findings[0].sentence
    assert_well_drawn(request)


@pytest.mark.parametrize("phase", ["flow", "stream", "executable-targets", "hal", "vm"])
def test_it_follows_a_compile_through_its_phases(phase):
    name = "two devices" if phase == "vm" else "fallback"  # IREE 3.14 cannot lower a fallback that far
    text = run_tool("iree-compile", programs.COMPILES[name][0], "-", f"--compile-to={phase}")
    first, second = explain(ViewRequest(text)).data["devices"][:2]
    if phase == "vm":
        assert (first["physical"], len(second["executables"])) == (None, 1)
    else:
        assert (first["physical"], second["physical"], second["fallbacks"]) == (0, 1, ("first",))
    if phase not in ("flow", "vm"):  # in flow, nothing says yet which device a dispatch is for
        assert first["executables"][-1]["on_behalf_of"] == ["second"]
    assert_well_drawn(ViewRequest(text))


@pytest.mark.parametrize("path", cases("resource-caches/*.mlir"))
def test_each_case_is_well_drawn(path):
    assert_well_drawn(ViewRequest(path.read_text()))


@pytest.mark.parametrize("seed", range(10))
def test_the_preview_is_what_the_pass_then_does(seed):
    text = programs.random_module(seed)
    assert table(ViewRequest(text)) == table(ViewRequest(after(text, PASS)))
    assert_well_drawn(ViewRequest(text))
    assert_well_drawn(ViewRequest(after(text, PASS)))


def test_a_collapsed_device_keeps_its_column():
    diagram = draw(ViewRequest(EXAMPLE))
    cards = {card.id: card for card in lay_out(diagram, Focus(collapsed=frozenset({"device host"}))).cards}
    assert cards["device host"].kind == "collapsed"
    assert cards["device gpu"].rect.right < cards["device host"].rect.x < cards["platform"].rect.x


def test_other_ir_says_why_the_view_is_empty():
    assert "no device" in draw(ViewRequest("func.func @f() {\n return\n}")).empty
    assert draw(ViewRequest(module({"d": ordinal(0)}, []))).nodes
