"""Sorting networks on vectors of keys: distances whose lowest bits hold their training row.

A network is a fixed list of minima and maxima, so every lane sorts at once and nothing branches.
The plain functions here lay one out at compile time; LLVM drops the steps that no result needs.
"""

from typing import Any

from numba import types
from numba.core.cgutils import unpack_tuple

from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.knn.simd import (
    ARRAY,
    INTS,
    LANES,
    TILE,
    VECTOR,
    as_floats,
    as_ints,
    broadcasts,
    vectors_at,
)

GROUP = 8  # keys that are sorted together
_GROUP = types.UniTuple(VECTOR, GROUP)


def _order(builder: Any, a: Any, b: Any) -> list[Any]:
    return [call(builder, f"llvm.{which}.v{LANES}i32", a, b) for which in ("smin", "smax")]


def _merged(builder: Any, a: list[Any], b: list[Any], paired: bool = False) -> list[Any]:
    """Batcher's odd-even merge of two sorted lists. If `paired`, a[i] ≤ b[i] is known."""
    if len(a) == len(b) == 1 and not paired:
        return _order(builder, a[0], b[0])
    if not a or not b or len(a) == len(b) == 1:
        return a + b
    first, *even = _merged(builder, a[::2], b[::2], paired)
    odd = _merged(builder, a[1::2], b[1::2], paired)
    middle = [key for pair in zip(odd, even, strict=False) for key in _order(builder, *pair)]
    return [first, *middle, *odd[len(even) :], *even[len(odd) :]]


def _least(builder: Any, keys: list[Any], k: int) -> list[Any]:
    """The k least, sorted. At most half of them can be the greater of a pair."""
    if len(keys) == 1 or not k:
        return keys[:k]
    pairs = [_order(builder, a, b) for a, b in zip(keys[::2], keys[1::2], strict=True)]
    lesser = _least(builder, [pair[0] for pair in pairs], k)
    greater = _least(builder, [pair[1] for pair in pairs], k // 2)
    return _merged(builder, lesser, greater, paired=True)[:k]


def _keys(builder: Any, distances: list[Any], kept: Any, rows: Any, at: Any) -> list[Any]:
    """The `kept` bits of distances[i], with the row's number rows[at + i]."""
    numbers = broadcasts(builder, rows, at, len(distances))
    pairs = (as_ints(builder, kept, *pair) for pair in zip(distances, numbers, strict=True))
    return [builder.or_(builder.and_(distance, bits), row) for bits, distance, row in pairs]


def _keep(builder: Any, keys: list[Any], nearest: Any, at: Any) -> list[Any]:
    """Of sorted keys and as many that are held, stores the lesser half and returns the greater."""
    places = vectors_at(builder, nearest, at, len(keys), INTS)
    merged = _merged(builder, [builder.load(place, align=4) for place in places], keys)
    for key, place in zip(merged, places, strict=False):
        builder.store(key, place, align=4)
    return merged[len(keys) :]


@operation(types.none(TILE, VECTOR, ARRAY, types.intp, ARRAY, types.intp))
def keep_few(builder: Any, tile: Any, kept: Any, rows: Any, at: Any, nearest: Any, k: Any) -> None:
    """Merges a tile into the k nearest, by a network for just that k, which is at most GROUP."""
    keys = _keys(builder, unpack_tuple(builder, tile), kept, rows, at)
    done = builder.append_basic_block()
    switch = builder.switch(k, done)
    for count in range(1, GROUP + 1):
        builder.position_at_end(case := builder.append_basic_block())
        switch.add_case(k.type(count), case)
        _keep(builder, _least(builder, keys, count), nearest, k.type(0))
        builder.branch(done)
    builder.position_at_end(done)


@operation(_GROUP(ARRAY, VECTOR, ARRAY, types.intp))
def sorted_group(builder: Any, distances: Any, kept: Any, rows: Any, first: Any) -> Any:
    """The keys of GROUP queued rows."""
    places = vectors_at(builder, distances, builder.mul(first, first.type(LANES)), GROUP)
    keys = _keys(builder, [builder.load(place, align=4) for place in places], kept, rows, first)
    return as_floats(builder, *_least(builder, keys, GROUP))


@operation(_GROUP(_GROUP, ARRAY, types.intp))
def keep_group(builder: Any, keys: Any, nearest: Any, at: Any) -> Any:
    """Merges a sorted group with the one that is held there, and returns the greater half."""
    keys = as_ints(builder, *unpack_tuple(builder, keys))
    return as_floats(builder, *_keep(builder, keys, nearest, at))
