"""Every command, as a row of one table. Menus, keys, buttons and the palette are all made from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from irlens.core.explain.catalog import VIEW_KEYS, VIEWS
from irlens.views.style import MODES

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace

Test = Callable[["Workspace"], object]


def _has_steps(w: Workspace) -> bool:
    return bool(w.document.steps)


def _always(w: Workspace) -> bool:
    return True


def _is_on_pass(w: Workspace) -> bool:
    return w.pipeline.position is not None


def _has_selection(w: Workspace) -> bool:
    return w.bench.selection.op is not None


@dataclass(frozen=True)
class Command:
    """A text field keeps the keys that it types with.

    Keys that lists and buttons use too work only in a `scope`: the step list, or the panes that show ops.
    """

    name: str
    title: str
    keys: str  # alternatives, with spaces between
    run: Callable[[Workspace], object]
    enabled: Test = _has_steps
    checked: Test | None = None
    scope: Literal["window", "steps", "ops", "steps and ops"] = "window"
    icon: str = ""

    @property
    def is_always_enabled(self) -> bool:
        return self.enabled is _always


def _view(name: str) -> Command:
    def show(w: Workspace) -> None:
        w.graphs.show_view(name)
        if name in w.panes.tabs and not w.panes.is_enlarged:  # its table
            w.panes.show_pane(name)

    return Command(name, f"{VIEWS[name].title} graph", VIEW_KEYS.get(name, ""), show)


def _theme(mode: str) -> Command:
    title = "Theme of the system" if mode == "system" else f"{mode.capitalize()} theme"
    return Command(mode, title, "", lambda w: w.window.set_theme(mode), _always)


def _dock(title: str) -> Command:
    def is_shown(w: Workspace) -> bool:
        return not w.panes.docks[title].isHidden()

    return Command(
        title.lower(),
        f"{title} pane",
        "",
        lambda w: w.panes.docks[title].setHidden(is_shown(w)),
        checked=is_shown,
    )


def _export(subject: str, title: str, keys: str, enabled: Test) -> Command:
    return Command(
        f"export-{subject}", f"Export {title}…", keys, lambda w: w.exporting.choose_file(subject), enabled
    )


# None is a separator; a string names a submenu that is filled when it opens.
# fmt: off
MENUS: dict[str, list[Command | str | None]] = {
    "File": [
        Command("open", "Open…", "Ctrl+O", lambda w: w.files.choose(), _always),
        Command("open-folder", "Open a dump folder…", "", lambda w: w.files.choose_folder(), _always),
        Command("paste", "Open from the clipboard", "Ctrl+V", lambda w: w.files.paste(), _always),
        "Recent files",
        "Examples",
        None,
        Command("edit", "Edit the input", "F2", lambda w: w.edit_input(), lambda w: w.ir.can_edit,
                lambda w: w.panes.ir.is_editing),
        Command("save", "Save", "Ctrl+S", lambda w: w.files.save()),
        Command("save-as", "Save the input as…", "Ctrl+Shift+S", lambda w: w.files.save_as(),
                lambda w: w.ir.can_edit),
        Command("save-session", "Save the session as…", "Ctrl+Alt+S", lambda w: w.sessions.save_as()),
        Command("restore", "Restore unsaved work…", "", lambda w: w.recovery.offer_or_say_so(), _always),
        Command("reload", "Reload", "F5", lambda w: w.files.reload(), lambda w: w.document.input.name),
        None,
        Command("close", "Close", "Ctrl+W", lambda w: w.files.close(), lambda w: w.panes.shows_desk),
        Command("quit", "Quit", "Ctrl+Q", lambda w: w.window.close(), _always),
    ],
    "Pipeline": [
        Command("run", "Run", "Ctrl+Return Ctrl+Enter", lambda w: w.pipeline.run()),
        Command("fit-to-device", "Fit to device", "Shift+F", lambda w: w.fit_to_device()),
        Command("cancel", "Cancel", "Esc", lambda w: w.cancel(), _always),
        Command("type-pipeline", "Type the pipeline", "Ctrl+L", lambda w: w.pipeline.field.setFocus()),
        "From a RUN line",
        None,
        Command("add-pass", "Add a pass after this step…", "A", lambda w: w.pipeline.add(), icon="plus"),
        Command("apply-finding", "Add the pass that the finding offers", "Shift+A",
                lambda w: w.findings.act(), lambda w: w.findings.has_action),
        Command("edit-pass", "Options of the pass…", "O", lambda w: w.pipeline.edit(), _is_on_pass),
        Command("toggle-pass", "Switch the pass off or on", "Space", lambda w: w.pipeline.toggle(),
                _is_on_pass, scope="steps and ops"),
        Command("pass-up", "Move the pass up", "Alt+Up", lambda w: w.pipeline.move(-1), _is_on_pass),
        Command("pass-down", "Move the pass down", "Alt+Down", lambda w: w.pipeline.move(1), _is_on_pass),
        Command("remove-pass", "Remove the pass", "Del", lambda w: w.pipeline.remove(), _is_on_pass,
                scope="steps", icon="minus"),
        Command("undo", "Undo the last change of the pipeline", "Ctrl+Z", lambda w: w.document.undo(),
                lambda w: w.document.can_undo),
        Command("clear", "Clear the pipeline", "", lambda w: w.pipeline.clear(),
                lambda w: w.document.pipeline.entries),
    ],
    "Go": [
        Command("previous", "Previous changing pass", "[", lambda w: w.steps.step(-1, True), icon="up"),
        Command("next", "Next changing pass", "]", lambda w: w.steps.step(1, True), icon="down"),
        Command("previous-any", "Previous pass", "{ Shift+[", lambda w: w.steps.step(-1, False)),
        Command("next-any", "Next pass", "} Shift+]", lambda w: w.steps.step(1, False)),
        Command("failure", "Failed pass", "X", lambda w: w.steps.go_to_failure(),
                lambda w: w.steps.has_failure),
        Command("last", "Last step", "L", lambda w: w.document.go_to(len(w.document.steps) - 1)),
        Command("search-steps", "Search the steps", "/", lambda w: w.panes.steps.begin_search()),
        None,
        Command("producer", "Producer", "Up", lambda w: w.bench.selection.go_to_producer(),
                _has_selection, scope="ops"),
        Command("user", "User", "Down", lambda w: w.bench.selection.go_to_user(),
                _has_selection, scope="ops"),
        Command("definition", "Definition", "F12", lambda w: w.ir.go_to_definition()),
        Command("next-finding", "Next finding", "F8", lambda w: w.findings.go(1),
                lambda w: w.bench.findings.all),
        Command("previous-finding", "Previous finding", "Shift+F8", lambda w: w.findings.go(-1),
                lambda w: w.bench.findings.all),
        None,
        Command("search", "Find a layer, op, value or weight", "Ctrl+K", lambda w: w.layers.begin_search()),
        Command("go-into", "Into the layer", "I", lambda w: w.layers.go_into_selection(), _has_selection),
        Command("go-out", "Out of the layer", "Backspace Shift+I", lambda w: w.graphs.tab.graph.go_out(),
                lambda w: w.graphs.tab.graph.focus_state.layer),
        None,
        Command("find", "Find", "Ctrl+F", lambda w: w.find_text()),
        Command("find-next", "Find next", "F3", lambda w: w.text_pane.find_bar.find_next()),
        Command("find-previous", "Find previous", "Shift+F3", lambda w: w.text_pane.find_bar.find_next(True)),
    ],
    "Ask": [],  # the panes bring these
    "View": [
        Command("palette", "Commands…", "Ctrl+Shift+P", lambda w: w.window.actions_table.show_palette(),
                _always),
        None,
        Command("diff", "Diff", "D", lambda w: w.toggle_diff(),
                checked=lambda w: w.text_pane is w.panes.diff),
        Command("pin", "Compare other steps with this one", "P", lambda w: w.toggle_pin(),
                checked=lambda w: w.diff.pinned is not None),
        Command("fold", "Fold or unfold the region", "Z", lambda w: w.ir.toggle_fold(), _has_selection),
        Command("wrap", "Wrap long lines", "Alt+Z", lambda w: w.set_wrapping(not w.panes.ir.view.wraps),
                checked=lambda w: w.panes.ir.view.wraps),
        Command("fold-steps", "Fold passes that change nothing", "", lambda w: w.steps.toggle_folding(),
                checked=lambda w: w.steps.outlook.folds_unchanged),
        None,
        *map(_view, VIEWS),
        None,
        Command("enlarge", "Enlarge the graph", "G", lambda w: w.panes.enlarge_graph(not w.panes.is_enlarged),
                checked=lambda w: w.panes.is_enlarged, icon="enlarge"),
        Command("fit", "Fit the graph", "F", lambda w: w.graphs.tab.graph.canvas.fit()),
        Command("zoom-in", "Zoom in", "+ =", lambda w: w.graphs.tab.graph.zoom_in()),
        Command("zoom-out", "Zoom out", "-", lambda w: w.graphs.tab.graph.zoom_out()),
        Command("expand", "Expand or collapse the box", "E",
                lambda w: w.graphs.tab.graph.toggle_selected_box(), _has_selection),
        Command("isolate", "Isolate the selection", "U", lambda w: w.graphs.tab.graph.toggle_isolate()),
        Command("changes", "Colour what the pass changed", "C", lambda w: w.graphs.toggle_changes(),
                checked=lambda w: w.graphs.colours_changes),
    ],
    "Window": [
        Command("findings", "Show findings", "7", lambda w: w.panes.show_pane("findings")),
        Command("device", "Simulate on the device", "8", lambda w: w.panes.show_pane("device")),
        Command("history", "History of the op", "H", lambda w: w.panes.toggle_history(),
                checked=lambda w: w.panes.tabs["history"].isVisible()),
        Command("write-notes", "Write notes", "N", lambda w: w.write_notes()),
        None,
        Command("next-pane", "Next pane", "F6", lambda w: w.panes.focus_next()),
        *map(_dock, ("Steps", "Inspector", "Notes", "Results")),
        Command("reset-layout", "Reset the layout", "", lambda w: w.panes.reset_layout()),
        None,
        *map(_theme, MODES),
    ],
    "Export": [
        _export("graph", "the graph", "Ctrl+E", _has_steps),
        _export("diff", "the diff", "", lambda w: w.diff.sources),
        _export("l1", "the device", "", lambda w: w.device.run),
        _export("costs", "the costs", "", _has_steps),
        _export("check", "where a result differs", "",
                lambda w: any(each.difference for each in w.check.verdicts)),
        _export("graph-pair", "the graph before and after", "", lambda w: w.diff.earlier is not None),
        _export("l1-pair", "the device before and after", "", lambda w: w.diff.earlier is not None),
        _export("window", "the window", "", _always),
        Command("export-ir", "Export this step's IR…", "", lambda w: w.exporting.save_text()),
        Command("export-report", "Export a report…", "Ctrl+Shift+E", lambda w: w.review.choose_report()),
        None,
        Command("copy", "Copy the picture", "Ctrl+Shift+C", lambda w: w.exporting.copy()),
        Command("copy-window", "Copy a picture of the window", "", lambda w: w.exporting.copy("window"),
                _always),
        Command("copy-diff", "Copy the diff as Markdown", "", lambda w: w.review.copy_diff(),
                lambda w: w.diff.sources),
        Command("copy-finding", "Copy the finding as Markdown", "", lambda w: w.review.copy_finding(),
                lambda w: w.bench.findings.all),
        Command("copy-blame", "Copy the blame as Markdown", "", lambda w: w.review.copy_blame(),
                lambda w: w.costs.blame),
        Command("copy-command", "Copy the step's command", "", lambda w: w.exporting.copy_command(),
                lambda w: w.document.steps and w.document.steps[w.document.index].command),
    ],
}
# fmt: on
# The commands in the menu of an op, as it words them.
OP_MENU = {
    "producer": "Go to its producer",
    "user": "Go to its user",
    "isolate": "Isolate it with its neighbours",
    "history": "Show its history",
    "blame-op": "Find the pass that made it",
}
STEP_MENU = (
    "add-pass",
    "edit-pass",
    "toggle-pass",
    "pass-up",
    "pass-down",
    "remove-pass",
    "pin",
    "copy-diff",
    "copy-command",
)
