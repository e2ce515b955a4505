"""Small wrong edits of a program, of the kinds that a broken pass makes."""

import random
import re

from irlens.core.records.steps import Step

_SWAPS = {
    "arith.addf": "arith.subf",
    "arith.subf": "arith.addf",
    "arith.mulf": "arith.addf",
    "arith.divf": "arith.mulf",
    "arith.addi": "arith.subi",
    "arith.maximumf": "arith.minimumf",
    "arith.maxnumf": "arith.minnumf",
    "math.rsqrt": "math.sqrt",
    "math.sqrt": "math.rsqrt",
    "math.exp ": "math.exp2 ",
    "math.erf": "math.tanh",
    "cmpf ugt": "cmpf ult",
    "cmpf ult": "cmpf ugt",
    "cmpi slt": "cmpi sge",
    "cmpi sle": "cmpi sgt",
    "arith.negf": "math.absf",
    "pooling_nchw_max": "pooling_nchw_sum",
}
_EDITS = [
    (re.compile("|".join(map(re.escape, _SWAPS))), lambda found: _SWAPS[found[0]]),
    (
        re.compile(r"(arith\.(?:subf|divf)) (%\w+), (%\w+)"),
        lambda found: "{0} {2}, {1}".format(*found.groups()),
    ),
    (
        re.compile(r"(arith\.(?:addf|mulf)) (%\w+), (%\w+)"),
        lambda found: "{0} {1}, {1}".format(*found.groups()),
    ),
    (re.compile(r"(select %\w+), (%\w+), (%\w+)"), lambda found: "{0}, {2}, {1}".format(*found.groups())),
    (
        re.compile(r"(?<=arith\.constant )-?\d+\.\d+(?:e[-+]\d+)?", re.IGNORECASE),
        lambda found: f"{float(found[0]) * 1.1 or 0.01:e}",
    ),
]


def mutants(text, count, seed=0):
    """Each with the line that was edited."""
    places = [(found, edit) for pattern, edit in _EDITS for found in pattern.finditer(text)]
    for found, edit in random.Random(seed).sample(places, min(count, len(places))):
        yield (
            text[: found.start()] + edit(found) + text[found.end() :],
            text.count("\n", 0, found.start()) + 1,
        )


class Texts:
    """A timeline in which each text is the work of a pass."""

    def __init__(self, *texts):
        self.steps = [Step(index, f"pass{index}", changed=index > 0) for index in range(len(texts))]
        self.text = texts.__getitem__
