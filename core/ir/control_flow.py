"""The order of a region's blocks."""

import networkx
from xdsl.ir import Block, Region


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
