"""Colours and fonts, in light and dark. Widgets read `current()` when they paint."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication

from irlens.core.records.diagram import Role

# Hues from Okabe and Ito's colour-blind-safe set, with a glyph as each role's second signal.
_ROLES = {
    Role.PLAIN: ("#6e7a8a", "#8b97a8", ""),
    Role.COMPUTE: ("#0072b2", "#56b4e9", "●"),
    Role.VIEW: ("#00897b", "#3cc4b0", "◇"),
    Role.MEMORY: ("#b87400", "#e6a833", "■"),
    Role.BOUNDARY: ("#5b5fc7", "#9da2f5", "▸"),
    Role.OPAQUE: ("#7d746a", "#a8a095", "○"),
    Role.PARALLEL: ("#00875f", "#35c496", "⇉"),
    Role.SEQUENTIAL: ("#3f6fb5", "#7fa9ea", "↻"),
    Role.REDUCTION: ("#a8508a", "#dc8fbe", "Σ"),
    Role.LOSSY: ("#7d55b8", "#b79ae6", "≈"),
    Role.GOOD: ("#00875f", "#35c496", "✓"),
    Role.WARNING: ("#a87b00", "#e8c547", "▲"),
    Role.BAD: ("#c94400", "#ff8552", "✕"),
    Role.MUTED: ("#98a1ad", "#646e7c", "·"),
}
_MONOSPACED = ("JetBrains Mono", "SF Mono", "Menlo", "Cascadia Mono", "DejaVu Sans Mono", "Consolas")


def mix(first: QColor, second: QColor, share: float) -> QColor:
    """`first` with that share of `second`."""
    pairs = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    red, green, blue = (round(a + (b - a) * share) for a, b in pairs)
    return QColor(red, green, blue)


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@dataclass(frozen=True, slots=True)
class Swatch:
    """How one role looks."""

    stroke: QColor
    ink: QColor  # for text
    fill: QColor  # behind a node
    wash: QColor  # behind a box
    glyph: str


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    window: QColor  # bars and dock titles
    surface: QColor  # editors, lists and pictures
    raised: QColor  # hovered rows, headers, gutters
    border: QColor
    text: QColor
    muted: QColor
    faint: QColor  # disabled text, line numbers
    accent: QColor
    on_accent: QColor
    selection: QColor  # behind the selected op or row
    match: QColor  # behind a search hit
    added: QColor  # behind a diff's line
    added_word: QColor
    removed: QColor
    removed_word: QColor
    syntax: Mapping[str, QColor]  # by the kind of token

    @property
    def dark(self) -> bool:
        return self.name == "dark"

    def role(self, role: Role) -> Swatch:
        return _swatch(self, role)

    def severity(self, severity: str) -> Swatch:
        return self.role({"error": Role.BAD, "warning": Role.WARNING}.get(severity, Role.COMPUTE))


@cache
def _swatch(theme: Theme, role: Role) -> Swatch:
    light, dark, glyph = _ROLES[role]
    hue = QColor(dark if theme.dark else light)
    ink = {Role.PLAIN: theme.text, Role.MUTED: theme.muted}.get(role, mix(hue, theme.text, 0.3))
    fill = mix(theme.surface, hue, 0.17 if theme.dark else 0.1)
    return Swatch(hue, ink, fill, mix(theme.surface, hue, 0.05 if theme.dark else 0.035), glyph)


def _theme(column: int) -> Theme:
    colours = {
        "window": ("#f3f5f8", "#1d2128"),
        "surface": ("#ffffff", "#14171c"),
        "raised": ("#e9edf2", "#282d36"),
        "border": ("#d5dae2", "#343b46"),
        "text": ("#1c2430", "#e1e6ee"),
        "muted": ("#5a6575", "#9aa5b5"),
        "faint": ("#949daa", "#66707f"),
        "accent": ("#1565d8", "#5ba3ff"),
        "on_accent": ("#ffffff", "#0c1422"),
        "selection": ("#dbe9fd", "#213a5e"),
        "match": ("#ffe9a3", "#5c4a12"),
        "added": ("#e2f5ee", "#14312b"),
        "added_word": ("#ace5d1", "#1d5a4a"),
        "removed": ("#fdece2", "#38231b"),
        "removed_word": ("#f9c7aa", "#6b3720"),
    }
    syntax = {
        "op": ("#0b5cad", "#79b8ff"),
        "value": ("#1c2430", "#e1e6ee"),
        "type": ("#00756a", "#4fcfba"),
        "attribute": ("#8a5a00", "#e0b45e"),
        "symbol": ("#7a3fb8", "#c9a2f8"),
        "block": ("#a33d7c", "#f09ccd"),
        "keyword": ("#a33d7c", "#f09ccd"),
        "number": ("#b4480b", "#ffa372"),
        "string": ("#4a7012", "#a9d178"),
        "comment": ("#6a7584", "#7c8797"),
    }
    return Theme(
        ("light", "dark")[column],
        syntax={name: QColor(pair[column]) for name, pair in syntax.items()},
        **{name: QColor(pair[column]) for name, pair in colours.items()},
    )


LIGHT, DARK = _theme(0), _theme(1)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


class _Switch(QObject):
    changed = Signal()
    theme = LIGHT


@cache
def switch() -> _Switch:
    """Connect to its `changed` to rebuild whatever holds colours."""
    return _Switch()


def current() -> Theme:
    return switch().theme


@cache
def _mono_family() -> str:
    installed = set(QFontDatabase.families())
    fallback = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return next((family for family in _MONOSPACED if family in installed), fallback)


def ui_font(scale: float = 1.0, bold: bool = False) -> QFont:
    font = QGuiApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    return font


def mono_font(scale: float = 1.0, bold: bool = False) -> QFont:
    font = ui_font(scale, bold)
    font.setFamily(_mono_family())
    font.setStyleHint(QFont.StyleHint.Monospace)
    return font
