"""The order of a region's blocks. Most regions have only one, and so do without networkx's slow import."""

from typing import TYPE_CHECKING

from xdsl.ir import Block, Region

if TYPE_CHECKING:
    import networkx


def control_flow(region: Region) -> "networkx.DiGraph[Block]":
    import networkx

    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_nodes_from(region.blocks)
    for block in region.blocks:
        graph.add_edges_from((block, each) for each in (block.last_op.successors if block.last_op else ()))
    return graph


def reachable_blocks(region: Region) -> list[Block]:
    """Each before its successors, back edges aside, and so after those that dominate it."""
    if region.first_block is region.last_block:
        return list(region.blocks)
    import networkx

    return list(networkx.dfs_postorder_nodes(control_flow(region), region.first_block))[::-1]


def dominators(region: Region) -> dict[Block, Block]:
    """The immediate one of each reachable block after the first."""
    if region.first_block is region.last_block:
        return {}
    import networkx

    above = networkx.immediate_dominators(control_flow(region), region.blocks[0])
    return {block: above[block] for block in reachable_blocks(region)[1:]}


def loops_in(region: Region) -> list[list[Block]]:
    """Each largest set of blocks that all lead back to each other, in the order of the text."""
    import networkx

    graph, places = control_flow(region), {block: place for place, block in enumerate(region.blocks)}
    parts = (sorted(part, key=places.__getitem__) for part in networkx.strongly_connected_components(graph))
    return [part for part in parts if len(part) > 1 or graph.has_edge(part[0], part[0])]
