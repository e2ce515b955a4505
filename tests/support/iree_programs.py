"""IREE modules with devices: written out, generated from a seed, or captured from iree-compile."""

import random
import subprocess
from functools import cache

from irlens.core.records.start_up import PhysicalDevice
from support.tools import tool

PASS = "iree-hal-materialize-resource-caches"
FORMATS = ("fa", "fb", "fc")
DEVICE, EXECUTABLE = "!hal.device", "!hal.executable"


def lookup(result, device, executable="a"):
    operands = f"device({device} : {DEVICE}) executable(@{executable})"
    return f"{result} = hal.executable.lookup {operands} : {EXECUTABLE}"


def load(name):
    return f"%{name} = util.global.load @{name} : {DEVICE}"


def ordinal(number):
    return f"#hal.device.ordinal<{number}> : {DEVICE}"


def fallback(name):
    return f"#hal.device.fallback<@{name}> : {DEVICE}"


def select(*choices):
    return f"#hal.device.select<[{', '.join(choices)}]> : {DEVICE}"


def target(format):
    return f'#hal.executable.target<"vmvx", "{format}">'


def module(devices, body, rest="", arguments=""):
    """One executable, @a, on line 1; then a line for each device; then @main, whose body starts a line."""
    lines = [f"hal.executable private @a {{ hal.executable.variant public @v target({target('fa')}) {{ }} }}"]
    lines += [f"util.global private @{name} = {value}" for name, value in devices.items()]
    return "\n".join([*lines, f"util.func public @main({arguments}) {{", *body, "util.return }", rest])


def _variant(rng, name, may_have_constants):
    parts = []
    if rng.random() < 0.5:
        parts.append(f"""hal.executable.condition(%d: {DEVICE}) -> i1 {{
          %ok, %v = hal.device.query<%d : {DEVICE}> key("has" :: "{rng.choice("xy")}") : i1, i1
          cf.cond_br %ok, ^known, ^unknown
        ^known:
          hal.return %v : i1
        ^unknown:
          hal.return %ok : i1
        }}""")
    if may_have_constants and rng.random() < 0.7:
        parts.append(f"""hal.executable.constant.block() -> (i32, i32) as ("p", "q") {{
          %c = arith.constant {rng.randrange(99)} : i32
          hal.return %c, %c : i32, i32
        }}
        hal.executable.constant.block(%d: {DEVICE}) -> i32 as "r" {{
          %ok, %v = hal.device.query<%d : {DEVICE}> key("size" :: "lanes") : i1, i32 = 7 : i32
          hal.return %v : i32
        }}""")
    body = "\n".join(parts)
    return f"hal.executable.variant public @{name} target({target(rng.choice(FORMATS))}) {{\n{body}\n}}"


def _use(rng, n, device, executable):
    """Lines for @main and for the module, which bring the device to a lookup by some route."""
    start, d = f"%s{n} = util.global.load @{device} : {DEVICE}", f"%d{n}"
    route = rng.choice(["direct", "argument", "result", "if", "for", "select"])
    outside = ""
    if route == "argument":
        outside = (
            f"util.func private @f{n}(%d: {DEVICE}) -> {EXECUTABLE} {{\n{lookup('%e', '%d', executable)}\n"
        )
        call = f"%e{n} = util.call @f{n}(%s{n}) : ({DEVICE}) -> {EXECUTABLE}"
        return [start, call], f"{outside}util.return %e : {EXECUTABLE}\n}}"
    if route == "result":
        outside = f"util.func private @f{n}() -> {DEVICE} {{\n{start}\nutil.return %s{n} : {DEVICE}\n}}"
    yielding = f"{{ scf.yield %s{n} : {DEVICE} }}"
    step = {
        "direct": f"{d} = util.global.load immutable @{device} : {DEVICE}",
        "result": f"{d} = util.call @f{n}() : () -> {DEVICE}",
        "if": f"{d} = scf.if %true -> {DEVICE} {yielding} else {yielding}",
        "for": f"{d} = scf.for %i = %c1 to %c3 step %c1 iter_args(%x = %s{n}) -> {DEVICE} {yielding}",
        "select": f"{d} = arith.select %true, %s{n}, %s{n} : {DEVICE}",
    }[route]
    return [start, step, lookup(f"%e{n}", d, executable)], outside


