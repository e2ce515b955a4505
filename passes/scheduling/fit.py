"""`fit-to-device`."""

from collections.abc import Sequence
from dataclasses import dataclass

from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.types import is_tensor
from irlens.core.reading.frontends import IMPORT_PASS, frontend_of
from irlens.core.records.steps import PassSpec
from irlens.passes.base import Notes, Planner, option
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.scheduling.groups import PIN_HELP, parse_pins

_PREPARE = parse_pipeline("canonicalize,simplify-linalg,linalg-fuse-elementwise-ops{no-recompute}")
_BUFFERIZE = parse_pipeline(
    "canonicalize,one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map}"
)
_STAGE = parse_pipeline("promote-to-l1,buffer-deallocation")
_IREES_WRAPPER = ("hal.", "util.", "iree_linalg_ext.")


@dataclass(frozen=True, kw_only=True)
class FitToDevice(Planner):
    """Tiles, fuses and bufferizes a whole model so that it runs on all cores, out of L1."""

    pin: tuple[str, ...] = option((), help=PIN_HELP)

    def __post_init__(self) -> None:
        parse_pins(self.pin)

    def expand(self, program: Program, notes: Notes) -> Sequence[PassSpec]:
        ops = list(program.module.walk())
        groups = PassSpec("form-groups", (("pin", ",".join(self.pin)),) if self.pin else ())
        tiling = (groups, PassSpec("tile-groups"))
        names = set(map(op_name, ops))
        if frontend_of(names) or any(name.startswith(_IREES_WRAPPER) for name in names):
            return (PassSpec(IMPORT_PASS), *_PREPARE, *tiling, *_BUFFERIZE, *_STAGE)
        if any(is_tensor(value.type) for op in ops for value in (*op.operands, *op.results)):
            return (*_PREPARE, *tiling, *_BUFFERIZE, *_STAGE)
        return (*tiling, *_STAGE)
