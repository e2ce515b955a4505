"""Where the simulator has to agree with LLVM in spite of NumPy, and what it has to notice."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from irlens.core.simulator.emitting.fused import fused_multiply_add
from irlens.core.simulator.run import simulate
from support.campaign import printed_by_llvm
from support.tools import conformance


def program(body, arguments=""):
    start = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"
    return f"func.func @main({arguments}) {{\n{start}\n{body}\nreturn\n}}"


def bits(value):
    return f"%bits = arith.bitcast {value} : f32 to i32\nvector.print %bits : i32"


def reduced(kind, elements):
    return f"""%v = arith.constant dense<{elements}> : vector<3xf32>
    %r = vector.reduction <{kind}>, %v : vector<3xf32> into f32\n{bits("%r")}"""


CASES = {
    "minimum of zeros": (reduced("minimumf", "[0.0, -0.0, 0.0]"), [-(2**31)]),
    "maximum of zeros": (reduced("maximumf", "[-0.0, 0.0, -0.0]"), [0]),
    "minimum of NaNs": (reduced("minnumf", "0x7FC00000"), [0x7FC00000]),
    "signalling constant": (f"%f = arith.constant 0x7F800123 : f32\n{bits('%f')}", [0x7F800123]),
    "signalling NaN through memory": (
        f"""%i = arith.constant 0x7F800005 : i32
        %f = arith.bitcast %i : i32 to f32
        %m = memref.alloca() : memref<2xf32>
        memref.store %f, %m[%c1] : memref<2xf32>
        %l = memref.load %m[%c1] : memref<2xf32>\n{bits("%l")}""",
        [0x7F800005],
    ),
    "masked gather": (
        """%t = arith.constant dense<[5, 6]> : tensor<2xi32>
        %at = arith.constant dense<[1, 9]> : vector<2xindex>
        %all = arith.constant dense<true> : vector<2xi1>
        %rest = arith.constant dense<0> : vector<2xi32>
        %on = vector.constant_mask [1] : vector<2xi1>
        %g = vector.mask %on {
          vector.gather %t[%c0] [%at], %all, %rest
            : tensor<2xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
        } : vector<2xi1> -> vector<2xi32>
        %s = vector.reduction <add>, %g : vector<2xi32> into i32
        vector.print %s : i32""",
        [6],
    ),
    "unsigned variable": (
        """%from = arith.constant 120 : i8
        %to = arith.constant 200 : i8
        %step = arith.constant 30 : i8
        scf.for unsigned %i = %from to %to step %step : i8 { vector.print %i : i8 }""",
        [120, -106, -76],
    ),
    "reduction that reads its total": (
        """%m = memref.alloca() : memref<i32>
        %three = memref.alloca() : memref<3xi32>
        %one = arith.constant 1 : i32
        memref.store %one, %m[] : memref<i32>
        linalg.generic {iterator_types = ["reduction"],
            indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>]}
            ins(%three, %m : memref<3xi32>, memref<i32>) outs(%m : memref<i32>) {
        ^bb0(%unused: i32, %x: i32, %total: i32):
          %s = arith.addi %x, %total : i32
          linalg.yield %s : i32
        }
        %l = memref.load %m[] : memref<i32>
        vector.print %l : i32""",
        [8],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_prints_what_llvm_does(name):
    run = simulate(program(CASES[name][0]))
    assert ([int(each.value) for each in run.printed], run.fault) == (CASES[name][1], None)


def test_those_are_the_answers_of_llvm():
    with conformance():
        found = printed_by_llvm([program(body) for body, _ in CASES.values()])
        assert found == [expected for _, expected in CASES.values()]


@pytest.mark.parametrize(("dtype", "reach"), [(np.float64, 30), (np.float64, 520), (np.float32, 20)])
def test_a_fused_multiply_add_rounds_once(dtype, reach):
    chance = np.random.default_rng(reach)
    a, b, c = np.ldexp(
        chance.normal(size=(3, 400)), chance.integers(-reach, min(reach, 500), (3, 400))
    ).astype(dtype)
    c[::2] = -(a * b)[::2]
    with np.errstate(all="ignore"):
        found = fused_multiply_add(a, b, c)
    for *operands, result in zip(a, b, c, found, strict=True):
        x, y, z = (Fraction(float(each)) for each in operands)
        near = np.nextafter(result, dtype(-math.inf)), result, np.nextafter(result, dtype(math.inf))
        errors = [abs(Fraction(float(each)) - (x * y + z)) for each in near]
        assert errors[1] == min(errors)


@pytest.mark.parametrize("element", ["i8", "i32"])
@pytest.mark.parametrize("pipeline", ["", "tile-linalg{sizes=4,4}", "one-shot-bufferize"])
@pytest.mark.parametrize("start", ["%empty", "%zeros"])
def test_an_integer_accumulator_has_to_be_written(irlens, tmp_path, element, pipeline, start):
    row = f"tensor<8x{element}>"
    (
        path := tmp_path / "a.mlir"
    ).write_text(f"""func.func @main(%a: tensor<8x8x{element}>, %x: {row}) -> {row} {{
      %empty = tensor.empty() : {row}
      %zeros = arith.constant dense<0> : {row}
      %r = linalg.matvec ins(%a, %x : tensor<8x8x{element}>, {row}) outs({start} : {row}) -> {row}
      return %r : {row}
    }}""")
    assert ("never written" in irlens("run", path, "-p", pipeline).err) == (start == "%empty")


def test_what_the_runner_s_library_prints_is_saved(irlens, tmp_path):
    (path := tmp_path / "a.mlir").write_text("""
    func.func private @printMemrefI32(memref<*xi32>)
    func.func private @printU64(i64)
    func.func private @printNewline()
    func.func @main(%m: memref<2xi32>) {
      %any = memref.cast %m : memref<2xi32> to memref<*xi32>
      affine.for %i = 0 to 2 {
        %n = arith.index_cast %i : index to i32
        linalg.fill ins(%n : i32) outs(%m : memref<2xi32>)
        func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
      }
      %last = arith.constant -1 : i64
      func.call @printU64(%last) : (i64) -> ()
      func.call @printNewline() : () -> ()
      return
    }""")
    done = irlens("run", path, "--json", "--output", tmp_path / "out.npz")
    assert [each["shape"] for each in json.loads(done.out)["printed"]] == [[2], [2], []]
    with np.load(tmp_path / "out.npz") as saved:
        assert [saved[f"printed{n}"].tolist() for n in range(3)] == [[0, 0], [1, 1], 2**64 - 1]


def test_a_run_without_values_checks_the_ends_of_a_vector():
    text = program("%v = vector.load %m[%c1] : memref<4xf32>, vector<4xf32>", "%m: memref<4xf32>")
    assert simulate(text, values=False).fault.kind == "out of bounds"
    assert simulate(text.replace("%m[%c1]", "%m[%c0]"), values=False).fault is None


def test_an_unknown_op_on_placed_tensors_keeps_a_run_from_fitting(irlens, tmp_path):
    text = program('%r = "my.op"() : () -> tensor<32x32xf32, #my.layout<l1>>')
    (path := tmp_path / "a.mlir").write_text(text)
    assert "Whether it fits in L1 is not known" in irlens("run", path, "--no-values").out


def test_a_buffer_that_a_call_sees_is_not_said_to_leak(irlens, tmp_path):
    text = program("%m = memref.alloc() : memref<4xf32>\nfunc.call @use(%m) : (memref<4xf32>) -> ()")
    (path := tmp_path / "a.mlir").write_text(f"{text}\nfunc.func private @use(memref<4xf32>)")
    assert "not known whether freed" in irlens("explain", "buffers", path).out


def test_a_body_with_an_assertion_runs_at_once_and_still_stops_at_it(monkeypatch):
    text = """func.func @main(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant 0.0 : f32
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : tensor<4x8xf32>) outs(%a : tensor<4x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %ok = arith.cmpf one, %x, %zero : f32
    cf.assert %ok, "zero"
    %y = arith.addf %x, %out : f32
    linalg.yield %y : f32
  } -> tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}"""
    given = np.arange(32, dtype=np.float32).reshape(4, 8)
    fault = simulate(text, inputs=[given - 13]).fault
    assert (fault.kind, fault.diagnostic.line) == ("assertion", 7)
    monkeypatch.setattr("irlens.core.simulator.structured.emit.product", None)  # no loop over the points
    assert np.array_equal(simulate(text, inputs=[given + 1]).results[0].value, 2 * given + 2)
