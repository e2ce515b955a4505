"""A tool's own passes and named pipelines, read from its `--help`."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from irlens.core.records.source import InputError
from irlens.core.records.steps import OptionInfo, PassInfo, PassSpec
from irlens.passes.external.process import locate, run_tool
from irlens.passes.pipeline import format_pipeline, parse_pipeline

_HELP_SECONDS = 20.0
_SECTION = re.compile(r"^    (Passes|Pass Pipelines):\n((?:(?: {6}|    =).*\n|\n(?= {4}))*)", re.MULTILINE)
_ENTRY = re.compile(r"^( {6}--| {8}--?|    =)([\w.\-]+)(?:=<(.*?)>)?(?: +- +(.*))? *$", re.MULTILINE)
_KINDS: dict[str, Literal["flag", "integer", "number", "choice"]] = {
    "": "flag",
    "value": "choice",
    "number": "number",
    **dict.fromkeys(["int", "uint", "long", "ulong"], "integer"),
}


@dataclass(frozen=True, slots=True)
class Catalog:
    """Both are empty for a tool that gives no usable help."""

    passes: dict[str, PassInfo]
    pipelines: dict[str, PassInfo]

    def __contains__(self, name: str) -> bool:
        return name in self.passes or name in self.pipelines


def catalog_of(tool: str, timeout: float = _HELP_SECONDS) -> Catalog:
    path = locate(tool)
    return _read_help(path, os.stat(path).st_mtime, min(timeout, _HELP_SECONDS)) if path else Catalog({}, {})


def tool_passes(tool: str) -> list[PassInfo]:
    catalog = catalog_of(tool)
    return [*catalog.passes.values(), *catalog.pipelines.values()]


@lru_cache(maxsize=8)
def _read_help(path: str, modified: float, timeout: float) -> Catalog:
    sections = dict(_SECTION.findall(run_tool(path, ["--help"], b"", timeout).output))
    passes, pipelines = (
        _read_section(sections.get(title, ""), Path(path).name) for title in ("Passes", "Pass Pipelines")
    )
    return Catalog(passes, pipelines)


def _read_section(section: str, origin: str) -> dict[str, PassInfo]:
    entries: list[tuple[str, str, list[OptionInfo]]] = []
    for lead, name, value_type, summary in _ENTRY.findall(section):
        options = entries[-1][2] if entries else []
        if lead == "      --":
            entries.append((name, summary, []))
        elif not lead.endswith("="):
            options.append(OptionInfo(name, _KINDS.get(value_type, "text"), help=summary))
        elif options:
            options[-1] = replace(options[-1], choices=(*options[-1].choices, name))
    return {
        name: PassInfo(name, text, tuple(map(_typable, options)), origin) for name, text, options in entries
    }


def _typable(option: OptionInfo) -> OptionInfo:
    """Help does not tell a list of numbers from one number, but such options are named in the plural."""
    is_list = option.kind == "integer" and option.name.endswith(("sizes", "dims", "factors", "shape"))
    is_open_choice = option.kind == "choice" and not option.choices
    return replace(option, kind="list" if is_list else "text") if is_list or is_open_choice else option


def expand_named_pipeline(tool: str, spec: PassSpec, timeout: float) -> tuple[PassSpec, ...]:
    """The passes of a named pipeline. One that the tool cannot spell out in full stays a single step."""
    catalog = catalog_of(tool, timeout)
    if spec.name not in catalog.pipelines:
        return (spec,)
    dump = run_tool(tool, [*pass_arguments([spec], catalog), "--dump-pass-pipeline"], b"", timeout).messages
    try:
        specs = parse_pipeline(dump[dump.index("builtin.module(") : dump.rindex(")") + 1])
    except (ValueError, InputError):
        return (spec,)
    if not specs or any(each.name not in catalog.passes for each in specs):
        return (spec,)
    # An empty value means the default, but not every option can read it back.
    return tuple(replace(each, options=tuple(o for o in each.options if o[1] != "")) for each in specs)


def pass_arguments(specs: Sequence[PassSpec], catalog: Catalog) -> list[str]:
    """The arguments that make a tool run these passes."""
    if all(not spec.anchors and spec.name in catalog for spec in specs):
        # As a flag, the tool nests a pass wherever it belongs. Only a listed name may become a flag.
        return [f"--{x.name}={str(x)[len(x.name) + 1 : -1]}" if x.options else f"--{x.name}" for x in specs]
    return [f"--pass-pipeline={format_pipeline(specs, anchored=True)}"]
