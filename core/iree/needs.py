"""Which device needs which executable, and why. The pass and the Devices view both go by this."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import networkx as nx
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.attributes import is_private
from irlens.core.ir.opaque import OpaqueOp, op_name
from irlens.core.ir.semantics.nesting import owner_of
from irlens.core.iree.inventory import DeviceGlobal, Inventory, referenced, symbol_name
from irlens.core.iree.origins import Origins, loaded_global
from irlens.core.records.source import on_line
from irlens.core.support.phrasing import suggestion

LOOKUP = "hal.executable.lookup"

_NO_SINGLE_DEVICE = "analysis failed on device; currently analysis must succeed with a single device"
_BAD_DEVICE = "analysis failed on device; currently analysis must succeed"
_NO_ATTRIBUTE = "is expected to be initialized with an attribute and not yet via a util.initializer"


@dataclass(frozen=True, slots=True)
class Problem:
    """Why the pass fails. `headline` is in IREE's words where IREE has some, so that a search finds both."""

    op: Operation
    headline: str
    cause: str = ""
    is_always_wrong: bool = False  # and not only in the input of the pass

    @property
    def message(self) -> str:
        return f"'{op_name(self.op)}' op {self.headline}" + (f": {self.cause}" if self.cause else "")


@dataclass(eq=False, slots=True)
class Need:
    device: str
    executable: str
    uses: list[Operation] = field(default_factory=list)  # the device's own
    on_behalf_of: list[str] = field(default_factory=list)  # devices that use it and may fall back to this one
    cache: str = ""  # the global that holds it, or will


