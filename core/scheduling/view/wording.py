"""How the Schedule view and the inspector word a decision."""

from irlens.core.records.diagram import AddPass, Role
from irlens.core.scheduling.choices import Candidate, Schedule
from irlens.core.support.phrasing import counted, format_bytes, format_time

BOUND_WORDS = {"compute": "compute", "link": "link", "dram": "DRAM"}
BOUND_ROLES = {"compute": Role.COMPUTE, "link": Role.PARALLEL, "dram": Role.MEMORY}


def tiles_in_words(schedule: Schedule) -> str:
    levels = (("split", schedule.split), ("inner tiles", schedule.inner), ("sums in", schedule.reduction))
    parts = [f"{name} {','.join(map(str, sizes))}" for name, sizes in levels if sizes]
    return "; ".join(parts + ["inputs made first"] * schedule.early) or "not tiled"


def time_in_words(candidate: Candidate) -> str:
    if candidate.least_ns is None:
        return "least time not known"
    return f"≥ {format_time(candidate.least_ns)}, {BOUND_WORDS.get(candidate.bound, '?')}-bound"


def memory_in_words(candidate: Candidate) -> str:
    return f"L1 ≤ {format_bytes(candidate.l1_bytes)}, DRAM {format_bytes(candidate.dram_bytes)}"


def figures_in_words(candidate: Candidate) -> str:
    return f"{counted(candidate.cores, 'core')}; {time_in_words(candidate)}; {memory_in_words(candidate)}"


def pin(group: str, schedule: Schedule | None) -> AddPass:
    """Without a schedule, it lifts the group's pin."""
    return AddPass(
        f"form-groups{{pin={group}:{schedule or ''}}}",
        "Pin" if schedule else "Unpin",
        amends=("fit-to-device", "form-groups"),
    )
