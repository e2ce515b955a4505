"""Tiling and fusion pass through reshapes, packs and unpacks."""

import os
import random

import pytest

from irlens.core.fusion.view import view
from irlens.core.records.explanation import ViewRequest
from support.networks import Network
from support.pipelines import after, assert_same_results, depths, op_counts
from support.runner import assert_same_as_mlir
from support.tools import assert_valid_for_mlir, conformance

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", "12")))
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"


def tiled(value, *levels):
    """The first level is parallel; the later ones tile the one op that is in a loop by then."""
    sizes = [",".join(map(str, level)) for level in levels]
    first = f"tile-linalg{{op={value.name} sizes={sizes[0]} loop=forall}}"
    return ",".join([first, *(f"tile-linalg{{op=matmul sizes={each}}}" for each in sizes[1:])])


def reasons(text):
    return " ".join(each["reason"] for each in view.explain(ViewRequest(text)).data["candidates"])


def random_layout(seed):
    chance = random.Random(seed)
    shape = chance.choice([8, 11, 12]), chance.choice([6, 7, 12])
    dims = chance.sample([0, 1], chance.choice([1, 2, 2]))
    return chance, shape, {dim: chance.choice([2, 3, 4]) for dim in dims}, chance.sample([0, 1], 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_packs_tile_and_bufferize(seed):
    chance, shape, blocks, order = random_layout(seed)
    net = Network()
    packed = net.pack(net.input(*shape), blocks, order)
    text = net.text(packed, net.unpack(net.tanh(packed), shape, blocks, order))
    steps = [
        f"tile-linalg{{op={name} sizes={chance.randint(1, most)},{chance.randint(0, most)} loop={loop}}}"
        for loop in ("forall", "for")
        for name, most in (("pack", 3), ("unpack", 7))
    ]
    loops = after(text, ",".join(steps))
    assert min(depths(loops, "linalg.pack") + depths(loops, "linalg.unpack")) >= 2
    for each in (loops, after(loops, BUFFERIZE), after(text, BUFFERIZE)):
        assert_same_results(text, each)
        assert_valid_for_mlir(each)


@pytest.mark.parametrize("seed", SEEDS)
def test_packs_fuse_as_producers_through_two_levels(seed):
    chance, shape, blocks, order = random_layout(seed)
    net = Network()
    packed = net.tanh(net.pack(net.input(*shape), blocks, order))
    result = net.matmul(net.unpack(packed, shape, blocks, order), net.input(shape[1], 3))
    levels = [(chance.randint(3, 8), 0, 0), (chance.randint(1, 3), 0, chance.randint(1, 5))]
    fused = after(text := net.text(result), tiled(result, *levels) + ",fuse-producers")
    assert depths(fused, "linalg.pack") == depths(fused, "linalg.unpack") == [3]
    assert_same_results(text, fused, tolerance=1e-5)
    assert_valid_for_mlir(fused)


@pytest.mark.parametrize("rows", [16, 19])
def test_packs_fuse_as_consumers_through_two_levels(rows):
    net, blocks = Network(), {1: 3, 0: 4}
    product = net.matmul(net.input(rows, 5), net.input(5, 12))
    text = net.text(net.unpack(net.tanh(net.pack(product, blocks, (1, 0))), (rows, 12), blocks, (1, 0)))
    fused = after(text, tiled(product, (8, 6, 0), (4, 0, 0)) + ",fuse-consumers")
    assert depths(fused, "linalg.pack") == depths(fused, "linalg.unpack") == [2]
    assert_same_results(text, fused, tolerance=1e-5)
    assert_same_results(text, after(fused, BUFFERIZE), tolerance=1e-5)
    assert_valid_for_mlir(fused)


def test_a_pack_follows_only_whole_blocks():
    net = Network()
    x = net.tanh(net.input(12, 8))
    text = after(net.text(net.pack(x, {0: 4})), tiled(x, (6, 0)))
    assert "do not start at multiples of its block size, 4" in reasons(text)
    assert depths(after(text, "fuse-consumers"), "linalg.pack") == [0]


def test_a_tiled_unpack_writes_in_place():
    net = Network()
    text = net.text(net.unpack(net.input(3, 2, 4, 4), (12, 8), {0: 4, 1: 4}))
    buffers = after(text, f"tile-linalg{{sizes=4,0 loop=forall}},{BUFFERIZE}")
    assert (op_counts(buffers)["memref.alloc"], op_counts(buffers)["memref.copy"]) == (1, 0)
    assert_same_results(text, buffers)


def test_a_padded_pack_on_buffers_runs_as_in_mlir():
    net = Network()
    buffers = after(net.text(net.pack(net.input(5, 7), {1: 4, 0: 2}, (1, 0))), BUFFERIZE)
    with conformance():
        assert_same_as_mlir(buffers)


@pytest.mark.parametrize(
    ("sizes", "is_fused"), [((5, 2, 0), True), ((0, 1, 4), True), ((1, 1, 1), True), ((0, 2, 3), False)]
)
def test_a_producer_fuses_through_an_expansion(sizes, is_fused):
    net = Network()
    result = net.tanh(net.expand(net.matmul(net.input(7, 5), net.input(5, 24)), 1, (4, 6)))
    loops = after(text := net.text(result), tiled(result, sizes))
    fused = after(loops, "fuse-producers")
    assert depths(fused, "linalg.matmul") == [is_fused]
    assert is_fused or "do not lie end to end" in reasons(loops)
    assert_same_results(text, fused, tolerance=1e-5)
    assert_valid_for_mlir(fused)


@pytest.mark.parametrize(("size", "is_fused"), [(12, True), (6, True), (3, True), (4, False), (5, False)])
def test_a_producer_fuses_through_a_collapse(size, is_fused):
    net = Network()
    result = net.tanh(net.collapse(net.arith("add", net.input(4, 6, 3), net.input(6, 1)), 0, 2))
    fused = after(text := net.text(result), tiled(result, (size, 2)) + ",fuse-producers")
    assert depths(fused, "arith.addf") == [is_fused]
    assert_same_results(text, fused)
    assert_valid_for_mlir(fused)


@pytest.mark.parametrize(("sizes", "depth"), [((2, 12, 0), 1), ((3, 3, 0), 1), ((0, 4, 0), 0)])
def test_consumers_follow_through_reshapes_and_a_transpose(sizes, depth):
    net = Network()
    product = net.matmul(net.input(8, 5), net.input(5, 24))
    heads = net.transpose(net.expand(product, 1, (4, 6)), (1, 0, 2))
    text = net.text(net.tanh(net.expand(heads, 0, (1, 4))))
    fused = after(text, tiled(product, sizes) + ",fuse-consumers")
    assert depths(fused, "math.tanh") == [depth]
    assert op_counts(fused)["tensor.parallel_insert_slice"] == 1
    assert_same_results(text, fused, tolerance=1e-5)
    assert_valid_for_mlir(fused)


def test_a_reshape_stays_out_where_its_user_cannot_follow():
    net = Network()
    x = net.tanh(net.input(4, 6, 5))
    text = after(net.text(net.total(net.collapse(x, 0, 2), 0)), tiled(x, (2, 0, 0)))
    assert "needs all of dimension 0 at once" in reasons(text)
    assert depths(after(text, "fuse-consumers"), "tensor.collapse_shape") == [0]
