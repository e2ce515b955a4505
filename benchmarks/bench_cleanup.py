"""How the clean-up passes and deallocation scale with the size of one function."""

import time
from collections.abc import Iterator

from measure import Ratio

from irlens.core.ir.assembly.loader import load
from irlens.core.records.steps import PassSpec
from irlens.core.support.collector import collector_paused
from irlens.passes.base import Notes
from irlens.passes.registry import create_pass

_LAYER = """\
  %zero{n} = arith.constant 0 : index
  %size{n} = arith.constant 8 : index
  %at{n} = affine.apply affine_map<(i, j) -> (i + j + {n})>(%i, %zero{n})
  %new{n} = memref.alloc(%size{n}) : memref<?xf32>
  %looped{n} = scf.for %k = %zero{n} to %at{n} step %size{n} iter_args(%same = %new{n}) -> memref<?xf32> {{
    memref.copy %m{n}, %same : memref<?xf32> to memref<?xf32>
    scf.yield %same : memref<?xf32>
  }}
  %m{next} = scf.if %if -> memref<?xf32> {{
    scf.yield %looped{n} : memref<?xf32>
  }} else {{
    scf.yield %m{n} : memref<?xf32>
  }}
"""


def _time(name: str, layers: int) -> float:
    body = "".join(_LAYER.format(n=n, next=n + 1) for n in range(layers))
    header = "func.func @f(%m0: memref<?xf32>, %i: index, %if: i1) -> memref<?xf32>"
    times = []
    for _ in range(3):
        program = load(f"{header} {{\n{body}  return %m{layers} : memref<?xf32>\n}}")
        with collector_paused():
            start = time.process_time()
            create_pass(PassSpec(name)).run(program, Notes(program))
            times.append(time.process_time() - start)
    return min(times)


def measure() -> Iterator[Ratio]:
    for name in ("canonicalize", "cse", "dce", "buffer-deallocation"):
        yield Ratio(f"{name} on 10,000 ops / 1,000", _time(name, 1000), _time(name, 100), 15)
