"""Each scalar op, in a loop and in a linalg body, gives mlir-runner's bits."""

import math

import numpy as np
import pytest

from irlens.core.dialects.math.execute import erf
from irlens.core.simulator.run import simulate
from support.runner import assert_same_as_mlir, dtype_of

INTEGER_OPS = "addi subi muli andi ori xori minsi maxsi minui maxui"
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi"


def both_ways(element, expressions):
    """Applies each expression of `%x` and `%y` to all pairs: by scalar loads, and by a generic."""
    count, row = len(expressions), f"memref<?x{element}>"
    outs = [[f"%{way}{place}" for place in range(count)] for way in "sg"]
    body = "\n".join(
        each.replace("%r", f"%r{place}").replace("%t", f"%t{place}_")
        for place, each in enumerate(expressions)
    )
    stores = "\n".join(f"memref.store %r{place}, %s{place}[%i] : {row}" for place in range(count))
    return f"""
func.func @main({", ".join(f"{name}: {row}" for name in ["%a", "%b", *outs[0], *outs[1]])}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : {row}
  scf.for %i = %c0 to %n step %c1 {{
    %x = memref.load %a[%i] : {row}
    %y = memref.load %b[%i] : {row}
    {body}
    {stores}
  }}
  linalg.generic {{indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (count + 2))}],
      iterator_types = ["parallel"]}}
      ins(%a, %b : {row}, {row}) outs({", ".join(outs[1])} : {", ".join([row] * count)}) {{
  ^bb0(%x: {element}, %y: {element}, {", ".join(f"%o{place}: {element}" for place in range(count))}):
    {body}
    linalg.yield {", ".join(f"%r{place}" for place in range(count))} : {", ".join([element] * count)}
  }}
  return
}}"""


def check(element, expressions, lefts, rights, rtol=0.0):
    pairs = [
        each.ravel()
        for each in np.meshgrid(*(np.array(v).astype(dtype_of(element)) for v in (lefts, rights)))
    ]
    inputs = [*pairs, *[np.zeros_like(pairs[0])] * (2 * len(expressions))]
    assert_same_as_mlir(both_ways(element, expressions), inputs=inputs, rtol=rtol)


@pytest.mark.parametrize("bits", [1, 5, 8, 24, 32, 64])
def test_integers_wrap_at_any_width(bits):
    type_, half = f"i{bits}", 1 << (bits - 1)
    edges = [0, 1] if bits == 1 else [-half, -half + 1, -7, -1, 0, 1, 3, half - 1]
    expressions = [f"%r = arith.{name} %x, %y : {type_}" for name in INTEGER_OPS.split()]
    expressions += [
        f"%t = arith.cmpi {name}, %x, %y : {type_}\n%r = arith.select %t, %x, %y : {type_}"
        for name in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
    ]
    expressions += [f"%t, %r = arith.mul{sign}i_extended %x, %y : {type_}" for sign in "su"]
    expressions += [
        f"%t0 = arith.ext{sign}i %x : {type_} to i128\n%t1 = arith.muli %t0, %t0 : i128\n"
        f"%t2 = arith.constant 3 : i128\n%t3 = arith.shrui %t1, %t2 : i128\n"
        f"%r = arith.trunci %t3 : i128 to {type_}"
        for sign in "su"
    ]
    if bits > 1:
        expressions += [f"%r = math.{name} %x : {type_}" for name in ("absi", "ctlz", "cttz", "ctpop")]
    check(type_, expressions, edges, edges)
    if bits > 1:
        check(
            type_,
            [f"%r = arith.{name} %x, %y : {type_}" for name in DIVISIONS.split()],
            edges[1:],
            [-7, -2, 1, 3],
        )
        shifts = [f"%r = arith.{name} %x, %y : {type_}" for name in ("shli", "shrsi", "shrui")]
        check(type_, shifts, edges, [0, 1, bits - 1])


@pytest.mark.parametrize("element", ["f64", "f32", "f16", "bf16"])
def test_floats_round_as_their_type_says(element):
    edges = [-np.inf, -1000.7, -0.0, 0.0, 0.1, 1 / 3, 2.5, 60000.0, np.nan]
    names = ["addf", "subf", "mulf", "divf", "maximumf", "minimumf", "maxnumf", "minnumf"]
    expressions = [f"%r = arith.{name} %x, %y : {element}" for name in names]
    expressions += [
        f"%t = arith.cmpf {name}, %x, %y : {element}\n%r = arith.uitofp %t : i1 to {element}"
        for name in ["oeq", "ogt", "ole", "one", "ord", "ueq", "uge", "ult", "une", "uno"]
    ]
    check(element, expressions, edges, edges)


def test_math_functions_and_casts():
    unary = (
        "absf exp expm1 exp2 sin cos tanh erf floor ceil round roundeven trunc sqrt rsqrt log log1p cbrt atan"
    )
    expressions = [f"%r = math.{name} %x : f32" for name in unary.split()]
    expressions += [
        f"%r = {name} %x, %y : f32" for name in ("math.powf", "math.atan2", "math.copysign", "arith.remf")
    ]
    expressions += [
        "%r = math.fma %x, %y, %x : f32",
        "%t = arith.fptosi %x : f32 to i8\n%r = arith.uitofp %t : i8 to f32",
        "%t = arith.truncf %x : f32 to bf16\n%r = arith.extf %t : bf16 to f32",
        "%t = arith.bitcast %x : f32 to i32\n%r = arith.sitofp %t : i32 to f32",
    ]
    check("f32", expressions, [-2.5, -0.49999997, 0.0, 0.5, 1.5, 7.3], [-3.0, 0.7], rtol=1e-6)


def test_erf_has_full_precision():
    points = np.linspace(-7, 7, 4001)
    np.testing.assert_allclose(erf(points), [math.erf(each) for each in points], rtol=1e-14)


def test_a_wide_integer_wraps():
    text = """func.func @main(%x: i128) -> i128 {
      %0 = arith.muli %x, %x : i128
      %1 = arith.divui %0, %x : i128
      return %1 : i128
    }"""
    x = 3**70
    assert simulate(text, inputs=[np.array(x, object)]).results[0].value.item() == x * x % 2**128 // x
