"""Which rows train, which score the search, and which it never sees."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Indices
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.scoring.folds import Fold

PROTOCOLS = ("paper", "heldout", "nested")
FOLDS = 5


class Split(NamedTuple):
    search: list[Fold]
    heldout: Fold | None


def protocol_split(dataset: Dataset, protocol: str, rng: np.random.Generator) -> Split:
    """Equal generators give all protocols one outer fold: `paper` searches it, others hide it."""
    protocol = match_name(protocol, PROTOCOLS, "protocol")
    outer = make_folds(dataset, np.arange(len(dataset.y)), rng)[0]
    if protocol == "paper":
        return Split([outer], None)
    inner = make_folds(dataset, outer.train, rng)
    return Split(inner if protocol == "nested" else inner[:1], outer)


def make_folds(
    dataset: Dataset, rows: Indices, rng: np.random.Generator, count: int = FOLDS
) -> list[Fold]:
    """Stratified folds of `rows` that keep groups whole, their training rows shuffled."""
    if len(rows) < count:
        raise HbfsError(f"{dataset.name} has too few rows to split {len(rows)} into {count} folds.")
    rows = rng.permutation(rows)
    strata = _strata(dataset, rows, count)
    if dataset.groups is None:
        # Dealing class after class spreads even the smallest over the folds; the turn of the
        # deal is drawn so that a tiny class is not always in, or always out of, the first.
        dealt = np.empty(len(rows), dtype=np.intp)
        dealt[np.argsort(strata, kind="stable")] = np.arange(len(rows))
        fold_of_row = (dealt + rng.integers(count)) % count
    else:
        fold_of_row = _deal_groups(dataset.groups[rows], strata, count, rng)
    # Ties between neighbours go by training row, so that order must say nothing of the fold.
    order = rng.permutation(len(rows))
    rows, fold_of_row = rows[order], fold_of_row[order]
    return [Fold(rows[fold_of_row != fold], rows[fold_of_row == fold]) for fold in range(count)]


def _strata(dataset: Dataset, rows: Indices, count: int) -> Indices:
    """Each row's class; for a regression, its band of the target."""
    targets = dataset.targets[rows]
    if not dataset.regression:
        return targets.astype(np.intp)
    ranks = np.argsort(np.argsort(targets, kind="stable"))
    return ranks * min(10, len(rows) // count) // len(rows)


def _deal_groups(groups: Indices, strata: Indices, count: int, rng: np.random.Generator) -> Indices:
    """Largest group first, each to the fold that holds the least of its classes."""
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
        held[fold] += shares[group]
    return rng.permutation(count)[fold_of_group[group_of_row]]
