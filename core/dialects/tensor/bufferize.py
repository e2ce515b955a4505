"""What tensor ops read, write and alias."""

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.bufferizable.literals import slice_bounds
from irlens.core.ir.bufferizable.model import (
    MODELS,
    Access,
    Alias,
    Model,
    Untouched,
    View,
    destination,
)
from irlens.core.ir.semantics.types import sizes_of
from irlens.core.ir.semantics.windows import same_window, window_of

MODELS.register("tensor.extract", "tensor.from_elements", "tensor.splat", "tensor.concat")(Model)
MODELS.register("tensor.cast", "tensor.expand_shape", "tensor.reshape")(View)
MODELS.register("tensor.dim", "tensor.rank")(Untouched)


@MODELS.register("tensor.empty")
class Empty(Model):
    def leaves_undefined(self, op: Operation) -> bool:
        return True


@MODELS.register("tensor.generate", "tensor.pad")
class Generator(Model):
    def repeats(self, op: Operation) -> bool:
        return True


@MODELS.register("tensor.collapse_shape")
class Collapse(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True, aliases=(Alias(op.results[0]),))  # some layouts force a copy


@MODELS.register("tensor.extract_slice")
class ExtractSlice(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[0], equivalent=False),))


@MODELS.register("tensor.insert")
class Insert(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=True)


@MODELS.register("tensor.insert_slice")
class InsertSlice(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], self._keeps_some(op)) if index else Access(reads=True)

    def inserts(self, op: Operation) -> bool:
        return True

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        taken = value.owner
        return (
            isinstance(taken, Operation)
            and taken.name == "tensor.extract_slice"
            and taken.operands[0] is op.operands[1]
            and slice_bounds(taken) == slice_bounds(op)
        )

    def _keeps_some(self, op: Operation) -> bool:
        offsets, sizes, strides = slice_bounds(op)
        whole = sizes == sizes_of(op.operands[1].type)
        return not (whole and all(each == 0 for each in offsets) and all(each == 1 for each in strides))


@MODELS.register("tensor.parallel_insert_slice")
class ParallelInsertSlice(InsertSlice):
    def access(self, op: Operation, index: int) -> Access:
        # What it does not overwrite stays in the loop's result, which counts as a read.
        return Access(self._keeps_some(op), True, pinned="nature") if index else Access(reads=True)

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        """A part that any of the loop's insertions overwrites, however its bounds are spelled."""
        taken, shared = value.owner, op.operands[1]
        if not isinstance(taken, Operation) or taken.name != "tensor.extract_slice":
            return False
        insertions = [each for each in (op.parent.ops if op.parent else ()) if each.name == op.name]
        return taken.operands[0] is shared and any(
            each.operands[1] is shared and same_window(window_of(taken), window_of(each))
            for each in insertions
        )
