"""Starts Qt. Importing this module does not load it, so that a missing library can be named first."""

import os
import sys
from ctypes import CDLL
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.core.records.source import InputError
from irlens.core.support.system_libraries import describe_missing

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_PLUGINS = {"xcb": "libqxcb.so", "offscreen": "libqoffscreen.so"}


def has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def start_qt(offscreen: bool = False, theme: str = "system") -> "QApplication":
    """The one application, themed. Raises `InputError` where Qt would abort for want of a library."""
    platform = "offscreen" if offscreen or not has_display() else os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform == "linux":
        _check_libraries(platform or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"))

    from PySide6.QtWidgets import QApplication

    from irlens.views.style import apply_theme

    application = QApplication.instance()
    if not isinstance(application, QApplication):
        if platform == "offscreen":
            _quieten_offscreen()
            if "QT_QPA_PLATFORM" not in os.environ:  # whoever sets Qt up themselves keeps their scale
                os.environ.setdefault("QT_SCALE_FACTOR", "2")  # icons as sharp as the rest of a picture
        application = QApplication(["irlens", "-platform", platform] if platform else ["irlens"])
        application.setApplicationName("irlens")
        application.setOrganizationName("irlens")
    apply_theme(theme)
    return application


def _quieten_offscreen() -> None:
    from PySide6.QtCore import qInstallMessageHandler

    def report(kind: object, context: object, message: str) -> None:
        if not message.startswith("This plugin does not support"):  # it says so of each window
            print(message, file=sys.stderr)

    qInstallMessageHandler(report)


def _check_libraries(platform: str) -> None:
    # When its xcb plugin fails to load, Qt blames libxcb-cursor0 whichever library is missing.
    package = find_spec("PySide6")
    if package is None or package.origin is None:
        raise InputError("Qt is not installed; run: pip install PySide6-Essentials")
    name = _PLUGINS.get(platform, _PLUGINS["offscreen"])
    plugin = Path(package.origin).parent / "Qt" / "plugins" / "platforms" / name
    if not plugin.exists():  # a distribution's own build, whose packages bring what it needs
        return
    try:
        CDLL(str(plugin))
    except OSError as error:
        raise InputError(describe_missing(error, plugin) or f"Qt cannot start: {error}") from None
