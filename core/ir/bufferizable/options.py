"""The options of `one-shot-bufferize`, which the analysis and the views need as much as the pass does."""

# ruff: noqa: RUF009
from dataclasses import dataclass
from typing import Literal

from irlens.core.records.pass_options import configure, option
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec

Layout = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
Heuristic = Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]


@dataclass(frozen=True, kw_only=True)
class Options:
    bufferize_function_boundaries: bool = option(False, help="Convert signatures and calls too")
    function_boundary_type_conversion: Layout = option("infer-layout-map", help="The layouts in signatures")
    no_analysis_func_filter: tuple[str, ...] = option((), help="Functions that copy at every write")
    copy_before_write: bool = option(False, help="Skip the analysis and copy at every write")
    use_linalg_copy: bool = option(False, help="Copy with a linalg.generic, which can be tiled")
    allow_return_allocs_from_loops: bool = option(False, help="A loop may yield a new buffer")
    allow_unknown_ops: bool = option(False, help="Leave ops that cannot be bufferized on tensors")
    dialect_filter: tuple[str, ...] = option((), help="Bufferize only the ops of these dialects")
    init_tensor_elimination: bool = option(False, help="Run eliminate-empty-tensors first")
    create_deallocs: bool = option(False, help="Run buffer-deallocation afterwards")
    use_alloca: bool = option(False, help="Allocate on the stack, with no deallocation")
    buffer_alignment: int = option(64, help="The alignment of new buffers in bytes; 0 for none")
    must_infer_memory_space: bool = option(False, help="Fail where a memory space cannot be inferred")
    use_encoding_for_memory_space: bool = option(False, help="Take a tensor's encoding as its memory space")
    unknown_type_conversion: Layout = option(
        "fully-dynamic-layout-map", help="Layouts that cannot be inferred"
    )
    check_parallel_regions: bool = option(
        True, help="Give parallel iterations their own copy of what they write"
    )
    analysis_heuristic: Heuristic = option("bottom-up", help="The order in which ops are decided")
    analysis_fuzzer_seed: int = option(0, help="If not 0, decide ops in an order shuffled with this seed")
    test_analysis_only: bool = option(False, help="Annotate ops with the decisions and do not rewrite")
    print_conflicts: bool = option(False, help="With test-analysis-only, annotate conflicts too")
    dump_alias_sets: bool = option(False, help="With test-analysis-only, annotate alias sets too")

    def __post_init__(self) -> None:
        for broken, message in (
            (
                self.no_analysis_func_filter and not self.bufferize_function_boundaries,
                "'no-analysis-func-filter' needs 'bufferize-function-boundaries'",
            ),
            (
                self.copy_before_write and self.test_analysis_only,
                "'copy-before-write' skips the analysis, so it cannot be used with 'test-analysis-only'",
            ),
            (
                self.print_conflicts and not self.test_analysis_only,
                "'print-conflicts' needs 'test-analysis-only'",
            ),
            (
                self.dump_alias_sets and not self.test_analysis_only,
                "'dump-alias-sets' needs 'test-analysis-only'",
            ),
            (
                self.must_infer_memory_space and self.use_encoding_for_memory_space,
                "'must-infer-memory-space' and 'use-encoding-for-memory-space' exclude each other",
            ),
            (
                self.unknown_type_conversion == "infer-layout-map",
                "'unknown-type-conversion' is for layouts that cannot be inferred, so not 'infer-layout-map'",
            ),
            (
                self.buffer_alignment < 0 or self.buffer_alignment & (self.buffer_alignment - 1),
                f"'buffer-alignment' is 0 or a power of two, not {self.buffer_alignment}",
            ),
        ):
            if broken:
                raise InputError(message)


@dataclass(frozen=True, kw_only=True)
class IreeOptions(Options):
    """Those of IREE's bufferizer, which knows IREE's ops. They are for predictions, and never for a pass."""


# How tensor IR is explained where the pipeline does not say how it will be bufferized.
WHOLE_PROGRAM = Options(bufferize_function_boundaries=True, allow_return_allocs_from_loops=True)


def options_of(spec: PassSpec) -> Options:
    return configure(Options, spec)
