"""How an all-in-one layout op becomes primitive ones: the two rule sets, as tables.

The first row that matches gives the order. A step that would change nothing is left out, so the rows need
not spell out every case, and each ends in a move to the target's memory if the tensor is not yet there.
Block floats exist only in tiles, so a cast to one always waits until the tensor is tilized.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from irlens.core.tenstorrent.constraints import device_retiles, needs_padding_to_tilize
from irlens.core.tenstorrent.dtypes import BF16
from irlens.core.tenstorrent.layout import DRAM, HOST, Place, TensorSpec
from irlens.core.tenstorrent.ops import Move
from irlens.core.tenstorrent.state import apply
from irlens.core.tenstorrent.syntax import Rules


@dataclass(frozen=True, slots=True)
class Request:
    source: TensorSpec
    target: TensorSpec
    beside_cpu_call: bool = False  # it reads the result of a CPU-hoisted call, or feeds only such a call
    source_is_argument: bool = False  # so nothing but its type tells its layout

    @property
    def stays_on_host(self) -> bool:
        return self.source.on_host and self.target.on_host

    @property
    def tilizes(self) -> bool:
        return self.target.tiled and not self.source.tiled

    @property
    def untilizes(self) -> bool:
        return self.source.tiled and not self.target.tiled

    @property
    def needs_host(self) -> bool:
        """Under the current rules: the layout changes, and the device can do that in neither dtype."""
        return self.source.tiled != self.target.tiled and not any(
            device_retiles(spec.dtype, self.tilizes, "current") for spec in (self.source, self.target)
        )


class Do(Enum):
    UPLOAD = auto()  # `to_device`, straight into the target's memory
    UPLOAD_TO_DRAM = auto()  # `to_device` with no memory config
    DOWNLOAD = auto()  # `from_device`
    MOVE = auto()  # `to_memory_config`
    UNSHARD = auto()  # MOVE, and also within one memory if the shards are to change their shape
    RETILE = auto()  # `to_layout`
    FORCE_ROW_MAJOR = auto()  # `to_layout`, even where the type says that it is not needed
    CAST = auto()  # `typecast`
    WORK = auto()  # RETILE and CAST on the device, in the order that `_work` gives


UPLOAD, UPLOAD_TO_DRAM, DOWNLOAD, MOVE, UNSHARD, RETILE, FORCE_ROW_MAJOR, CAST, WORK = Do


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    applies: Callable[[Request], bool]
    order: tuple[Do, ...]
    reason: str


# fmt: off
RULES_2024 = (
    Rule("host-only-bf16", lambda r: r.stays_on_host and r.tilizes and r.source.dtype == BF16,
         (RETILE, CAST),
         "both ends are on the host"),
    Rule("host-only", lambda r: r.stays_on_host,
         (CAST, RETILE),
         "both ends are on the host"),
    Rule("upload-tiled", lambda r: r.source.on_host and r.source.tiled and r.target.tiled,
         (UPLOAD, CAST),
         "the device can cast tiled data"),
    Rule("upload-bf16", lambda r: r.source.on_host and r.tilizes and r.source.dtype == BF16,
         (UPLOAD, RETILE, CAST),
         "the device tilizes bf16, and casts once it is tiled"),
    Rule("upload-as-bf16", lambda r: r.source.on_host and r.tilizes and r.target.dtype == BF16,
         (CAST, UPLOAD, RETILE),
         "the device tilizes only bf16, so the host casts first"),
    Rule("prepare-on-host", lambda r: r.source.on_host,
         (CAST, RETILE, UPLOAD),
         "the device tilizes only bf16, casts only tiled data and never untilizes"),
    Rule("stay-tiled", lambda r: r.source.tiled and r.target.tiled,
         (CAST,),
         "the device can cast and move tiled data"),
    Rule("untilize-on-host", lambda r: r.untilizes,
         (CAST, DOWNLOAD, RETILE, UPLOAD_TO_DRAM),
         "the device casts while the data is tiled, but only the host untilizes"),
    Rule("tilize-bf16", lambda r: r.tilizes and r.source.dtype == BF16,
         (RETILE, CAST),
         "the device tilizes bf16, and casts once it is tiled"),
    Rule("tilize-on-host", lambda r: r.tilizes,
         (DOWNLOAD, RETILE, UPLOAD_TO_DRAM, CAST),
         "the device tilizes only bf16"),
    Rule("read-back", lambda r: r.target.on_host and r.source_is_argument,
         (DOWNLOAD, CAST, FORCE_ROW_MAJOR),
         "a device tensor typed row-major may well be tiled, so the host untilizes in any case"),
    Rule("cast-on-host", lambda r: r.source.dtype != r.target.dtype,
         (DOWNLOAD, CAST, UPLOAD_TO_DRAM),
         "the device casts only tiled data"),
    Rule("move", lambda r: True,
         (),
         "only the memory differs"),
)

RULES_CURRENT = (
    Rule("host-only", lambda r: r.stays_on_host,
         (CAST, RETILE),
         "both ends are on the host"),
    Rule("cpu-call", lambda r: r.beside_cpu_call,
         (DOWNLOAD, CAST, RETILE, UPLOAD),
         "beside a CPU-hoisted call the work stays on the host"),
    Rule("tiles-on-host", lambda r: r.needs_host and (r.source if r.untilizes else r.target).on_host,
         (DOWNLOAD, CAST, RETILE, UPLOAD),
         "the device can change the layout of neither dtype, and the tiled end is on the host"),
    Rule("untilize-on-host", lambda r: r.needs_host and r.untilizes,
         (CAST, DOWNLOAD, RETILE, UPLOAD),
         "the device can untilize neither dtype"),
    Rule("tilize-on-host", lambda r: r.needs_host,
         (DOWNLOAD, RETILE, UPLOAD, CAST),
         "the device can tilize neither dtype"),
    Rule("upload", lambda r: r.source.on_host,
         (UPLOAD, WORK),
         "the data goes to the device first, which does the rest"),
    Rule("download", lambda r: r.target.on_host,
         (WORK, DOWNLOAD),
         "the device does the work before the data is read back"),
    Rule("unshard-first", lambda r: r.untilizes and r.source.place is Place.L1
                                    and (r.source.memory.is_sharded or r.target.place is Place.DRAM),
         (UNSHARD, WORK),
         "tiles leave their shards, or L1, before they are untilized"),
    Rule("work-in-place", lambda r: True,
         (WORK,),
         "the device does the work where the tensor is, and moves it last"),
)
# fmt: on

RULE_SETS: dict[Rules, tuple[Rule, ...]] = {"2024": RULES_2024, "current": RULES_CURRENT}
PAD, SLICE = "ttnn.pad", "ttnn.slice_static"


@dataclass(frozen=True, slots=True)
class Step:
    name: str  # of the op
    result: TensorSpec
    states_memory: bool = True  # False for a `to_device` that leaves the memory to the runtime


@dataclass(frozen=True, slots=True)
class Decomposition:
    rule: str  # "2024/upload-bf16"
    reason: str
    steps: tuple[Step, ...]


def rule_named(name: str) -> Rule | None:
    rules = (rule for key, table in RULE_SETS.items() for rule in table if f"{key}/{rule.name}" == name)
    return next(rules, None)


@lru_cache(maxsize=4096)
def decompose(request: Request, rules: Rules) -> Decomposition:
    """No steps if the source is already the target."""
    rule = next(rule for rule in RULE_SETS[rules] if rule.applies(request))
    state, target, steps = request.source, request.target, list[Step]()
    order = [*rule.order, DOWNLOAD if target.on_host else MOVE] if state != target else []
    if request.tilizes and target.dtype.is_block_float and {CAST, RETILE} <= set(order):
        cast, retile = order.index(CAST), order.index(RETILE)
        order[min(cast, retile)], order[max(cast, retile)] = RETILE, CAST
    for action in order:
        steps += _steps(action, state, target)
        state = steps[-1].result if steps else state
    if state != target:  # only the shard's shape is left
        if steps:
            steps[-1] = replace(steps[-1], result=target)
        else:
            steps.append(Step(Move.TO_MEMORY_CONFIG, target))
    return Decomposition(f"{rules}/{rule.name}", rule.reason, tuple(steps))


def _steps(action: Do, state: TensorSpec, target: TensorSpec) -> Iterator[Step]:
    if action is WORK:
        yield from _work(state, target)
    elif action is DOWNLOAD and not state.on_host:
        yield Step(Move.FROM_DEVICE, state.with_memory(HOST))
    elif action is UPLOAD and state.on_host and not target.on_host:
        yield Step(Move.TO_DEVICE, apply(Move.TO_DEVICE, state, target))
    elif action is UPLOAD_TO_DRAM and state.on_host and not target.on_host:
        yield Step(Move.TO_DEVICE, state.with_memory(DRAM), states_memory=False)
    elif (action in (MOVE, UNSHARD) and state.memory != target.memory) or (
        action is UNSHARD and state.shard != target.shard
    ):
        yield Step(Move.TO_MEMORY_CONFIG, apply(Move.TO_MEMORY_CONFIG, state, target))
    elif action is FORCE_ROW_MAJOR or (action is RETILE and state.tiled != target.tiled):
        yield Step(Move.TO_LAYOUT, state.with_tiling(target.tiled))
    elif action is CAST and state.dtype != target.dtype:
        yield Step(Move.TYPECAST, state.with_dtype(target.dtype))


def _work(state: TensorSpec, target: TensorSpec) -> Iterator[Step]:
    """Under the current rules. The layout changes in whichever dtype the device can do it in."""
    tilizes = target.tiled and not state.tiled
    needs_padding = tilizes and needs_padding_to_tilize(state)
    if tilizes and state.dtype.is_float and target.dtype.is_float and not needs_padding:
        yield Step(Move.TO_LAYOUT, apply(Move.TO_LAYOUT, state, target))
        return
    if tilizes:
        casts_first = not device_retiles(state.dtype, True, "current")
    else:
        casts_first = device_retiles(target.dtype, False, "current")
    for action in (CAST, RETILE) if casts_first else (RETILE, CAST):
        padded = action is RETILE and needs_padding
        for step in _tilize_with_padding(state) if padded else _steps(action, state, target):
            state = step.result
            yield step


def _tilize_with_padding(state: TensorSpec) -> Iterator[Step]:
    unsharded = state.with_memory(DRAM)
    padded = unsharded.with_shape(unsharded.with_tiling(True).padded_shape)
    yield Step(Move.TO_MEMORY_CONFIG, unsharded)
    yield Step(PAD, padded)
    yield Step(Move.TO_LAYOUT, padded.with_tiling(True))
    yield Step(SLICE, unsharded.with_tiling(True))
