"""The order of a region's blocks, and the ops and regions that clean-ups have to treat with care."""

import networkx
from xdsl.ir import Block, Operation, Region
from xdsl.traits import IsolatedFromAbove, IsTerminator

from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.structured import structured
from irlens.core.reading.traits import Flow, traits_of


def control_flow(region: Region) -> "networkx.DiGraph[Block]":
    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_nodes_from(region.blocks)
    for block in region.blocks:
        graph.add_edges_from((block, each) for each in (block.last_op.successors if block.last_op else ()))
    return graph


def reachable_blocks(region: Region) -> list[Block]:
    """Each before its successors, back edges aside, and so after those that dominate it."""
    if region.first_block is region.last_block:
        return list(region.blocks)
    return list(networkx.dfs_postorder_nodes(control_flow(region), region.first_block))[::-1]


def loops_in(region: Region) -> list[list[Block]]:
    """Each largest set of blocks that all lead back to each other, in the order of the text."""
    graph, places = control_flow(region), {block: place for place, block in enumerate(region.blocks)}
    parts = (sorted(part, key=places.__getitem__) for part in networkx.strongly_connected_components(graph))
    return [part for part in parts if len(part) > 1 or graph.has_edge(part[0], part[0])]


def may_be_isolated(op: Operation) -> bool:
    """Whether its regions may be forbidden to use a value from outside."""
    return is_opaque(op) or op.has_trait(IsolatedFromAbove)


def has_fixed_body(op: Operation) -> bool:
    """Whether the op prescribes what stands in its region."""
    return op.name == "vector.mask" or (op.name != "linalg.generic" and structured(op) is not None)


def is_removable(op: Operation) -> bool:
    """Whether it can go once nothing uses its results. It may read and allocate, but has to end."""
    if not (op.results or op.regions) or op.has_trait(IsTerminator):
        return False
    for each in op.walk():
        effects = own_effects(each)
        if effects.unknown or effects.writes or effects.frees or traits_of(each.name).flow is Flow.WHILE:
            return False
    return True
