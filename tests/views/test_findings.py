from irlens.core.explain.catalog import VIEWS
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import Site
from irlens.views.findings import FindingsPane
from irlens.views.view_tab import ViewTab


def test_going_on_reaches_every_finding_although_they_share_an_op(qtbot):
    qtbot.addWidget(pane := FindingsPane())
    sites = [Site(-1, 5), Site(2, 3), Site(4, 5)]
    pane.show_findings([Finding("kind", Role.BAD, "`<b>`", (Mark(site),)) for site in sites], "")
    visited = []
    pane.site_selected.connect(lambda site: (visited.append(site), pane.select(site.line - 1)))
    for _ in sites:
        pane.go(1)
    assert list(dict.fromkeys(visited)) == sites
    assert "<b>" in pane.list.text_of(0).toPlainText()


def test_a_views_default_becomes_a_setting_only_once_it_is_edited(qtbot):
    qtbot.addWidget(tab := ViewTab(VIEWS["devices"]))
    tab.show_defaults({"platform": "a = 1"})
    assert (tab.editors["platform"].toPlainText(), tab.settings) == ("a = 1", ())
    tab.editors["platform"].setPlainText("a = 2")
    tab.show_defaults({"platform": "a = 3"})
    assert tab.settings == (("platform", "a = 2"),)
