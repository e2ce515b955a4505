"""The IR pane: its text, its marks, the selection in it, and edits to the input."""

from functools import partial

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import ops as jobs
from irlens.app.jobs.opening import IrFile
from irlens.app.presenters.base import Presenter
from irlens.app.worker.pool import Work
from irlens.core.records.diagram import Role
from irlens.views.code.code_view import NO_LINES
from irlens.views.code.gutter import GutterMark
from irlens.views.code.ir_pane import IrPane

_MOST_ABOVE = 12


class IrPresenter(Presenter):
    def __init__(self, bench: Workbench, pane: IrPane) -> None:
        super().__init__(bench)
        self.pane, self.view = pane, pane.view
        self._held_row: int | None = None  # where in the view the selection was before stepping
        self._edit_when_shown = self._reveal_when_shown = False
        self._resting_line = 1  # the top of the view, for as long as the user has not scrolled
        self._mentions = bench.workers.channel(Work.OPS)
        self._definitions = bench.workers.channel(Work.OPS)
        self.document.opened.connect(pane.clear)
        self.document.input.loaded.connect(self._load_input)
        self.document.page_changed.connect(self._show_page)
        self.document.options_changed.connect(self._dim_other_modules)
        self.document.opened.connect(lambda: setattr(self, "_resting_line", 1))
        self.selection.indexed.connect(self._skip_aliases)
        self.selection.changed.connect(self._show_selection)
        self.selection.chosen.connect(self._reveal_selection)
        bench.findings.changed.connect(self._mark_findings)
        pane.shown.connect(self._sheet_shown)
        pane.edited.connect(self._edited)
        self.view.picked.connect(self._picked)

    @property
    def can_edit(self) -> bool:
        return isinstance(self.document.input.content, IrFile)

    def toggle_editing(self) -> None:
        if self.pane.is_editing or self.pane.shows_input:
            self.document.go_to(0)  # a pipeline that is still running must not turn the page
            self.pane.set_editing(not self.pane.is_editing)
            self.view.setFocus()
        else:
            self._edit_when_shown = True
            self.document.go_to(0)

    def go_to_definition(self) -> None:
        def arrived(place: tuple[int, int] | None) -> None:
            if place is None:
                self.bench.remarked.emit("No name here has a definition in this text")
            else:
                self.selection.select_at(*place)
                self.view.reveal(place[0])
                self.view.place_cursor(*place)

        if self.document.page and self.selection.ops:
            place = self.view.cursor_place()
            job = partial(jobs.definition, self.document.page.text, self.selection.ops.op_at(*place), *place)
            self._definitions.ask(job, arrived, self.remark_on)

    def toggle_fold(self) -> None:
        """At the selected op, or else at the nearest op around it that has a region."""
        if (ops := self.selection.ops) and (op := self.selection.op) is not None:
            for each in (op, *ops.ancestors(op)):
                if ops.header_ends[each] < ops.last_lines[each]:
                    self.selection.select(each)
                    self.view.toggle_fold(self.view.sheet.findBlockByNumber(ops.header_ends[each] - 1))
                    return

    def _load_input(self) -> None:
        if isinstance(content := self.document.input.content, IrFile):
            self.pane.load_input(content.listing)

    def _show_page(self) -> None:
        page = self.document.page
        assert page
        self._mentions.drop()
        self._definitions.drop()
        if self.view.selected != NO_LINES:
            self._held_row = None if self.pane.is_editing else self.view.row_of(self.view.selected[0])
        self._show_selection()
        if page.index == 0 and self.can_edit:
            self.pane.show_input()
            self._dim_other_modules()
        else:
            self.pane.show_step(page.listing)

    def _sheet_shown(self) -> None:
        self._dim_other_modules()
        self._show_selection()
        self._skip_aliases()
        if self._reveal_when_shown:
            self._reveal_selection()
        if self._edit_when_shown and self.pane.shows_input:
            self._edit_when_shown = False
            self.toggle_editing()

    def _skip_aliases(self) -> None:
        """Aliases and globals fill screens, so a text opens at its first function, or where its pass ran."""
        ops, view = self.selection.ops, self.view
        is_untouched = view.firstVisibleBlock().blockNumber() + 1 == self._resting_line
        is_free = self.selection.op is None and not (
            self.pane.is_loading or self.pane.is_editing or view.active
        )
        if ops and ops.lines and is_untouched and is_free:
            ran_on = self.document.steps[self.document.index].function
            # So many ops come before it.
            function = ops.functions.get(ran_on, min(ops.functions.values(), default=0))
            top = ops.lines[0] if ops.lines[0] > _MOST_ABOVE and self.document.index else 1
            view.scroll_to(ops.lines[function] if function > _MOST_ABOVE else top)
            self._resting_line = view.firstVisibleBlock().blockNumber() + 1

    def _dim_other_modules(self) -> None:
        module, before = self.document.module, self.view.active
        is_one_of_several = module and self.pane.shows_input and len(self.document.modules) > 1
        self.view.active = (module.first_line, module.last_line) if module and is_one_of_several else None
        if self.view.active and self.view.active != before and not self.pane.is_editing:
            first, last = self.view.active
            if not any(first <= block.blockNumber() + 1 <= last for block, _ in self.view.lines_in_sight()):
                self.view.scroll_to(first, 1)
        self.view.redraw()

    def _show_selection(self) -> None:
        ops, op, view = self.selection.ops, self.selection.op, self.view
        view.mentions, view.selected, view.extent, view.also_selected = {}, NO_LINES, NO_LINES, ()
        self._mentions.drop()
        if ops and op is not None and self.document.page and not self.pane.is_loading:
            view.selected = ops.lines[op], ops.header_ends[op]
            view.extent = ops.lines[op], ops.last_lines[op]
            view.also_selected = self.selection.other_lines
            if self._held_row is not None:
                view.scroll_to(ops.lines[op], self._held_row)
                view.skip_indentation(ops.lines[op])
                view.place_cursor(ops.lines[op], ops.columns[op])
                self._held_row = None
            job = partial(jobs.mentions, self.document.page.text, op)
            self._mentions.ask(job, self._show_mentions, lambda cause: None)
        view.redraw()

    def _reveal_selection(self) -> None:
        self._held_row, site = None, self.selection.site
        self._reveal_when_shown = self.pane.is_loading
        first, last = self.view.extent
        line = self.view.cursor_place()[0]
        was_clicked = self.view.hasFocus() and (first <= line <= self.view.selected[1] or line == last)
        if site and not (was_clicked and self.view.row_of(line) is not None):
            self.view.reveal(site.line)
            self.view.skip_indentation(site.line)
            self.view.place_cursor(site.line, site.column)

    def _show_mentions(self, mentions: jobs.Mentions) -> None:
        self.view.mentions = mentions
        self.view.redraw()

    def _mark_findings(self) -> None:
        marks: dict[int, list[GutterMark]] = {}
        for finding in sorted(self.bench.findings.all, key=lambda each: each.role is not Role.BAD):
            for mark in finding.marks:
                text = f"{mark.label or finding.kind}: {finding.sentence}"
                marks.setdefault(mark.site.line, []).append(GutterMark(finding.role, text))
        self.view.marks = marks
        self.view.redraw()

    def _picked(self, line: int, column: int) -> None:
        self._held_row = None
        if self.pane.is_editing:
            return
        if self.view.active and not self.view.active[0] <= line <= self.view.active[1]:
            self.document.choose_module_at(line)
        self.selection.select_at(line, column)

    def _edited(self) -> None:
        assert self.pane.input
        self.view.active = None
        self.document.input.edit(self.pane.input.text)
