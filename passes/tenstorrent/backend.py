"""tt-mlir's pipeline from TTIR to TTNN, as far as irlens has its passes."""

import re

from irlens.core.records.steps import PassSpec
from irlens.core.tenstorrent.placement.overrides import INPUT_LINE, OPTION, line_named

_OPTIONS = {
    "ttcore-register-device": ("system-desc-path", "mock-system-desc-arch", "mesh-shape"),
    "ttir-layout": ("memory", "grid"),
    "convert-ttir-to-ttnn": (),
    "ttnn-fold-layouts": (),
    "ttnn-optimizer": (OPTION,),
    "ttnn-decompose-layouts": ("rules",),
    "ttnn-deallocate": (),
}
_NAME = re.compile(r"""[^,="'{}\s]+(?==)""")
IMPLEMENTED = tuple(option for options in _OPTIONS.values() for option in options)


def backend_pipeline(spec: PassSpec) -> tuple[PassSpec, ...]:
    """The first pass is told of the options that irlens lacks, so that its step names them."""
    given = [(key.replace("_", "-"), value) for key, value in spec.options]
    options = {name: [each for each in given if each[0] in known] for name, known in _OPTIONS.items()}
    if others := [key for key, _ in given if key not in IMPLEMENTED]:
        options["ttcore-register-device"].append(("not-implemented", ",".join(others)))
    if ("memory", "auto") in given:
        options["ttir-layout"] = [each for each in options["ttir-layout"] if each[0] != "memory"]
        options["ttnn-optimizer"].append(("memory", "auto"))
    if not options["ttnn-optimizer"]:
        del options["ttnn-optimizer"]
    if lines := _with_input_lines(options.get("ttnn-optimizer", [])):
        options = {"name-lines": [("lines", ",".join(lines))], **options}
    return tuple(PassSpec(name, tuple(each)) for name, each in options.items())


def _with_input_lines(options: list[tuple[str, str | None]]) -> list[str]:
    """Renames the ops that are given by a line of the input, which passes move. Gives those lines."""
    lines = []

    def rename(found: re.Match[str]) -> str:
        if (line := line_named(found[0])) is None:
            return found[0]
        lines.append(str(line))
        return f"{INPUT_LINE}{line}"

    options[:] = [
        (key, _NAME.sub(rename, value) if key == OPTION and value else value) for key, value in options
    ]
    return lines