class Needs:
    """`by_device[device][executable]`, each device's in the order of its caches."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory, self.origins = inventory, Origins(inventory)
        self.by_device: dict[str, dict[str, Need]] = {name: {} for name in inventory.devices}
        self.lookups = inventory.host_ops(LOOKUP)
        self.problems: list[Problem] = []
        self.fallbacks: nx.DiGraph[str] = nx.DiGraph()
        self.fallbacks.add_nodes_from(inventory.devices)
        for device in inventory.devices.values():
            known = (name for name in device.fallbacks if name in inventory.devices)
            self.fallbacks.add_edges_from((device.name, name) for name in known)
        self.problems += self._bad_devices()
        for lookup in self.lookups:
            self._add_lookup(lookup)
        self.pass_on()
        for device in inventory.devices.values():
            self._name_caches(device)

    def __iter__(self) -> Iterator[Need]:
        return (need for needs in self.by_device.values() for need in needs.values())

    def need(self, device: str, executable: str) -> Need:
        return self.by_device[device].setdefault(executable, Need(device, executable))

    def device_of(self, value: SSAValue) -> str | None:
        """The one device global that the value is, if there is just one."""
        names = {loaded_global(origin) for origin in self.origins.of(value)}
        return names.pop() if len(names) == 1 and names <= self.by_device.keys() else None

    def pass_on(self, adds: bool = True) -> None:
        """Gives each device the needs of those that may fall back to it. The last device goes first."""
        for name in reversed(self.by_device):
            for fallback in self.fallbacks.successors(name):
                for need in list(self.by_device[name].values()):
                    if not adds and need.executable not in self.by_device[fallback]:
                        continue
                    inherited = self.need(fallback, need.executable)
                    users = [*inherited.on_behalf_of, *([name] if need.uses else []), *need.on_behalf_of]
                    inherited.on_behalf_of = list(dict.fromkeys(users))

    def _add_lookup(self, lookup: Operation) -> None:
        name, known = referenced(lookup, "executable"), self.inventory.executables
        if isinstance(lookup, OpaqueOp):
            self.problems.append(Problem(lookup, "cannot be replaced", lookup.reason))
        elif (device := self.device_of(lookup.operands[0])) is None:
            self.problems.append(Problem(lookup, _NO_SINGLE_DEVICE, self._why_no_device(lookup.operands[0])))
        elif name not in known:
            headline = f"names @{name}, which is no executable{suggestion(name, known)}"
            self.problems.append(Problem(lookup, headline))
        else:
            uses = self.need(device, name).uses
            self.problems += () if uses else self._unreadable(name)
            uses.append(lookup)

    def _unreadable(self, name: str) -> Iterator[Problem]:
        executable = self.inventory.executables[name]
        parts = [x for each in executable.variants for x in (each.op, *each.host_code)]
        for op in (executable.op, *parts):
            if isinstance(op, OpaqueOp):
                yield Problem(op, "cannot be created from a cache", op.reason)
        for variant in executable.variants:
            if not variant.format:
                yield Problem(variant.op, "has a target whose format is not in the text")

    def _why_no_device(self, value: SSAValue) -> str:
        origins = self.origins.of(value)
        for origin in origins:
            if loaded_global(origin) not in self.by_device:
                return self._dead_end(origin)
        names = sorted({f"@{loaded_global(origin)}" for origin in origins})
        return f"its device may be {' or '.join(names)}" if names else "its device is never set"

    def _dead_end(self, value: SSAValue) -> str:
        program, owner = self.inventory.program, value.owner
        op = owner_of(value)
        site, name = program.site(op), program.value_name(value)
        if symbol := loaded_global(value):
            return f"its device is loaded from @{symbol}, which is no device global of this module"
        if isinstance(owner, Block) and op.name.endswith(".func") and owner is op.regions[0].first_block:
            why = "nothing calls" if is_private(op) else "is public, so a caller may pass any device"
            return f"its device comes from the argument {name} of @{symbol_name(op)}, which {why}"
        source = f"{name} of {op_name(op)}{on_line(site)}"
        return f"its device comes from {source}, which is no load of a device global"

    def _bad_devices(self) -> Iterator[Problem]:
        devices = self.inventory.devices
        for device in devices.values():
            for choice in device.choices if device.has_initial_value else ():
                if choice.kind == "alias":
                    cause = f"the alias '{choice.name}' has to become a #hal.device.target first"
                    yield Problem(device.op, _BAD_DEVICE, cause)
                elif choice.kind == "other":
                    cause = f"{choice.name} is not a target, an ordinal or a fallback"
                    yield Problem(device.op, _BAD_DEVICE, cause)
                elif choice.kind == "fallback" and choice.name not in devices:
                    hint = suggestion(choice.name, devices.keys() - {device.name})
                    headline = f"falls back to @{choice.name}, which is no device global{hint}"
                    yield Problem(device.op, headline, is_always_wrong=True)
        if not nx.is_directed_acyclic_graph(self.fallbacks):
            names = [source for source, _ in nx.find_cycle(self.fallbacks)]
            cycle = " → ".join(f"@{name}" for name in (*names, names[0]))
            yield Problem(devices[names[0]].op, "is in a cycle of fallbacks", cycle, is_always_wrong=True)

    def _name_caches(self, device: DeviceGlobal) -> None:
        needs, symbols = self.by_device[device.name], self.inventory.symbols
        if not needs:
            return
        if not device.has_initial_value:
            cause = f"@{device.name} has executables to cache"
            self.problems.append(Problem(device.op, _NO_ATTRIBUTE, cause))
        order = list(self.by_device)
        for name in self.fallbacks.successors(device.name):
            is_later = order.index(name) > order.index(device.name)
            if is_later and not nx.has_path(self.fallbacks, name, device.name):
                headline = f"falls back to @{name}, which is defined later"
                cause = f"@{name} would have no executables to share yet; define it before @{device.name}"
                self.problems.append(Problem(device.op, headline, cause))
        for index, need in enumerate(needs.values()):
            need.cache = f"{cache_prefix(device.name)}{index}_{need.executable}"
            if need.cache in symbols:
                cause = f"the cache of @{need.executable} on @{device.name} needs it"
                self.problems.append(Problem(symbols[need.cache], f"has the name @{need.cache}", cause))


def cache_prefix(device: str) -> str:
    return f"{'' if device.startswith('__') else '__'}{device}_executable_"
