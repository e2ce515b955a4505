from irlens.core.records.examples import example


def test_taking_a_device_away_makes_its_executable_shared(user):
    story = example("executable-caches")
    user.open(story.text, story.pipeline)
    user.press("6")

    def kinds():
        return sorted(finding.kind for finding in user.workspace.bench.findings.all)

    assert kinds() == ["created", "created", "created", "shared"]
    editor = user.workspace.graphs.tab.editors["platform"]
    without_gpu, _, gpu = editor.toPlainText().rpartition("[[")
    assert "vulkan" in gpu
    editor.setPlainText(without_gpu)
    user.wait(lambda: kinds() != ["created", "created", "created", "shared"])
    assert kinds() == ["created", "created", "fallback", "shared", "shared"]
