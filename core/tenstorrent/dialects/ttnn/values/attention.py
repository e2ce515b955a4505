"""Attention, its heads and rotary embedding, and the caches of keys and values.

The kernel of an op that changes a cache gives the whole new cache.
"""

from typing import Any

import numpy as np

from irlens.core.simulator.elements import Array
from irlens.core.simulator.memrefs import check_index_arrays
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened


@kernel("scaled_dot_product_attention")
def _attention(call: Call, query: Array, key: Array, value: Array, *rest: Array) -> Array:
    """All are batch × heads × tokens × features."""
    mask, sink = call.optional_inputs(rest, 2, required=3)
    if sink is not None:
        raise unsupported("irlens does not compute attention sinks")
    return _attend(call, query, key, value, mask, np.arange(query.shape[-2])[:, None])


@kernel("scaled_dot_product_attention_decode", "paged_scaled_dot_product_attention_decode")
def _decode(call: Call, query: Array, key: Array, value: Array, *rest: Array) -> Array:
    """The query is 1 × batch × heads × features. The order of the other operands has changed over time."""
    if "paged" in call.name:
        table, rest = rest[0], rest[1:]
        key, value = (_unpaged(cache, table) for cache in (key, value))
    by_rank = {each.ndim: each for each in rest}
    if len(by_rank) != len(rest) or by_rank.keys() - {1, 4}:
        raise unsupported("irlens does not compute attention sinks")
    mask = by_rank[4].swapaxes(1, 2) if 4 in by_rank else None
    positions = widened(by_rank[1]).reshape(-1, 1, 1, 1) if 1 in by_rank else np.array(key.shape[2] - 1)
    return _attend(call, query.transpose(1, 2, 0, 3), key, value, mask, positions).transpose(2, 0, 1, 3)


def _attend(
    call: Call, query: Array, key: Array, value: Array, mask: Array | None, positions: Array
) -> Array:
    """`positions` are those of the queries. Several heads of queries may share one of keys and values."""
    key, value = (np.repeat(widened(each), query.shape[1] // each.shape[1], 1) for each in (key, value))
    scores = widened(query) @ key.swapaxes(-1, -2) * np.float32(call.value("scale", query.shape[-1] ** -0.5))
    if mask is not None:
        scores = scores + widened(mask)
    behind, reach = positions - np.arange(key.shape[2]), call.value("sliding_window_size", 0)
    if call.value("is_causal", 1):
        scores = np.where((behind >= 0) & (behind < (reach or np.inf)), scores, -np.inf)
    elif reach:
        raise unsupported("irlens computes a sliding window only where attention is causal")
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True) @ value)


def _indices(written: Array, count: int) -> Array:
    indices = widened(written).astype(np.int64)
    check_index_arrays(np.broadcast_to(0, count), [indices])
    return indices


def _unpaged(cache: Array, table: Array) -> Array:
    """From blocks × heads × tokens × features to batch × heads × tokens × features."""
    blocks = cache[_indices(table, len(cache))]
    return blocks.swapaxes(1, 2).reshape(len(table), cache.shape[1], -1, cache.shape[3])


@kernel("update_cache")
def _update_cache(call: Call, cache: Array, update: Array, position: Array) -> Array:
    """One token for each user. The update is 1 × heads × users × features, or has its users first."""
    tokens = update[0].swapaxes(0, 1) if len(update) == 1 else update[:, :, 0]
    first, cache = call.value("batch_offset", 0), cache.copy()
    users = np.arange(len(cache))
    cache[users, :, _indices(position, cache.shape[2]).ravel()] = tokens[first + users]
    return cache


@kernel("fill_cache")
def _fill_cache(call: Call, cache: Array, update: Array) -> Array:
    first, cache = call.value("batch_offset", 0), cache.copy()
    cache[_indices(first + np.arange(len(update)), len(cache)), :, : update.shape[2]] = update
    return cache


@kernel("paged_update_cache")
def _paged_update(
    call: Call, cache: Array, update: Array, positions: Array, table: Array | None = None
) -> Array:
    """The update is 1 × users × heads × features. A user at position -1 is left out."""
    cache, positions, block = cache.copy(), widened(positions).ravel(), cache.shape[2]
    users = np.flatnonzero(positions != -1)
    if table is None:
        blocks, rows = users * (not call.value("share_cache", 0)), _indices(positions[users], block)
    else:
        pages, rows = np.divmod(_indices(positions[users], block * table.shape[1]), block)
        blocks = table[users, pages]
    cache[_indices(blocks, len(cache)), :, rows] = update[0, users, : cache.shape[1]]
    return cache


@kernel("paged_fill_cache")
def _paged_fill(call: Call, cache: Array, update: Array, table: Array, users: Array | None = None) -> Array:
    cache, block = cache.copy(), cache.shape[2]
    pages, rows = np.divmod(_indices(np.arange(update.shape[2]), block * table.shape[1]), block)
    filled = [0] if users is None else _indices(users, len(table)).ravel()
    for user, tokens in zip(filled, update, strict=True):
        cache[_indices(table[user, pages], len(cache)), :, rows] = tokens.swapaxes(0, 1)
    return cache


@kernel("concatenate_heads", "nlp_concat_heads")
def _concatenate_heads(call: Call, x: Array) -> Array:
    return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)


@kernel("split_query_key_value_and_split_heads")
def _split_heads(call: Call, *parts: Array) -> Any:
    """From batch × tokens × features; keys and values may come in an operand of their own."""
    heads = call.value("num_heads")
    shared = call.value("num_kv_heads", heads)
    joined = np.concatenate(parts, -1)
    by_head = joined.reshape(*joined.shape[:2], heads + 2 * shared, -1).swapaxes(1, 2)
    query, key, value = np.split(by_head, [heads, heads + shared], 1)
    return query, key.swapaxes(2, 3) if call.value("transpose_key", 0) else key, value


@kernel("rotary_embedding")
def _rotary_embedding(call: Call, x: Array, *tables: Array) -> Any:
    """Every row has the angles of `token_index`, if there is one, and else those of its own place."""
    first, x = call.value("token_index", 0), widened(x)
    rows = slice(first, first + (1 if call.has("token_index") else x.shape[-2]))
    cos, sin = (widened(table[..., rows, :]) for table in tables)
    low, high = np.split(x, 2, -1)
    return x * cos + np.concatenate([-high, low], -1) * sin
