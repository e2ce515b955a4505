import pytest


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """pytest-qt holds widgets weakly, so the collector could free one in the middle of its last painting."""
    kept, add = [], qtbot.addWidget
    monkeypatch.setattr(qtbot, "addWidget", lambda widget: (kept.append(widget), add(widget)))
    return qtbot
