"""The pipeline as the user edits it: its text, and passes that can be switched off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import format_pipeline, parse_pipeline


@dataclass(frozen=True, slots=True, eq=False)
class Planned:
    """One expansion of a planner. It is made anew on each run, until the user edits one of its passes."""

    planner: PassSpec


@dataclass(frozen=True, slots=True)
class Entry:
    spec: PassSpec
    enabled: bool = True
    part_of: tuple[Planned, ...] = field(default=(), compare=False)  # the outermost first


@dataclass(frozen=True, slots=True)
class Pipeline:
    entries: tuple[Entry, ...] = ()
    text: str = ""  # the enabled passes, as they were typed if they were

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Pipeline":
        pipeline = cls(tuple(entries))
        return replace(pipeline, text=format_pipeline(pipeline.unplanned.specs))

    @property
    def unplanned(self) -> "Pipeline":
        """With each planner in place of its passes."""
        groups = groupby(self.entries, lambda entry: entry.part_of[:1])
        entries = ([Entry(planned[0].planner)] if planned else [*group] for planned, group in groups)
        return Pipeline(tuple(chain(*entries)), self.text)

    @property
    def specs(self) -> tuple[PassSpec, ...]:
        return tuple(entry.spec for entry in self.entries if entry.enabled)

    def retyped(self, text: str) -> "Pipeline":
        """Raises `InputError`."""
        return Pipeline(self._keeping_disabled(parse_pipeline(text)), text)

    @property
    def positions(self) -> list[int]:
        """Those of the enabled passes."""
        return [position for position, entry in enumerate(self.entries) if entry.enabled]

    def expanded(self, first: int, expansions: Sequence[tuple[PassSpec, ...]], is_plan: bool) -> "Pipeline":
        """The enabled passes from that position on give way to what they stand for."""
        entries = [[entry] for entry in self.entries]
        for position, specs in zip((at for at in self.positions if at >= first), expansions, strict=False):
            old = self.entries[position]
            part_of = (*old.part_of, Planned(old.spec)) if is_plan else old.part_of
            entries[position] = [Entry(spec, True, part_of) for spec in specs]
        return Pipeline(tuple(chain(*entries)), self.text)

    def spliced(self, start: int, stop: int, *entries: Entry) -> "Pipeline":
        before, after = self.entries[:start], self.entries[stop:]
        edited = {each for entry in (*self.entries[start:stop], *entries) for each in entry.part_of}
        edited |= {*before[-1].part_of} & {*after[0].part_of} if before and after else set()
        return Pipeline.of(
            replace(entry, part_of=tuple(each for each in entry.part_of if each not in edited))
            for entry in (*before, *entries, *after)
        )

    def amended(self, names: Sequence[str], change: PassSpec) -> "Pipeline":
        """Sets a `name:value` item in an option of the last of those passes; without a value, removes it.

        Raises `InputError` unless planners can carry the change on to the steps that follow from it.
        """
        pipeline = self.unplanned
        found = [at for at in pipeline.positions if pipeline.entries[at].spec.name in names]
        if not found:
            raise InputError(f"the pipeline has no `{names[0]}` to change")
        spec, ((option, item),) = pipeline.entries[found[-1]].spec, change.options
        last = max(at for at in self.positions if self.entries[at].spec.name in names)
        if not any(entry.part_of for entry in self.entries[last : last + 2]):
            raise InputError(
                f"the steps of `{names[0]}` have been edited by hand; edit them again, or undo that"
            )
        name, _, value = (item or "").partition(":")
        items = [
            each
            for each in (dict(spec.options).get(option) or "").split(",")
            if each.partition(":")[0] != name
        ]
        joined = ",".join(filter(None, [*items, value and item]))
        others = tuple(each for each in spec.options if each[0] != option)
        spec = replace(spec, options=(*others, (option, joined)) if joined else others)
        return pipeline.spliced(found[-1], found[-1] + 1, Entry(spec))

    def toggled(self, position: int) -> "Pipeline":
        entry = self.entries[position]
        return self.spliced(position, position + 1, Entry(entry.spec, not entry.enabled))

    def moved(self, position: int, to: int) -> "Pipeline":
        return self.spliced(position, position + 1).spliced(to, to, self.entries[position])

    def _keeping_disabled(self, specs: tuple[PassSpec, ...]) -> tuple[Entry, ...]:
        """A pass that is off stays for as long as the passes before it do, unless it is typed again."""
        remaining, kept = list(specs), []
        for entry in self.unplanned.entries if specs else ():
            if remaining and remaining[0].name == entry.spec.name:
                kept.append(Entry(remaining.pop(0)))
            elif entry.enabled:
                break
            else:
                kept.append(entry)
        return (*kept, *map(Entry, remaining))
