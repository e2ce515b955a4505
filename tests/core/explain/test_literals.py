import pytest

from irlens.core.diagrams.op_wording import literal_of
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.values import values_of


@pytest.mark.parametrize(
    ("op", "literal"),
    [
        ("arith.constant -7 : i32", "-7"),
        ('"arith.constant"() <{value = 2.500000e+00 : f32}> : () -> f32', "2.5"),
        ("arith.constant dense<1> : vector<4xi8>", "1"),
        ("ub.poison : f32", "poison"),
        ("llvm.mlir.constant(3 : i64) : i64", "3"),
        ("my.constant : tensor<4xf32>", None),
    ],
)
def test_the_digits_of_a_type_are_not_a_value(op, literal):
    outline = outline_of(f"%0 = {op}")
    assert literal_of(outline, values_of(outline).results[0][0]) == literal
