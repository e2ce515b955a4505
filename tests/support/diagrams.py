"""Generated diagrams, and what any layout of them has to satisfy."""

import random
from itertools import combinations

from irlens.core.records.diagram import AddPass, Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.source import Site

LANES = ("host", "DRAM", "L1")
_WORDS = ("linalg.matmul", "%arg0", "128×64 f32", "tensor<4x?xi1>", '"<b>&amp;', "行列の積", "W" * 70, "a\\l")


def random_diagram(seed, size=14, lanes=False):
    chance = random.Random(seed)

    def text():
        return " ".join(chance.choices(_WORDS, [9, 9, 9, 5, 2, 2, 1, 1], k=chance.randint(1, 2)))

    def lines():
        return tuple(Line(text(), chance.random() < 0.2) for _ in range(chance.randint(0, 3)))

    boxes, nodes, edges, holders = [], [], [], [None]
    for index in range(chance.randint(1, size)):
        common = (f"id{index}", text(), lines(), chance.choice(list(Role)), Site(index, index + 1))
        holder, badge = chance.choice(holders), chance.choice(["", "", "legal"])
        if chance.random() < 0.25:
            boxes.append(Box(*common, holder, badge))
            holders += [common[0]] * 2
        else:
            action = AddPass("cse", "Fuse here") if chance.random() < 0.1 else None
            nodes.append(
                Node(*common, holder, badge, action=action, lane=chance.choice(LANES) if lanes else None)
            )
    ids = [item.id for item in nodes * 4 + boxes]
    for _ in range(chance.randint(0, size)):
        style = chance.choice(["solid"] * 4 + ["dashed", "invisible"])
        label = chance.choice(["", text()])
        edges.append(Edge(*chance.choices(ids, k=2), label, style=style, ranks=chance.random() < 0.85))
    direction = chance.choice(["down", "right"])
    return Diagram("Random", tuple(nodes), tuple(boxes), tuple(edges), (), direction, LANES if lanes else ())


def long_function(count, reach=6, seed=0):
    """One function whose ops each use the one before, and some an earlier one too."""
    chance = random.Random(seed)
    nodes = tuple(
        Node(
            f"n{n}",
            chance.choice(["linalg.add", "linalg.mul"]),
            (Line(f"%{n}"),),
            Role.COMPUTE,
            Site(n, n + 1),
            "f",
        )
        for n in range(1, count + 1)
    )
    edges = [Edge(f"n{n - 1}", f"n{n}", "64 f32") for n in range(2, count + 1)]
    edges += [
        Edge(f"n{max(1, n - chance.randint(2, reach))}", f"n{n}", "64 f32") for n in range(3, count + 1, 3)
    ]
    return Diagram("Long", nodes, (Box("f", "@main", site=Site(0, 1)),), tuple(edges))


def overlap(first, second, slack=1):
    return (
        min(first.right, second.right) - max(first.x, second.x) > slack
        and min(first.bottom, second.bottom) - max(first.y, second.y) > slack
    )


def within(inner, outer, slack=1):
    return (
        inner.x >= outer.x - slack
        and inner.y >= outer.y - slack
        and inner.right <= outer.right + slack
        and inner.bottom <= outer.bottom + slack
    )


def flaws(diagram, layout):
    parents = {node.id: node.box for node in diagram.nodes} | {box.id: box.parent for box in diagram.boxes}
    cards = {card.id: card for card in layout.cards}
    page = layout.cards[0].rect._make((0, 0, layout.width, layout.height))
    texts = {id: card.rect._replace(height=card.face.height) for id, card in cards.items()}
    texts |= {f"label {n}": route.label_rect for n, route in enumerate(layout.routes) if route.label_rect}
    found = [f"{a} overlaps {b}" for a, b in combinations(texts, 2) if overlap(texts[a], texts[b])]
    found += [f"{id} is off the page" for id, rect in texts.items() if not within(rect, page)]
    for id, card in cards.items():
        if card.rect.width < card.face.width - 1:
            found.append(f"{id} is narrower than its text")
        if parents.get(id) and not within(card.rect, cards[parents[id]].rect):
            found.append(f"{id} is outside its box")
    for a, b in combinations(cards, 2):
        if parents.get(a) == parents.get(b) and overlap(cards[a].rect, cards[b].rect):
            found.append(f"{a} overlaps its sibling {b}")
    for route in layout.routes:
        for id, (x, y) in ((route.source, route.points[0]), (route.target, route.tip)):
            if not within(page._make((x, y, 0, 0)), cards[id].rect, slack=6):
                found.append(f"an edge misses {id}")
        if route.label and not route.label_rect:
            found.append("a label is lost")
    if not diagram.lanes and len(layout.routes) != sum(edge.style != "invisible" for edge in diagram.edges):
        found.append("an edge is lost")
    return found
