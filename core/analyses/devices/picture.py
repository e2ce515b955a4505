"""Uses on the left, each device with its caches in the middle, and the executables' variants on the right."""

from collections import defaultdict
from collections.abc import Iterable

from xdsl.ir import Operation

from irlens.core.analyses.devices import wording
from irlens.core.analyses.devices.survey import Stage, Status, Survey
from irlens.core.engine.opaque import op_name
from irlens.core.iree.inventory import DeviceGlobal, Executable, top_level
from irlens.core.iree.needs import Need
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.start_up import Creation

_MOST_LINES = 4
_LEGEND = (
    (Role.BOUNDARY, "use"),
    (Role.GOOD, "created"),
    (Role.VIEW, "shared"),
    (Role.WARNING, "fallback taken"),
    (Role.BAD, "fails"),
    (Role.COMPUTE, "variant in use"),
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
        for executable in survey.inventory.executables.values():
            self._executable(executable)
        self._platform()
        for number, (op, problem) in enumerate(self._problems.items()):
            lines = _lines(problem.cause or problem.headline)
            site = survey.site(op)
            self._nodes.append(Node(f"problem {number}", op_name(op), lines, Role.BAD, site, badge="error"))
        ids = {each.id for each in self._nodes} | {each.id for each in self._boxes}
        edges = tuple(edge for edge in self._edges if edge.source in ids and edge.target in ids)
        return Diagram(
            "Devices",
            tuple(self._nodes),
            tuple(self._boxes),
            edges,
            _LEGEND,
            "right",
            note=wording.summary(survey),
        )

    def _device(self, device: DeviceGlobal) -> None:
        survey, id = self._survey, f"device {device.name}"
        taken, problem = survey.fallback_taken(device), self._problems.pop(device.op, None)
        is_missing = survey.is_missing(device.name)
        is_second_choice = taken and device.choices[0].kind != "fallback"
        role = Role.BAD if problem or is_missing else Role.WARNING if is_second_choice else Role.PLAIN
        resolution = wording.resolution(survey, device)
        lines = (
            *_lines(device.choices and f"asks for {wording.asks_for(device)}"),
            *_lines(resolution and f"is {resolution}", stressed=True),
            *_lines(problem and (problem.cause or problem.headline), is_missing and survey.start_up.failure),
        )
        site = survey.site(device.op)
        self._boxes.append(Box(id, f"@{device.name}", (), Role.PLAIN, site, badge="device"))
        self._nodes.append(
            Node(f"{id} global", "util.global", lines, role, site, id, tooltip=device.attribute)
        )
        for fallback in device.fallbacks:
            role, label = (Role.WARNING, "falls back") if fallback == taken else (Role.MUTED, "may fall back")
            self._edges.append(
                Edge(f"{id} global", f"device {fallback} global", label, role, "dashed", False)
            )
        if physical := survey.physical(device.name):
            self._edges.append(Edge(f"physical {physical.number}", f"{id} global"))

    def _need(self, need: Need) -> None:
        survey, outcome = self._survey, self._survey.outcome(need)
        creation, cache = outcome.creation, survey.inventory.executable_globals.get(need.cache)
        lines = [*_lines(cache and f"in @{need.cache}", wording.why_needed(survey, need))]
        if outcome.status is Status.SHARED:
            lines += _lines(f"the one that @{outcome.shared_with} created", stressed=True)
            self._edges.append(
                Edge(_id(need), f"need {outcome.shared_with} {need.executable}", "", Role.VIEW, ranks=False)
            )
        elif creation:
            constants = wording.constants(survey, creation)
            lines += _lines(
                f"from @{creation.variant}", constants and f"constants {constants}", stressed=True
            )
            self._edges.append(
                Edge(_id(need), _variant_id(creation.executable, creation.variant), "", Role.GOOD)
            )
        else:
            failure = survey.start_up.failure if outcome.status is Status.FAILED else ""
            lines += _lines(failure, stressed=True)
            self._edges.append(
                Edge(
                    _id(need),
                    f"executable {need.executable}",
                    "",
                    Role.BAD if failure else Role.MUTED,
                    "dashed",
                )
            )
        lines += _lines(*_few(wording.rejections(survey, need)))
        self._nodes.append(
            Node(
                _id(need),
                f"@{need.executable}",
                tuple(lines),
                wording.STATUS_ROLES[outcome.status],
                survey.site(
                    cache or (need.uses[0] if need.uses else survey.inventory.devices[need.device].op)
                ),
                f"device {need.device}",
                "" if outcome.status is Status.NOT_LOADED else outcome.status.value,
            )
        )

    def _uses(self, need: Need) -> None:
        by_holder: dict[Operation, list[Operation]] = defaultdict(list)
        for use in need.uses:
            by_holder[top_level(use)].append(use)
        for number, uses in enumerate(by_holder.values()):
            id, sites = (
                f"{_id(need)} use {number}",
                [site for use in uses if (site := self._survey.site(use))],
            )
            lines = _lines(f"{wording.uses(self._survey, len(uses))} of @{need.executable}")
            covers = tuple(site.op for site in sites)
            title = wording.holder_name(uses[0])
            self._nodes.append(Node(id, title, lines, Role.BOUNDARY, sites[0], covers=covers))
            self._edges.append(Edge(id, _id(need)))

    def _loose(self, creation: Creation) -> None:
        id, holder = f"creation {creation.number}", self._survey.start_up.creator(creation)
        lines = _lines(holder and f"in @{holder}", f"from @{creation.variant}", f"on {creation.device}")
        self._nodes.append(
            Node(id, f"@{creation.executable}", lines, Role.GOOD, creation.site, badge="created")
        )
        self._edges.append(Edge(id, _variant_id(creation.executable, creation.variant), "", Role.GOOD))

    def _executable(self, executable: Executable) -> None:
        survey, id = self._survey, f"executable {executable.name}"
        title, site = f"@{executable.name}", survey.site(executable.op)
        if not executable.variants:
            self._nodes.append(Node(id, title, _lines(op_name(executable.op)), Role.PLAIN, site))
            return
        self._boxes.append(Box(id, title, (), Role.PLAIN, site, badge="executable"))
        creations = survey.start_up.creations
        chosen = {each.variant for each in creations if each.executable == executable.name}
        for number, variant in enumerate(executable.variants, 1):
            keys = variant.constant_keys
            lines = _lines(
                variant.format,
                wording.condition(survey, executable.name, variant),
                keys and f"constants {', '.join(keys)}",
            )
            role = Role.COMPUTE if variant.name in chosen else Role.MUTED if creations else Role.PLAIN
            badge = f"{number} of {len(executable.variants)}" if len(executable.variants) > 1 else ""
            self._nodes.append(
                Node(
                    _variant_id(executable.name, variant.name),
                    f"@{variant.name}",
                    lines,
                    role,
                    survey.site(variant.op),
                    id,
                    badge,
                )
            )

    def _platform(self) -> None:
        survey = self._survey
        if survey.stage is Stage.VM:
            return
        empty = _lines(not survey.start_up.platform and "no device is present")
        self._boxes.append(
            Box("platform", "platform", empty, badge="default" if survey.is_default_platform else "")
        )
        for device in survey.start_up.platform:
            lines = _lines(*_few(device.formats), *_few(wording.features(device)))
            role = Role.PLAIN if device in survey.start_up.devices.values() else Role.MUTED
            self._nodes.append(Node(f"physical {device.number}", str(device), lines, role, box="platform"))


def _id(need: Need) -> str:
    return f"need {need.device} {need.executable}"


def _variant_id(executable: str, variant: str) -> str:
    return f"variant {executable} {variant}"


def _lines(*texts: object, stressed: bool = False) -> tuple[Line, ...]:
    """Whatever is empty or false is left out."""
    return tuple(Line(str(text), stressed) for text in texts if text)


def _few(texts: Iterable[str]) -> list[str]:
    texts = list(texts)
    return (
        texts
        if len(texts) <= _MOST_LINES
        else [*texts[: _MOST_LINES - 1], f"and {len(texts) - _MOST_LINES + 1} more"]
    )
