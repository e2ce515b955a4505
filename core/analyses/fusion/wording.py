"""How the Fusion view words and colours a level."""

from irlens.core.fusion.verdicts import Level, Verdict
from irlens.core.phrasing import format_bytes
from irlens.core.records.diagram import Role

ROLES = {Verdict.LEGAL: Role.GOOD, Verdict.NOT_WORTH_IT: Role.WARNING, Verdict.ILLEGAL: Role.BAD}


def figures_text(level: Level) -> str:
    """Such as `tile 64 KiB · work 1× · saves 3.9 MiB`. An illegal level has no gain to report."""
    figures, parts = level.figures, []
    if level.shape or figures.tile_bytes is not None:
        parts.append(f"{'tile' if level.number else 'tensor'} {format_bytes(figures.tile_bytes)}")
    if level.is_legal:
        bound = "≤ " if figures.is_estimate else ""
        parts.append("work ?" if figures.recompute is None else f"work {bound}{figures.recompute:.3g}×")
        parts.append(f"saves {format_bytes(figures.saved_bytes)}")
    return " · ".join(parts)
