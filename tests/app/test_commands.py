import json

import pytest

ADD = """func.func @f(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  %y = arith.addi %a, %a : i32
  %z = arith.muli %x, %y : i32
  return %z : i32
}
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="a file.mlir"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def objects(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_steps_say_what_changed(irlens, file):
    (answer,) = objects(irlens("steps", file(ADD), "-p", "dce,cse,cse", "--json"))
    rows = [(step["index"], step["pass"], step["changed"], step["failed"]) for step in answer["steps"]]
    assert rows == [
        (0, "input", False, False),
        (1, "dce", False, False),
        (2, "cse", True, False),
        (3, "cse", False, False),
    ]


def test_a_step_can_be_chosen(irlens, file):
    path = file(ADD)
    assert irlens("steps", path, "-p", "cse", "--show", 0).out == ADD
    counts = [irlens("opt", path, "-p", "dce,cse", *step).out.count("addi") for step in ([], ["--step", 1])]
    assert counts == [1, 2]
    missing = irlens("opt", path, "-p", "cse", "--step", 5)
    assert (missing.status, "there is no step 5" in missing.err) == (1, True)


def test_modules_keep_the_lines_of_their_file(irlens, file):
    path = file(f"{ADD}// -----\n{ADD}")
    first, second = objects(irlens("explain", "dataflow", path, "--json"))
    assert (first["ops"][1], second["ops"][1]) == (
        {"name": "arith.addi", "line": 2},
        {"name": "arith.addi", "line": 9},
    )
    assert irlens("opt", path, "-p", "cse").out.count("// -----") == 1


def test_an_input_that_fails_does_not_stop_the_others(irlens, file):
    done = irlens("steps", "missing.mlir", path := file(ADD), "--json")
    assert [(each["file"], "error" in each) for each in objects(done)] == [
        ("missing.mlir", True),
        (path, False),
    ]
    assert done.status == 1


@pytest.mark.parametrize("command", ["opt", "run"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ADD.replace("%x, %y", "%x, %nowhere"), ":4:23: error: "),
        (ADD[:-3], ":1:30: error: the text ends"),
        ("", ": error: it is empty"),
    ],
)
def test_broken_input_names_file_line_and_cause(irlens, file, command, text, message):
    done = irlens(command, path := file(text))
    assert (done.status, done.out) == (1, "")
    assert done.err.startswith(path + message)


def test_a_failure_leaves_the_output_file_alone(irlens, file):
    output = file("precious", "out.mlir")
    assert irlens("opt", file(ADD), "-p", "nonsense", "-o", output).status == 1
    assert irlens("steps", output, "--show", 0).out == "precious\n"
    assert irlens("opt", file(ADD), "-o", output + "/below").status == 1


@pytest.mark.parametrize(
    "words",
    [["opt"], ["explain", "nothing", "x"], ["steps", "x", "-p", "a{"], ["stepz", "x"], ["opt", "x", "--no"]],
)
def test_wrong_usage_is_status_2(irlens, words):
    assert irlens(*words).status == 2


def test_passes_are_listed_with_their_options(irlens):
    assert "loop=for|forall" in irlens("opt", "--list-passes").out
    assert irlens("--version").out.startswith("irlens 0.")
