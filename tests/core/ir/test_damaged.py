"""What fuzzing the readers has found."""

import re

import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.reading.changes.matching import match_ops
from irlens.core.records.source import InputError


@pytest.mark.parametrize("groups", ["[[4294967296, 1], [2]]", "[[0, 1, 2]]", "[[1, 0], [2]]"])
def test_a_wrong_reassociation_is_refused(groups):
    text = f"""func.func @f(%t: tensor<2x3x4xf32>) {{
      %0 = tensor.collapse_shape %t {groups} : tensor<2x3x4xf32> into tensor<6x4xf32>
      return
    }}"""
    with pytest.raises(InputError, match=r"2:12: .* has to put its 3 dimensions, in order, into 2 groups"):
        load(text)


@pytest.mark.parametrize("size", ["9" * 5000, "²4"], ids=["long", "superscript"])
def test_a_number_that_python_refuses_is_not_reported_in_its_words(size):
    with pytest.raises(InputError) as raised:
        load(f'%0 = "a.b"() : () -> tensor<2x{size}xf32>')
    assert raised.value.diagnostic.line == 1
    assert not re.search(r"int\(|sys\.", str(raised.value))


def test_a_wrapped_op_is_matched():
    text = '%0 = a.b wraps "c.d"() : () -> i32\ne.f'
    assert match_ops(text, text.replace("e.f", "g.h")).successor(1).after == 1
