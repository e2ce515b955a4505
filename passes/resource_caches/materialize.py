"""`iree-hal-materialize-resource-caches`."""

from dataclasses import dataclass
from typing import Literal

from irlens.core.ir.program import Program
from irlens.core.iree.caches import materialize_caches
from irlens.core.iree.inventory import Inventory
from irlens.core.iree.needs import Needs
from irlens.passes.base import Notes, Pass, option


@dataclass(frozen=True, kw_only=True)
class MaterializeResourceCaches(Pass):
    """Replaces each lookup of an IREE executable by a global that is filled once for each device."""

    syntax: Literal["current", "2024"] = option(
        "current", help="2024 leaves the queue affinity out of hal.executable.create"
    )

    def run(self, program: Program, notes: Notes) -> None:
        materialize_caches(Needs(Inventory(program)), queue_affinity=self.syntax == "current")
