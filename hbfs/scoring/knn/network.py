"""Sorting networks on eight vectors of keys: floats from zero up, whose low bits hold a row."""

from typing import Any

from numba import types
from numba.core.cgutils import unpack_tuple

from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.knn.simd import (
    ARRAY,
    FLOATS,
    INTS,
    LANES,
    NUMBERS,
    VECTOR,
    as_ints,
    broadcast,
    vectors_at,
)

GROUP = 8
_GROUP = types.UniTuple(VECTOR, GROUP)
# Pairs of places to put in order. Batcher's odd-even merge sort, and his bitonic merge.
_SORT = "01 23 45 67 02 13 46 57 12 56 04 15 26 37 24 35 12 34 56"
_MERGE = "04 15 26 37 02 13 46 57 01 23 45 67"


def _order(builder: Any, a: Any, b: Any) -> list[Any]:
    return [call(builder, f"llvm.{which}.v{LANES}i32", a, b) for which in ("smin", "smax")]


def _through(builder: Any, network: str, keys: list[Any]) -> list[Any]:
    for a, b in (map(int, pair) for pair in network.split()):
        keys[a], keys[b] = _order(builder, keys[a], keys[b])
    return [builder.bitcast(key, FLOATS) for key in keys]


@operation(_GROUP(ARRAY, types.intp))
def load_group(builder: Any, array: Any, at: Any) -> Any:
    return [builder.load(place, align=4) for place in vectors_at(builder, array, at, GROUP)]


@operation(_GROUP(_GROUP, VECTOR, NUMBERS, types.intp))
def sorted_keys(builder: Any, distances: Any, kept: Any, numbers: Any, at: Any) -> Any:
    """The `kept` bits of distances[i], with those of numbers[at + i]."""
    keys, (kept,) = [], as_ints(builder, kept)
    for i, distance in enumerate(as_ints(builder, *unpack_tuple(builder, distances))):
        number = builder.load(builder.gep(numbers, [builder.add(at, at.type(i))]))
        row = builder.bitcast(broadcast(builder, builder.bitcast(number, FLOATS.element)), INTS)
        keys.append(builder.or_(builder.and_(distance, kept), row))
    return _through(builder, _SORT, keys)


@operation(_GROUP(_GROUP, _GROUP, ARRAY, types.intp))
def keep_least(builder: Any, held: Any, keys: Any, array: Any, at: Any) -> Any:
    """Of two sorted groups, stores the lesser half and returns the greater, both sorted."""
    held, keys = (as_ints(builder, *unpack_tuple(builder, group)) for group in (held, keys))
    pairs = [_order(builder, a, b) for a, b in zip(held, keys[::-1], strict=True)]
    lesser = _through(builder, _MERGE, [pair[0] for pair in pairs])
    for key, place in zip(lesser, vectors_at(builder, array, at, GROUP), strict=True):
        builder.store(key, place, align=4)
    return _through(builder, _MERGE, [pair[1] for pair in pairs])
