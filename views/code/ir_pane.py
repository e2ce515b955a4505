"""The IR of the step on show. The input keeps a sheet of its own, with its edits and their undo history."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from irlens.views.code.code_view import CodeView
from irlens.views.code.find_bar import FindBar
from irlens.views.code.listing import Elisions, Listing
from irlens.views.code.sheet import Sheet, SheetLoader
from irlens.views.widgets.layouts import column


class IrPane(QWidget):
    edited = Signal()
    shown = Signal()
    editing_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view = CodeView()
        self.view.setAccessibleName("IR")
        self.find_bar = FindBar(self.view)
        self.input: Sheet | None = None
        self._wants_input = False
        self._input_loader, self._step_loader = SheetLoader(self), SheetLoader(self)
        self.setLayout(column(self.view, self.find_bar, grow=self.view))
        self.setFocusProxy(self.view)

    @property
    def is_loading(self) -> bool:
        return self._input_loader.is_busy or self._step_loader.is_busy

    @property
    def shows_input(self) -> bool:
        return self.view.sheet is self.input

    @property
    def is_editing(self) -> bool:
        return not self.view.isReadOnly()

    def set_editing(self, editing: bool) -> None:
        """Outside this mode, keys such as `]` and `d` are commands."""
        self.view.setReadOnly(not (editing and self.shows_input))
        self.editing_changed.emit()

    def clear(self) -> None:
        self._input_loader.abandon()
        self._replace_input(None)
        self.show_step(Listing("", Elisions()))
        self.view.start_afresh()

    def load_input(self, listing: Listing) -> None:
        was_editing = self.is_editing
        self.set_editing(False)  # what is typed now would be lost with the old sheet
        self._input_loader.load(listing, lambda sheet: self._input_loaded(sheet, was_editing))

    def show_input(self) -> None:
        self._step_loader.abandon()
        self._wants_input = True
        if self.input and not self.shows_input:
            self._show(self.input)

    def show_step(self, listing: Listing) -> None:
        self._wants_input = False
        self.set_editing(False)
        self._step_loader.load(listing, self._show, can_wait=bool(listing.shown) and self.isHidden())

    def _input_loaded(self, sheet: Sheet, was_editing: bool) -> None:
        sheet.setUndoRedoEnabled(True)
        sheet.setModified(False)
        sheet.contentsChanged.connect(self._contents_changed)
        self._replace_input(sheet)
        if self._wants_input:
            self._show(sheet)
            self.set_editing(was_editing)

    def _replace_input(self, sheet: Sheet | None) -> None:
        if self.input and not self.shows_input:
            self.input.deleteLater()
        self.input = sheet

    def _contents_changed(self) -> None:
        # Folding and colouring are reported as changes too, but only an edit marks the sheet as modified.
        if self.input and self.input.isModified():
            self.input.setModified(False)
            self.edited.emit()

    def _show(self, sheet: Sheet) -> None:
        before = self.view.sheet
        self.view.show_sheet(sheet)
        if before is not self.input:
            before.deleteLater()
        self.find_bar.recount()
        self.shown.emit()
        self.editing_changed.emit()
