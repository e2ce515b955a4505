"""The phrases that the picture, the listing and the findings share."""

from collections.abc import Iterable

from xdsl.ir import Operation

from irlens.core.ir.opaque import op_name
from irlens.core.iree.inventory import DeviceGlobal, Variant, symbol_name, top_level
from irlens.core.iree.needs import Need
from irlens.core.iree.view.devices.survey import Stage, Status, Survey
from irlens.core.records.diagram import Role
from irlens.core.records.start_up import Creation, PhysicalDevice
from irlens.core.support.phrasing import counted

STATUS_ROLES = {
    Status.CREATED: Role.GOOD,
    Status.SHARED: Role.COMPUTE,
    Status.FAILED: Role.BAD,
    Status.NOT_LOADED: Role.PLAIN,
}
_USES = {Stage.DISPATCHES: ("dispatch", "dispatches"), Stage.LOOKUPS: ("lookup", "")}


def symbols(names: Iterable[str]) -> str:
    return ", ".join(f"@{name}" for name in names)


def holder_name(op: Operation) -> str:
    holder = top_level(op)
    return f"@{name}" if (name := symbol_name(holder)) else op_name(holder)


def uses(survey: Survey, count: int) -> str:
    return counted(count, *_USES.get(survey.stage, ("load", "")))


def asks_for(device: DeviceGlobal) -> str:
    return ", else ".join(map(str, device.choices))


def resolution(survey: Survey, device: DeviceGlobal) -> str:
    if physical := survey.physical(device.name):
        fallback = survey.fallback_taken(device)
        return f"{physical}, through @{fallback}" if fallback else str(physical)
    if survey.is_missing(device.name):
        return "not found"
    if survey.stage is Stage.VM:
        return ""
    if survey.fault:
        return "not reached"
    return "chosen by work that is not simulated" if survey.initializer(device.name) else "never set"


def why_needed(survey: Survey, need: Need) -> str:
    own = [f"for its own {uses(survey, len(need.uses)).removeprefix('1 ')}"] if need.uses else []
    others = [f"on behalf of {symbols(need.on_behalf_of)}"] if need.on_behalf_of else []
    return " and ".join([*own, *others]) or "by nothing that remains"


def condition(survey: Survey, variant: Variant) -> str:
    features = survey.conditions.get((variant.executable, variant.name))
    return "" if features is None else f"if {', '.join(features)}" if features else "has a condition"


def constants(survey: Survey, creation: Creation) -> str:
    """With their keys, until the pass has removed those."""
    named = [each for each in survey.variants(creation.executable) if each.name == creation.variant]
    keys = named[0].constant_keys if named else []
    if len(keys) != len(creation.constants):
        return ", ".join(map(str, creation.constants))
    return ", ".join(f"{key} = {value}" for key, value in zip(keys, creation.constants, strict=True))


def rejections(survey: Survey, need: Need, quote: str = "") -> list[str]:
    return [
        f"not {quote}@{each.name}{quote}: " + ("its condition fails" if is_reported else f"no {each.format}")
        for each, is_reported in survey.passed_over(need)
    ]


def features(device: PhysicalDevice) -> list[str]:
    return [f"{name} = {str(value).lower()}" for name, value in device.features]


def summary(survey: Survey) -> str:
    if survey.stage is Stage.VM:
        return "Start-up is not simulated once the module is lowered to the vm dialect; step back to see it."
    platform = "the default platform" if survey.is_default_platform else "the given platform"
    if survey.problems:
        return f"The caches cannot be made, so start-up on {platform} only looks for the devices."
    if survey.fault:
        return f"Start-up {'would fail' if survey.stage is Stage.LOOKUPS else 'fails'} on {platform}."
    if survey.stage is Stage.DISPATCHES:
        return f"Devices are found on {platform}. Nothing loads executables at this stage."
    created = counted(len(survey.start_up.creations), "executable")
    shared = sum(survey.outcome(need).status is Status.SHARED for need in survey.needs)
    if survey.stage is Stage.LOOKUPS:
        return f"With caches, start-up on {platform} would create {created} and share {shared or 'none'}."
    return f"Start-up on {platform} creates {created} and shares {shared or 'none'}."
