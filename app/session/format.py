"""The `.irlens` file: one JSON object. docs/sessions.md describes it."""

import base64
import json
import os
import re
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, TypeVar

from irlens.app.pipeline import Entry
from irlens.app.session.record import Session, StoredDevice, ViewState
from irlens.core.reading.weight_store import whole
from irlens.core.reading.writing import write_atomically
from irlens.core.records.arrays import ArrayFile, Arrays
from irlens.core.records.source import InputError
from irlens.passes.pipeline import format_pipeline, parse_pipeline
from irlens.passes.stages import DEFAULT_TIMEOUT, Engine

if TYPE_CHECKING:
    from irlens.core.reading.logs.packed import PackedLog

EXTENSION, FORMAT, VERSION = ".irlens", "irlens-session", 1

Value = TypeVar("Value")
Table = dict[str, Any]
_BEGINNING = re.compile(rf'\ufeff?\s*\{{\s*"format"\s*:\s*"{FORMAT}"')
_KINDS = {
    str: "text",
    int: "a whole number from 0 up",
    bool: "true or false",
    dict: "an object",
    list: "a list",
}
_VIEW_KINDS: dict[str, type] = {
    **dict.fromkeys(("step", "pinned", "line", "column"), int),
    **dict.fromkeys(("graph", "result", "layer", "figure", "selected_layer"), str),
    **dict.fromkeys(("diff", "changes"), bool),
}


def begins_as_session(text: str) -> bool:
    return bool(_BEGINNING.match(text))


def is_session(path: str) -> bool:
    """By its name or its first bytes. It never uses up a pipe."""
    if path == "-" or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return path.lower().endswith(EXTENSION) or begins_as_session(
                file.read(200).decode(errors="replace")
            )
    except OSError:
        return False


def read_session(path: str) -> Session:
    try:
        with open(path, "rb") as file:
            return session_of(json.load(file))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", file=path) from None
    except json.JSONDecodeError as error:
        raise InputError("this session is damaged or cut off", error.lineno, error.colno, path) from None
    except (ValueError, RecursionError):
        raise InputError("this is not an irlens session, or it is damaged", file=path) from None
    except InputError as error:
        raise InputError(error.diagnostic.message, file=path) from None


def write_session(path: str, session: Session) -> None:
    write_atomically(path, session_text(session))


def session_text(session: Session) -> str:
    return json.dumps(session_data(session), indent=2) + "\n"


def session_data(session: Session) -> Table:
    given = session.input
    if isinstance(given, str):
        content: Table = {"text": whole(given)}
    else:
        content = {"size": given.size, "folders": given.folders, "xz": base64.b64encode(given.xz).decode()}
    return {
        "format": FORMAT,
        "version": VERSION,
        "notes": session.notes,
        "pipeline": [
            {"pass": format_pipeline([each.spec]), "enabled": each.enabled} for each in session.passes
        ],
        "start": session.start,
        "engine": {"tool": session.engine.tool, "timeout": session.engine.timeout},
        "device": session.device and asdict(session.device),
        "module": session.module,
        "function": session.function,
        "settings": session.settings,
        "view": asdict(session.view),
        "inputs": list(map(_array_data, session.arrays.inputs)),
        "expected": list(map(_array_data, session.arrays.expected)),
        "input": {"name": session.name, **content},
    }


