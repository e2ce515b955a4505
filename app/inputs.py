"""Opens whatever a user may give as INPUT."""

from irlens.app.subject import Choices, Subject
from irlens.core.reading.files import read_text, split_modules


def open_subjects(name: str, choices: Choices) -> list[Subject]:
    """One subject for each module of an IR file, or one for a log."""
    modules = split_modules(read_text(name))
    return [Subject(name, number, text, choices) for number, text in enumerate(modules)]
