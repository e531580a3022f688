"""Which rows train, which score the search, and which it never sees."""

import math
from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold, LeaveOneOut, SeparateFolds, training_rows
from hbfs.spec.protocol import FILE, FOLDS, LOO, Protocol, Splitting

REVISION = 1  # raised whenever a split changes
_MOST_CELLS = 500_000_000  # in the folds that leave out one group each, a table apiece


class Split(NamedTuple):
    """The rows of one run, by their places in the dataset.

    Attributes:
        train: What the chosen subset's model, a prefilter and a selector learn from. Ties between
            neighbours go by their order.
        test: What the search never sees; None where nothing is held out.
        inner: The `(train, test)` folds on which the search scores subsets.
    """

    train: Indices
    test: Indices | None
    inner: Sequence[Fold]

    @property
    def heldout(self) -> Fold | None:
        return None if self.test is None else Fold(self.train, self.test)

    @property
    def digest(self) -> str:
        """Of the rows on each side: the outer ones or, without any, the search's own."""
        folds = [self.heldout] if self.heldout else self.inner
        sides = [folds.rows] if isinstance(folds, LeaveOneOut) else [s for f in folds for s in f]
        text = b"|".join(np.sort(side).astype("<i8").tobytes() for side in sides)
        return sha256(text).hexdigest()[:16]


def outer_folds(dataset: Dataset, protocol: Protocol, rng: np.random.Generator) -> Sequence[Fold]:
    rows = np.arange(len(dataset.y))
    return divide(dataset, rows, protocol.outer, rng) if protocol.holds_out else []


def protocol_split(
    dataset: Dataset, protocol: Protocol, rng: np.random.Generator, fold: int = 0
) -> Split:
    """Equal generators give the presets one outer fold: `paper` searches it, others hide it."""
    if outer := outer_folds(dataset, protocol, rng):
        train, test = outer[fold]
        return Split(train, test, divide(dataset, train, protocol.inner, rng))
    inner = divide(dataset, np.arange(len(dataset.y)), protocol.inner, rng)
    return Split(training_rows(inner), None, inner)


def divide(
    dataset: Dataset, rows: Indices, splitting: Splitting, rng: np.random.Generator
) -> Sequence[Fold]:
    """Folds of `rows` that keep groups whole. Training rows are shuffled, as ties go by row."""
    size = splitting.size
    if splitting == FILE and dataset.given_test is not None:
        given = dataset.given_test[rows]
        return [Fold(rng.permutation(rows[~given]), rows[given])]
    if splitting == LOO:
        return _leave_one_out(dataset, rng.permutation(rows))
    assert not isinstance(size, str)
    if splitting.forward or dataset.time is not None:
        return _forward(dataset, rng.permutation(rows), size)
    if isinstance(size, int):
        return make_folds(dataset, rows, rng, size)
    if 1 / size % 1 == 0 and 1 / size <= FOLDS:
        return make_folds(dataset, rows, rng, round(1 / size))[:1]
    return [_hold_out(dataset, rng.permutation(rows), size, rng)]


def at_most_folds(dataset: Dataset, rows: Indices, wanted: int) -> int:
    """Fewer than wanted, but at least two, where there are too few rows or groups."""
    units = len(rows) if dataset.groups is None else len(np.unique(dataset.groups[rows]))
    if dataset.time is not None:
        units = min(units, len(np.unique(dataset.time[rows])) - 1)
    return max(2, min(wanted, units))


def make_folds(
    dataset: Dataset, rows: Indices, rng: np.random.Generator, count: int = FOLDS
) -> list[Fold]:
    """Stratified folds of `rows` that keep groups whole, their training rows shuffled."""
    if len(rows) < count:
        raise HbfsError(f"{dataset.name} has too few rows to split {len(rows)} into {count} folds.")
    rows = rng.permutation(rows)
    strata = _strata(dataset, rows, count)
    if dataset.groups is None:
        # The turn of the deal is drawn so that a tiny class is not always in, or always out of,
        # the first fold.
        fold_of_row = (_places(strata) + rng.integers(count)) % count
    else:
        dealt = _deal_groups(dataset.groups[rows], strata, np.ones(count), rng)
        fold_of_row = rng.permutation(count)[dealt]
    # Ties between neighbours go by training row, so that order must say nothing of the fold.
    order = rng.permutation(len(rows))
    rows, fold_of_row = rows[order], fold_of_row[order]
    return [Fold(rows[fold_of_row != fold], rows[fold_of_row == fold]) for fold in range(count)]


