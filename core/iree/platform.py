"""The platform file: which physical devices are present, and what each reports."""

import json
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from irlens.core.reading.toml_file import TomlFile
from irlens.core.records.start_up import PhysicalDevice, Platform

FORMAT_VERSION = 1
FORMAT_QUERY = "hal.executable.format"
ID_QUERY = "hal.device.id"

_KEYS = ("id", "present", "formats", "features")
_FEATURE = re.compile(r"\s*(.*?)\s*::\s*(.*?)\s*", re.DOTALL)


def answer(device: PhysicalDevice, category: str, key: str) -> bool | int | None:
    """What `hal.device.query` gets; None if the device does not know the key."""
    if category == ID_QUERY:
        return fnmatchcase(device.id, key)
    if category == FORMAT_QUERY:
        return key in device.formats
    return dict(device.features).get(feature_name(category, key))


def feature_name(category: str, key: str) -> str:
    return f"{category}::{key}"


def parse_platform(text: str, file: str = "platform") -> Platform:
    toml = TomlFile(text, file, "platform", FORMAT_VERSION)
    toml.refuse_unknown(toml.document, ("version", "device"))
    tables = toml.document.get("device", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise toml.error("each device is a [[device]] table, with double brackets", "device")
    devices: list[PhysicalDevice] = []
    for place, table in enumerate(tables):
        device = _read_device(toml, table, toml.start_of("device", place), len(devices))
        devices += [device] if table.get("present", True) else []
    return tuple(devices)


def format_platform(platform: Platform, unreported: Iterable[str] = ()) -> str:
    """`unreported` features are listed as comments, for the user to fill in."""
    lines = [f"version = {FORMAT_VERSION}"]
    for device in platform:
        lines += ["", "[[device]]", f"id = {_spell(device.id)}", "present = true"]
        lines.append(f"formats = {_spell(device.formats)}")
        features = [f"{_spell(name)} = {_spell(value)}" for name, value in device.features]
        features += [f"# {_spell(name)} = 0" for name in unreported]
        lines += ["[device.features]", *features] if features else []
    return "\n".join(lines) + "\n"


def _spell(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # for these, JSON is also TOML


def _read_device(toml: TomlFile, table: dict[str, Any], start: int, number: int) -> PhysicalDevice:
    toml.refuse_unknown(table, _KEYS, "[[device]]", start)
    id, formats, features = table.get("id"), table.get("formats", []), table.get("features", {})
    if not isinstance(id, str):
        message = 'a device needs an id, such as id = "local-task" or id = "vulkan"'
        raise toml.error(message, "id" if "id" in table else "device", start)
    if not isinstance(table.get("present", True), bool):
        raise toml.error("present must be true or false", "present", start)
    if not isinstance(formats, list) or not all(isinstance(each, str) for each in formats):
        raise toml.error('formats must be a list of strings, such as ["vulkan-spirv-fb"]', "formats", start)
    if not isinstance(features, dict):
        raise toml.error("features must be a table, [device.features]", "features", start)
    return PhysicalDevice(number, id, tuple(formats), tuple(_read_features(toml, features, start)))


def _read_features(toml: TomlFile, features: dict[str, Any], start: int) -> Iterator[tuple[str, bool | int]]:
    for name, value in features.items():
        parts = _FEATURE.fullmatch(name)
        if not parts:
            raise toml.error(f"a feature is named \"category::key\", in quotes, not '{name}'", name, start)
        if parts[1] in (FORMAT_QUERY, ID_QUERY):
            raise toml.error(f"{parts[1]} is answered from the device's id and formats", name, start)
        if not isinstance(value, int) or not -(2**63) <= value < 2**64:
            message = f"'{name}' must be true, false or a whole number of 64 bits, not {value!r}"
            raise toml.error(message, name, start)
        yield feature_name(parts[1], parts[2]), value
