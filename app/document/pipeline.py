"""The pipeline as the user edits it: its text, and passes that can be switched off."""

from collections.abc import Iterable
from dataclasses import dataclass

from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import format_pipeline, parse_pipeline


@dataclass(frozen=True, slots=True)
class Entry:
    spec: PassSpec
    enabled: bool = True


@dataclass(frozen=True, slots=True)
class Pipeline:
    entries: tuple[Entry, ...] = ()
    text: str = ""  # the enabled passes, as they were typed if they were

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Pipeline":
        entries = tuple(entries)
        return cls(entries, format_pipeline(entry.spec for entry in entries if entry.enabled))

    @property
    def specs(self) -> tuple[PassSpec, ...]:
        return tuple(entry.spec for entry in self.entries if entry.enabled)

    def retyped(self, text: str) -> "Pipeline":
        """Raises `InputError`."""
        return Pipeline(self._keeping_disabled(parse_pipeline(text)), text)

    def expanded(self, specs: tuple[PassSpec, ...]) -> "Pipeline":
        return Pipeline(self._keeping_disabled(specs), self.text)

    def spliced(self, start: int, stop: int, *entries: Entry) -> "Pipeline":
        return Pipeline.of([*self.entries[:start], *entries, *self.entries[stop:]])

    def toggled(self, position: int) -> "Pipeline":
        entry = self.entries[position]
        return self.spliced(position, position + 1, Entry(entry.spec, not entry.enabled))

    def moved(self, position: int, to: int) -> "Pipeline":
        return self.spliced(position, position + 1).spliced(to, to, self.entries[position])

    def _keeping_disabled(self, specs: tuple[PassSpec, ...]) -> tuple[Entry, ...]:
        """A pass that is off stays for as long as the passes before it do, unless it is typed again."""
        remaining, kept = list(specs), []
        for entry in self.entries if specs else ():
            if remaining and remaining[0].name == entry.spec.name:
                kept.append(Entry(remaining.pop(0)))
            elif entry.enabled:
                break
            else:
                kept.append(entry)
        return (*kept, *map(Entry, remaining))
