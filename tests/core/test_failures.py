import pytest

from irlens.core.ir.assembly.causes import cause_of
from irlens.core.ir.types import shape_of
from irlens.core.records.failures import call_with_operands, is_internal


def raised(work):
    with pytest.raises(Exception) as caught:
        work()
    return caught.value


def test_a_slip_in_our_code_is_not_blamed_on_the_input():
    error = raised(lambda: shape_of(None))
    assert is_internal(error)
    assert cause_of(error).startswith("internal error (AttributeError at types.py:")
    assert not is_internal(raised(lambda: len(None)))


def test_a_wrong_count_of_operands_is_the_ops_fault():
    assert isinstance(raised(lambda: call_with_operands(lambda a: a, 1, 2)), ValueError)
    assert isinstance(raised(lambda: call_with_operands(lambda a: a + "", 1)), TypeError)
