import pytest

from irlens.app.jobs import log_index
from irlens.core.reading.logs.log import open_input
from irlens.core.reading.weight_store import open_store
from support.logs import dump, function, iree_log


@pytest.fixture
def indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "FEWEST_STEPS", 100)
    open_store()
    (path := tmp_path / "compile.log").write_text(iree_log())
    log_index.leave_index(str(path), open_input(str(path)))
    return path


def everything(log):
    return [(step, log.text(step.index)) for step in log.steps]


def grow(path):
    with path.open("a") as file:
        file.write(dump("cse", function("main", "addi")) + dump("cse", function("main", "subi")))


def test_another_worker_gets_the_same_log_from_its_index_and_follows_it(indexed):
    log = log_index.indexed_log(str(indexed))
    assert everything(log) == everything(open_input(str(indexed)))
    grow(indexed)
    assert log.refresh() and everything(log) == everything(open_input(str(indexed)))


def test_the_index_of_a_log_that_has_changed_or_gone_is_not_used(indexed):
    grow(indexed)
    assert log_index.indexed_log(str(indexed)) is None
    indexed.unlink()
    assert log_index.indexed_log(str(indexed)) is None
