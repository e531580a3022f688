"""Stochastic gradient boosting (Friedman 2002) of small trees, under squared error.

Columns are binned, so a leaf's best split is read from its histograms. Each tree is grown on half
of the rows, and its splits are credited with what they gain on the other half, so that a column
earns nothing merely by offering many splits. A leaf holds a value for each target.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import add, fill
from hbfs.scoring.jit import compiled_entry, compiled_step

BINS = 32
LEAVES = 8
PRIOR_ROWS = 10  # a leaf's value is shrunk as if it held this many more rows, all on target

Bytes: TypeAlias = NDArray[np.uint8]


class Boosted(NamedTuple):
    predictions: Floats  # by stage, target and test row
    gains: Floats  # of each column


class _Columns(NamedTuple):
    bins: Bytes  # by column and row
    by_row: Bytes  # the same, transposed
    tops: Bytes  # one more than each column's last bin
    unordered: Masks


class _Tree(NamedTuple):
    """The one that is being grown. A term is the weight, or a target's weighted residual."""

    terms: Floats  # by term and training row
    leaf: Bytes  # of each row
    members: NDArray[np.uint32]  # scratch, for a leaf's rows
    histograms: Floats  # by leaf, term, column and bin
    flat: Floats  # the same memory, with a row for each leaf
    splits: Floats  # each leaf's best: the gain, the column and the bin
    origins: Indices  # each leaf's parent, and the column that split it off
    scratch: Floats


def bin_columns(train: Floats, columns: Floats) -> Bytes:
    """Bins from 1, of about equal frequency in `train`. Both arrays have a row for each column."""
    binned = np.empty(columns.shape, dtype=np.uint8)
    places = np.arange(1, BINS - 1) * (train.shape[1] - 1) // (BINS - 1)
    for index, known in enumerate(np.sort(train, axis=1)):
        steps = np.flatnonzero(known[:-1] != known[1:])
        if len(steps) > len(places):
            steps = np.unique(steps.take(np.searchsorted(steps, places), mode="clip"))
        binned[index] = 1 + np.searchsorted(known[steps] / 2 + known[steps + 1] / 2, columns[index])
    return binned


