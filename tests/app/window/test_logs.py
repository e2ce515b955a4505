from irlens.core.records.examples import example
from irlens.passes.pipeline import parse_pipeline
from support.tools import iree_opt, tool


def dump(name, function, *ops, failed=False):
    body = "".join(f"  %{n} = arith.{op} %a, %a : i32\n" for n, op in enumerate(ops))
    header = f"// -----// IR Dump After P{' Failed' * failed} ({name}) //----- //\n"
    return f"{header}func.func @{function}(%a: i32) {{\n{body}  return\n}}\n\n"


def module(name, *functions):
    bodies = (each.partition("\n")[2].rstrip().replace("\n", "\n  ") for each in functions)
    return f"// -----// IR Dump After P ({name}) //----- //\nmodule {{\n  " + "\n  ".join(bodies) + "\n}\n\n"


LOG = "".join(
    [
        module("start", dump("", "f", "addi", "muli"), dump("", "g", "subi")),
        *(dump(f"quiet-{n}", "f", "addi", "muli") for n in range(3)),
        dump("shrink", "f", "muli"),
        dump("grow", "g", "subi", "xori"),
        dump("break", "g", "subi", "xori", failed=True),
    ]
)


def test_a_log_is_grouped_folded_searched_and_filtered(user):
    user.open(LOG, step=0)
    assert [title for _, title in user.rows] == [
        "start",
        "@f",
        "3 passes, no change",
        "shrink",
        "@g",
        "grow",
        "break",
    ]
    user.press("]")
    assert user.document.index == 4
    user.press("{")
    assert ("step", "quiet-2") in user.rows
    user.press("x")
    assert user.document.index == 6

    user.press("/")
    user.type("shr")
    assert user.rows == [("step", "shrink")]
    user.press("Return")
    assert user.document.index == 4
    user.panes.steps.search.clear()
    user.panes.toolbar.function.chosen.emit("g")
    assert [title for _, title in user.rows] == ["start", "@g", "grow", "break"]


def test_any_two_steps_can_be_compared(user):
    user.open(LOG, step=0)
    user.press("p", "]", "]")
    assert user.panes.diff.heading.text() == "1 added, 1 removed · 0 start → 5 grow"


def test_a_pipeline_branches_off_and_a_growing_log_is_followed(user, fake_tool):
    user.open(LOG, tool=fake_tool, step=4)
    user.workspace.pipeline.use("to-or")
    user.wait()
    assert [step.name for step in user.document.steps[3:]] == ["quiet-2", "shrink", "to-or"]
    assert "arith.ori" in user.text
    assert "arith.addi" not in user.text

    user.panes.banners["steps"].buttons[0].click()
    user.wait()
    assert (len(user.document.steps), user.document.index) == (7, 4)

    user.document.go_to(6)
    with user.path.open("a") as log:
        log.write(dump("later", "f", "andi"))
    user.wait(lambda: "arith.andi" in user.text)
    assert user.document.index == 7


def test_costs_need_no_visit_and_follow_a_log_that_grows_or_is_rewritten(user):
    user.open(LOG, step=0)
    badge, known = user.panes.steps.list.badge_of, user.workspace.bench.costs.all[4]
    assert [badge(4), badge(5)] == ["−1 op", "+1 op"]
    later = dump("later", "f", "andi", "ori", "xori")
    for part, count in ((later[:90], 7), (later[90:], 8)):
        with user.path.open("a") as log:
            log.write(part)
        user.document.input.look_for_change()
        user.wait()
        assert len(user.document.steps) == count
    assert badge(7) == "+2 ops"
    assert user.workspace.bench.costs.all[4] is known

    user.path.write_text(LOG.replace(dump("grow", "g", "subi", "xori"), dump("grow", "g", *["ori"] * 4)))
    user.wait(lambda: len(user.document.steps) == 7)
    assert badge(5) == "+3 ops"


def test_a_dump_folder_opens_and_is_followed(user):
    (inner := user.folder / "dumps" / "builtin_module_no-symbol-name" / "func_func_f").mkdir(parents=True)
    (inner.parent / "0_start.mlir").write_text(module("start", dump("", "f", "addi", "muli")))
    (inner / "1_0_shrink.mlir").write_text(dump("shrink", "f", "muli"))
    user.workspace.files.open_path(str(user.folder / "dumps"))
    user.wait(lambda: user.document.page)
    assert user.rows == [("step", "start"), ("group", "@f"), ("step", "shrink")]
    assert user.document.index == 0
    user.document.go_to(1)
    (inner / "1_1_later.mlir").write_text(dump("later", "f", "andi"))
    user.wait(lambda: "arith.andi" in user.text)


def test_the_steps_inside_a_tools_named_pipeline(user):
    name = "iree-global-optimization-transformation-pipeline"
    text = iree_opt(example("perceptron").text, "--iree-common-input-transformation-pipeline")
    user.open(text, f"{name},cse", tool("iree-opt"))
    steps, last = user.document.steps, user.document.index
    assert len(steps) > 20 and [step.index for step in steps] == list(range(last + 1))
    assert user.rows[-2:] == [("step", name), ("step", "cse")]
    inner = next(step.index for step in steps if step.changed)
    user.document.go_to(inner)
    user.press("d")
    assert user.panes.diff.heading.text().endswith(steps[inner].name)
    assert user.workspace.bench.costs.is_complete

    user.click_row(len(user.rows) - 1)
    user.press("Space")
    assert (user.document.index, user.rows[-1]) == (last - 1, ("off", "cse"))
    user.document.go_to(inner)
    user.document.insert(parse_pipeline("canonicalize"))
    user.wait()
    assert user.document.steps[user.document.index].name == "canonicalize"