def session_of(data: object) -> Session:
    """Keys that it does not know are passed over, so that adding one needs no new version."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError("this is not an irlens session")
    if (version := _required(data, "version", int)) > VERSION:
        raise InputError(
            f"this session has format version {version}, and this irlens reads up to version {VERSION}; "
            "upgrade irlens to open it"
        )
    given, settings = _required(data, "input", dict), _optional(data, "settings", dict) or {}
    view, engine = _optional(data, "view", dict) or {}, _engine(_optional(data, "engine", dict) or {})
    looked_at: Table = {name: _optional(view, name, kind) for name, kind in _VIEW_KINDS.items()}
    for name in ("open_layers", "closed_layers"):
        looked_at[name] = tuple(map(str, _optional(view, name, list) or ()))
    return Session(
        " ".join(re.split(r"[/\\]", _required(given, "name", str))[-1].split())[:200] or "input",
        _log(given) if "xz" in given else _required(given, "text", str),
        tuple(_upgraded(_entry(each), engine) for each in _optional(data, "pipeline", list) or ()),
        _optional(data, "start", int),
        engine,
        _device(device) if (device := _optional(data, "device", dict)) else None,
        _optional(data, "module", int) or 0,
        _optional(data, "function", str),
        {name: _required(settings, name, str) for name in settings},
        _optional(data, "notes", str) or "",
        ViewState(**{name: value for name, value in looked_at.items() if value is not None}),
        Arrays(*(tuple(map(_array, _optional(data, key, list) or ())) for key in ("inputs", "expected"))),
    )


def _array_data(file: ArrayFile | None) -> Table | None:
    return {"name": file.name, "npy": base64.b64encode(file.npy).decode()} if file else None


def _array(data: object) -> ArrayFile | None:
    if data is None:
        return None
    if not isinstance(data, dict):
        raise _damaged("each item of 'inputs' and 'expected' has to be an object or null")
    try:
        npy = base64.b64decode(_required(data, "npy", str), validate=True)
    except ValueError:
        raise _damaged("an array inside it cannot be decoded") from None
    return ArrayFile(" ".join(_required(data, "name", str).split())[:200], npy)


def _entry(data: object) -> Entry:
    if not isinstance(data, dict):
        raise _damaged("each item of 'pipeline' has to be an object")
    text = _required(data, "pass", str)
    try:
        # An `any` that is stored outermost stands inside the top module.
        specs = parse_pipeline(f"builtin.module({text})" if text.startswith("any(") else text)
    except InputError as error:
        raise _damaged(f"in the pass {text[:80]!r}, {error.diagnostic.message}") from None
    if len(specs) != 1:
        raise _damaged(f"{text[:80]!r} is not one pass")
    return Entry(specs[0], _optional(data, "enabled", bool) is not False)


def _upgraded(entry: Entry, engine: Engine) -> Entry:
    """Without the options that irlens 0.1.0 took and ignored. To an older mlir-opt they mean something."""
    if engine.tool and not entry.spec.name.startswith("irlens."):
        return entry
    ignored = ("allow-return-allocs", "allow-return-memref")
    options = tuple(each for each in entry.spec.options if each[0].replace("_", "-") not in ignored)
    return replace(entry, spec=replace(entry.spec, options=options))


def _engine(data: Table) -> Engine:
    timeout = DEFAULT_TIMEOUT if data.get("timeout") is None else data["timeout"]
    if type(timeout) not in (int, float) or not 0 < timeout <= 1e6:
        raise _damaged("'timeout' has to be above 0 and at most 1000000")
    return Engine(_optional(data, "tool", str) or None, timeout)


def _device(data: Table) -> StoredDevice:
    if not re.fullmatch(r"[\w-]{1,60}", name := _required(data, "name", str)):
        raise _damaged("a device's 'name' has only letters, digits, '_' and '-'")
    return StoredDevice(name, _optional(data, "toml", str))


def _log(data: Table) -> "PackedLog":
    from irlens.core.reading.logs.packed import PackedLog

    try:
        xz = base64.b64decode(_required(data, "xz", str), validate=True)
        folders = tuple((int(at), tuple(map(str, names))) for at, names in data.get("folders") or ())
    except (ValueError, TypeError, OverflowError):
        raise _damaged("the log inside it cannot be decoded") from None
    return PackedLog(xz, _required(data, "size", int), folders)


def _optional(data: Table, key: str, kind: type[Value]) -> Value | None:
    return None if data.get(key) is None else _required(data, key, kind)


def _required(data: Table, key: str, kind: type[Value]) -> Value:
    if key not in data:
        raise _damaged(f"it lacks {key!r}")
    value = data[key]
    if type(value) is not kind or (isinstance(value, int) and not 0 <= value < 1 << 62):
        raise _damaged(f"{key!r} has to be {_KINDS[kind]}")
    if isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
        return kind(value.encode(errors="replace").decode())  # type: ignore[call-arg]
    return value


def _damaged(why: str) -> InputError:
    return InputError(f"this session is damaged: {why}")
