"""The Schedule view, and the tilings that an op's menu offers."""

from irlens.core.explain.choices import choices
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.scheduling.choices import UNSPREAD
from irlens.core.scheduling.view import view
from irlens.core.scheduling.view.sections import sections
from irlens.core.simulator.run import simulate
from support.networks import Network
from support.pipelines import after, assert_same_results, depths


def offered(text):
    matmul = next(op for op in outline_of(text).ops if op.name == "linalg.matmul")
    return [each for each in choices(ViewRequest(text), matmul.index) if each.group == "Tile this op"]


def test_the_view_has_the_figures_of_a_run_and_names_what_is_left_out():
    net = Network()
    x = net.input(64, 32)
    for _ in range(2):
        x = net.tanh(net.dense(x, 32))
    text = after(net.text(x, net.total(net.input(50))), "fit-to-device")
    data, run = view.explain(ViewRequest(text)).data, simulate(text, values=False)
    group = data["groups"][0]
    assert (group["name"], len(group["lines"]), group["cores"], len(group["runners_up"])) == (
        "matmul1",
        2,
        64,
        4,
    )
    planned = sum(each["dram_bytes"] * len(each["lines"]) for each in data["groups"])
    assert planned == sum(op.dram_bytes for op in run.ops if op.is_spread)
    assert "each of its loops is a reduction" in [each["reason"] for each in data["unspread"]]
    assert "matmul1 ×2" in [node.title for node in view.draw(ViewRequest(text)).nodes]


def test_before_fitting_the_view_says_what_to_do():
    net = Network()
    assert "Fit to device" in view.draw(ViewRequest(net.text(net.tanh(net.input(4))))).empty


def test_each_offered_tiling_tiles_that_op_alone():
    net = Network()
    text = net.text(net.matmul(net.matmul(net.input(16, 6), net.input(6, 12)), net.input(12, 4)))
    assert "over 64 cores" in offered(text)[0].label
    for each in offered(text):
        tiled = after(text, each.action.spelling)
        assert depths(tiled, "linalg.matmul") == [1, 0]
        assert_same_results(text, tiled, tolerance=1e-5)


def test_on_a_core_the_first_offer_fits_l1():
    net = Network()
    text = net.text(net.matmul(net.input(512, 4096), net.input(4096, 512)))
    spread = after(text, "tile-linalg{sizes=256,256,0 loop=forall}")
    staging = "one-shot-bufferize{bufferize-function-boundaries},promote-to-l1"
    assert simulate(after(spread, staging), values=False).fault.kind == "out of L1"
    assert (
        simulate(after(spread, f"{offered(spread)[0].action.spelling},{staging}"), values=False).fault is None
    )


def test_the_inspector_keeps_the_capitals_of_a_cause():
    text = f'"test.op"() {{{UNSPREAD} = "no tiles that were tried fit L1"}} : () -> ()'
    (section,) = sections(ViewRequest(text), 0)
    assert section.rows[0].notes == ("No tiles that were tried fit L1.",)
