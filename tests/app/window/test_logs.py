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
    user.window.pipeline.use("to-or")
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
