"""The Layouts view, in words and as a picture."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from irlens.core.dialects.ttg import chains as triton
from irlens.core.reading.outline import Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import function_name_around, functions, ops_in
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, Finding, ViewRequest
from irlens.core.support.phrasing import counted, format_bytes
from irlens.core.tenstorrent.chains.context import Context
from irlens.core.tenstorrent.chains.verdicts import Chain, find_chains
from irlens.core.tenstorrent.chains.wording import in_words, short_name
from irlens.core.tenstorrent.flow import flow_of, mentions_tenstorrent
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.syntax import Rules
from irlens.core.tenstorrent.system import device_for
from irlens.core.tenstorrent.view.findings import Checker
from irlens.core.tenstorrent.view.memory import memory_findings
from irlens.core.tenstorrent.view.picture import Picture

_NOT_TENSTORRENT = (
    "This view is for Tenstorrent's TTIR and TTNN and for Triton, and this step has none of them."
)


@dataclass(frozen=True, slots=True)
class Survey:
    context: Context
    chains: list[Chain]
    findings: list[Finding]

    @property
    def why_empty(self) -> str:
        if any(op.dialect == "ttir" for op in self.context.flow.outline.ops):
            return (
                "There are no layout ops yet. The passes ttir-layout and convert-ttir-to-ttnn would add them."
            )
        return "There are no layout ops here: each tensor is used in the form that it was made in."


def survey(request: ViewRequest) -> Survey:
    asked = (
        value
        for spec in request.next_passes
        if spec.name.endswith("-layouts")
        for key, value in spec.options
        if key == "rules"
    )
    rules: dict[str | None, Rules] = {"2024": "2024", "current": "current"}
    return _survey(outline_of(request.text), request.function, request.device, rules.get(next(asked, None)))


@lru_cache(maxsize=2)
def _survey(outline: Outline, function: str | None, device: str | None, rules: Rules | None) -> Survey:
    context = Context(flow_of(outline), rules)
    ops = ops_in(outline, function)
    scope = set(ops)
    chains = [chain for chain in find_chains(context) if chain.conversions[0].op in scope]
    return Survey(context, chains, Checker(context, device_for(outline, device)).findings(ops, chains))


def draw(request: ViewRequest) -> Diagram:
    if triton.mentions_triton(request.text):
        return triton.draw(request)
    if not mentions_tenstorrent(request.text):
        return Diagram("Layouts", empty=_NOT_TENSTORRENT)
    found = survey(request)
    picture = Picture(found.context, found.findings)
    if request.in_sight is None:
        return picture.draw(found.chains, found.why_empty)
    chains = [chain for chain in found.chains if chain.conversions[0].op.index in request.in_sight]
    return picture.draw(chains, found.why_empty, singly=True)


def explain(request: ViewRequest) -> Explanation:
    if triton.mentions_triton(request.text):
        return triton.explain(request)
    if not mentions_tenstorrent(request.text):
        functions(outline_of(request.text), request.function)  # a wrong name is still an error
        return Explanation({"chains": []}, (_NOT_TENSTORRENT,))
    found = survey(request)
    data = {"rules": found.context.rules, "chains": [_data(found.context, chain) for chain in found.chains]}
    flow, will_free = found.context.flow, any(spec.name == "ttnn-deallocate" for spec in request.next_passes)
    memory = memory_findings(flow, request.function, device_for(flow.outline, request.device), will_free)
    findings = sorted([*found.findings, *memory], key=lambda finding: finding.role is not Role.BAD)
    return Explanation(data, tuple(_lines(found)), tuple(findings))


def _function_of(context: Context, chain: Chain) -> str | None:
    return function_name_around(context.flow.outline, chain.conversions[0].op)


def _data(context: Context, chain: Chain) -> dict[str, object]:
    return {
        "function": _function_of(context, chain),
        "ops": [each.op.name for each in chain.conversions],
        "lines": [each.op.line for each in chain.conversions],
        "verdict": chain.verdict.value,
        "reason": chain.reason,
        "bytes_moved": chain.bytes_moved,
        "from": _state(chain, chain.source.real),
        "steps": [
            {
                "op": hop.name,
                "line": hop.conversion.op.line,
                "preview": hop.is_preview,
                "bytes_moved": hop.bytes_moved,
                **_state(chain, hop.result),
            }
            for hop in chain.hops
        ],
    }


def _state(chain: Chain, spec: TensorSpec) -> dict[str, str]:
    if not chain.has_layouts:
        return {"place": "none", "layout": "none", "dtype": spec.dtype.name, "kind": "none"}
    layout = "tile" if spec.tiled else "row_major"
    return {
        "place": spec.place.lower(),
        "layout": layout,
        "dtype": spec.dtype.name,
        "kind": spec.memory.kind or "none",
    }


def _lines(found: Survey) -> Iterator[str]:
    if not found.chains:
        yield found.why_empty
        return
    context, shown = found.context, None
    for chain in found.chains:
        if (function := _function_of(context, chain)) != shown:
            yield f"@{(shown := function)}"
        start = in_words(chain.source.real, chain.has_layouts)
        yield f"  {chain.source.value.name}, {start} [{chain.verdict}]: {chain.reason}"
        for hop in chain.hops:
            name = f"({short_name(hop.name)})" if hop.is_preview else short_name(hop.name)
            size, state = format_bytes(hop.bytes_moved), in_words(hop.result, chain.has_layouts)
            yield f"    {hop.conversion.op.line:>5}  {name:<20}{size:>10}  {state}"
    counts = Counter(chain.verdict for chain in found.chains)
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    moved = format_bytes(sum(chain.bytes_moved for chain in found.chains))
    chains = counted(len(found.chains), "chain")
    yield f"{chains} under the {context.rules} rules ({verdicts}); {moved} moved."
    if any(hop.is_preview for chain in found.chains for hop in chain.hops):
        yield "Steps in brackets are what an all-in-one op will be decomposed into."
