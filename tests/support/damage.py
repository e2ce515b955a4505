"""Small damage to valid IR, and whether mlir-opt still takes it."""

import random
import re
import subprocess

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region
from xdsl.traits import IsTerminator

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.assembly.syntax import SYNTAX
from irlens.core.ir.building.motion import inputs_of
from support.tools import mlir_opt, tool

_TYPE = re.compile(r"(?:tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>|\b(?:[if]\d+|bf16|index)\b(?![._(])")
_ELEMENT = re.compile(r"(?:[if]\d+|bf16|index)\b")
_NUMBER = re.compile(r"(?<![%#^@\d])(?<![a-wyz_])\d+|\?")
_SPLIT = "\n// -----\n"


def single_ops(text):
    """Each op of the text in a function of its own, so that no user of its results objects to a change."""
    program = load(mlir_opt(text, "--mlir-print-local-scope"))
    functions = []
    for op in program.module.walk():
        is_whole = op.parent_op() is program.module or op.has_trait(IsTerminator) or not op.parent
        if SYNTAX.get(op.name) and not is_whole and len(list(op.walk())) < 12:
            inputs = list(dict.fromkeys(inputs_of(op)))
            block = Block(arg_types=[each.type for each in inputs])
            block.add_ops([op.clone(dict(zip(inputs, block.args, strict=True))), ReturnOp()])
            functions.append(FuncOp(f"f{len(functions)}", (block.arg_types, ()), Region(block)))
    for op in list(program.module.ops):
        op.detach()
    program.module.body.block.add_ops(functions)
    found = re.findall(
        r"^ *func\.func @f\d+(\(.*?\n +return\n *\})", print_program(program), re.MULTILINE | re.DOTALL
    )
    texts = [f"func.func @f{each}" for each in dict.fromkeys(found) if "#map" not in each]
    return [each for each, is_valid in zip(texts, accepted(texts), strict=True) if is_valid]


def mutant(text, seed):
    chance = random.Random(seed)
    types, lines, how = _TYPE.findall(text), text.split("\n"), chance.random()
    if how < 0.55 and types:
        old, share = chance.choice(types), chance.choice([1, 1, 0.6])
        new = _other_type(old, chance)
        return _TYPE.sub(lambda found: new if found[0] == old and chance.random() < share else found[0], text)
    body = "\n".join(lines[1:])
    if how < 0.8:
        return f"{lines[0]}\n{_change_one(_NUMBER, body, ['0', '1', '2', '3', '7'], chance)}"
    if how < 0.9:
        pattern = re.compile(r", [%\w]+(?=[\])])|(?<=[\[(])[%\w]+(?=[\])])")
        return f"{lines[0]}\n{_change_one(pattern, body, ['', ', 1'], chance)}"
    place = chance.randrange(1, len(lines) - 1)
    moved = lines[place] if chance.random() < 0.3 else lines.pop(place)
    if chance.random() < 0.7:
        lines.insert(chance.randrange(1, len(lines)), moved)
    return "\n".join(lines)


def accepted(texts):
    marked = [f"{text}\nfunc.func private @case{number}()" for number, text in enumerate(texts)]
    command = [
        tool("mlir-opt-22"),
        "--split-input-file",
        "--mlir-disable-threading",
        "--mlir-print-op-on-diagnostic=false",
    ]
    done = subprocess.run(
        command,
        input=_SPLIT.join(marked),
        capture_output=True,
        text=True,
        timeout=300,
        env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    if done.returncode < 0 and len(texts) > 1:  # it crashes on some
        return accepted(texts[: len(texts) // 2]) + accepted(texts[len(texts) // 2 :])
    kept = set(re.findall(r"@case(\d+)", done.stdout))
    return [str(number) in kept for number in range(len(texts))]


def _other_type(old, chance):
    how = chance.random()
    if "<" not in old or how < 0.35:
        return _change_one(_ELEMENT, old, ["f32", "i32", "i1", "f16", "index", "i64"], chance)
    if how < 0.75:
        return _change_one(_NUMBER, old, ["1", "2", "3", "4", "9", "?"], chance)
    if how < 0.92:
        return chance.choice([old.replace("<", "<2x", 1), re.sub(r"<[\d?]+x", "<", old, count=1)])
    return chance.choice(["tensor", "memref", "vector"]) + old[6:]


def _change_one(pattern, text, choices, chance):
    if not (places := list(pattern.finditer(text))):
        return text
    place = chance.choice(places)
    return text[: place.start()] + chance.choice(choices) + text[place.end() :]
