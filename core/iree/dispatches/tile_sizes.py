"""The tile sizes that IREE has chosen for an op, by tiling level."""

import re

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.tokens import ANGLES
from irlens.core.reading.types import split_list
from irlens.core.support.phrasing import format_shape

TileSizes = dict[str, tuple[int, ...]]  # a 0 leaves its loop whole

_CONFIG = re.compile(rf"\blowering_config\s*+=?\s*+(?:#[\w.]++)?({ANGLES})")
_ENTRY = re.compile(r"(\w++)\s*+=\s*+\[(.*)\]", re.S)
_NO_LEVEL = re.compile(r"promot|_basis|interchange|padding|expand_dims|native_vector|reordering")
_SIZES = re.compile(r"\bsizes\s*=\s*(\[[\d\s,\[\]]*\])")
_NUMBER = re.compile(r"\d{1,18}")
_STEPS = re.compile(r"\bstep \(([\d, ]+)\)")


def tile_sizes_of(outline: Outline, op: Op) -> TileSizes:
    """From its `lowering_config`, in the spelling of any backend, also inside a `compilation_info`."""
    text = outline.own_text(op)
    if "lowering_config" not in text and "compilation_info" not in text:
        return {}
    config = _CONFIG.search(expand_aliases(outline, text))
    levels: TileSizes = {}
    for entry in map(_ENTRY.fullmatch, split_list(config[1][1:-1].strip("{ }")) if config else ()):
        if entry and entry[1] == "tile_sizes":
            for number, level in enumerate(split_list(entry[2])):
                sizes = _SIZES.search(level)
                levels[f"level {number}"] = _numbers(sizes[1] if sizes else level)
        elif entry and not _NO_LEVEL.search(entry[1]):
            levels[entry[1]] = _numbers(entry[2])
    # The attribute sorts its levels by name, and the outermost belongs first.
    return dict(sorted(levels.items(), key=lambda level: level[0] not in ("distribution", "workgroup")))


def distributed_sizes(outline: Outline, op: Op) -> TileSizes:
    """The steps of a loop over workgroups, which outlive the attribute that asked for them."""
    text = outline.own_text(op) if op.name == "scf.forall" else ""
    steps = _STEPS.search(text) if "workgroup_mapping" in text else None
    return {"workgroup loop": _numbers(steps[1])} if steps else {}


def tile_lines(levels: TileSizes) -> list[str]:
    return [f"{level.replace('_', ' ')} {format_shape(sizes)}" for level, sizes in levels.items()]


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER.findall(text)))
