"""`irlens export session`."""

import os
from argparse import Namespace
from dataclasses import replace

from irlens.app.commands.options import arrays_of, is_given, view_settings
from irlens.app.pipeline import Entry
from irlens.app.session.format import write_session
from irlens.app.session.record import Session, StoredDevice
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.logs.log import Log
from irlens.core.records.source import Diagnostic


def export_session(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
    """Of a session, whatever no option replaces is kept. A pipeline that fails is worth saving too."""
    source, choices, session = subject.source, subject.choices, arguments.session
    if session is None:
        name = "standard input" if subject.file == "-" else os.path.basename(os.path.abspath(subject.file))
        assert isinstance(source, str | Log)
        session = Session(name, source if isinstance(source, str) else source.packed())
    branches = isinstance(source, Log) and bool(choices.pipeline)
    if is_given(arguments.given, "pipeline"):
        view = replace(session.view, step=None, pinned=None, line=None)
        session = replace(session, passes=tuple(map(Entry, choices.pipeline)), view=view)
    if is_given(arguments.given, "step"):
        view = replace(session.view, step=None if branches else subject.index, line=None)
        session = replace(session, view=view)
    tool = choices.engine.tool if is_given(arguments.given, "tool") else session.engine.tool
    session = replace(
        session,
        start=subject.start if branches else session.start,
        engine=replace(choices.engine, tool=tool),
        device=StoredDevice.of(choices.device) if choices.device else None,
        function=choices.function and choices.function.removeprefix("@"),
        settings=dict(pair for view in VIEWS.values() for pair in view_settings(view, arguments)),
        notes=arguments.notes or session.notes,
        arrays=arrays_of(arguments.given).otherwise(session.arrays),
    )
    write_session(arguments.output, session)
    return ()
