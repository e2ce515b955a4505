import pytest

from irlens.app.document.pipeline import Pipeline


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
