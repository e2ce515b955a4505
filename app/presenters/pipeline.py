"""Editing the pipeline: as text, from the step list, and with the pass picker."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal

from irlens.app.document.workbench import Workbench
from irlens.app.pipeline import Entry, Pipeline
from irlens.app.presenters.base import Presenter
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassInfo, PassSpec
from irlens.views.steps.pass_picker import PassPicker
from irlens.views.steps.pipeline_field import PipelineField
from irlens.views.steps.step_list import StepList


class PipelinePresenter(Presenter):
    misspelled = Signal(str)  # empty once it is mended

    def __init__(self, bench: Workbench, field: PipelineField, steps: StepList) -> None:
        super().__init__(bench)
        self.field, self._steps = field, steps
        self._text = ""
        self.document.opened.connect(self._overwrite)
        self.document.steps_changed.connect(self.refresh)
        self.document.runner.finished.connect(lambda: steps.hold_cursor(None))
        bench.passes_listed.connect(self._offer_completions)
        field.entered.connect(bench.list_passes)
        field.submitted.connect(self.run)
        field.textEdited.connect(self._clear_error)
        steps.pass_moved.connect(self._move)

    @property
    def position(self) -> int | None:
        """The pass that the step list's cursor is on."""
        row = self._steps.cursor_row
        return row.position if row else None

    def refresh(self) -> None:
        if self.document.pipeline.text != self._text:
            self._overwrite()

    def run(self) -> None:
        self.document.input.take_edits()
        try:
            pipeline = self.document.pipeline.retyped(self.field.text())
        except InputError as error:
            column = error.diagnostic.column
            self.field.setFocus()
            self.field.setCursorPosition(column - 1)
            self.field.mark_error(column)
            self.misspelled.emit(f"In the pipeline, at column {column}: {error.diagnostic.message}")
            return
        self._clear_error()
        self.document.set_pipeline(pipeline, None)
        if self.field.hasFocus():
            self._steps.setFocus()

    def use(self, text: str) -> None:
        self.field.setText(text)
        self.run()

    def add(self) -> None:
        self._pick(None, lambda spec: self.document.insert([spec]))

    def end_with(self, spec: PassSpec) -> None:
        """Adds the pass at the end unless the pipeline has it, and shows the last step."""
        self.document.input.take_edits()
        pipeline = self.document.pipeline.unplanned
        if all(each.name != spec.name for each in pipeline.specs):
            pipeline = Pipeline.of([*pipeline.entries, Entry(spec)])
        self.document.set_pipeline(pipeline, None)

    def edit(self) -> None:
        if (position := self.position) is not None:
            pipeline = self.document.pipeline
            self._pick(
                pipeline.entries[position].spec,
                lambda spec: self._change(pipeline.spliced(position, position + 1, Entry(spec)), position),
            )

    def toggle(self) -> None:
        if (position := self.position) is not None:
            self._change(self.document.pipeline.toggled(position), position)

    def remove(self) -> None:
        if (position := self.position) is not None:
            self._change(self.document.pipeline.spliced(position, position + 1), position)

    def move(self, distance: int) -> None:
        if self.position is not None and 0 <= self.position + distance < len(self.document.pipeline.entries):
            self._move(self.position, self.position + distance)

    def clear(self) -> None:
        self.document.set_pipeline(Pipeline(), None)
        self._overwrite()

    def _move(self, position: int, to: int) -> None:
        self._change(self.document.pipeline.moved(position, to), to)

    def _change(self, pipeline: Pipeline, position: int) -> None:
        """The cursor stays on the pass. It shows that pass's step, or the last if a later one was on show."""
        document = self.document
        entries = document.pipeline.entries
        sizes = {entries[at].spec: count for at, count in Counter(document.runner.positions).items()}
        done = (entry.spec for entry in pipeline.entries[: position + 1] if entry.enabled)
        own_step = document.start + sum(sizes.get(spec, 1) for spec in done)
        is_past = document.position_after(document.index) > position + 1
        self._steps.hold_cursor(position)
        document.set_pipeline(pipeline, None if is_past else own_step)

    def _pick(self, given: PassSpec | None, picked: Callable[[PassSpec], object]) -> None:
        picker = PassPicker(self.field.window(), given)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.picked.connect(picked)
        self.bench.passes_listed.connect(picker.set_passes, Qt.ConnectionType.SingleShotConnection)
        self.bench.listing_failed.connect(picker.show_problem)
        picker.open()
        self.bench.list_passes()

    def _offer_completions(self, passes: list[PassInfo]) -> None:
        self.field.passes = passes
        if self.field.isModified():
            self.field.suggest()

    def _overwrite(self) -> None:
        self._text = self.document.pipeline.text
        self.field.setText(self._text)
        self.field.setCursorPosition(0)
        self._clear_error()

    def _clear_error(self) -> None:
        self.field.mark_error(None)
        self.misspelled.emit("")