def _hold_out(dataset: Dataset, rows: Indices, share: float, rng: np.random.Generator) -> Fold:
    if not 1 <= share * len(rows) <= len(rows) - 1:
        raise HbfsError(f"{dataset.name} has too few rows to test on {share:g} of {len(rows)}.")
    strata = _strata(dataset, rows, 1)
    if dataset.groups is None:
        tested = (_places(strata) * share + rng.random()) % 1 < share
    else:
        capacities = np.array([max(share, 1 - share), min(share, 1 - share)])
        tested = _deal_groups(dataset.groups[rows], strata, capacities, rng) == (share <= 0.5)
    return Fold(rng.permutation(rows[~tested]), rows[tested])


def _leave_one_out(dataset: Dataset, rows: Indices) -> Sequence[Fold]:
    """One row at a time or, where there are groups, one group."""
    groups = rows if dataset.groups is None else dataset.groups[rows]
    names = np.unique(groups)
    if len(names) < 2:
        raise HbfsError(f"{dataset.name} has too few rows or groups to leave one out.")
    if len(names) == len(rows):
        return LeaveOneOut(rows)
    if len(names) * len(rows) * dataset.X.shape[1] > _MOST_CELLS:
        raise HbfsError(
            f"Rows of {dataset.name} belong together in {len(names):,} groups, too many to leave "
            "out one by one. Use a number of folds."
        )
    return [Fold(rows[groups != name], rows[groups == name]) for name in names]


def _forward(dataset: Dataset, rows: Indices, size: float) -> Sequence[Fold]:
    """Test periods as in scikit-learn's TimeSeriesSplit, except that no moment is split up."""
    time = rows if dataset.time is None else dataset.time[rows]
    count = size if isinstance(size, int) else 1
    period = len(rows) // (count + 1) if isinstance(size, int) else math.ceil(size * len(rows))
    moments = np.unique(time)
    if not period or len(moments) <= count:
        raise HbfsError(
            f"{dataset.name} has too few moments in time to split {len(moments)} into {count} "
            "forward folds. Use fewer."
        )
    starts = moments.searchsorted(np.sort(time)[len(rows) - period * np.arange(count, 0, -1)])
    # Where many rows share a moment, each period still needs one of its own, and one before it.
    turns = np.arange(count)
    starts = np.maximum.accumulate(starts - turns).clip(1, len(moments) - count) + turns
    folds = SeparateFolds()
    for start, end in pairwise([*moments[starts], np.inf]):
        train, test = rows[time < start], np.sort(rows[(start <= time) & (time < end)])
        if dataset.groups is not None:
            train = train[~np.isin(dataset.groups[train], dataset.groups[test])]
        if not len(train):
            raise HbfsError(
                f"Every group of {dataset.name} has both earlier and later rows, so no split can "
                "keep groups whole and go forward in time. Give --groups none or --time none."
            )
        folds.append(Fold(train, test))
    return folds


def _places(strata: Indices) -> Indices:
    """Each row's turn if they go class after class, which spreads even the smallest class."""
    return np.argsort(np.argsort(strata, kind="stable"))


def _strata(dataset: Dataset, rows: Indices, count: int) -> Indices:
    """Each row's class; for a regression, its band of the target."""
    targets = dataset.targets[rows]
    if not dataset.regression:
        return targets.astype(np.intp)
    ranks = np.argsort(np.argsort(targets, kind="stable"))
    return ranks * min(10, len(rows) // count) // len(rows)


def _deal_groups(
    groups: Indices, strata: Indices, capacities: Floats, rng: np.random.Generator
) -> Indices:
    """Largest group first, each to the fold that is least full of its classes."""
    count = len(capacities)
    names, group_of_row = np.unique(groups, return_inverse=True)
    if len(names) < count:
        raise HbfsError(f"{count} folds need at least {count} groups; there are {len(names)}.")
    shares = np.zeros((len(names), strata.max() + 1))
    np.add.at(shares, (group_of_row, strata), 1 / np.bincount(strata)[strata])
    order = rng.permutation(len(names))
    order = order[np.argsort(-np.bincount(group_of_row)[order], kind="stable")]
    held = np.zeros((count, shares.shape[1]))
    fold_of_group = np.empty(len(names), dtype=np.intp)
    for turn, group in enumerate(order):
        fold = turn if turn < count else (held * shares[group]).sum(axis=1).argmin()
        fold_of_group[group] = fold
        held[fold] += shares[group] / capacities[fold]
    return fold_of_group[group_of_row]
