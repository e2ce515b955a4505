from irlens.core.reading.logs.log import log_from_text
from irlens.views.costs.axis import StepAxis
from support.logs import iree_log


def test_a_nested_compile_is_folded_and_each_step_can_still_be_found():
    steps = log_from_text(iree_log()).steps
    axis = StepAxis(steps)
    (nested,) = [each.steps for each in axis.phases if each.is_nested]
    assert len(nested) > 0.9 * len(steps)
    assert axis.place(nested.stop) - axis.place(nested.start) < 0.05
    middles = [(axis.place(step.index) + axis.place(step.index + 1)) / 2 for step in steps]
    assert list(map(axis.step_at, middles)) == [step.index for step in steps]
