"""A report as HTML. It has no script, loads nothing, and escapes all that came from the user."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

from PySide6.QtGui import QColor

from irlens.app.report.content import DevicePart, Report, StepDiff, ViewPart
from irlens.core.costs.wording import change_summary, describe
from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.logs.failure import root_failure
from irlens.core.records.costs import COSTS
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding
from irlens.core.records.steps import Step
from irlens.core.simulator.ops_table import columns_for, work_sentence
from irlens.core.support.phrasing import counted, format_bytes
from irlens.views.costs.curves import Curves
from irlens.views.device.moment import Moment, all_clear_of, nothing_to_draw
from irlens.views.device.poster import poster
from irlens.views.device.roofline import roofline_picture, why_no_roofline
from irlens.views.export.output import svg_text
from irlens.views.export.picture import Picture
from irlens.views.graph.scene import GraphScene
from irlens.views.theme import current

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}
_MOST_QUIET_STEPS = 40  # in a longer run, the steps that changed nothing are not listed
_MOST_OPS, _MOST_OPEN_FINDINGS = 10, 12
_MOST_OPEN_LINES = 150  # of diffs; the rest start folded


def report_html(report: Report) -> bytes:
    """It draws, so it needs Qt's main thread. The colours are those of the current theme."""
    shown = report.steps[-1 if report.step is None else report.step]
    sections = {
        "Summary": "".join(f"<p>{each}</p>" for each in _summary(report, shown)),
        "Notes": f'<p class="notes">{escape(report.notes.strip())}</p>' if report.notes.strip() else "",
        "Steps": _steps(report),
        "Costs": _figure(Curves(report.steps, report.costs).picture(shown.index)),
        **{VIEWS[part.name].title: "".join(_view(part, shown)) for part in report.views},
        "Device": "".join(_device(report.device, shown)) if report.device else "",
        "Changes": "".join(_diffs(report)),
        "Reproduce": f'<pre id="command">{escape(report.command)}</pre>' if report.command else "",
    }
    sections = {title: body for title, body in sections.items() if body}
    links = "".join(f'<a href="#{title.lower()}">{title}</a>' for title in sections)
    pipeline = f'<pre id="pipeline">{escape(report.pipeline)}</pre>' if report.pipeline else ""
    body = "".join(
        f'<section id="{title.lower()}"><h2>{title}</h2>{each}</section>\n'
        for title, each in sections.items()
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(report.title)}</title><style>{_style()}</style></head>\n<body><main>"
        f'<header><p class="muted">irlens report</p><h1>{escape(report.title)}</h1>'
        f"{pipeline}<nav>{links}</nav></header>\n"
        f"{body}</main></body></html>\n"
    ).encode(errors="replace")


def _style() -> str:
    theme = current()
    colours = {name: each.name() for name, each in vars(theme).items() if isinstance(each, QColor)}
    sheet = (files("irlens.resources") / "report.css").read_text(encoding="utf-8")
    roles = "".join(f".role-{role} {{ color: {theme.role(role).ink.name()}; }}\n" for role in Role)
    return Template(sheet).substitute(colours, scheme=theme.name) + roles


def _figure(picture: Picture) -> str:
    svg = svg_text(replace(picture, title=""))
    # The size is given in pixels, since Qt writes millimetres. A large picture scrolls once it is half size.
    width = max(picture.width, 560) + 48
    style = f"width:100%;height:auto;max-width:{width:.0f}px;min-width:{width * 0.6:.0f}px"
    return f'<figure><svg style="{style}"{svg.partition("<svg")[2]}</figure>'


def _summary(report: Report, shown: Step) -> Iterator[str]:
    """What a reviewer would otherwise have to search for."""
    if failed := root_failure(report.steps):
        cause = f": {escape(failed.error.message)}" if failed.error else "."
        step = f"Step {failed.index}, <code>{escape(failed.name)}</code>,"
        yield f'<b class="role-bad">✕ {step} failed</b>{cause}'
    costs = report.costs[shown.index] if shown.index < len(report.costs) else None
    if costs and costs.fits_l1 is False:
        is_known = costs.total("peak_l1_bytes") is not None
        need = f" One core needs {costs.format('peak_l1_bytes')}." if is_known else ""
        yield f'<b class="role-bad">✕ Step {shown.index} does not fit in L1.</b>{need}'
    if report.device and (run := report.device.run).ops and not run.fault:
        fits = all_clear_of(Moment.most_telling(run).bank)
        verdict = f' <b class="role-good">{fits}.</b>' if fits else ""
        device, work = escape(run.trace.device.name), escape(work_sentence(run.ops))
        yield f"Step {shown.index} on {device}.{verdict} {work}."
    yield from map(_with_code, report.blame.sentences if report.blame else ())


def _with_code(sentence: str) -> str:
    pieces = map(escape, sentence.split("`"))
    return "".join(f"<code>{piece}</code>" if place % 2 else piece for place, piece in enumerate(pieces))


def _steps(report: Report) -> str:
    listed = [
        step
        for step in report.steps
        if len(report.steps) <= _MOST_QUIET_STEPS or step.changed or step.failed or not step.index
    ]
    heading = "".join(f'<th class="number">{cost.title}</th>' for cost in COSTS.values())
    linked = {diff.step for diff in report.diffs}
    rows = "".join(_step_row(report, step, step.index in linked) for step in listed)
    quiet = len(report.steps) - len(listed)
    remark = (
        f'<p class="muted">Not listed: {counted(quiet, "step")} that changed nothing.</p>' if quiet else ""
    )
    return (
        '<div class="scrolls"><table><thead><tr><th class="number">Step</th><th>Pass</th>'
        f"{heading}</tr></thead><tbody>{rows}</tbody></table></div>{remark}"
    )


