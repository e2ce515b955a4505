from irlens.core.explain.markdown import blame_markdown, diff_markdown, finding_markdown
from irlens.core.records.costs import Blame
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import Site

TEXT = '%a = "x.one"() : () -> i1\n  "x.two"(%a) {note = "```"} : (i1) -> ()\n'


def test_a_diff_is_fenced_by_more_backticks_than_it_holds():
    lines = diff_markdown(TEXT, TEXT.replace("one", "uno"), "my_pass").splitlines()
    assert lines[:3] == [r"**my\_pass**", "", "````diff"]
    assert '+%a = "x.uno"() : () -> i1' in lines
    assert lines[-1] == "````"
    assert "No change" in diff_markdown(TEXT, TEXT.replace("%a", "%b"))


def test_a_finding_quotes_its_lines_and_keeps_text_as_text():
    finding = Finding(
        "conflict", Role.BAD, "`tensor<i1>` or tensor<i1> in @main", (Mark(Site(0, 1), "write"),)
    )
    assert finding_markdown(finding, TEXT, "in.mlir").splitlines() == [
        r"**conflict**: `tensor<i1>` or tensor\<i1\> in \@main",
        "",
        "```mlir",
        "// in.mlir:1: write",
        '%a = "x.one"() : () -> i1',
        "```",
    ]


def test_blame_is_a_list():
    assert blame_markdown(Blame("ops", 1, "By `a`.", remarks=("And b.",))) == "- By `a`.\n- And b.\n"
