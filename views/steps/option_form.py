"""A form for a pass's options, made from its `PassInfo`."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from irlens.core.records.steps import OptionInfo, PassInfo, PassSpec
from irlens.views.theme import ui_font
from irlens.views.widgets.layouts import column
from irlens.views.widgets.text import plain_label

Field = QCheckBox | QComboBox | QLineEdit
_HINTS = {"list": "such as 32,32,0", "integer": "a whole number", "number": "a number"}
_FALSE = ("false", "0", "")


class OptionForm(QWidget):
    """An option that is left alone is left out of the spelling."""

    changed = Signal()

    def __init__(self, info: PassInfo, given: PassSpec | None = None) -> None:
        super().__init__()
        self._info, self._given = info, given if given and given.name == info.name else PassSpec(info.name)
        self.fields: dict[str, Field] = {}
        form = QFormLayout(self, rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapAllRows)
        form.setContentsMargins(0, 0, 8, 0)
        values = {name: "true" if value is None else value for name, value in self._given.options}
        for option in info.options:
            self.fields[option.name] = field = self._field(option, values.get(option.name))
            explanation = plain_label(option.help, "muted", wrap=True)
            explanation.setFont(ui_font(0.88))
            parts = column(field, *([explanation] if option.help else []), margins=(0, 0, 0, 4), spacing=2)
            if option.kind == "flag":
                form.addRow(parts)
            else:
                form.addRow(plain_label(option.name + " (required)" * option.required), parts)

    @property
    def missing(self) -> list[str]:
        given = dict(self.spec().options)
        return [option.name for option in self._info.options if option.required and option.name not in given]

    def spec(self) -> PassSpec:
        options = [option for option in self._given.options if option[0] not in self.fields]
        was_given = dict(self._given.options)
        for option in self._info.options:
            field = self.fields[option.name]
            if isinstance(field, QCheckBox):
                is_default = field.isChecked() == (option.default.lower() not in _FALSE)
                # A tool does not say what its defaults are, so a flag that was spelled out stays so.
                if not is_default or option.required or (option.name in was_given and not option.default):
                    options.append((option.name, None if field.isChecked() else "false"))
            elif text := (field.currentText() if isinstance(field, QComboBox) else field.text()).strip():
                is_needed = text != option.default or option.required or option.name in was_given
                if is_needed:
                    options.append((option.name, _spelled(option, text)))
        return PassSpec(self._info.name, tuple(options), self._given.anchors)

    def _field(self, option: OptionInfo, value: str | None) -> Field:
        start = option.default if value is None else value
        if option.kind == "flag":
            box = QCheckBox(option.name)
            box.setChecked(start.lower() not in _FALSE)
            box.toggled.connect(self.changed)
            return box
        if option.kind == "choice":
            menu = QComboBox()
            menu.addItems(list(dict.fromkeys([option.default, *option.choices, start])))
            menu.setCurrentText(start)
            menu.currentIndexChanged.connect(self.changed)
            return menu
        line = QLineEdit(value or "", placeholderText=option.default or _HINTS.get(option.kind, ""))
        line.textChanged.connect(self.changed)
        return line


def _spelled(option: OptionInfo, text: str) -> str:
    if text[0] in "\"'{":
        return text
    if option.kind == "list":
        return ",".join(text.replace(",", " ").split())
    return f'"{text}"' if " " in text else text
