"""The steps of a log at which a dispatch gets its tile sizes, its stack and its shared memory.

IREE lowers one executable after another, so no single step shows these for all dispatches.
"""

from collections.abc import Iterator

from irlens.core.iree.dispatches.kernels import Dispatch, find_dispatches
from irlens.core.iree.dispatches.tile_sizes import tile_lines
from irlens.core.reading.logs.phases import dispatch_named, dispatch_of
from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.records.dispatches import Milestone
from irlens.core.records.steps import Timeline, is_patched
from irlens.core.support.phrasing import format_bytes

# Each with words that a text has to hold, which spare most steps from being outlined.
_HINTS = {
    "Tile sizes": ("lowering_config",),
    "Stack": ("memref.alloca", "llvm.alloca"),
    "Shared memory": ("<workgroup>", "<Workgroup>"),
}


def milestones_of(timeline: Timeline, name: str) -> Iterator[Milestone]:
    wanted, executable = dict(_HINTS), dispatch_named(name)
    for step in timeline.steps:
        if wanted and step.changed and dispatch_of(step) == executable:
            patch = timeline.patch(step.index) if is_patched(timeline) else None
            text = patch[1] if patch else timeline.text(step.index)
            for title in [title for title, words in wanted.items() if any(word in text for word in words)]:
                if found := _find(text, executable, title):
                    del wanted[title]
                    yield Milestone(title, step.index, step.name, found[1])


def op_of_milestone(name: str, title: str, text: str) -> int | None:
    """Its op in the text of its step."""
    found = _find(text, dispatch_named(name), title)
    return found[0].index if found else None


def _find(text: str, executable: str, title: str) -> tuple[Op, str] | None:
    for each in find_dispatches(outline_of(text)):
        if executable in (each.executable, dispatch_named(each.name)) and (found := _fact(each, title)):
            return found
    return None


def _fact(dispatch: Dispatch, title: str) -> tuple[Op, str] | None:
    if title == "Tile sizes":
        op, sizes = dispatch.tiling
        return (op, "; ".join(tile_lines(sizes))) if sizes else None
    usage = dispatch.usages.get("stack" if title == "Stack" else "shared")
    buffers = usage.buffers if usage else ()
    return (buffers[0].op, f"{buffers[0].type}, {format_bytes(buffers[0].bytes)}") if buffers else None
