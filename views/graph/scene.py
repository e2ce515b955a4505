"""A layout as graphics items. They are all Qt's own, so that panning runs no Python."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import hypot

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsRectItem,
    QGraphicsScene,
    QGraphicsSimpleTextItem,
)

from irlens.core.diagrams import metrics
from irlens.core.diagrams.metrics import (
    PAD_X,
    PAD_Y,
    ROW_SIZE,
    SMALL_SIZE,
    TITLE_HEIGHT,
    TITLE_SIZE,
    text_width,
)
from irlens.core.records.diagram import Line, Role
from irlens.core.records.layout import Band, Card, Layout, Rect, Route
from irlens.views.export.picture import Picture
from irlens.views.legend import Key, role_key
from irlens.views.painting import font_metrics, picture_font, squeeze
from irlens.views.theme import current, faded, mix

_RADIUS = 6
_BLEED = 10  # outlines and marks reach this far outside the layout
_LAYERS = (
    "boxes",
    "edges",
    "lit edges",
    "headers",
    "nodes",
    "text",
    "controls",
    "export",
    "selection",
    "marks",
)
_MARKS = {"added": (Role.GOOD, "+"), "changed": (Role.WARNING, "~")}
_HOTTEST = 0.42  # any more, and the words on a box cannot be read
_STRONG = (Role.GOOD, Role.WARNING, Role.BAD)


def toggle_rect(card: Card) -> Rect:
    return Rect(card.rect.right - PAD_X - 13, card.rect.y + PAD_Y + 2, 13, 13)


def button_rect(card: Card) -> Rect:
    top = card.rect.y + card.face.height - PAD_Y - metrics.BUTTON_HEIGHT - 2
    return Rect(card.rect.x + PAD_X, top, card.rect.width - 2 * PAD_X, metrics.BUTTON_HEIGHT)


class GraphScene(QGraphicsScene):
    def __init__(self, layout: Layout, *, filled: bool = True) -> None:
        super().__init__()
        self.layout, self.theme = layout, current()
        self.bounds = QRectF(0, 0, layout.width, layout.height).adjusted(-_BLEED, -_BLEED, _BLEED, _BLEED)
        self.selected: Sequence[Card] = ()
        self._marks_in_use: set[str] = set()
        self._grounds: list[tuple[Rect, QColor]] = []
        self._layers: dict[str, QGraphicsItem] = {}
        self._owners: dict[int, list[Card]] = defaultdict(list)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setBackgroundBrush(self.theme.surface)
        for name in _LAYERS:
            self._renew(name)
        for _ in self.fill() if filled else ():
            pass

    def fill(self) -> Iterator[None]:
        """Adds the items, pausing after each card and edge so that a caller can spread the work."""
        layout = self.layout
        for card in layout.cards:
            self._add_card(card)
            if card.site and not card.layer:
                self._owners[card.site.op].append(card)
            yield
        for band in layout.bands:
            self._add_band(band)
        for route in layout.routes:
            self._add_route(route)
            yield

    def cards_of(self, op: int) -> list[Card]:
        """What shows the op, or else what hides it."""
        return self._owners.get(op) or [card for card in self.layout.cards if op in card.covers]

    def card_at(self, point: QPointF) -> Card | None:
        return next(
            (card for card in reversed(self.layout.cards) if card.rect.contains(point.x(), point.y())), None
        )

    def tooltip_at(self, point: QPointF) -> str:
        for route in self.layout.routes:
            if route.label_rect and route.label_rect.contains(point.x(), point.y()):
                return route.tooltip
        card = self.card_at(point)
        if card is None or point.y() > card.rect.y + card.face.height:
            return ""
        if card.action and button_rect(card).contains(point.x(), point.y()):
            return f"Add to the pipeline: {card.action.spelling}"
        return card.tooltip

    @property
    def shows_text(self) -> bool:
        return self._layers["text"].isVisible()

    def show_text(self, shown: bool) -> None:
        self._layers["text"].setVisible(shown)
        self._layers["controls"].setVisible(shown)

    def highlight(self, cards: Sequence[Card]) -> None:
        self.selected = cards
        self._renew("selection")
        self._renew("lit edges")
        for card in cards:
            ring = _rounded(QRectF(*card.rect).adjusted(-2.5, -2.5, 2.5, 2.5), _RADIUS + 2)
            pen = QPen(self.theme.accent, 2.2)
            pen.setCosmetic(not self.shows_text)
            self._shape("selection", ring, pen=pen)
        ids = {card.id for card in cards}
        for route in self.layout.routes:
            if route.source in ids or route.target in ids:
                colour = self.theme.role(route.role).stroke if route.role in _STRONG else self.theme.accent
                self._add_arrow("lit edges", route, colour, 2.4)

    def set_marks(self, marks: Mapping[int, str]) -> None:
        """Tags what the last pass added or changed. A card that only hides such an op has changed."""
        self._renew("marks")
        self._marks_in_use = set()
        for card in self.layout.cards:
            mark = marks.get(card.site.op) if card.site and not card.layer else None
            mark = mark or ("changed" if marks and not marks.keys().isdisjoint(card.covers) else None)
            if mark in _MARKS:
                self._marks_in_use.add(mark)
                role, sign = _MARKS[mark]
                tag = QRectF(card.rect.x - 7, card.rect.y - 7, 14, 14)
                self._shape(
                    "marks", _rounded(tag, 7), self.theme.role(role).stroke, QPen(self.theme.surface, 1.5)
                )
                self._centred(sign, tag, self.theme.surface, TITLE_SIZE, bold=True, layer="marks")

    def keys(self) -> list[Key]:
        keys = [role_key(role, text) for role, text in self.layout.legend]
        used = ((mark, *look) for mark, look in _MARKS.items() if mark in self._marks_in_use)
        return keys + [role_key(role, f"{mark} by this pass", sign) for mark, role, sign in used]

    def picture(self) -> Picture:
        def paint(painter: QPainter) -> None:
            was_shown = self.shows_text
            self.show_text(True)
            self._layers["controls"].hide()
            for card in filter(has_toggle, self.layout.cards):
                self._add_badge(card, 0, "export")
            self.render(painter, self.bounds, self.bounds)
            self._renew("export")
            self.show_text(was_shown)

        return Picture(
            self.layout.title, self.layout.width, self.layout.height, paint, self.keys(), self.layout.note
        )

    def _renew(self, name: str) -> None:
        if name in self._layers:
            self.removeItem(self._layers[name])
        layer = self._layers[name] = QGraphicsRectItem()
        layer.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        layer.setZValue(_LAYERS.index(name))
        self.addItem(layer)

    def _add_card(self, card: Card) -> None:
        swatch, rect = self.theme.role(card.role), QRectF(*card.rect)
        outline = QPen(mix(swatch.stroke, self.theme.surface, 0 if card.role in _STRONG else 0.3), 1.1)
        if card.role is Role.OPAQUE:
            outline.setDashPattern([4, 2.5])
        if card.kind == "open":
            self._grounds.append((card.rect, swatch.wash))
            self._shape("boxes", _rounded(rect), swatch.wash)
            header = QPainterPath()
            header.addRect(QRectF(rect.x(), rect.y(), rect.width(), card.face.height))
            self._shape("boxes", _rounded(rect).intersected(header), swatch.fill)
            self._shape("boxes", _rounded(rect), pen=outline)
            # An edge that enters the box passes faintly behind the words of its header.
            words = max(text_width(row.text, ROW_SIZE) for row in (*card.face.rows, Line("")))
            words = max(words, metrics.GLYPH_WIDTH + text_width(card.face.title, TITLE_SIZE))
            veil = QRectF(rect.x() + PAD_X - 2, rect.y() + PAD_Y, words + 4, card.face.height - 2 * PAD_Y)
            self._shape("headers", _rounded(veil, 2), faded(swatch.fill, 0.85))
        else:
            if card.kind == "collapsed":
                self._shape("nodes", _rounded(rect.translated(3.5, 3.5)), swatch.wash, outline)
            fill = swatch.fill
            if card.heat is not None:
                fill = mix(self.theme.surface, self.theme.role(Role.BAD).stroke, _HOTTEST * card.heat)
            self._shape("nodes", _rounded(rect), fill, outline)
        self._add_face(card)

    def _add_face(self, card: Card) -> None:
        theme, swatch, face = self.theme, self.theme.role(card.role), card.face
        left, top = card.rect.x + PAD_X, card.rect.y + PAD_Y
        middle = top + TITLE_HEIGHT / 2
        self._text(swatch.glyph, left, middle, swatch.stroke, TITLE_SIZE)
        ink = theme.muted if card.role is Role.MUTED else theme.text
        after_glyph = left + metrics.GLYPH_WIDTH * bool(swatch.glyph)
        self._text(face.title, after_glyph, middle, ink, TITLE_SIZE, bold=True)
        if has_toggle(card):  # an export has none, and puts the badge in its place
            self._add_toggle(card)
            self._add_badge(card, metrics.TOGGLE_WIDTH, "controls")
        else:
            self._add_badge(card, 0, "text")
        inks = (theme.text, theme.text) if card.heat else (theme.muted, swatch.ink)
        for index, row in enumerate(face.rows):
            middle = top + TITLE_HEIGHT + (index + 0.5) * metrics.ROW_HEIGHT
            self._text(row.text, left, middle, inks[row.stressed], ROW_SIZE, row.stressed)
        if face.button:
            button = QRectF(*button_rect(card))
            self._shape("controls", _rounded(button, 4), theme.surface, QPen(theme.accent, 1))
            self._centred(face.button, button, theme.accent, ROW_SIZE, bold=True, layer="controls")

    def _add_badge(self, card: Card, inset: float, layer: str) -> None:
        if badge := card.face.badge:
            theme, swatch, width = self.theme, self.theme.role(card.role), metrics.badge_width(badge)
            pill = QRectF(
                card.rect.right - PAD_X - inset - width, card.rect.y + PAD_Y + 1, width, TITLE_HEIGHT - 2
            )
            self._shape(
                layer, _rounded(pill, 7.5), mix(theme.surface, swatch.stroke, 0.3 if theme.dark else 0.22)
            )
            self._centred(badge, pill, mix(swatch.ink, theme.text, 0.3), SMALL_SIZE, layer=layer)

    def _add_toggle(self, card: Card) -> None:
        rect = QRectF(*toggle_rect(card))
        path = _rounded(rect, 3)
        for dx, dy in ((3, 0), (0, 3)) if card.kind == "collapsed" else ((3, 0),):
            path.moveTo(rect.center() - QPointF(dx, dy))
            path.lineTo(rect.center() + QPointF(dx, dy))
        self._shape(
            "controls", path, pen=QPen(self.theme.muted if card.kind == "collapsed" else self.theme.faint, 1)
        )

    def _add_band(self, band: Band) -> None:
        shade = mix(self.theme.surface, self.theme.muted, 0.06 if band.index % 2 else 0.11)
        self._shape("boxes", _rounded(QRectF(*band.rect), 4), shade)
        self._grounds.append((band.rect, shade))
        middle = band.rect.y + metrics.BAND_NAME_HEIGHT / 2
        self._text(
            metrics.printable(band.name), band.rect.x + PAD_X, middle, self.theme.muted, ROW_SIZE, bold=True
        )

    def _add_route(self, route: Route) -> None:
        swatch = self.theme.role(route.role)
        self._add_arrow("edges", route, swatch.stroke, 1.8 if route.role in _STRONG else 1.1)
        if route.label_rect:
            rect = QRectF(*route.label_rect)
            self._shape("text", _rounded(rect.adjusted(2.5, 1, -2.5, -1), 2), self._ground(rect.center()))
            ink = self.theme.muted if route.role is Role.PLAIN else swatch.ink
            for index, row in enumerate(route.label):
                middle = rect.y() + 1 + (index + 0.5) * metrics.SMALL_HEIGHT
                self._text(row, rect.x() + metrics.LABEL_PAD, middle, ink, SMALL_SIZE)

    def _ground(self, point: QPointF) -> QColor:
        """The colour that lies under a point."""
        x, y = point.x(), point.y()
        under = (colour for rect, colour in reversed(self._grounds) if rect.contains(x, y))
        return next(under, self.theme.surface)

    def _add_arrow(self, layer: str, route: Route, colour: QColor, width: float) -> None:
        points = [QPointF(*point) for point in route.points]
        path = QPainterPath(points[0])
        for index in range(1, len(points) - 2, 3):
            path.cubicTo(*points[index : index + 3])
        pen = QPen(colour, width)
        if route.dashed:
            pen.setDashPattern([5 / width, 4 / width])
        self._shape(layer, path, pen=pen)
        base, tip = points[-1], QPointF(*route.tip)
        along = tip - base
        across = QPointF(-along.y(), along.x()) * ((2.4 + width * 0.7) / (hypot(along.x(), along.y()) or 1))
        self._shape(layer, _polygon([tip, base + across, base - across]), colour)

    def _shape(
        self, layer: str, path: QPainterPath, fill: QColor | None = None, pen: QPen | None = None
    ) -> None:
        item = QGraphicsPathItem(path, self._layers[layer])
        item.setPen(pen if pen is not None else QPen(Qt.PenStyle.NoPen))
        if fill is not None:
            item.setBrush(QBrush(fill))

    def _centred(
        self, text: str, rect: QRectF, colour: QColor, size: int, bold: bool = False, layer: str = "text"
    ) -> None:
        self._text(
            text, rect.center().x() - text_width(text, size) / 2, rect.center().y(), colour, size, bold, layer
        )

    def _text(
        self,
        text: str,
        x: float,
        middle: float,
        colour: QColor,
        size: int,
        bold: bool = False,
        layer: str = "text",
    ) -> None:
        if not text:
            return
        item = QGraphicsSimpleTextItem(self._layers[layer])
        item.setFont(picture_font(size, bold))
        item.setText(text)
        item.setBrush(colour)
        font = font_metrics(size, bold)
        item.setPos(x, middle + font.capHeight() / 2 - font.ascent())
        if (scale := squeeze(text, size, bold)) < 1:
            item.setTransform(QTransform.fromScale(scale, 1))


def has_toggle(card: Card) -> bool:
    return card.kind in ("open", "collapsed")


def _rounded(rect: QRectF, radius: float = _RADIUS) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(rect, radius, radius)
    return path


def _polygon(points: Sequence[QPointF]) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path
