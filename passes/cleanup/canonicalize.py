"""`canonicalize`: applies the folding rules until none changes anything."""

from dataclasses import dataclass
from itertools import count
from typing import Literal

from xdsl.context import Context
from xdsl.ir import Block, Operation
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriter
from xdsl.transforms.canonicalize import CanonicalizationRewritePattern

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.folding.folder import FOLDS, TRIMS, Folder
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.constants import CONSTANTS
from irlens.core.ir.semantics.regions import has_fixed_body
from irlens.core.records.source import InputError
from irlens.passes.base import Notes, Pass, option
from irlens.passes.cleanup.dead_code import remove_dead_code

# These have rules of our own in place of xDSL's, and constants may leave their regions.
_OWN_DIALECTS = ("affine.", "arith.", "bufferization.", "index.", "linalg.", "memref.", "scf.", "tensor.")


@dataclass(frozen=True, kw_only=True)
class Canonicalize(Pass):
    """Folds constants, index arithmetic, trivial slices, casts, copies and loops."""

    max_iterations: int = option(10, help="The most sweeps over the program; -1 for no limit")
    max_num_rewrites: int = option(-1, help="The most rewrites in one sweep; -1 for no limit")
    region_simplify: Literal["disabled", "normal", "aggressive", "true", "false"] = option(
        "normal", help="Remove unreachable blocks and unused block arguments"
    )
    top_down: bool = option(True, help="Accepted for mlir-opt's pipelines; every sweep goes down, then up")
    test_convergence: bool = option(False, help="Fail if the last sweep still changes something")
    disable_patterns: tuple[str, ...] = option((), help="Leave alone the ops with these names")
    enable_patterns: tuple[str, ...] = option((), help="Fold only the ops with these names")

    def needs_text(self, program: Program) -> bool:
        return any(
            name.startswith("ttnn.") or name == "ttir.typecast"
            for name in set(map(op_name, program.module.walk()))
        )

    def run(self, program: Program, notes: Notes) -> None:
        for name in (*self.disable_patterns, *self.enable_patterns):
            if "." not in name:
                notes.decline(None, f"'{name}' selects nothing: the built-in patterns go by the names of ops")
        if self.needs_text(program):  # first, while the outline still holds
            from irlens.passes.tenstorrent.fold import FoldLayouts

            FoldLayouts().run(program, Notes(program))
        simplify = self.region_simplify not in ("disabled", "false")
        remove_dead_code(program.module, simplify_blocks=simplify)
        for _ in count() if self.max_iterations < 0 else range(self.max_iterations):
            sweep = _Sweep(self, program.context)
            sweep.fold_inside(program.module, None)
            if not remove_dead_code(program.module, sweep.trim, simplify) and not sweep.rewrites:
                return
        if self.test_convergence:
            raise InputError(f"'canonicalize' did not converge with max-iterations={self.max_iterations}")


class _Sweep:
    """Goes through the ops in order. What a rule puts in an op's place is folded next."""

    def __init__(self, options: Canonicalize, context: Context) -> None:
        self.rewrites = 0
        self._options = options
        self._patterns = GreedyRewritePatternApplier(
            [CanonicalizationRewritePattern()], context, folding_enabled=True, dce_enabled=False
        )
        self._resting: set[Operation] = set()  # xDSL's patterns can go round in circles: one turn a sweep

    def trim(self, op: Operation) -> bool:
        rule = TRIMS.get(op.name)
        return bool(rule and self._may_fold(op) and rule(op))

    def fold_inside(self, op: Operation, folder: Folder | None) -> None:
        for region in () if has_fixed_body(op) else op.regions:
            if region.first_block:
                is_open = folder and op.name.startswith(_OWN_DIALECTS)
                inner = folder if folder and is_open else Folder(region.first_block)
                for block in reachable_blocks(region):
                    if block.parent is region:
                        self._fold_block(block, inner)

    def _fold_block(self, block: Block, folder: Folder) -> None:
        done: Operation | None = None
        while op := done.next_op if done else block.first_op:
            changed = self._fold(op, folder)
            if not changed and op.regions:
                before = self.rewrites
                self.fold_inside(op, folder)
                changed = self.rewrites > before and self._fold(op, folder)
            if not changed:
                done = op
            elif done and done.parent is not block:
                done = None  # one of xDSL's patterns took it

    def _may_fold(self, op: Operation) -> bool:
        options = self._options
        is_chosen = not options.enable_patterns or op.name in options.enable_patterns
        return (
            is_chosen
            and op.name not in options.disable_patterns
            and self.rewrites != options.max_num_rewrites
        )

    def _fold(self, op: Operation, folder: Folder) -> bool:
        if not self._may_fold(op):
            return False
        if op.name in CONSTANTS:
            changed = folder.gather(op)
        elif rule := FOLDS.get(op.name):
            changed = rule(op, folder)
        else:
            changed = not op.name.startswith(_OWN_DIALECTS) and self._apply_xdsl_patterns(op)
        self.rewrites += changed
        return changed

    def _apply_xdsl_patterns(self, op: Operation) -> bool:
        if op in self._resting:
            return False
        rewriter = PatternRewriter(op)
        rewriter.operation_insertion_handler.append(self._resting.add)
        self._resting.add(op)
        self._patterns.match_and_rewrite(op, rewriter)
        return rewriter.has_done_action
