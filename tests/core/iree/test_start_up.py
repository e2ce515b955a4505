import json

import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.iree.default_platform import default_platform, default_platform_text
from irlens.core.iree.inventory import Inventory
from irlens.core.iree.platform import parse_platform
from irlens.core.iree.vendor import simulate_start_up
from irlens.core.records.examples import example
from irlens.core.records.source import InputError
from irlens.core.records.start_up import PhysicalDevice
from irlens.core.simulator.run import simulate
from support import iree_programs as programs
from support.iree_programs import PASS
from support.pipelines import after
from support.tools import case, iree_opt

CPU = PhysicalDevice(0, "local-task", ("embedded-elf-x86_64",))
GPU = PhysicalDevice(1, "vulkan", ("vulkan-spirv-fb",), (("hal.dispatch::f16", True),))


@pytest.fixture(scope="module")
def cached():
    return after(example("executable-caches").text, PASS)


def found(start_up):
    return {name: device.number for name, device in start_up.devices.items()}


def created(start_up):
    return [(x.executable, x.variant, x.device.number, x.constants) for x in start_up.creations]


def test_an_absent_device_shares_what_its_fallback_created(cached):
    start_up = simulate(cached, platform=(CPU,)).start_up
    assert created(start_up) == [("tokenize", "any_x86", 0, ()), ("attention", "any_x86", 0, ())]
    holders = start_up.holders(start_up.creations[1])
    assert holders == ["__host_executable_1_attention", "__gpu_executable_0_attention"]


def test_a_present_device_creates_its_own(cached):
    start_up = simulate(cached, platform=(CPU, GPU)).start_up
    assert created(start_up)[1:] == [("attention", "any_x86", 0, ()), ("attention", "gpu_f16", 1, (32,))]


def test_a_thousand_calls_create_nothing_more(cached):
    assert "to %c1000" in cached
    run = simulate(cached, platform=(CPU, GPU))
    assert run.results[1].handle == "@attention::@gpu_f16 on device 1 (vulkan)"
    assert (len(run.start_up.creations), run.start_up.created_later) == (3, 0)


def test_creations_after_start_up_are_counted(cached):
    create = "hal.executable.create device(%device : !hal.device) target(@attention::@gpu_f16)"
    uncached = cached.replace("util.global.load @__gpu_executable_0_attention", create)
    assert simulate(uncached, platform=(CPU, GPU)).start_up.created_later == 1000


def test_with_no_fitting_variant_the_program_gives_its_own_message(cached):
    run = simulate(cached, platform=(CPU, PhysicalDevice(1, "vulkan", GPU.formats)))
    assert run.start_up.failure == (
        "HAL device `gpu` does not support any variant of executable `attention`; "
        "available formats: [vulkan-spirv-fb, embedded-elf-x86_64, embedded-elf-x86_64]"
    )
    assert "status 14" in run.fault.message
    assert run.start_up.failure in cached.splitlines()[run.fault.site.line - 1]
    assert not run.results


@pytest.mark.parametrize("seed", range(8))
def test_devices_are_found_as_by_the_initializers_that_iree_writes(seed):
    text = programs.random_module(seed)
    ours = load(after(text, PASS))
    theirs = load(iree_opt(text, f"--{PASS}", "--iree-hal-initialize-devices", "--convert-scf-to-cf"))
    for platform in (None, *map(programs.random_platform, range(seed, seed + 60, 12))):
        one, other = (simulate_start_up(program, platform)[0] for program in (ours, theirs))
        assert not one.skipped + other.skipped
        assert (found(one), created(one)) == (found(other), created(other))
        assert one.failure.partition(":")[0] == other.failure.partition(":")[0]


def test_the_pass_changes_no_result():
    compared = 0
    for seed in range(20):
        text, platform = programs.random_module(seed), programs.random_platform(seed)
        before, cached = (simulate(each, platform=platform) for each in (text, after(text, PASS)))
        if not cached.fault:  # the caches also load what a device needs only on behalf of another
            assert [each.handle for each in before.results] == [each.handle for each in cached.results]
            compared += 1
    assert compared >= 8


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("one device", 1),
        ("two variants", 2),
        ("unlinked", 2),
        ("vulkan", 2),
        ("two devices", 2),
        ("fallback", 2),
    ],
)
def test_compiled_modules_start_on_the_default_platform(name, count):
    given, last = programs.captured(name)
    for text in (after(given, PASS), last):
        start_up, fault = simulate_start_up(load(text))
        assert fault is None
        assert len(start_up.creations) == len(start_up.executables) == count


