"""Attention, and the ops around it: heads, rotary embeddings and caches."""

from math import gcd

from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    F32_TILE,
    accumulates_in_f32,
    cores_of,
    in_shards,
    row_bytes,
    tile,
    tiles,
)
from irlens.core.tenstorrent.layout import TILE
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, rule
from irlens.core.tenstorrent.runtime.work import Work

_CAUSAL_MASK_BYTES = 2 * 576  # made on the core, as bfp4
_MOST_DECODE_CHUNK = 512
_HALF_TILE_HEADS = 16


@rule("scaled_dot_product_attention")
def _attention(run: Launcher, work: Work, query: Value, key: Value, value: Value, *rest: Value) -> Value:
    """Without a program config, queries and keys go in chunks of one row of tiles."""
    config = work.config("program_config")
    q, k = (max(1, config.integer(f"{side}_chunk_size", TILE) // TILE) for side in "qk")
    depth, value_depth = tiles(query.spec)[1], tiles(value.spec)[1]
    given_mask, cores = work.optional_inputs(3)[2], run.device.core_count
    batch, heads, length, _ = query.spec.padded_shape
    by_batch = min(batch, cores)
    by_head = min(cores // by_batch, heads)
    has_one_chunk = ceil_div(length // TILE, q) <= cores // (by_batch * by_head)
    is_generated = (
        work.flag("is_causal", True)
        or work.text("sliding_window_size")
        or key.spec.shape[-2] % (k * TILE)
        or query.spec.shape[-2] % (q * TILE)
    )
    mask = 2 * q * k * tile(given_mask) if given_mask else q * k * _CAUSAL_MASK_BYTES if is_generated else 0
    result = run.new(work.result, "result")
    run.program(
        "attention",
        cores,
        (1 if has_one_chunk else 2) * q * depth * tile(query.spec),
        2 * k * depth * tile(key.spec),
        2 * k * value_depth * tile(value.spec),
        mask,
        (2 + q * k) * BF16_TILE,  # two scalers, and the scores
        2 * q * value_depth * BF16_TILE,  # this sum and the last
        5 * q * BF16_TILE,  # maxima and sums of rows
        q * value_depth * tile(work.result),
    )
    return result


@rule("scaled_dot_product_attention_decode")
def _decode(run: Launcher, work: Work, query: Value, key: Value, value: Value, *_: Value) -> Value:
    """Cores that share a head send their partial results to one of them."""
    (batch, heads), (key_heads, length) = query.spec.shape[1:3], key.spec.shape[1:3]
    is_causal = work.flag("is_causal", True)
    q, depth = ceil_div(heads, TILE), tiles(query.spec)[1]
    chunk = work.config("program_config").integer("k_chunk_size", 0) or gcd(length, _MOST_DECODE_CHUNK)
    k, inner = ceil_div(chunk, TILE), BF16_TILE // (2 if is_causal and heads <= _HALF_TILE_HEADS else 1)
    helpers = max(1, run.device.core_count // batch // key_heads) - 1
    positions = round_up(4 * batch, run.device.dram.alignment) if work.optional_inputs(4)[3] else 0
    result = run.new(work.result, "result")
    run.program(
        "attention",
        run.device.core_count,
        0 if in_shards(query.spec) else q * depth * inner,
        2 * k * depth * tile(key.spec),
        2 * k * depth * tile(value.spec),
        2 * q * k * inner,  # mask and scores
        5 * q * depth * inner,  # the tiled query, and sums
        (11 * q + 2) * inner + BF16_TILE + positions,  # maxima and sums of rows, and constants
        helpers * q * (depth + 2) * inner,
        0 if in_shards(work.result) else q * depth * tile(work.result),
    )
    return result


@rule("concatenate_heads", "nlp_concat_heads")
def _concatenate_heads(run: Launcher, work: Work, source: Value) -> Value:
    result, (rows, width) = run.new(work.result, "result"), tiles(work.result)
    if in_shards(source.spec):
        run.program("concatenate heads", cores_of(source.spec, run.device))
    else:
        run.program("concatenate heads", rows, 2 * width * tile(source.spec))
    return result


@rule("split_query_key_value_and_split_heads")
def _split_heads(run: Launcher, work: Work, source: Value, *_: Value) -> Value:
    _refuse_shards(source)
    result = run.new(work.result, "result")
    queues = 3 if work.flag("transpose_key") else 1
    run.program("split heads", tiles(source.spec)[0], *[4 * tile(source.spec)] * queues)
    return result


@rule("rotary_embedding")
def _rotary_embedding(run: Launcher, work: Work, source: Value, cosines: Value, sines: Value) -> Value:
    _refuse_shards(source)
    (rows, width), own, table = tiles(source.spec), tile(source.spec), tile(cosines.spec)
    result = run.new(work.result, "result")
    one_row = [2 * width * table] * 2 if work.text("token_index") else []
    queues = [2 * width * each for each in (own, own, table, table, tile(work.result))]
    run.program("rotary embedding", rows, *queues, BF16_TILE, own, table, table, *one_row)
    return result


@rule("fill_cache")
def _fill_cache(run: Launcher, work: Work, cache: Value, update: Value, *_: Value) -> Value:
    run.program("fill cache", tiles(update.spec)[0], 0 if in_shards(update.spec) else 2 * tile(update.spec))
    return cache


@rule("update_cache")
def _update_cache(run: Launcher, work: Work, cache: Value, update: Value, *_: Value) -> Value:
    """A row of tiles is untilized, changed and tilized again, for each user of the batch."""
    (rows, width), users = tiles(update.spec), min(2, cache.spec.shape[0])
    inner = F32_TILE if accumulates_in_f32(work, False) else BF16_TILE
    own, new = 2 * width * tile(cache.spec), 0 if in_shards(update.spec) else 2 * width * tile(update.spec)
    run.program("update cache", rows, users * own, new, *[users * 2 * width * inner] * 2, TILE * own // 2)
    return cache


@rule("paged_update_cache")
def _paged_update_cache(run: Launcher, work: Work, cache: Value, update: Value, *rest: Value) -> Value:
    width, users = tiles(update.spec)[1], update.spec.shape[1]
    table = round_up(row_bytes(rest[1].spec), run.device.dram.alignment) if len(rest) > 1 else 0
    row = width * tile(cache.spec)
    run.program("update cache", users, 2 * row, 4 * width * BF16_TILE, users * row, F32_TILE, table)
    return cache


def _refuse_shards(source: Value) -> None:
    if source.spec.memory.is_sharded:
        raise NoRule("on a sharded operand")
