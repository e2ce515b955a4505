"""The dialects that exporters write, which `import-to-linalg` lowers."""

from collections.abc import Iterable

from irlens.core.reading.outline import Outline

IMPORT_PASS = "import-to-linalg"
_NAMES = {
    "torch": "torch",
    "tm_tensor": "torch",
    "stablehlo": "StableHLO",
    "chlo": "StableHLO",
    "vhlo": "StableHLO",
    "tosa": "TOSA",
}
_IREES_WRAPPER = ("hal.", "util.", "iree_linalg_ext.")


def frontend_of(op_names: Iterable[str]) -> str | None:
    return next(filter(None, (_NAMES.get(name.partition(".")[0]) for name in op_names)), None)


def needs_import(op_name: str) -> bool:
    """Whether it is an exporter's op, or one of those that IREE wraps a lowered model in."""
    return bool(frontend_of([op_name])) or op_name.startswith(_IREES_WRAPPER)


def frontend_in(outline: Outline) -> str | None:
    """The name of the exporter's dialect that the text holds, if any."""
    found = frontend_of(op.name for op in outline.ops)
    return "ONNX" if found == "torch" and '"onnx.' in outline.text else found


def import_offer(outline: Outline) -> str:
    """What a view or a run says when it meets an exporter's dialect; nothing for other IR."""
    dialect = frontend_in(outline)
    return f"this is {dialect} as exported; the pass {IMPORT_PASS} lowers it" if dialect else ""
