"""One graph tab: the graph, and an editor for each of its view's settings."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QWidget

from irlens.core.explain.catalog import View
from irlens.views.graph.pane import GraphPane
from irlens.views.theme import mono_font
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.text import ElidedLabel, text_button

_TYPING_PAUSE_MS = 400


class ViewTab(QWidget):
    settings_changed = Signal()

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view, self.graph = view, GraphPane()
        self.editors: dict[str, QPlainTextEdit] = {}
        self._defaults: dict[str, str] = {}
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.settings_changed)
        parts, question = QSplitter(Qt.Orientation.Vertical), ElidedLabel(view.question)
        bar = row(question, margins=(10, 1, 4, 1), grow=question)
        for setting in view.settings:
            self.editors[setting.name] = editor = QPlainTextEdit(placeholderText=setting.help)
            editor.setVisible(False)
            editor.setAcceptDrops(False)
            editor.setTabChangesFocus(True)
            editor.setFont(mono_font(0.95))
            editor.setAccessibleName(setting.title)
            editor.textChanged.connect(lambda: self._typing.start())
            parts.addWidget(editor)
            button = text_button(f"{setting.title}…", setting.help, checkable=True)
            button.toggled.connect(editor.setVisible)
            button.toggled.connect(lambda shown, editor=editor: (editor if shown else self).setFocus())
            bar.addWidget(button)
        parts.addWidget(self.graph)
        parts.setSizes([*[140] * len(view.settings), 400])
        self.setLayout(column(*([bar] if view.settings else []), parts, grow=parts))
        self.setFocusProxy(self.graph)

    @property
    def settings(self) -> tuple[tuple[str, str], ...]:
        texts = ((name, editor.toPlainText()) for name, editor in self.editors.items())
        return tuple(
            (name, text) for name, text in texts if text.strip() and text != self._defaults.get(name)
        )

    def set_settings(self, settings: Mapping[str, str]) -> None:
        self._defaults = {}
        for name, editor in self.editors.items():
            editor.setPlainText(settings.get(name, ""))
        self._typing.stop()

    def show_defaults(self, defaults: Mapping[str, str]) -> None:
        """What the view assumes, for the user to start from. It becomes a setting once it is edited."""
        for name, editor in self.editors.items():
            text, default = editor.toPlainText(), defaults.get(name, "")
            if text == self._defaults.get(name, "") or not (text.strip() or editor.hasFocus()):
                self._defaults[name] = default
                if text != default:
                    editor.setPlainText(default)
                    self._typing.stop()
