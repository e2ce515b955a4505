"""Starts Qt. Importing this module does not load it, so that a missing library can be named first."""

import os
import re
import shutil
import subprocess
import sys
from ctypes import CDLL
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.core.records.source import InputError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_PLUGINS = {"xcb": "libqxcb.so", "offscreen": "libqoffscreen.so"}
_DEBIAN_EXCEPTIONS = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}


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
        missing = _unresolved(plugin) or re.findall(r"^(lib\S+): cannot open", str(error))
        raise InputError(describe_missing(missing) if missing else f"Qt cannot start: {error}") from None


def _unresolved(plugin: Path) -> list[str]:
    """The loader stops at the first missing library; ldd lists them all."""
    if not shutil.which("ldd"):
        return []
    listing = subprocess.run(["ldd", str(plugin)], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def describe_missing(libraries: list[str]) -> str:
    message = f"Qt needs {', '.join(libraries)}, which this system lacks"
    if shutil.which("apt-get"):
        packages = dict.fromkeys(_debian_package(library) for library in libraries)
        return f"{message}; run: sudo apt-get install {' '.join(packages)}"
    if shutil.which("dnf"):
        return f"{message}; run: sudo dnf install " + " ".join(f"'{name}()(64bit)'" for name in libraries)
    return f"{message}; install what provides it with your package manager"


def _debian_package(library: str) -> str:
    stem, _, version = library.lower().partition(".so.")
    return _DEBIAN_EXCEPTIONS.get(library, f"{stem}-{version}" if stem[-1].isdigit() else stem + version)