def boost(
    bins: Bytes,
    unordered: Masks,
    targets: Floats,
    weights: Floats,
    *,
    probabilities: bool,
    rate: float,
    rounds: int,
    stages: int = 1,
) -> Boosted:
    """Learns from the first rows, which have `targets`, and predicts the rest after each stage.

    `bins` has a row for each column, and `targets` for each target. An `unordered` column is split
    into one bin and the rest. Predicted `probabilities` past 0 or 1 count as that bound.
    """
    known, outputs = len(weights), len(targets)
    bins, targets = np.ascontiguousarray(bins), np.ascontiguousarray(targets)
    weights = weights * (weights.sum() / np.square(weights).sum())  # in effective rows
    means = (targets * weights).sum(axis=1, keepdims=True) / weights.sum()
    predicted = np.repeat(means, bins.shape[1], axis=1)
    low, high = (0.0, 1.0) if probabilities else (-np.inf, np.inf)
    columns = _Columns(bins, np.ascontiguousarray(bins.T), bins.max(axis=1) + 1, unordered)
    histograms = np.empty((LEAVES, outputs + 1, len(bins), BINS))
    tree = _Tree(
        terms=np.vstack([weights, targets]),
        leaf=np.empty(bins.shape[1], np.uint8),
        members=np.empty(known, np.uint32),
        histograms=histograms,
        flat=histograms.reshape(LEAVES, -1),
        splits=np.empty((LEAVES, 3)),
        origins=np.empty((LEAVES, 2), np.intp),
        scratch=np.empty((3, BINS)),
    )
    sums, gains = np.empty((2, LEAVES, outputs + 1)), np.zeros(len(bins))
    rng = np.random.default_rng(0)
    staged = []
    for _ in range(stages):
        halves = rng.integers(2, size=(rounds // stages, known), dtype=np.uint8)
        _boost(columns, tree, targets, halves, rate, low, high, sums, predicted, gains)
        staged.append(predicted[:, known:].clip(low, high))
    return Boosted(np.array(staged), gains)


@compiled_entry
def _boost(
    columns: _Columns,
    tree: _Tree,
    targets: Floats,
    halves: Bytes,
    rate: float,
    low: float,
    high: float,
    sums: Floats,
    predicted: Floats,
    gains: Floats,
) -> None:
    """A tree for each row of `halves`. `sums` is scratch, by half, leaf and term."""
    (outputs, known), terms, leaf, values = targets.shape, tree.terms, tree.leaf, tree.scratch[0]
    for turn in range(len(halves)):
        half = halves[turn]
        for output in range(outputs):
            for row in range(known):
                residual = targets[output, row] - min(high, max(low, predicted[output, row]))
                terms[output + 1, row] = terms[0, row] * residual
        leaves = _grow(columns, tree, half)
        for term in range(outputs + 1):
            for each in range(LEAVES):
                sums[0, each, term] = sums[1, each, term] = 0
            for row in range(known):
                sums[half[row], leaf[row], term] += terms[term, row]
        for output in range(outputs):
            for each in range(leaves):
                values[each] = rate * sums[1, each, output + 1] / (sums[1, each, 0] + PRIOR_ROWS)
            for row in range(len(leaf)):
                predicted[output, row] += values[leaf[row]]
        _credit(sums, tree.origins, leaves, gains)


@compiled_step
def _grow(columns: _Columns, tree: _Tree, half: Bytes) -> int:
    """Splits the best leaf, again and again, on the rows where `half` is 1. Counts the leaves."""
    bins, by_row, tops, unordered = columns
    terms, leaf, members, histograms, flat, splits, origins, scratch = tree
    for row in range(len(leaf)):
        leaf[row] = 0
    parent = 0
    for new in range(LEAVES):
        if new:
            for each in range(new):
                if splits[each, 0] > splits[parent, 0]:
                    parent = each
            if splits[parent, 0] <= 0:
                return new
            column, code = int(splits[parent, 1]), int(splits[parent, 2])
            origins[new, 0], origins[new, 1] = parent, column
            # The lighter side moves, so that the other's histograms come by subtraction.
            flip = code < 0
            last = np.uint8(~code if flip else code)
            first = last if unordered[column] else np.uint8(0)
            values, old, moved = bins[column], np.uint8(parent), np.uint8(new)
            for row in range(len(leaf)):
                inside = (values[row] >= first) & (values[row] <= last)
                leaf[row] = moved if (leaf[row] == old) & (inside ^ flip) else leaf[row]
            if new == LEAVES - 1:
                break
        count = 0
        for row in range(len(half)):
            members[count] = row
            count += (leaf[row] == new) & (half[row] == 1)
        fill(flat, new, 0.0, flat.shape[1])
        for term in range(len(terms)):
            cells = histograms[new, term]
            for place in range(count):
                member = members[place]
                value = terms[term, member]
                for each in range(by_row.shape[1]):
                    cells[each, by_row[member, each]] += value
        if new:
            add(flat, parent, -1.0, flat, new, flat.shape[1])
        for each in range(parent, new + 1, max(1, new - parent)):
            _best_split(tops, unordered, histograms[each], scratch, splits[each])
    return LEAVES


@compiled_step
def _best_split(
    tops: Bytes, unordered: Masks, histogram: Floats, scratch: Floats, split: Floats
) -> None:
    """Writes the gain, the column and the bin, complemented if the other side is the lighter."""
    best = split[0] = 0.0
    for column in range(len(tops)):
        top, carry = np.intp(tops[column]), not unordered[column]
        weight = 0.0
        for code in range(top):
            weight += histogram[0, column, code]
            scratch[0, code] = weight if carry else histogram[0, column, code]
            scratch[2, code] = 0
        for term in range(1, len(histogram)):
            total = 0.0
            for code in range(top):
                total += histogram[term, column, code]
                scratch[1, code] = total if carry else histogram[term, column, code]
            whole = total * total / (weight + PRIOR_ROWS)
            for code in range(top):
                left, right = scratch[1, code], total - scratch[1, code]
                light, heavy = scratch[0, code] + PRIOR_ROWS, weight - scratch[0, code] + PRIOR_ROWS
                gain = (left * left * heavy + right * right * light) / (light * heavy)
                scratch[2, code] += gain - whole
        for code in range(top):
            if scratch[2, code] > best:
                best = split[0] = scratch[2, code]
                split[1], split[2] = column, code if 2 * scratch[0, code] < weight else ~code


@compiled_step
def _credit(sums: Floats, origins: Indices, leaves: int, gains: Floats) -> None:
    """Undoes the splits, last first. Each gains the product of its steps in the two halves."""
    for new in range(leaves - 1, 0, -1):
        parent = origins[new, 0]
        for term in range(sums.shape[2] - 1, -1, -1):
            gain = 0.0
            for each in (new, parent):
                gain += sums[0, each, term] * sums[1, each, term] / (sums[1, each, 0] + PRIOR_ROWS)
            weight = sums[1, parent, 0] + sums[1, new, 0] + PRIOR_ROWS
            sums[0, parent, term] += sums[0, new, term]
            sums[1, parent, term] += sums[1, new, term]
            if term:
                joined = sums[0, parent, term] * sums[1, parent, term] / weight
                gains[origins[new, 1]] += gain - joined
