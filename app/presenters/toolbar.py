"""The toolbar's choices: module, function, engine and device."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.base import Presenter
from irlens.passes.external.process import find_tools
from irlens.views.toolbar import Toolbar

_OTHER = ""  # the choice that opens a file dialog


class ToolbarPresenter(Presenter):
    def __init__(self, bench: Workbench, toolbar: Toolbar) -> None:
        super().__init__(bench)
        self.toolbar = toolbar
        self._functions: list[str] = []
        self._tools: list[str] = []
        self._devices: list[str] = []
        self.document.options_changed.connect(self.refresh)
        self.document.input.changed.connect(self._list_functions)
        self.selection.indexed.connect(self._list_functions)
        toolbar.module.chosen.connect(
            lambda module: self.document.choose(replace(self.document.options, module=module))
        )
        toolbar.function.chosen.connect(self._choose_function)
        toolbar.engine.chosen.connect(self._choose_tool)
        toolbar.device.chosen.connect(self._choose_device)

    def refresh(self) -> None:
        toolbar, options = self.toolbar, self.document.options
        toolbar.offer_modules([module.label for module in self.document.modules], options.module)
        functions = _with(self._functions, options.function)
        toolbar.function.offer(
            [("All functions", None), *((f"@{name}", name) for name in functions)], options.function
        )
        self._tools = _with(self._tools or self._installed[0], options.engine.tool)
        tools = [(Path(tool).name, tool) for tool in self._tools]
        toolbar.engine.offer([("Built-in", None), *tools, ("Other tool…", _OTHER)], options.engine.tool)
        self._devices = _with(self._devices or self._installed[1], options.device)
        devices = [(Path(device).stem, device) for device in self._devices]
        toolbar.device.offer([*devices, ("From a file…", _OTHER)], options.device)

    @cached_property
    def _installed(self) -> tuple[list[str], list[str]]:
        from irlens.core.simulator.device import device_names

        return find_tools(), device_names()

    def _list_functions(self) -> None:
        """Those of the step on show, and any other that a log's passes ran on."""
        log, ops = self.document.log, self.selection.ops
        logged = (step.function for step in log.steps if step.function) if log else ()
        self._functions = list(dict.fromkeys([*logged, *(ops.functions if ops else ())]))
        self.refresh()

    def _choose_function(self, name: str | None) -> None:
        self.document.choose(replace(self.document.options, function=name))
        if self.selection.ops and name in self.selection.ops.functions:
            function = self.selection.ops.functions[name]
            if function not in self.selection.ancestors:
                self.selection.select(function)

    def _choose_tool(self, tool: str | None) -> None:
        options = self.document.options
        if tool == _OTHER:
            tool = (
                QFileDialog.getOpenFileName(self.toolbar, "Choose a *-opt program")[0] or options.engine.tool
            )
        self.document.choose(replace(options, engine=replace(options.engine, tool=tool)))

    def _choose_device(self, device: str | None) -> None:
        options = self.document.options
        if device == _OTHER:
            path, _ = QFileDialog.getOpenFileName(self.toolbar, "Choose a device", filter="Devices (*.toml)")
            device = path or options.device
        self.document.choose(replace(options, device=device))


def _with(names: list[str], chosen: str | None) -> list[str]:
    return names if chosen is None or chosen in names else [*names, chosen]
