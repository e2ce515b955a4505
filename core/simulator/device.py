"""Device descriptions: those that ship, and the user's TOML files."""

import re
from dataclasses import fields
from importlib.resources import files
from pathlib import Path

from irlens.core.reading.files import read_text
from irlens.core.reading.toml_file import TomlFile
from irlens.core.records.device import Device, Memory, Rates
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import suggestion

DEFAULT_DEVICE = "wormhole"
FORMAT_VERSION = 2  # version 1 has no [rates]

_SHIPPED = files("irlens.resources") / "devices"
_MOST_BYTES = 2**48
# For each key: its default (None where it is required), its least and its greatest value.
_TABLES: dict[str, dict[str, tuple[int | None, int, int]]] = {
    "grid": {"columns": (None, 1, 64), "rows": (None, 1, 64)},
    "l1": {"size": (None, 1, _MOST_BYTES), "reserved_base": (0, 0, _MOST_BYTES), "alignment": (1, 1, 2**30)},
    "dram": {
        "banks": (None, 1, 4096),
        "bank_size": (None, 1, _MOST_BYTES),
        "reserved_base": (0, 0, _MOST_BYTES),
        "alignment": (1, 1, 2**30),
    },
    "rates": {each.name: (None, 1, 2**30) for each in fields(Rates)},
}


def device_names() -> list[str]:
    """The shipped devices, the default first."""
    names = [file.name.removesuffix(".toml") for file in _SHIPPED.iterdir() if file.name.endswith(".toml")]
    return sorted(names, key=lambda name: (name != DEFAULT_DEVICE, name))


def load_device(name_or_path: str | None = None) -> Device:
    names, name_or_path = device_names(), name_or_path or DEFAULT_DEVICE
    if name_or_path in names:
        return parse_device((_SHIPPED / f"{name_or_path}.toml").read_text("utf-8"), name_or_path)
    if re.fullmatch(r"[\w-]*", name_or_path) and not Path(name_or_path).is_file():
        hint = suggestion(name_or_path.lower(), names) or f"; give {', '.join(names)} or a TOML file"
        raise InputError(f"unknown device '{name_or_path}'{hint}")
    return parse_device(read_text(name_or_path), name_or_path)


def parse_device(text: str, file: str) -> Device:
    reader = TomlFile(text, file, "device file", FORMAT_VERSION)
    reader.refuse_unknown(reader.document, ["version", "name", *_TABLES])
    grid, l1, dram = (_table(reader, name) for name in ("grid", "l1", "dram"))
    for table, values, size in (("l1", l1, l1["size"]), ("dram", dram, dram["bank_size"])):
        if values["reserved_base"] >= size:
            message = f"{table}.reserved_base leaves nothing of the {size:,} bytes"
            raise reader.error(message, "reserved_base", reader.start_of(table))
    name = reader.document.get("name", Path(file).stem)
    if not isinstance(name, str):
        raise reader.error("name must be a string", "name")
    return Device(
        name,
        grid["columns"],
        grid["rows"],
        Memory(**l1),
        Memory(dram["bank_size"], dram["reserved_base"], dram["alignment"]),
        dram["banks"],
        Rates(**_table(reader, "rates")) if "rates" in reader.document else None,
    )


def _table(reader: TomlFile, name: str) -> dict[str, int]:
    given, start = reader.document.get(name), reader.start_of(name)
    if not isinstance(given, dict):
        raise reader.error(f"a device needs a [{name}] table", name)
    reader.refuse_unknown(given, list(_TABLES[name]), f"[{name}]", start)
    values = {}
    for key, (default, least, greatest) in _TABLES[name].items():
        value = given.get(key, default)
        if value is None:
            raise reader.error(f"[{name}] lacks '{key}'", name)
        if type(value) is not int or not least <= value <= greatest:
            message = f"{name}.{key} must be a whole number from {least} to {greatest:,}, not {value!r}"
            raise reader.error(message, key, start)
        values[key] = value
    return values
