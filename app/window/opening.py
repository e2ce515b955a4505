"""How an input is first shown."""

import os
from argparse import Namespace
from dataclasses import dataclass, field, replace

from irlens.app.commands.options import arrays_of, choices_of, is_given, view_settings
from irlens.app.document.document import Options
from irlens.app.pipeline import Entry, Pipeline
from irlens.app.session.record import Session
from irlens.core.explain.catalog import VIEWS
from irlens.core.records.examples import Example
from irlens.passes.pipeline import format_pipeline
from irlens.passes.runner import Engine

_OPTIONS = ("pipeline", "tool", "timeout", "step", "function", "device")


def options_of(arguments: Namespace) -> Options:
    choices = choices_of(arguments)
    function = choices.function and choices.function.removeprefix("@")
    return Options(choices.engine, 0, function, choices.device, arrays_of(arguments))


@dataclass(frozen=True)
class Opening:
    pipeline: str = ""
    options: Options = field(default_factory=Options)
    step: int | None = None
    view: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    passes: tuple[Entry, ...] | None = None  # in place of `pipeline`, where some may be off
    start: int | None = None  # where they branch off from a log, if that is not `step`
    given: frozenset[str] = frozenset()  # the options that the user gave on the command line
    selected: str = ""  # the name of an op to select
    is_vetted: bool = False  # the command line has already judged what a session may run

    @classmethod
    def of_arguments(cls, arguments: Namespace) -> "Opening":
        typed = getattr(arguments, "given", arguments)
        choices, is_vetted = choices_of(typed), arguments.session is not None
        passes = choices.pipeline
        if choices.replays:
            from irlens.core.reading.files import read_text
            from irlens.passes.reproducer import recorded_passes

            name = arguments.input or ""  # a pipe can be read only once, and the banner will offer it
            passes = (*recorded_passes(read_text(name), name), *passes) if os.path.isfile(name) else passes
        return cls(
            format_pipeline(passes),
            options_of(typed),
            choices.step,
            settings=dict(pair for view in VIEWS.values() for pair in view_settings(view, typed)),
            given=frozenset(
                name for name in _OPTIONS if is_given(typed, name) or (is_vetted and name == "tool")
            ),
            is_vetted=is_vetted,
        )

    def first_pipeline(self) -> Pipeline:
        return Pipeline().retyped(self.pipeline) if self.passes is None else Pipeline.of(self.passes)

    def of_example(self, example: Example) -> "Opening":
        """A pipeline or step that the user gave comes before the example's own."""
        if self.pipeline:
            return replace(self, view=example.view)
        step = example.step if self.step is None else self.step
        return replace(
            self, pipeline=example.pipeline, step=step, view=example.view, selected=example.selected
        )

    def of_session(self, session: Session) -> "Opening":
        """What the user gave comes before the session's own. Raises `InputError`."""
        given, own = self.given, self.options
        engine = Engine(
            own.engine.tool if "tool" in given else session.engine.tool,
            own.engine.timeout if "timeout" in given else session.engine.timeout,
        )
        function = own.function if "function" in given else session.function
        device = own.device
        if "device" not in given:
            device = session.device.choice() if session.device else None
        return replace(
            self,
            options=Options(engine, session.module, function, device, own.arrays.otherwise(session.arrays)),
            passes=None if "pipeline" in given else session.passes,
            step=self.step if given & {"step", "pipeline"} else session.view.step,
            start=None if "step" in given else session.start,
            view=session.view.graph,
            settings=session.settings | self.settings,
        )

    def disarmed(self) -> "Opening":
        """With nothing that the session chose to run."""
        from irlens.app.session.trust import passes_that_start_programs

        engine = self.options.engine if "tool" in self.given else replace(self.options.engine, tool=None)
        starters = passes_that_start_programs((entry.spec for entry in self.passes or ()), None)
        off = tuple(Entry(entry.spec, False) for entry in self.passes or () if entry.spec not in starters)
        passes = None if self.passes is None else off
        return replace(self, options=replace(self.options, engine=engine), passes=passes)
