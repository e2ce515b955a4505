import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.semantics.index_values import constant_value, upper_bound


@pytest.mark.parametrize(
    ("name", "exact", "most"), [("minsi", None, -1), ("minui", 8, 8), ("maxui", None, -1), ("remui", None, 7)]
)
def test_a_negative_index_is_large_to_an_unsigned_op(name, exact, most):
    program = load(f"""func.func @f() {{
      %c8 = arith.constant 8 : index
      affine.for %i = -4 to 0 {{
        %r = arith.{name} %i, %c8 : index
      }}
      return
    }}""")
    (result,) = (op.results[0] for op in program.module.walk() if op.name == f"arith.{name}")
    assert (constant_value(result), upper_bound(result)) == (exact, most)
