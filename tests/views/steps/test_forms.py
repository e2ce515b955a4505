import pytest

from irlens.core.records.steps import OptionInfo, PassInfo
from irlens.passes.pipeline import parse_pipeline
from irlens.views.steps.option_form import OptionForm
from irlens.views.steps.pipeline_field import completions

TILE = PassInfo(
    "tile",
    "",
    (
        OptionInfo("sizes", "list", required=True),
        OptionInfo("loop", "choice", "for", ("for", "forall")),
        OptionInfo("peel", "flag", "true"),
    ),
    "irlens",
)
PASSES = [PassInfo("untile", "", (), "xDSL"), TILE]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("cse,til", ("til", ["tile", "untile"])),
        ("cse,tile", ("tile", [])),
        ("tile{sizes=1,2 lo", ("lo", ["loop="])),
        ("tile{loop=", ("", ["for", "forall"])),
        ("tile{peel},", ("", [])),
    ],
)
def test_completion(typed, expected):
    assert completions(typed, PASSES) == expected


def test_a_form_spells_only_what_differs_from_the_defaults(qtbot):
    qtbot.addWidget(form := OptionForm(TILE))
    assert form.missing == ["sizes"]
    form.fields["sizes"].setText("32, 32 0")
    form.fields["peel"].setChecked(False)
    assert str(form.spec()) == "tile{sizes=32,32,0 peel=false}"


def test_editing_keeps_nesting_and_unknown_options(qtbot):
    (given,) = parse_pipeline("func.func(tile{secret=1 sizes=4 loop=forall})")
    qtbot.addWidget(form := OptionForm(TILE, given))
    assert form.spec() == given
