"""Pages as PNG, SVG and PDF."""

import re
from collections.abc import Callable
from math import sqrt
from pathlib import Path
from zlib import crc32

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from irlens.core.diagrams.metrics import printable
from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError
from irlens.views.export.picture import Page, Picture
from irlens.views.theme import mono_font

FILE_FILTER = "PNG image (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"

_SCALE = 2
_LONGEST_SIDE, _MOST_PIXELS = 32000, 48e6  # Qt paints no further than 32,767
_LONGEST_PDF_SIDE = 14400  # points; readers refuse more
_CLIP_ID = re.compile(r'<clipPath id="|<g clip-path="url\(#')
_FONT_FAMILY = re.compile(r'(<[^<>]*? font-family=")([^"]*)"')


def save_picture(picture: Picture, path: str | Path, caption: str = "") -> str:
    """Gives a remark for the user if the picture had to be made smaller."""
    return paint_for_saving(picture, path, caption)()


def paint_for_saving(picture: Picture, path: str | Path, caption: str) -> Callable[[], str]:
    """The part of `save_picture` that needs Qt's main thread. It gives the rest, which is slower."""
    suffix = Path(path).suffix
    if suffix.lower() not in _PAINTERS:
        what = f"'{suffix}' is not a picture format" if suffix else "it has no extension"
        raise InputError(f"{what}; use .png, .svg or .pdf", file=str(path))
    page = Page(picture, caption)
    painted, scale = _PAINTERS[suffix.lower()](page), png_scale(page)

    def finish() -> str:
        write_atomically(path, _png(painted) if isinstance(painted, QImage) else painted)
        if isinstance(painted, QImage) and scale < 1:
            return f"the picture is too large for a PNG and was scaled to {scale:.0%}; SVG keeps every detail"
        return ""

    return finish


def copy_picture(picture: Picture, caption: str = "") -> None:
    QGuiApplication.clipboard().setImage(page_image(Page(picture, caption)))


def svg_text(picture: Picture, caption: str = "") -> str:
    return _svg(Page(picture, caption)).decode()


def png_scale(page: Page) -> float:
    """2, or less for a picture that would not fit in memory or in a viewer."""
    return min(
        _SCALE, _LONGEST_SIDE / max(page.width, page.height), sqrt(_MOST_PIXELS / (page.width * page.height))
    )


def page_image(page: Page) -> QImage:
    scale = png_scale(page)
    image = QImage(
        max(1, int(page.width * scale)), max(1, int(page.height * scale)), QImage.Format.Format_RGB32
    )
    image.setDevicePixelRatio(max(scale, 1))
    with QPainter(image) as painter:
        painter.scale(min(scale, 1), min(scale, 1))
        page.paint(painter)
    image.setDevicePixelRatio(1)
    return image


def _written(write: Callable[[QBuffer], object]) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def _png(image: QImage) -> bytes:
    return _written(lambda buffer: image.save(buffer, "png"))  # type: ignore[call-overload]


def _svg(page: Page) -> bytes:
    def write(buffer: QBuffer) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(96)
        generator.setSize(QSize(page.width, page.height))
        generator.setViewBox(QRect(0, 0, page.width, page.height))
        generator.setTitle(printable(page.picture.title) or "irlens")
        generator.setDescription("Drawn by irlens")
        with QPainter(generator) as painter:
            page.paint(painter)

    text = _written(write).decode()
    for _ in range(2):  # Qt writes a group for each change of state, inside one for the clip
        text = re.sub(r"<g [^<>]*>\s*</g>\s*", "", text)
    # Several pictures in one HTML page must not share ids.
    text = _CLIP_ID.sub(rf"\g<0>{crc32(text.encode()):x}-", text)
    return _FONT_FAMILY.sub(_with_fallback, text).encode()


def _with_fallback(match: re.Match[str]) -> str:
    """The reader may lack our font, and a proportional one would not keep to the room."""
    is_mono = match[2] == mono_font().family()
    return f"{match[1]}'{match[2]}', {'Menlo, Consolas, monospace' if is_mono else 'sans-serif'}\""


def _pdf(page: Page) -> bytes:
    def write(buffer: QBuffer) -> None:
        points = min(0.75, _LONGEST_PDF_SIDE / max(page.width, page.height))
        writer = QPdfWriter(buffer)
        writer.setTitle(page.picture.title)
        writer.setCreator("irlens")
        writer.setResolution(96)
        size = QSizeF(page.width * points, page.height * points)
        writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        with QPainter(writer) as painter:
            painter.scale(points / 0.75, points / 0.75)
            page.paint(painter)

    return _written(write)


_PAINTERS: dict[str, Callable[[Page], QImage | bytes]] = {".png": page_image, ".svg": _svg, ".pdf": _pdf}
