"""The option by which a fusion pass is told where to fuse."""

from collections.abc import Sequence

from irlens.core.fusion.verdicts import Level
from irlens.core.records.source import InputError


def check_level(level: int | None) -> None:
    if level is not None and level < 1:
        raise InputError("levels count from 1, the outermost")


def level_at(levels: Sequence[Level], number: int) -> Level:
    """That level, or the deepest where there are fewer."""
    return levels[min(number, len(levels)) - 1]