def random_module(seed):
    """@main returns each executable that it looks up."""
    rng, lines = random.Random(seed), []
    executables = [f"exe{n}" for n in range(rng.randint(1, 4))]
    for name in executables:
        count = rng.randint(1, 3)
        with_constants = rng.randrange(count)  # IREE fails where two variants have some
        variants = "\n".join(_variant(rng, f"v{n}", n == with_constants) for n in range(count))
        lines.append(f"hal.executable private {rng.choice(['', 'lazy'])} @{name} {{\n{variants}\n}}")
    devices = []
    for n in range(rng.randint(1, 5)):
        wanted = f'"{rng.choice(["local", "vulkan"])}", {{ordinal = {rng.randrange(2)} : index}}'
        by_target = f"#hal.device.target<{wanted}, [{target(rng.choice(FORMATS))}]> : {DEVICE}"
        choices = [rng.choice([ordinal(rng.randrange(3)), by_target])]
        choices += map(fallback, rng.sample(devices, rng.randint(0, min(2, n))))
        value = select(*choices) if len(choices) > 1 and rng.random() < 0.8 else choices[-1]
        devices.append(f"{rng.choice(['', '__'])}dev{n}")
        lines.append(f"util.global private @{devices[-1]} = {value}")
    count, body = rng.randint(1, 6), []
    for n in range(count):
        inside, outside = _use(rng, n, rng.choice(devices), rng.choice(executables))
        body += inside
        lines.append(outside)
    types, results = ", ".join([EXECUTABLE] * count), ", ".join(f"%e{n}" for n in range(count))
    lines += [f"util.func public @main() -> ({types}) {{", "%true = arith.constant true"]
    lines += ["%c1 = arith.constant 1 : index", "%c3 = arith.constant 3 : index"]
    return "\n".join([*lines, *body, f"util.return {results} : {types}", "}\n"])


def random_platform(seed):
    rng = random.Random(seed)
    return tuple(
        PhysicalDevice(
            number,
            rng.choice(["local-task", "local-sync", "vulkan"]),
            tuple(rng.sample(FORMATS, rng.choice([2, 3, 3, 3]))),
            (("has::x", rng.random() < 0.8), ("has::y", True), ("size::lanes", 64))[: rng.randint(1, 3)],
        )
        for number in range(rng.randint(2, 6))
    )


_TENSOR = "tensor<4xf32>"
_VMVX = '[#hal.executable.target<"vmvx", "vmvx-bytecode-fb">]'
_ONE_DEVICE = f"""func.func @main(%a: {_TENSOR}, %b: tensor<8xf32>) -> ({_TENSOR}, tensor<8xf32>) {{
  %0 = arith.mulf %a, %a : {_TENSOR}
  %1 = arith.addf %b, %b : tensor<8xf32>
  return %0, %1 : {_TENSOR}, tensor<8xf32>
}}"""


def _two_devices(*fallbacks):
    first, second = (
        f'#hal.device.target<"local", {{ordinal = {n} : index}}, {_VMVX}> : {DEVICE}' for n in (0, 1)
    )
    placed = f"{_TENSOR} {{iree.abi.affinity = #hal.device.affinity<@first>}}"
    return f"""util.global private @first = {first}
util.global private @second = {select(second, *fallbacks) if fallbacks else second}
util.func public @main(%a: {placed}) -> ({placed}) {{
  %weights = arith.constant dense<[1.0, 2.0, 3.0, 5.0]> : {_TENSOR}
  %0 = arith.mulf %a, %weights : {_TENSOR}
  %1 = flow.tensor.transfer %0 : {_TENSOR} to #hal.device.affinity<@second>
  %2 = arith.addf %1, %1 : {_TENSOR}
  %3 = flow.tensor.transfer %2 : {_TENSOR} to #hal.device.affinity<@first>
  util.return %3 : {_TENSOR}
}}"""


_LOCAL, _BACKENDS = "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends="
_ANY_CPU = "--iree-llvmcpu-target-cpu=generic"
_UNLINKED = "--iree-hal-link-executables=false"  # linking would part the variants of two backends
COMPILES = {
    "one device": (_ONE_DEVICE, _LOCAL, f"{_BACKENDS}vmvx"),
    "two variants": (_ONE_DEVICE, _LOCAL, f"{_BACKENDS}llvm-cpu", f"{_BACKENDS}vmvx", _ANY_CPU, _UNLINKED),
    "unlinked": (_ONE_DEVICE, _LOCAL, f"{_BACKENDS}vmvx", _UNLINKED),
    "vulkan": (_ONE_DEVICE, "--iree-hal-target-device=vulkan"),
    "two devices": (_two_devices(),),
    "fallback": (_two_devices(fallback("first")),),
}


@cache
def captured(name):
    """What the pass is given in a compile, and the module at the end of the HAL pipeline."""
    text, *flags = COMPILES[name]
    command = [tool("iree-compile"), "-", "--compile-to=hal", f"--mlir-print-ir-before={PASS}", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300, check=True)
    return done.stderr[done.stderr.index("// -----// IR Dump") :].partition("\n")[2], done.stdout
