from pathlib import Path

import pytest

from irlens.core.dialects.linalg.table import ELEMENTWISE, ROWS
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.semantics.structured import structured
from support.round_trip import assert_round_trip
from support.tools import case, mlir_opt

OPS = Path(__file__).with_name("upstream_ops.mlir").read_text()


@pytest.mark.parametrize("flags", [None, [], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]])
def test_each_op_round_trips(flags):
    assert_round_trip(OPS if flags is None else mlir_opt(OPS, *flags))


def test_shared_cases_round_trip():
    for path in [*sorted(case("fusion").glob("*.mlir")), *sorted(case("bufferize").glob("*.mlir"))[::10]]:
        assert_round_trip(path.read_text())


def named_op(name, element, result):
    ranks = [len(letters) for letters in ROWS[name].operands] if name in ROWS else [2, 2]
    attributes = ""
    if name in ROWS and (rank := len(ROWS[name].window)) and name.count("_") > 1:
        numbers = [list(range(first, first + rank)) for first in (2, 5)]
        attributes = "{{strides = dense<{}> : T, dilations = dense<{}> : T}}".format(*numbers)
        attributes = attributes.replace("T", f"tensor<{rank}xi64>")
    if name.split(".")[1] in ("add", "sub", "mul", "div", "max", "min", "powf"):
        ranks.append(2)
    *inputs, output = [f"tensor<{'?x' * rank}{element}>" if rank else element for rank in ranks]
    output = f"tensor<{'?x' * ranks[-1]}{result}>"
    arguments = ", ".join(f"%a{n}: {type}" for n, type in enumerate(inputs))
    operands = ", ".join(f"%a{n}" for n in range(len(inputs)))
    return f"""func.func @{name}({arguments}, %out: {output}) -> {output} {{
      %0 = {name} {attributes} ins({operands} : {", ".join(inputs)}) outs(%out : {output}) -> {output}
      return %0 : {output}
    }}\n"""


def meaning(model):
    numbers = {value: n for n, value in enumerate(model.body.args)}
    steps = []
    for op in model.body.ops:
        steps.append((op.name, [numbers[value] for value in op.operands], op.result_types))
        numbers |= {value: len(numbers) for value in op.results}
    return model.indexing_maps, model.iterators, steps


@pytest.mark.parametrize(
    ("element", "result"), [("f32", "f32"), ("i8", "i32"), ("i8", "f32"), ("f32", "f16")]
)
def test_named_ops_mean_what_mlir_generalizes_them_to(element, result):
    names = [name for name in ROWS if "transpose" not in name and ("unsigned" not in name or result == "i32")]
    if element == result:
        names += sorted(ELEMENTWISE.keys() - {"linalg.select", "linalg.div_unsigned", "linalg.reciprocal"})
    text = "".join(named_op(name, element, result) for name in names)
    assert_round_trip(text)
    ours, theirs = (
        [meaning(model) for op in load(each).module.walk() if (model := structured(op))]
        for each in (text, mlir_opt(text, "--linalg-generalize-named-ops"))
    )
    assert [name for name, a, b in zip(names, ours, theirs, strict=True) if a != b] == []
