"""The Devices view, in words and as a picture."""

from collections.abc import Iterator

from xdsl.ir import Operation

from irlens.core.iree.inventory import DeviceGlobal, Executable, symbol_name, top_level
from irlens.core.iree.needs import Need
from irlens.core.iree.view.devices import wording
from irlens.core.iree.view.devices.findings import findings_of
from irlens.core.iree.view.devices.picture import Picture
from irlens.core.iree.view.devices.survey import Status, Survey, survey_of
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import bare_symbol, functions
from irlens.core.records.diagram import Diagram
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.records.source import line_of

_NOTHING = (
    "This view is for IREE modules, and this step has no device and no executable. "
    "IREE adds `util.global`s of type !hal.device early in its pipeline."
)


def draw(request: ViewRequest) -> Diagram:
    survey = _survey(request)
    if survey is None:
        return Diagram("Devices", empty=_NOTHING)
    return Picture(survey, _in_scope(survey, request)).draw()


def explain(request: ViewRequest) -> Explanation:
    survey = _survey(request)
    if survey is None:
        return Explanation({"devices": [], "executables": []}, (_NOTHING,))
    needs = _in_scope(survey, request)
    return Explanation(
        _data(survey, needs),
        tuple(_lines(survey, needs)),
        tuple(findings_of(survey, needs)),
        (("platform", survey.default_platform),),
    )


def _survey(request: ViewRequest) -> Survey | None:
    functions(outline_of(request.text), request.function)  # a wrong name is an error
    if "!hal.device" not in request.text and "hal.executable" not in request.text:
        return None
    survey = survey_of(request.text, dict(request.settings).get("platform", ""))
    return survey if survey.inventory.devices or survey.inventory.executables or survey.problems else None


def _in_scope(survey: Survey, request: ViewRequest) -> list[Need]:
    """Start-up is the whole module's. A function narrows what is shown to the executables that it uses."""
    needs = list(survey.needs)
    if request.function is None:
        return needs
    name = bare_symbol(request.function)
    used = {need.executable for need in needs if any(symbol_name(top_level(op)) == name for op in need.uses)}
    return [need for need in needs if need.executable in used] or needs


def _lines(survey: Survey, needs: list[Need]) -> Iterator[str]:
    for device in survey.inventory.devices.values():
        asked, resolution = wording.asks_for(device), wording.resolution(survey, device)
        yield f"@{device.name}{asked and f' asks for {asked}'}{resolution and f': {resolution}'}"
        for need in (each for each in needs if each.device == device.name):
            yield f"  @{need.executable}{_outcome(survey, need)} (needed {wording.why_needed(survey, need)})"
            if need.cache in survey.inventory.executable_globals:
                line = _line(survey, survey.initializer(need.cache))
                yield f"    in @{need.cache}" + (f", set by the initializer on line {line}" if line else "")
    yield from (f"Outside these caches: {creation}" for creation in survey.loose_creations)
    for executable in survey.inventory.executables.values():
        yield f"executable @{executable.name}"
        for variant in executable.variants:
            condition = wording.condition(survey, variant)
            yield f"  @{variant.name}: {variant.format}{condition and f', {condition}'}"
    yield wording.summary(survey)
    if survey.is_default_platform:
        yield "The default platform; save it, edit it and give it with --platform:"
        yield from (f"  {line}".rstrip() for line in survey.default_platform.splitlines())


def _outcome(survey: Survey, need: Need) -> str:
    outcome = survey.outcome(need)
    if outcome.status is Status.SHARED:
        return f": shared with @{outcome.shared_with}"
    if outcome.creation:
        constants = wording.constants(survey, outcome.creation)
        return f": created from @{outcome.creation.variant}{constants and f', constants {constants}'}"
    return ": no variant fits" if outcome.status is Status.FAILED else ""


def _line(survey: Survey, op: Operation | None) -> int | None:
    return line_of(survey.site(op))


def _data(survey: Survey, needs: list[Need]) -> dict[str, object]:
    fault = survey.fault
    return {
        "stage": survey.stage.value,
        "devices": [_device_data(survey, each, needs) for each in survey.inventory.devices.values()],
        "executables": [_executable_data(survey, each) for each in survey.inventory.executables.values()],
        "platform": [
            {"id": each.id, "formats": each.formats, "features": dict(each.features)}
            for each in survey.start_up.platform
        ],
        "default_platform": survey.default_platform,
        "created": len(survey.start_up.creations),
        "failure": (survey.start_up.failure or fault.message) if fault else None,
        "problems": [{"line": _line(survey, each.op), "message": each.message} for each in survey.problems],
    }


def _device_data(survey: Survey, device: DeviceGlobal, needs: list[Need]) -> dict[str, object]:
    physical = survey.physical(device.name)
    return {
        "name": device.name,
        "line": _line(survey, device.op),
        "fallbacks": device.fallbacks,
        "physical": physical.number if physical else None,
        "fallback_taken": survey.fallback_taken(device),
        "executables": [_need_data(survey, need) for need in needs if need.device == device.name],
    }


def _need_data(survey: Survey, need: Need) -> dict[str, object]:
    outcome = survey.outcome(need)
    return {
        "name": need.executable,
        "global": need.cache or None,
        "initializer": _line(survey, survey.initializer(need.cache)),
        "uses": [_line(survey, use) for use in need.uses],
        "on_behalf_of": need.on_behalf_of,
        "status": outcome.status.value,
        "variant": outcome.creation.variant if outcome.creation else None,
        "constants": outcome.creation.constants if outcome.creation else (),
        "shared_with": outcome.shared_with or None,
    }


def _executable_data(survey: Survey, executable: Executable) -> dict[str, object]:
    variants = [
        {
            "name": variant.name,
            "line": _line(survey, variant.op),
            "format": variant.format,
            "condition": survey.conditions.get((executable.name, variant.name)),
        }
        for variant in executable.variants
    ]
    return {"name": executable.name, "line": _line(survey, executable.op), "variants": variants}
