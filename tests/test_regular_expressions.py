import re

from support.tools import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+|(?<!\{)\{[A-Za-z_]\w*\}[*+?]\+")


def test_no_pattern_has_a_possessive_group():
    """Before Python 3.11.5 one keeps what a failed turn took. `(?>(?:…)*)` and `(?>…|)` mean the same."""
    found = [
        f"{path.relative_to(ROOT)}:{number}"
        for folder in ("app", "core", "passes", "views")
        for path in (ROOT / folder).rglob("*.py")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if POSSESSIVE_GROUP.search(line)
    ]
    assert not found
