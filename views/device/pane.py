"""The device pane: cores, one bank over time, its buffers, and a scrubber that the IR follows."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QSlider, QTabBar, QTabWidget, QWidget

from irlens.core.records.device import Core
from irlens.core.records.diagram import AddPass
from irlens.core.records.source import Diagnostic, Site
from irlens.core.records.trace import Buffer, Run
from irlens.views.controls import BusyTag, icon_button
from irlens.views.device.holdings import device_keys
from irlens.views.device.moment import Moment, all_clear_of, nothing_to_draw, verdict_of
from irlens.views.device.ops_page import OpsPage
from irlens.views.device.poster import poster
from irlens.views.device.roofline import roofline_picture
from irlens.views.device.table import BufferTable, largest_first
from irlens.views.device.widgets import GridPanel, PlotPanel
from irlens.views.export.picture import Picture
from irlens.views.legend import Legend
from irlens.views.painting import plain_tooltip
from irlens.views.placeholder import Pages
from irlens.views.style import icon
from irlens.views.widgets import layouts
from irlens.views.widgets.tables import compact_table
from irlens.views.widgets.text import ElidedLabel, plain_label, summary_label, text_button

_PLAY_MS, _QUICKEST_TICK_MS, _SLOWEST_TICK_MS = 15000, 50, 450
_LISTS = ("Now", "At the peak", "All")
_WIDEST_CELLS = ("✕ input with halo", "1000", "1,000,000", "Of peak", "0x100000", "")
_INVITATION = "Simulate this step to see what each core holds in L1, and when."


class DevicePane(QWidget):
    site_selected = Signal(object)  # Site
    pass_requested = Signal(object)  # AddPass
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.moment: Moment | None = None
        self.grid, self.plot, self.legend = GridPanel(), PlotPanel(), Legend()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.status, self.fault = ElidedLabel(tone=""), summary_label("error")
        self.lists, self.buffers = QTabBar(), BufferTable()
        self.table = compact_table(self.buffers)
        self.sections, self.ops = QTabWidget(), OpsPage()
        self.play_button = icon_button("play", "Play", self.toggle_play)
        self.dram_button = text_button("DRAM", "Show a DRAM bank in place of a core's L1", checkable=True)
        self.remedy_button, self.all_clear = QPushButton(), plain_label(tone="good")
        self._remedy: AddPass | None = None
        self._timer = QTimer(self)
        self._memory = Pages(self._assemble())
        self.placeholder = self._memory.placeholder
        self.sections.setTabPosition(QTabWidget.TabPosition.West)
        self.sections.setObjectName("sections")
        self.sections.addTab(self._memory, "Memory")
        self.sections.addTab(self.ops, "Ops")
        self.setLayout(layouts.column(self.sections))
        self.ops.site_selected.connect(self.site_selected)
        self._busy = BusyTag(self.plot)
        self._timer.timeout.connect(self._tick)
        self.placeholder.activated.connect(self.run_requested)
        self.slider.valueChanged.connect(self.go_to)
        self.plot.event_chosen.connect(self.go_to)
        self.plot.buffer_chosen.connect(self._choose_buffer)
        self.grid.core_chosen.connect(self.choose_core)
        self.remedy_button.clicked.connect(lambda: self.pass_requested.emit(self._remedy))
        self.dram_button.clicked.connect(self._toggle_dram)
        self.lists.currentChanged.connect(self._list_buffers)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self._choose_buffer(self.buffers.buffer(index.row())))
        self.show_empty(_INVITATION)

    def _assemble(self) -> QWidget:
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.fault.setContentsMargins(10, 0, 10, 2)
        bar = layouts.row(
            self.play_button,
            icon_button("previous", "Previous event on this core", lambda: self.step(-1)),
            icon_button("next", "Next event on this core", lambda: self.step(1)),
            icon_button("peak", "Go to the peak", self.go_to_peak),
            margins=(4, 2, 8, 0),
            spacing=2,
        )
        bar.addSpacing(6)
        bar.addWidget(self.slider, 2)
        bar.addSpacing(10)
        bar.addWidget(self.status, 3)
        bar.addWidget(self.all_clear)
        bar.addWidget(self.remedy_button)
        bar.addWidget(self.dram_button)
        self.legend.setContentsMargins(10, 0, 0, 0)
        panels = layouts.split(self.grid, self.plot, self._assemble_table(), sizes=[2100, 4100, 3800])
        content = layouts.on_base(QWidget())
        content.setLayout(layouts.column(bar, self.fault, panels, self.legend, grow=panels))
        return content

    def _assemble_table(self) -> QWidget:
        for name in _LISTS:
            self.lists.addTab(name)
        self.lists.setExpanding(False)
        for column, sample in enumerate(_WIDEST_CELLS):
            self.table.setColumnWidth(column, self.table.fontMetrics().horizontalAdvance(sample) + 13)
        return layouts.stacked(self.lists, self.table)

    def show_run(self, run: Run) -> None:
        self._stop()
        self.ops.show_run(run)
        self._offer_ops(bool(run.ops))
        if why := nothing_to_draw(run):
            if run.fault:
                self._show_failure(run.fault.diagnostic)
            else:
                self._show_placeholder(f"@{run.function} ran without any buffers", why)
            return
        self.fault.setText(verdict_of(run))
        self.fault.setVisible(bool(self.fault.text()))
        self.fault.setToolTip(plain_tooltip(self.fault.text()))
        self.fault.setMaximumHeight(2 * self.fault.fontMetrics().lineSpacing() + 4)
        self._offer_remedy(run)
        self.legend.set_keys(device_keys(run))
        self._show(moment := Moment.most_telling(run))
        self.all_clear.setText(all_clear_of(moment.bank))
        self._memory.show_content()

    def _offer_remedy(self, run: Run) -> None:
        cure = next((each for each in run.advice if each.kind == "clash" and each.action), None)
        self._remedy = cure.action if cure else None
        self.remedy_button.setVisible(cure is not None)
        if cure and cure.action:
            self.remedy_button.setText(cure.action.label.replace("&", "&&"))
            self.remedy_button.setToolTip(plain_tooltip(cure.sentence.replace("`", "")))

    def show_empty(self, why: str) -> None:
        self._offer_ops(False)
        self._show_placeholder("Nothing simulated yet", why, button="Simulate")

    def show_error(self, diagnostic: Diagnostic) -> None:
        self._offer_ops(False)
        self._show_failure(diagnostic)

    def _offer_ops(self, has_ops: bool) -> None:
        self.sections.setTabEnabled(self.sections.indexOf(self.ops), has_ops)

    def _show_failure(self, diagnostic: Diagnostic) -> None:
        self._show_placeholder("This step cannot be simulated", str(diagnostic), True, "Try again")

    def show_busy(self, text: str) -> None:
        if self.moment:
            self.remedy_button.hide()  # it names lines of the step that was run
            self.all_clear.clear()
            self._busy.start(text)
        else:
            self._show_placeholder("", text)

    def select(self, site: Site | None) -> None:
        """Stresses the op's buffers, and goes to where it works next, unless the scrubber is on it."""
        self.ops.select(site)
        if self.moment is None or (site and site.op == self.moment.op):
            return
        self._show(self.moment.at_op(site.op) if site else replace(self.moment, op=None))

    def picture(self) -> Picture | None:
        if self.sections.currentWidget() is self.ops and self.ops.run:
            return roofline_picture(self.ops.run, self.ops.selected)
        return poster(self.moment) if self.moment else None

    def go_to(self, event: int) -> None:
        if self.moment is None or event == self.moment.event:
            return
        site = self.moment.bank.trace.event(event).origin.site
        previous = self.moment.op
        self._show(replace(self.moment, event=event, op=site.op if site else None))
        if site and site.op != previous:
            self.site_selected.emit(site)

    def go_to_peak(self) -> None:
        if self.moment:
            self.go_to(self.moment.bank.peak.event)

    def step(self, count: int) -> bool:
        """Moves by that many of the chosen core's events. Tells whether there was one to move to."""
        if self.moment is None:
            return False
        events, now = self.moment.bank.events, self.moment.event
        earlier, later = events[: events.searchsorted(now)], events[events.searchsorted(now, "right") :]
        ahead = later if count > 0 else earlier[::-1]
        if len(ahead):
            self.go_to(int(ahead[min(abs(count), len(ahead)) - 1]))
        return bool(len(ahead))

    def choose_core(self, core: Core | None) -> None:
        if self.moment:
            self._show(self.moment.on(core))

    def toggle_play(self) -> None:
        if self._timer.isActive() or self.moment is None:
            self._stop()
            return
        events = self.moment.bank.events
        if self.moment.event >= events[-1]:
            self.go_to(int(events[0]))
        self._timer.start(min(max(_PLAY_MS // len(events), _QUICKEST_TICK_MS), _SLOWEST_TICK_MS))
        self.play_button.setIcon(icon("pause"))

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _tick(self) -> None:
        # An odd stride, so that a long loop is not sampled at the same op each time.
        stride = len(self.moment.bank.events) * _QUICKEST_TICK_MS // _PLAY_MS | 1 if self.moment else 1
        if not self.step(stride):
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self._busy.stop()
        self.play_button.setIcon(icon("play"))

    def _show_placeholder(self, title: str, detail: str, error: bool = False, button: str = "") -> None:
        self._stop()
        self.moment = None
        self._memory.show_message(title, detail, error, button)

    def _show(self, moment: Moment) -> None:
        self.moment, count = moment, moment.bank.trace.event_count
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(count - 1, 0))
            self.slider.setPageStep(max(count // 20, 1))
            self.slider.setValue(moment.event)
        self.status.setText(f"Event {moment.event + 1:,} of {count:,}  ·  {moment.describe()}")
        self.dram_button.setChecked(moment.bank.core is None)
        self.grid.show_this(moment)
        self.plot.show_this(moment)
        self._list_buffers()

    def _list_buffers(self) -> None:
        if self.moment:
            bank = self.moment.bank
            lists = (
                lambda: bank.live_at(self.slider.value()),
                lambda: largest_first(bank, bank.live_at(bank.peak.event)),
                lambda: bank.buffer_indices,
            )
            self.buffers.show(bank, lists[self.lists.currentIndex()]())

    def _toggle_dram(self, shown: bool) -> None:
        if self.moment:
            self.choose_core(None if shown else self.moment.bank.queries.l1_peak.core or Core(0, 0))

    def _choose_buffer(self, buffer: Buffer) -> None:
        if self.moment and (site := buffer.origin.site):
            self._show(replace(self.moment, op=site.op))
            self.site_selected.emit(site)
