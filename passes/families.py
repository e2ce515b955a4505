"""Finds irlens's own passes without importing them.

Each package beside this file may list `PASSES` and `PIPELINES`, both as "name": "module:attribute".
"""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from irlens.core.records.steps import PassSpec


@cache
def listed(table: str) -> dict[str, str]:
    targets: dict[str, str] = {}
    for family in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        if family.ispkg:
            entries = getattr(import_module(family.name), table, {})
            targets |= {name: f"{family.name}.{target}" for name, target in entries.items()}
    return targets


def named_pipeline(spec: PassSpec) -> tuple[PassSpec, ...]:
    """The passes that a built-in pipeline stands for; none for any other name."""
    target = listed("PIPELINES").get(spec.name)
    return pkgutil.resolve_name(target)(spec) if target else ()
