"""The question that is asked before a session starts any program."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from irlens.app.session.trust import passes_that_start_programs, visible
from irlens.app.window.opening import Opening
from irlens.passes.pipeline import format_pipeline

_Button = QMessageBox.StandardButton
_MOST_NAMED, _LONGEST_PIPELINE = 8, 600


def programs_of(opening: Opening) -> list[str]:
    """What the session chose, and the user did not. A pass that is off counts: one key switches it on."""
    tool, is_own_tool = opening.options.engine.tool, "tool" in opening.given
    specs = () if "pipeline" in opening.given else (entry.spec for entry in opening.passes or ())
    starters = passes_that_start_programs(specs, tool if is_own_tool else None)
    return [*([tool] if tool and not is_own_tool else []), *map(str, starters)]


def may_run(parent: QWidget, name: str, opening: Opening) -> bool | None:
    """None if the user would rather not open it at all."""
    programs = [] if opening.is_vetted else programs_of(opening)
    if not programs:
        return True
    lines = [f"    {visible(each)}" for each in programs[:_MOST_NAMED]]
    lines += [f"    and {len(programs) - _MOST_NAMED} more"] * (len(programs) > _MOST_NAMED)
    passes = format_pipeline(entry.spec for entry in opening.passes or ()) or opening.pipeline
    question = "\n\n".join(
        [
            f"{visible(name)} asks to run a program on this machine:",
            "\n".join(lines),
            *[f"Its pipeline is: {visible(passes, _LONGEST_PIPELINE)}"] * bool(passes),
            "A program can do whatever you can. Run it only if you trust the session.",
        ]
    )
    box = QMessageBox(
        QMessageBox.Icon.Warning, "irlens", "", _Button.Yes | _Button.No | _Button.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    if len(passes) > _LONGEST_PIPELINE:
        box.setDetailedText(visible(passes, len(passes)))
    box.button(_Button.Yes).setText("Run it")
    box.button(_Button.No).setText("Open without running")
    box.setDefaultButton(_Button.No)
    answer = box.exec()
    box.deleteLater()
    return None if answer not in (_Button.Yes, _Button.No) else answer == _Button.Yes
