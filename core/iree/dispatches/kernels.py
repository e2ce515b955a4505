"""Finds the dispatches of a text, and what each computes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from irlens.core.diagrams.op_wording import literal_of, title_of
from irlens.core.iree.dispatches.loops import Loops, loops_of
from irlens.core.iree.dispatches.ports import REGION, Port, ports_of
from irlens.core.iree.dispatches.tile_sizes import TileSizes, distributed_sizes, tile_sizes_of
from irlens.core.reading.kernel_memory import KernelMemory, Usage, kernel_memory
from irlens.core.reading.kinds import LOOPS, is_constant, is_terminator
from irlens.core.reading.layers.actions import Action, Kind, action_named, action_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import bare_symbol, function_around, is_function, is_private, symbol_of
from irlens.core.reading.tokens import ANY_SYMBOL
from irlens.core.reading.values import values_of

INLINE = {REGION: "region", "flow.dispatch.workgroups": "dispatch", "gpu.launch": "launch"}

_WHOLE_OP = re.compile(
    r"(linalg|iree_linalg_ext|iree_encoding)\.(?!yield|index)|tensor\.(pad|concat|gather|generate|\w*pack)$"
    r"|iree_codegen\.(ukernel|inner_tiled)|iree_gpu\.multi_mma|tt\.(dot|reduce|scan)$"
)
_ONLY_MOVES = re.compile(
    r"\.(\w*constant|return|\w*slice|empty|subview|\w+_shape|\w*cast\w*|subspan|ordinal|int|copy|tie_shape"
    r"|tensor\.(load|store)|constant\.load|load_from_buffer|store_to_buffer|assume_alignment|fill)$"
)
_NUMBERED = re.compile(r"(?:(.*?)_)?((?:dispatch|region|launch)_\d+)")
_INITIALIZER = "_initializer_"
_GREATER = re.compile(r"\b[ous]?g[te],")
_RENAMED = re.compile(r'\bas\("([^"]*)"\)')
_IS_KERNEL = re.compile(r"\bkernel\b|\btranslation_info\b")


@dataclass(eq=False, repr=False)
class Work:
    """An op on whole tensors or buffers."""

    outline: Outline
    op: Op

    @cached_property
    def action(self) -> Action:
        return action_of(self.outline, self.op, self.outline.subtree(self.op)[1:])

    @cached_property
    def loops(self) -> Loops | None:
        return loops_of(self.outline, self.op)

    @cached_property
    def tile_sizes(self) -> TileSizes:
        return tile_sizes_of(self.outline, self.op)

    @property
    def reduces(self) -> bool:
        if self.loops:
            return self.loops.reduces
        return self.action.kind is Kind.REDUCTION or self.action.kind >= Kind.POOL

    @property
    def is_copy(self) -> bool:
        return self.action.word == "copy" and (self.loops is None or len(set(self.loops.operands)) == 1)

    @property
    def word(self) -> str:
        if self.action.word.endswith("…"):
            return ", ".join(self._steps())
        if self.action.word == "copy" and self.loops and self.loops.transposes(0):
            return "transpose"
        is_vague = self.op.name == "linalg.generic" and self.action.word in ("max", "copy")
        return title_of(self.outline, self.op) if is_vague and not self.reduces else self.action.word

    def _steps(self) -> list[str]:
        """Each kind of arithmetic in its body. IREE fuses long chains, which often end in a relu."""
        body = [op for op in self.outline.subtree(self.op)[1:-1] if action_named(op.name).kind > Kind.MOVE]
        words = [action_named(op.name).word for op in body]
        uses = (use for op in body[-1:] for use in values_of(self.outline).operands[op.index])
        if any(literal_of(self.outline, use.value) == "0" for use in uses):
            if words[-1] == "max":
                words[-1] = "relu"
            elif words[-2:] == ["compare", "select"] and _GREATER.search(self.outline.own_text(body[-2])):
                words[-2:] = ["relu"]
        return list(dict.fromkeys(words))


@dataclass(eq=False, repr=False)
class Dispatch:
    """`op` holds its body. Without one, it is the export, or else the op that looks the function up."""

    outline: Outline
    name: str
    op: Op
    executable: str = ""
    variant: str = ""
    has_body: bool = True
    short_name: str = ""  # such as `dispatch_12`; see `shorten_names`

    @property
    def is_exported(self) -> bool:
        return self.op.name not in INLINE

    @cached_property
    def inside(self) -> list[Op]:
        return self.outline.subtree(self.op)[1:] if self.has_body else []

    @cached_property
    def work(self) -> list[Work]:
        return [Work(self.outline, op) for op in self.inside if _WHOLE_OP.match(op.name)]

    @cached_property
    def op_names(self) -> list[str]:
        """Its ops on whole tensors or buffers; where it has none, each kind of op, the commonest first."""
        if self.work:
            return [each.op.name for each in self.work]
        names = Counter(op.name for op in self.inside if not (is_constant(op.name) or is_terminator(op)))
        return [name for name, _ in names.most_common()]

    @cached_property
    def is_copy(self) -> bool:
        if self.name.endswith("_slow_memcpy"):  # IREE's name for it outlasts tiling and lowering
            return True
        copies = {op for each in self.work if each.is_copy for op in self.outline.subtree(each.op)}
        rest = [op for op in self.inside if op not in copies]
        only_moves = bool(rest) and all(_ONLY_MOVES.search(op.name) for op in rest)
        return only_moves and self.bytes(written=False) != 0

    @cached_property
    def is_lowered(self) -> bool:
        """Whether some of its work is no longer in ops on whole tensors or buffers."""
        return not self.is_copy and (not self.work or any(op.dialect == "vector" for op in self.inside))

    @cached_property
    def root(self) -> Work | None:
        """The op that the others are tiled with."""
        return max(
            self.work, key=lambda each: (len(each.tile_sizes), each.reduces, each.action.kind), default=None
        )

    @property
    def iterations(self) -> int | None:
        """Of its root op, while that is not tiled."""
        root = self.root
        if root is None or root.loops is None or self.is_lowered or self.is_tiled(root.op):
            return None
        return root.loops.iterations

    def is_tiled(self, op: Op) -> bool:
        return any(each.name in LOOPS and each.index > self.op.index for each in op.ancestors())

    @cached_property
    def tiling(self) -> tuple[Op, TileSizes]:
        """The tile sizes, and the op that has them."""
        if self.root and self.root.tile_sizes:
            return self.root.op, self.root.tile_sizes
        readers = (distributed_sizes, tile_sizes_of)
        found = ((op, read(self.outline, op)) for read in readers for op in self.inside)
        return next((each for each in found if each[1]), (self.op, {}))

    @cached_property
    def ports(self) -> list[Port] | None:
        return ports_of(self.outline, self.op) if self.has_body else None

    @cached_property
    def memory(self) -> KernelMemory | None:
        return kernel_memory(self.outline, self.op) if self.has_body else None

    @property
    def usages(self) -> dict[str, Usage]:
        """Its "stack" and its "shared" memory, where it takes any."""
        both = {"stack": self.memory.stack, "shared": self.memory.shared} if self.memory else {}
        return {kind: usage for kind, usage in both.items() if usage.buffers or usage.known}

    def bytes(self, written: bool) -> int | None:
        """Of all that it writes, or of all that it reads."""
        sizes = [port.bytes for port in self.ports or () if (port.writes if written else port.reads)]
        return None if self.ports is None or None in sizes else sum(filter(None, sizes))


def find_dispatches(outline: Outline) -> Iterator[Dispatch]:
    """Those that are not outlined yet are numbered as IREE will number them."""
    counts: Counter[str] = Counter()
    unnamed: dict[Op, str] = {}
    for op in outline.ops:
        if op.name.endswith(".initializer"):
            unnamed[op] = f"{_INITIALIZER}{len(unnamed)}"
        elif op.name in INLINE and op.regions:
            function = function_around(op)
            stem = (function and (unnamed.get(function) or symbol_of(outline, function))) or "main"
            stem += f"_{INLINE[op.name]}"
            yield Dispatch(outline, f"{stem}_{counts[stem]}", op)
            counts[stem] += 1
        elif op.name.endswith(".executable.export"):
            yield _exported(outline, op)
        elif is_function(op) and op.regions and _stands_alone(outline, op):
            yield Dispatch(outline, symbol_of(outline, op) or "", op)


def shorten_names(dispatches: Sequence[Dispatch]) -> None:
    """Each function counts its dispatches from 0, so its name is left out only if it has no rival."""
    matches = [_NUMBERED.match(each.name) for each in dispatches]
    stems = {found[1] for found in matches if found and not found[0].startswith(_INITIALIZER)}
    for each, found in zip(dispatches, matches, strict=True):
        each.short_name = found[2 if stems == {found[1]} else 0] if found else each.name


def _exported(outline: Outline, export: Op) -> Dispatch:
    text = outline.own_text(export)
    symbol = ANY_SYMBOL.search(text)
    name = symbol_of(outline, export) or (bare_symbol(symbol[0]) if symbol else "")
    modules = [op for op in export.block.ops if op.name.endswith("module")]
    modules += [op for module in modules for op in module.children() if op.name.endswith("module")]
    functions = (op for module in modules for op in module.children() if is_function(op) and op.regions)
    renamed = _RENAMED.search(text)
    body = next((op for op in functions if symbol_of(outline, op) == (renamed[1] if renamed else name)), None)
    holders = {op.name.rpartition(".")[2]: symbol_of(outline, op) or "" for op in export.ancestors()}
    executable, variant = holders.get("executable", ""), holders.get("variant", "")
    return Dispatch(outline, name, body or export, executable, variant, has_body=body is not None)


def _stands_alone(outline: Outline, function: Op) -> bool:
    """A kernel outside any executable, as in a GPU module or a test of IREE's code generation."""
    if any(".executable" in op.name for op in function.ancestors()):
        return False
    text = outline.own_text(function)
    if function.name == "tt.func":
        return not is_private(outline, function)
    has_bindings = outline.text.find("hal.interface.binding.subspan", function.start, function.end) >= 0
    return has_bindings or bool(_IS_KERNEL.search(text) and function.dialect in ("gpu", "func", "llvm"))
