"""Dresses the application in a theme: palette, style sheet and icons."""

from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from irlens.core.records.diagram import Role
from irlens.views.theme import DARK, LIGHT, THEMES, Theme, current, mix, switch

MODES = ("system", *THEMES)
_ICONS = files("irlens.resources") / "icons"


def apply_theme(mode: str = "system") -> None:
    """Switches every open widget. With `system`, it follows the desktop from then on."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = QGuiApplication.styleHints()
    if application.property("theme_mode") is None:
        application.setStyle("Fusion")
        application.setWindowIcon(QIcon(str(_ICONS / "irlens.svg")))
        hints.colorSchemeChanged.connect(lambda: apply_theme(application.property("theme_mode")))
    application.setProperty("theme_mode", mode)
    theme = THEMES.get(mode) or (DARK if hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT)
    if theme is current() and application.styleSheet():
        return
    switch().theme = theme
    application.setPalette(_palette(theme))
    application.setStyleSheet(_style_sheet(theme))
    switch().changed.emit()


@cache
def icon(name: str) -> QIcon:
    """One of resources/icons, which are in a grey that suits both themes."""
    drawing = QSvgRenderer(QByteArray((_ICONS / f"{name}.svg").read_bytes()))
    result = QIcon()
    for side in (16, 32, 64):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            drawing.render(painter)
        result.addPixmap(pixmap)
    return result


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(theme.window, theme.window)
    part = QPalette.ColorRole
    for colour, parts in (
        (theme.text, (part.WindowText, part.Text, part.ButtonText, part.ToolTipText, part.HighlightedText)),
        (theme.surface, (part.Base, part.ToolTipBase, part.Light)),
        (theme.window, (part.AlternateBase,)),
        (theme.border, (part.Mid, part.Midlight, part.Dark)),
        (theme.selection, (part.Highlight,)),
        (theme.accent, (part.Link, part.LinkVisited, part.Accent)),
        (theme.faint, (part.PlaceholderText,)),
    ):
        for each in parts:
            palette.setColor(each, colour)
    for each in (part.WindowText, part.Text, part.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.faint)
    return palette


def _style_sheet(theme: Theme) -> str:
    colours = {name: value for name, value in vars(theme).items() if isinstance(value, QColor)}
    colours |= {
        "hover": mix(theme.accent, theme.text, 0.15),
        "handle": mix(theme.border, theme.muted, 0.25),
        "good": theme.role(Role.GOOD).ink,
        "error": theme.role(Role.BAD).ink,
    }
    sheet = Template((files("irlens.resources") / "style.qss").read_text(encoding="utf-8"))
    names = {name: colour.name() for name, colour in colours.items()}
    return sheet.substitute(names, icons=str(_ICONS).replace("\\", "/"))
