"""Counting and listing subsets, and the bound that prunes them."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from itertools import chain, combinations, islice

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.search.driver import fitness_of
from hbfs.search.optimizer import Problem, Search


def count_subsets(features: int, largest: int) -> int:
    """How many have from 1 to `largest` features."""
    if largest >= features:
        return (1 << features) - 1
    total, of_size = 0, 1
    for size in range(1, largest + 1):
        of_size = of_size * (features - size + 1) // size
        total += of_size
    return total


def largest_contender(answers: Floats, problem: Problem) -> int:
    """The largest size that could improve on these fitnesses, or rows of (error, size).

    No error is negative. So the size term alone must beat the best fitness, and a front ends at
    its first subset with no error.
    """
    if answers.ndim == 2:
        return int(answers[answers[:, 0] <= 0, 1].min(initial=problem.max_features + 1)) - 1
    sizes, best = range(1, problem.max_features + 1), answers.min()
    return bisect_left(sizes, best, key=lambda size: fitness_of(0.0, size, problem))


def enumerate_subsets(
    problem: Problem, batch: int, largest: int, scored: Container[int] = ()
) -> Search:
    """From small to large, each subset that could still win, but for the codes in `scored`."""
    for size in range(problem.min_features, largest + 1):
        for masks in _of_size(problem.features, size, batch):
            if size > largest:
                return
            if scored:
                masks = masks[[code not in scored for code in encode(masks)]]
            if len(masks):
                largest = min(largest, largest_contender((yield masks), problem))


def masks_of(members: Indices, features: int) -> Masks:
    """A mask for each row of feature numbers."""
    masks = np.zeros((len(members), features), dtype=np.bool_)
    np.put_along_axis(masks, members, True, axis=1)
    return masks


def encode(masks: Masks) -> list[int]:
    """Each subset's code: a whole number whose bit i is feature i."""
    packed = np.packbits(masks, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def decode(codes: Sequence[int], features: int) -> Masks:
    packed = b"".join(code.to_bytes((features + 7) // 8, "little") for code in codes)
    rows = np.frombuffer(packed, np.uint8).reshape(len(codes), -1)
    return np.unpackbits(rows, axis=1, count=features, bitorder="little").view(np.bool_)


def _of_size(features: int, size: int, batch: int) -> Iterator[Masks]:
    remaining = combinations(range(features), size)
    while len(members := np.fromiter(chain.from_iterable(islice(remaining, batch)), np.intp)):
        yield masks_of(members.reshape(-1, size), features)
