import pytest

from irlens.core.records.diagram import Role
from irlens.views.theme import THEMES


def contrast(first, second):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF()[:3])
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_can_be_read_on_its_ground(theme):
    swatches = [theme.role(role) for role in Role]
    pairs = [(ink, swatch.fill) for swatch in swatches for ink in (theme.text, theme.muted, swatch.ink)]
    pairs += [(ink, theme.surface) for ink in theme.syntax.values()] + [(theme.on_accent, theme.accent)]
    assert [(a.name(), b.name()) for a, b in pairs if contrast(a, b) < 4.5] == []


def test_no_role_is_told_by_colour_alone():
    assert len({THEMES["light"].role(role).glyph for role in Role}) == len(Role)