def test_a_compiled_function_runs_without_its_dispatches():
    run = simulate(programs.captured("one device")[1])
    assert run.fault is None
    assert [each.handle for each in run.results] == ["not simulated"] * 2
    assert [each.message for each in run.findings] == ["dispatches are not executed"]


def test_an_initializer_that_cannot_run_spoils_only_its_globals():
    text = """
    util.global private @bad : i32
    util.global private mutable @good = 4 : i32
    util.global private mutable @zero : i32
    util.initializer {
      %x = "my.op"() : () -> i32
      util.global.store %x, @bad : i32
      util.return
    }
    util.initializer {
      %x = util.global.load @good : i32
      %y = arith.muli %x, %x : i32
      util.global.store %y, @good : i32
      util.return
    }
    util.func @main() -> i32 {
      %x = util.global.load @good : i32
      %y = util.global.load @zero : i32
      %z = arith.addi %x, %y : i32
      util.return %z : i32
    }"""
    run = simulate(text)
    assert (run.results[0].value, run.findings[0].line) == (16, 6)
    assert (
        "@bad, whose initializer could not be run"
        in simulate(text.replace("load @zero", "load @bad")).fault.message
    )


def test_a_tensor_in_a_global_is_not_updated_in_place():
    text = """
    util.global private mutable @t : tensor<2xi32>
    util.func @main(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
      %c0 = arith.constant 0 : index
      %new = arith.constant -5 : i32
      %made = tensor.from_elements %x, %x : tensor<2xi32>
      util.global.store %made, @t : tensor<2xi32>
      %first = util.global.load @t : tensor<2xi32>
      %changed = tensor.insert %new into %first[%c0] : tensor<2xi32>
      %second = util.global.load @t : tensor<2xi32>
      util.return %changed, %second : tensor<2xi32>, tensor<2xi32>
    }"""
    assert [each.value.tolist() for each in simulate(text, inputs=[3]).results] == [[-5, 3], [3, 3]]


def test_the_default_platform_reads_back_from_its_text():
    inventory = Inventory(load(example("executable-caches").text))
    cpu, gpu = parse_platform(default_platform_text(inventory))
    assert (cpu, gpu) == default_platform(inventory)
    assert (cpu.features, gpu) == ((("hal.cpu::avx512f", True),), GPU)


def test_the_default_platform_passes_tests_of_numbers():
    text = case("resource-caches/single.in.mlir").read_text()
    test = "i1, i32\n%c = arith.constant 64 : i32\n%big = arith.cmpi slt, %c, %value : i32\nhal.return %big"
    start_up, fault = simulate_start_up(
        load(after(text.replace("i1, i1\n        hal.return %value", test), PASS))
    )
    assert fault is None
    assert start_up.platform[0].features == (("some::feature", 65),)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("version = 2", 1, "this irlens reads version 1"),
        ("[[device]\n", 1, "not valid TOML"),
        ('[device]\nid = "a"', 1, "double brackets"),
        ("\n[[devices]]", 2, "did you mean 'device'"),
        ('[[device]]\nid = "a"\n[[device]]\nformats = []', 3, "needs an id"),
        ('[[device]]\nid = "a"\nformats = []\n[[device]]\nid = "b"\nformats = "x"', 6, "list of strings"),
        ('[[device]]\nid = "a"\nformat = []', 3, "did you mean 'formats'"),
        ('[[device]]\nid = "a"\npresent = "no"', 3, "true or false"),
        ('[[device]]\nid = "a"\n[device.features]\nf16 = true', 4, "category::key"),
        ('[[device]]\nid = "a"\n[device.features]\n"a::b" = 1.5', 4, "whole number"),
        ('[[device]]\nid = "a"\n[device.features]\n"hal.device.id::b" = true', 4, "id and formats"),
    ],
)
def test_a_bad_platform_is_refused_with_its_line(text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        parse_platform(text)
    assert caught.value.diagnostic.line == line


def test_run_takes_a_platform_file(irlens, tmp_path, cached):
    (tmp_path / "in.mlir").write_text(cached)
    (tmp_path / "p.toml").write_text(
        '[[device]]\nid = "vulkan"\npresent = false\n'
        '[[device]]\nid = "local-sync"\nformats = ["embedded-elf-x86_64"]'
    )
    done = irlens("run", tmp_path / "in.mlir", "--platform", tmp_path / "p.toml", "--json")
    assert json.loads(done.out)["start_up"]["devices"] == {"host": 0, "gpu": 0, "frontend": 0}
    (tmp_path / "p.toml").write_text("version = 1")
    done = irlens("run", tmp_path / "in.mlir", "--platform", tmp_path / "p.toml")
    assert done.status == 1
    assert "HAL device `host` not found" in done.err
