import pytest

from irlens.app.pipeline import Pipeline
from irlens.passes.pipeline import parse_pipeline


def spelled(pipeline):
    return " ".join(str(entry.spec) if entry.enabled else f"({entry.spec})" for entry in pipeline.entries)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("a,c", "a (b) c"), ("a{x=1},c,d", "a{x=1} (b) c d"), ("a,b,c", "a b c"), ("z,c", "z c"), ("", "")],
)
def test_a_pass_that_is_off_survives_retyping(typed, expected):
    assert spelled(Pipeline().retyped("a,b,c").toggled(1).retyped(typed)) == expected


def test_moving_keeps_nesting():
    assert Pipeline().retyped("a,func.func(b,c)").moved(0, 1).text == "func.func(b),a,func.func(c)"


def test_a_plan_is_made_anew_unless_one_of_its_own_passes_is_edited():
    outer = Pipeline().retyped("a,fit").expanded(1, [parse_pipeline("group,tile,free")], is_plan=True)
    pipeline = outer.expanded(2, [parse_pipeline("t1,t2")], is_plan=True)
    assert (spelled(pipeline), spelled(pipeline.unplanned)) == ("a group t1 t2 free", "a fit")
    assert pipeline.toggled(0).text == "fit"
    assert spelled(pipeline.toggled(1).unplanned) == "a (group) tile free"
    assert pipeline.toggled(3).text == "a,group,t1,free"
    assert pipeline.moved(0, 2).text == "group,t1,a,t2,free"
