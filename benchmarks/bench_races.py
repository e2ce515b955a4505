"""What looking for races adds to a run."""

from collections.abc import Iterator
from unittest.mock import patch

from bench_simulator import THROUGH_L1, matmul
from measure import IRLENS, Ratio, best_time, output_of

from irlens.core.ir.assembly.loader import load
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.races import Races
from irlens.core.simulator.run import simulate_program


def unwatched(_, origin, ranges, machine, spread):
    yield from machine.spread(ranges)
    return [0]


def ratio(name: str, text: str) -> Ratio:
    program = load(text)
    assert simulate_program(program, "main").fault is None
    ours = best_time(lambda: simulate_program(program, "main"), repeats=5)
    with patch.object(Races, "watch", unwatched), patch.object(Activity, "may_be_parallel", lambda *_: False):
        plain = best_time(lambda: simulate_program(program, "main"), repeats=5)
    return Ratio(f"{name} / the same without looking for races", ours, plain, 1.3)


def measure() -> Iterator[Ratio]:
    small_tiles = THROUGH_L1.replace("256", "32")
    yield ratio(
        "512³ matmul in tiles of 32", output_of(*IRLENS, "opt", "-", "-p", small_tiles, given=matmul(512))
    )
    loops = matmul(64, as_loops=True).replace("scf.for %i = %0 to %n step %1", "scf.forall (%i) in (64)")
    yield ratio("64³ matmul as parallel scalar loops", loops)
