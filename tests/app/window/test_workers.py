import operator
import os
import time
from functools import partial

import pytest

from irlens.app.worker.pool import Work, Workers


@pytest.fixture
def workers():
    pool = Workers()
    yield pool
    pool.close()


def answers(qtbot, channel, *jobs):
    given = []
    for job in jobs:
        channel.ask(job, given.append, lambda cause: given.append(cause.message))
    qtbot.waitUntil(lambda: not channel.is_busy, timeout=30_000)
    return given


def test_stale_requests_are_dropped_even_if_they_never_end(qtbot, workers):
    jobs = partial(time.sleep, 600), partial(operator.add, 1, 1), partial(operator.add, 2, 2)
    assert answers(qtbot, workers.channel(Work.TEXT), *jobs) == [4]


def test_answers_are_kept_by_their_arguments(qtbot, workers):
    channel = workers.channel(Work.TEXT, keep=1)
    first, again, _, evicted = (
        answers(qtbot, channel, partial(os.urandom, size)) for size in (16, 16, 8, 16)
    )
    assert first == again != evicted


def test_a_worker_outlives_prints_and_errors_and_is_replaced_after_a_crash(qtbot, workers):
    ask = partial(answers, qtbot, workers.channel(Work.TEXT))
    pid = ask(partial(os.getpid))
    assert ask(partial(os.write, 1, b"noise\n")) == [6]
    assert "ZeroDivisionError" in ask(partial(operator.truediv, 1, 0))[0]
    assert ask(partial(os.getpid)) == pid
    assert ask(partial(os._exit, 3))[0].startswith("the worker ended with 3")
    assert ask(partial(operator.mul, "x", 3_000_000)) == ["x" * 3_000_000]


def test_work_reports_its_progress_until_it_is_cancelled(qtbot, workers):
    channel, given = workers.channel(Work.PASSES, "Running fit"), []
    script = (
        "from irlens.core.support.progress import *; import time; report_progress('Tile 3'); time.sleep(600)"
    )
    channel.ask(partial(exec, script, {}), given.append, lambda cause: given.append(cause.message))
    qtbot.waitUntil(lambda: workers.activities == ["Running fit: Tile 3"], timeout=30_000)
    workers.cancel()
    assert (workers.activities, given) == ([], ["cancelled"])