def _step_row(report: Report, step: Step, has_diff: bool) -> str:
    name = f"<code>{escape(str(step.spec or step.name))}</code>"
    name = f'<a href="#step-{step.index}">{name}</a>' if has_diff else name
    name += f' <span class="muted">{escape(step.scope)}</span>' * bool(step.scope)
    if step.failed:
        cause = step.error.message if step.error else ""
        name += f'<div class="role-bad">✕ failed {escape(cause)}</div>'
    costs = report.costs[step.index] if step.index < len(report.costs) else None
    cells = "".join(
        f'<td class="number" title="{escape(describe(costs, each))}">{costs.format(each)}</td>'
        if costs
        else "<td></td>"
        for each in COSTS
    )
    tone = "" if step.changed or step.failed or not step.index else ' class="muted"'
    return f'<tr{tone}><td class="number">{step.index}</td><td>{name}</td>{cells}</tr>'


def _view(part: ViewPart, shown: Step) -> Iterator[str]:
    place = f"At step {shown.index}, <code>{escape(shown.name)}</code>."
    yield f'<p class="muted">{VIEWS[part.name].question} {place}</p>'
    yield from _findings(part.findings)
    if part.left_out:
        yield f'<p class="muted">And {counted(part.left_out, "more finding")}.</p>'
    if part.layout and part.layout.cards:
        yield _figure(GraphScene(part.layout).picture())
    else:
        yield f"<p>{escape(part.layout.empty if part.layout else part.error)}</p>"


def _device(part: DevicePart, shown: Step) -> Iterator[str]:
    run = part.run
    if nothing_to_draw(run):
        return
    place = f"on {escape(run.trace.device.name)}, at step {shown.index}, <code>{escape(shown.name)}</code>"
    yield f'<p class="muted">What does each core hold, and what bounds the time? Simulated {place}.</p>'
    yield from _findings(run.advice)
    yield _figure(poster(Moment.most_telling(run)))
    if not why_no_roofline(run):
        yield _figure(roofline_picture(run))
    if ops := sorted(run.ops, key=lambda op: -(op.least_ns or 0))[:_MOST_OPS]:
        columns = [(each, "" if each.is_text else ' class="number"') for each in columns_for(run.ops)]
        heading = "".join(f"<th{kind}>{escape(each.title)}</th>" for each, kind in columns)
        rows = ("".join(f"<td{kind}>{escape(each.text(op))}</td>" for each, kind in columns) for op in ops)
        yield f'<p class="muted">{len(ops)} of {counted(len(run.ops), "op")}, the slowest first.</p>'
        yield f'<div class="scrolls"><table><thead><tr>{heading}</tr></thead><tbody>'
        yield "".join(f"<tr>{row}</tr>" for row in rows) + "</tbody></table></div>"


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    """A model has hundreds, which would push the picture out of sight."""
    count = len(findings) if len(findings) <= _MOST_OPEN_FINDINGS + 2 else _MOST_OPEN_FINDINGS
    first, rest = findings[:count], findings[count:]
    if first:
        yield f'<ul class="findings">{"".join(map(_finding, first))}</ul>'
    if rest:
        yield f"<details><summary>{counted(len(rest), 'more finding')}</summary>"
        yield f'<ul class="findings">{"".join(map(_finding, rest))}</ul></details>'


def _finding(finding: Finding) -> str:
    facts = [f"{mark.label} line {mark.site.line}".strip() for mark in finding.marks[:8]]
    facts += [format_bytes(finding.bytes)] if finding.bytes else []
    kind = f"{current().role(finding.role).glyph} {escape(finding.kind)}"
    aside = f'<span class="muted">{escape(" · ".join(facts))}</span>'
    return f'<li><b class="role-{finding.role}">{kind}</b> {_with_code(finding.sentence)} {aside}</li>'


def _diffs(report: Report) -> Iterator[str]:
    lines = 0
    for diff in report.diffs:
        lines += len(diff.lines)
        yield _diff(report, diff, is_open=lines <= _MOST_OPEN_LINES)


def _diff(report: Report, diff: StepDiff, is_open: bool) -> str:
    step = report.steps[diff.step]
    before, after = [*report.costs[diff.step - 1 : diff.step + 1], None, None][:2]
    changes = change_summary(before, after) if before and after else ""
    facts = " · ".join(filter(None, [step.scope, f"+{diff.added} −{diff.removed} lines", changes]))
    lines = "".join(
        f'<span class="{_LINE_CLASSES[line[0]]}">{escape(line)}\n</span>'
        if line[0] != " "
        else escape(line) + "\n"
        for line in diff.lines
    )
    lines += f'<span class="hunk">… and {counted(diff.left_out, "more line")}</span>' * bool(diff.left_out)
    return (
        f'<details id="step-{step.index}"{" open" * is_open}>'
        f"<summary>{step.index} <code>{escape(step.name)}</code> "
        f'<span class="muted">{escape(facts)}</span></summary>'
        f'<pre class="diff"><code>{lines or "Only names or formatting changed."}</code></pre></details>\n'
    )
