"""How an input is first shown."""

from argparse import Namespace
from dataclasses import dataclass, field, replace

from irlens.app.commands.common import view_settings
from irlens.app.document.document import Options
from irlens.core.analyses.catalog import VIEWS
from irlens.core.examples import Example
from irlens.passes.pipeline import format_pipeline
from irlens.passes.runner import Engine


@dataclass(frozen=True)
class Opening:
    pipeline: str = ""
    options: Options = field(default_factory=Options)
    step: int | None = None
    view: str | None = None
    settings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_arguments(cls, arguments: Namespace) -> "Opening":
        function = arguments.function and arguments.function.removeprefix("@")
        options = Options(Engine(arguments.tool, arguments.timeout), 0, function, arguments.device)
        settings = dict(pair for view in VIEWS.values() for pair in view_settings(view, arguments))
        return cls(format_pipeline(arguments.pipeline), options, arguments.step, None, settings)

    def of_example(self, example: Example) -> "Opening":
        """A pipeline or step that the user gave comes before the example's own."""
        if self.pipeline:
            return replace(self, view=example.view)
        step = example.step if self.step is None else self.step
        return replace(self, pipeline=example.pipeline, step=step, view=example.view)
