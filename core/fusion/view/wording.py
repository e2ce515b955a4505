"""How the Fusion view words and colours a level."""

from irlens.core.fusion.verdicts import Level, Verdict
from irlens.core.records.device import Device
from irlens.core.records.diagram import Role
from irlens.core.support.phrasing import format_bytes, format_shape

_ROLES = {
    Verdict.LEGAL: Role.GOOD,
    Verdict.FUSED: Role.GOOD,
    Verdict.NOT_WORTH_IT: Role.WARNING,
    Verdict.ILLEGAL: Role.BAD,
    Verdict.UNSUPPORTED: Role.OPAQUE,
}


def exceeds_l1(level: Level, device: Device) -> bool:
    return bool(level.number) and (level.figures.tile_bytes or 0) > device.l1.capacity


def role_of_level(level: Level, device: Device) -> Role:
    return Role.WARNING if level.is_legal and exceeds_l1(level, device) else _ROLES[level.verdict]


def figures_of(level: Level, device: Device) -> list[str]:
    """Such as `tile 128×128, 64 KiB` and `work 1×, saves 3.9 MiB`. A refused level has no gain to report."""
    figures, parts = level.figures, []
    if level.shape:
        noun = "tile" if level.number else "tensor"
        parts.append(f"{noun} {format_shape(level.shape)}, {format_bytes(figures.tile_bytes)}")
    if level.is_legal:
        work = "?" if figures.recompute is None else f"{'≤ ' * figures.is_estimate}{figures.recompute:.3g}×"
        parts.append(f"work {work}, saves {format_bytes(figures.saved_bytes)}")
    if level.is_legal and exceeds_l1(level, device):
        parts.append(f"larger than the L1 of {format_bytes(device.l1.capacity)}")
    return parts
