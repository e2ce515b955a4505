from irlens.core.records.examples import example


def test_a_copy_two_steps_on_opens_on_its_conflict(user):
    pipeline = "cse,one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation"
    user.open(example("shared-fill").text, pipeline)
    user.press("4")
    canvas = user.workspace.graphs.tab.graph.canvas
    card = canvas.graph.layout.cards[0]
    assert (card.face.title, card.face.badge) == ("Copy: 128 KiB", "conflict")
    assert canvas.magnification >= 0.7
    assert canvas.visible_rect().contains(card.rect.x + 1, card.rect.y + 1)
