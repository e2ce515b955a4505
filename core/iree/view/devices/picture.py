"""Each arrow reads "is answered by": from a use to its cache, on to a fallback's, and to a variant."""

from collections import defaultdict

import networkx as nx
from xdsl.ir import Operation

from irlens.core.ir.opaque import op_name
from irlens.core.iree.inventory import DeviceGlobal, Executable, top_level
from irlens.core.iree.needs import Need
from irlens.core.iree.view.devices import wording
from irlens.core.iree.view.devices.survey import Stage, Status, Survey
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.start_up import Creation
from irlens.core.support.phrasing import at_most, counted

_MOST_LINES = 4
_LEGEND = (
    (Role.BOUNDARY, "use"),
    (Role.GOOD, "created, and its variant"),
    (Role.COMPUTE, "shared"),
    (Role.WARNING, "fallback taken"),
    (Role.BAD, "fails"),
    (Role.MUTED, "not in use"),
)


class Picture:
    def __init__(self, survey: Survey, needs: list[Need]) -> None:
        self._survey, self._needs = survey, needs
        self._nodes: list[Node] = []
        self._boxes: list[Box] = []
        self._edges: list[Edge] = []
        self._problems = {problem.op: problem for problem in survey.problems}

    def draw(self) -> Diagram:
        survey = self._survey
        for device in survey.inventory.devices.values():
            self._device(device)
        for need in self._needs:
            self._need(need)
            self._uses(need)
        for creation in survey.loose_creations:
            self._loose(creation)
        if survey.stage is not Stage.VM:
            self._platform()
        for executable in survey.inventory.executables.values():
            self._executable(executable)
        for number, (op, problem) in enumerate(self._problems.items()):
            lines, site = _lines(problem.cause or problem.headline), survey.site(op)
            self._nodes.append(Node(f"problem {number}", op_name(op), lines, Role.BAD, site, badge="error"))
        ids = {each.id for each in self._nodes} | {each.id for each in self._boxes}
        edges = tuple(edge for edge in self._edges if edge.source in ids and edge.target in ids)
        nodes, boxes, note = tuple(self._nodes), tuple(self._boxes), wording.summary(survey)
        return Diagram("Devices", nodes, boxes, edges, _LEGEND, "right", columns=self._columns(), note=note)

    def _columns(self) -> tuple[tuple[str, ...], ...]:
        """Uses; devices, each before those that it falls back to; the platform and the executables."""
        cycles = nx.condensation(self._survey.needs.fallbacks.reverse())
        devices = [
            tuple(f"device {name}" for cycle in generation for name in cycles.nodes[cycle]["members"])
            for generation in nx.topological_generations(cycles)
        ]
        last = ("platform", *(f"executable {name}" for name in self._survey.inventory.executables))
        first = {node.id for node in self._nodes if node.box is None} - {*last}
        return tuple(sorted(first)), *reversed(devices), last

    def _device(self, device: DeviceGlobal) -> None:
        survey, box, id = self._survey, f"device {device.name}", f"global {device.name}"
        taken, problem = survey.fallback_taken(device), self._problems.pop(device.op, None)
        is_missing, site = survey.is_missing(device.name), survey.site(device.op)
        caches = (need.cache for need in survey.needs.by_device[device.name].values())
        initializers = dict.fromkeys(filter(None, map(survey.initializer, (device.name, *caches))))
        self._boxes.append(Box(box, f"@{device.name}", (), Role.PLAIN, site, badge="device"))
        lines = _lines(
            device.choices and f"asks for {wording.asks_for(device)}",
            problem and (problem.cause or problem.headline),
            is_missing and survey.start_up.failure,
        )
        role = Role.BAD if problem or is_missing else Role.WARNING if taken else Role.PLAIN
        physical = survey.physical(device.name)
        title = f"is {physical}" if physical else wording.resolution(survey, device) or op_name(device.op)
        self._nodes.append(Node(id, title, lines, role, site, box, tooltip=device.attribute))
        for fallback in device.fallbacks:
            if fallback == taken:
                self._edges.append(Edge(id, f"global {fallback}", "falls back", Role.WARNING))
            else:
                self._edges.append(Edge(id, f"global {fallback}", "may fall back", Role.MUTED, "dashed"))
        if physical and not taken:
            self._edges.append(Edge(id, f"physical {physical.number}"))
        for number, initializer in enumerate(initializers):
            self._initializer(device, initializer, f"initializer {device.name} {number}")

    def _initializer(self, device: DeviceGlobal, op: Operation, id: str) -> None:
        survey = self._survey
        needs = survey.needs.by_device[device.name].values()
        filled = sum(survey.initializer(need.cache) is op for need in needs)
        jobs = [
            survey.initializer(device.name) is op and "finds the device",
            filled and f"fills {counted(filled, 'cache')}",
        ]
        lines, site = _lines(", ".join(str(job) for job in jobs if job)), survey.site(op)
        self._nodes.append(Node(id, op.name, lines, Role.PLAIN, site, f"device {device.name}"))

    def _need(self, need: Need) -> None:
        survey, outcome = self._survey, self._survey.outcome(need)
        creation, cache = outcome.creation, survey.inventory.executable_globals.get(need.cache)
        lines = [*_lines(cache and f"in @{need.cache}", f"needed {wording.why_needed(survey, need)}")]
        if outcome.status is Status.SHARED:
            lines += _lines(f"the one that @{outcome.shared_with} created", stressed=True)
            lender = survey.fallback_taken(survey.inventory.devices[need.device]) or outcome.shared_with
            self._edges.append(Edge(_id(need), f"need {lender} {need.executable}", "", Role.COMPUTE))
        elif creation:
            lines += _lines(f"from @{creation.variant}", stressed=True)
            if constants := wording.constants(survey, creation):
                lines += _lines(f"constants: {constants}", stressed=True)
            self._edges.append(Edge(_id(need), _variant_id(creation), "", Role.GOOD))
        else:
            failure = survey.start_up.failure if outcome.status is Status.FAILED else ""
            lines += _lines(failure, stressed=True)
            role = Role.BAD if failure else Role.PLAIN
            self._edges.append(Edge(_id(need), f"executable {need.executable}", "", role, "dashed"))
        lines += _lines(*at_most(_MOST_LINES, wording.rejections(survey, need)))
        site = survey.site(cache or (need.uses[0] if need.uses else survey.inventory.devices[need.device].op))
        badge = "" if outcome.status is Status.NOT_LOADED else outcome.status.value
        role, box = wording.STATUS_ROLES[outcome.status], f"device {need.device}"
        self._nodes.append(Node(_id(need), f"@{need.executable}", tuple(lines), role, site, box, badge))

    def _uses(self, need: Need) -> None:
        by_holder: dict[Operation, list[Operation]] = defaultdict(list)
        for use in need.uses:
            by_holder[top_level(use)].append(use)
        for number, uses in enumerate(by_holder.values()):
            id, title = f"{_id(need)} use {number}", wording.holder_name(uses[0])
            sites = [site for use in uses if (site := self._survey.site(use))]
            lines, covers = _lines(wording.uses(self._survey, len(uses))), tuple(site.op for site in sites)
            self._nodes.append(Node(id, title, lines, Role.BOUNDARY, sites[0], covers=covers))
            self._edges.append(Edge(id, _id(need)))

    def _loose(self, creation: Creation) -> None:
        id, holders = f"creation {creation.number}", self._survey.start_up.holders(creation)
        title, held = f"@{creation.executable}", holders and f"in {wording.symbols(holders)}"
        lines = _lines(held, f"from @{creation.variant}", f"on {creation.device}")
        self._nodes.append(Node(id, title, lines, Role.GOOD, creation.site, badge="created"))
        self._edges.append(Edge(id, _variant_id(creation), "", Role.GOOD))

    def _executable(self, executable: Executable) -> None:
        survey, box = self._survey, f"executable {executable.name}"
        title, site = f"@{executable.name}", survey.site(executable.op)
        if not executable.variants:
            self._nodes.append(Node(box, title, _lines(op_name(executable.op)), Role.PLAIN, site))
            return
        self._boxes.append(Box(box, title, (), Role.PLAIN, site, badge="executable"))
        creations = survey.start_up.creations
        chosen = {each.variant for each in creations if each.executable == executable.name}
        for number, variant in enumerate(executable.variants, 1):
            keys, condition = variant.constant_keys, wording.condition(survey, variant)
            lines = _lines(variant.format, condition, keys and f"constants: {', '.join(keys)}")
            role = Role.GOOD if variant.name in chosen else Role.MUTED if creations else Role.PLAIN
            badge = f"{number} of {len(executable.variants)}" if len(executable.variants) > 1 else ""
            id, site = f"variant {executable.name} {variant.name}", survey.site(variant.op)
            self._nodes.append(Node(id, f"@{variant.name}", lines, role, site, box, badge))

    def _platform(self) -> None:
        survey = self._survey
        empty = _lines(not survey.start_up.platform and "no device is present")
        badge = "default" if survey.is_default_platform else ""
        self._boxes.append(Box("platform", "platform", empty, badge=badge))
        for device in survey.start_up.platform:
            features = wording.features(device)
            lines = _lines(*at_most(_MOST_LINES, device.formats), *at_most(_MOST_LINES, features))
            role = Role.PLAIN if device in survey.start_up.devices.values() else Role.MUTED
            self._nodes.append(Node(f"physical {device.number}", str(device), lines, role, box="platform"))


def _id(need: Need) -> str:
    return f"need {need.device} {need.executable}"


def _variant_id(creation: Creation) -> str:
    return f"variant {creation.executable} {creation.variant}"


def _lines(*texts: object, stressed: bool = False) -> tuple[Line, ...]:
    """Whatever is empty or false is left out."""
    return tuple(Line(str(text), stressed) for text in texts if text)
