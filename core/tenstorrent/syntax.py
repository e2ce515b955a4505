"""Which period of tt-mlir a text comes from, so that what is added to it is spelled alike."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from irlens.core.reading.tokens import without_comments

Rules = Literal["2024", "current"]
ConfigSpelling = Literal["kind first", "shard shape", "shard spec"]


@dataclass(frozen=True, slots=True)
class Syntax:
    core: Literal["tt", "ttcore"]
    encoding: Literal["tt.layout", "bare kind", "ttnn_layout"]  # the second is an early `ttnn_layout`
    memory_config: ConfigSpelling
    all_in_one: str
    deallocate: str
    device_type: str
    has_attributes: bool  # layout ops say in attributes what they want, not only in their result type
    has_core_ranges: bool

    @property
    def types_lie(self) -> bool:
        """Early types do not say what an op made: its attributes and its input do."""
        return self.encoding != "ttnn_layout"

    @property
    def rules(self) -> Rules:
        """The rules loosened step by step in 2025; IR of that time is given the benefit of the doubt."""
        return "2024" if self.has_destinations else "current"

    @property
    def has_destinations(self) -> bool:
        """Whether TTNN's compute ops write into their last operand."""
        return self.device_type != "!ttnn.device"


OCTOBER_2024 = Syntax(
    core="tt",
    encoding="tt.layout",
    memory_config="kind first",
    all_in_one="ttnn.composite_to_layout",
    deallocate="ttnn.dealloc",
    device_type="!tt.device<#device>",
    has_attributes=True,
    has_core_ranges=False,
)
CURRENT = Syntax(
    core="ttcore",
    encoding="ttnn_layout",
    memory_config="shard spec",
    all_in_one="ttnn.to_tensor_spec",
    deallocate="ttnn.deallocate",
    device_type="!ttnn.device",
    has_attributes=False,
    has_core_ranges=True,
)

_OLD_CORE = re.compile(
    r"[#!]tt\.(?:layout|tile|device|memory_space|operand_con|supported|system_desc|argument_)"
)
_REQUEST = re.compile(
    r'"ttnn\.(?:to_\w+|typecast|empty)"\([^)]*+\)\s*+<\{[^}]*\b(?:layout|dtype|memory_config)\s*='
)


@lru_cache(maxsize=4)
def syntax_of(text: str) -> Syntax:
    """Each trait is read from the text where it shows, and otherwise follows from the others."""
    text = without_comments(text)
    is_old = "ttcore." not in text and bool(
        _OLD_CORE.search(text) or "tensor.empty" in text or "ttnn.composite_to_layout" in text
    )
    if is_old and "#ttnn.ttnn_layout<" not in text and "ttir.empty" not in text:
        syntax = OCTOBER_2024
    elif is_old:
        syntax = _between_2024_and_2025(text)
    else:
        syntax = _since_ttcore(text)
    all_in_one, deallocate = syntax.all_in_one, syntax.deallocate
    if re.search(r'"ttnn\.to_layout"\([^)]*+\)\s*+<\{[^}]*memory_config', text):
        all_in_one = "ttnn.to_layout"
    return replace(
        syntax,
        all_in_one=_in_use(text, "ttnn.composite_to_layout", "ttnn.to_tensor_spec") or all_in_one,
        deallocate=_in_use(text, "ttnn.dealloc", "ttnn.deallocate") or deallocate,
    )


def _in_use(text: str, *names: str) -> str | None:
    return next((name for name in names if f'"{name}"' in text), None)


def _between_2024_and_2025(text: str) -> Syntax:
    is_bare = re.search(r">,\s*(?:interleaved|\w+_sharded)\s*>", text)
    has_kind_first = is_bare or re.search(r"#ttnn\.memory_config<\s*<(?:interleaved|none|\w+_sharded)>", text)
    later_config: ConfigSpelling = "shard spec" if "shard_spec<" in text else "shard shape"
    is_late = "!ttnn.device" in text or "ttir.empty" in text or "tt.device @" in text
    return replace(
        OCTOBER_2024,
        encoding="bare kind" if is_bare else "ttnn_layout",
        memory_config="kind first" if has_kind_first else later_config,
        all_in_one="ttnn.to_layout",
        deallocate="ttnn.deallocate",
        device_type="!ttnn.device" if is_late else OCTOBER_2024.device_type,
    )


def _since_ttcore(text: str) -> Syntax:
    has_attributes = bool(_REQUEST.search(text))
    return replace(
        CURRENT,
        all_in_one="ttnn.to_layout" if has_attributes else CURRENT.all_in_one,
        has_attributes=has_attributes,
        has_core_ranges="core_ranges" in text or not (has_attributes or re.search(r"_sharded>\s*>", text)),
    )
