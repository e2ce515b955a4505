"""What the module declares, joined with what its start-up did."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache

from xdsl.ir import Operation

from irlens.core.ir import live
from irlens.core.iree.caches import materialize_caches, no_variant_message
from irlens.core.iree.default_platform import default_platform, default_platform_text
from irlens.core.iree.inventory import DeviceGlobal, Inventory, Variant, top_level
from irlens.core.iree.needs import Need, Needs
from irlens.core.iree.platform import parse_platform
from irlens.core.iree.runtime import find_physical, not_found_message
from irlens.core.iree.vendor import simulate_start_up
from irlens.core.iree.view.devices import evidence
from irlens.core.records.source import Site
from irlens.core.records.start_up import Creation, PhysicalDevice, StartUp
from irlens.core.records.trace import Fault


class Stage(StrEnum):
    DISPATCHES = "dispatches"  # before the conversion to HAL
    LOOKUPS = "lookups"
    CACHES = "caches"
    VM = "vm"


class Status(StrEnum):
    CREATED = "created"
    SHARED = "shared"
    FAILED = "failed"
    NOT_LOADED = "not loaded"


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    creation: Creation | None = None
    shared_with: str = ""  # the device that created it, else the global


class Survey:
    def __init__(self, text: str, platform_text: str) -> None:
        given = parse_platform(platform_text) if platform_text.strip() else None
        self.program = live.shared(text)
        self.inventory = inventory = Inventory(self.program)
        self.needs = Needs(inventory)
        self.stage = self._stage()
        # Only a module with lookups is on its way into the pass; an alias, say, is in order before that.
        self.problems = [x for x in self.needs.problems if self.stage is Stage.LOOKUPS or x.is_always_wrong]
        if self.stage is not Stage.LOOKUPS:
            (evidence.add_dispatches if self.stage is Stage.DISPATCHES else evidence.add_caches)(self.needs)
            self.needs.pass_on(adds=self.stage is Stage.DISPATCHES)
        self.conditions = evidence.conditions(inventory)
        self.default_platform = default_platform_text(inventory)
        self.is_default_platform = given is None
        self.start_up = StartUp(default_platform(inventory) if given is None else given)
        self.fault: Fault | None = None
        if self.stage is not Stage.VM:
            self._start()

    def site(self, op: Operation | None) -> Site | None:
        return self.program.site(op) if op else None

    def physical(self, device: str) -> PhysicalDevice | None:
        return self.start_up.devices.get(device)

    def fallback_taken(self, device: DeviceGlobal) -> str | None:
        """The fallback by which the device was found, if it was by one."""
        for choice in device.choices if self.physical(device.name) else ():
            if choice.kind == "fallback" and self.physical(choice.name):
                return choice.name
            if choice.kind != "fallback" and find_physical(self.start_up.platform, choice):
                break
        return None

    def is_missing(self, device: str) -> bool:
        return self.start_up.failure.startswith(not_found_message(device))

    def outcome(self, need: Need) -> Outcome:
        if creation := self.start_up.executables.get(need.cache):
            creator = self.start_up.holders(creation)[0]
            if creator == need.cache:
                return Outcome(Status.CREATED, creation)
            return Outcome(Status.SHARED, creation, self._device_of_cache.get(creator, creator))
        has_failed = self.start_up.failure.startswith(no_variant_message(need))
        return Outcome(Status.FAILED if has_failed else Status.NOT_LOADED)

    def passed_over(self, need: Need) -> Iterator[tuple[Variant, bool]]:
        """The variants that were tried in vain, and whether the device reports their format."""
        outcome, device = self.outcome(need), self.physical(need.device)
        if device is None or outcome.status not in (Status.CREATED, Status.FAILED):
            return
        for variant in self.variants(need.executable):
            if outcome.creation and outcome.creation.variant == variant.name:
                return
            yield variant, variant.format in device.formats

    def variants(self, executable: str) -> tuple[Variant, ...]:
        found = self.inventory.executables.get(executable)
        return found.variants if found else ()

    def initializer(self, name: str) -> Operation | None:
        """The initializer that sets a global."""
        holders = (top_level(store) for store in self.needs.origins.stores[name])
        return next((op for op in holders if op.name == "util.initializer"), None)

    @cached_property
    def loose_creations(self) -> list[Creation]:
        """Those that no device's cache holds, as in a start-up that was written by hand."""
        held = {self.outcome(need).creation for need in self.needs}
        is_cut_short = self.fault is not None  # the store may only have been still to come
        return [each for each in self.start_up.creations if each not in held and not is_cut_short]

    @cached_property
    def _device_of_cache(self) -> dict[str, str]:
        return {need.cache: need.device for need in self.needs}

    def _stage(self) -> Stage:
        if self.inventory.is_lowered_to_vm:
            return Stage.VM
        if self.needs.lookups:
            return Stage.LOOKUPS
        return Stage.CACHES if self.inventory.executable_globals else Stage.DISPATCHES

    def _start(self) -> None:
        started = self.program
        if self.stage is Stage.LOOKUPS and not self.problems:
            started = live.private(self.program.text)  # the ops above have to stay as they are
            materialize_caches(Needs(Inventory(started)))
        self.start_up, self.fault = simulate_start_up(started, self.start_up.platform)


@lru_cache(maxsize=2)
def survey_of(text: str, platform_text: str) -> Survey:
    return Survey(text, platform_text)
