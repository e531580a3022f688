"""Columns that help a prediction suspiciously well, alone or together."""

from functools import lru_cache

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset

_SAMPLED_ROWS, _BLOCK_CELLS = 5000, 500_000
_FEWEST_CHANCES = 6  # of a mistake; with fewer, a perfect column proves nothing
_FEWEST_DISTINCT = 30  # rows; a table of fewer repeats because its columns have few values
_MOST_MISTAKES = 0.02  # as a share of those that an unrelated column makes
_LEAK_CORRELATION = 0.995
_MOST_PARTS, _MOST_CLASSES = 200, 64
_EXACT = 1e-5  # of the target's variance, which rounding may leave unexplained


def gives_away(values: Floats, target: Floats, regression: bool) -> bool:
    alone = Dataset("", values[:, None], target, [""], regression=regression)
    return bool(leaking_features(alone))


def leaking_features(dataset: Dataset) -> list[int]:
    """The features that, alone, all but determine the target."""
    rows = _sampled_rows(dataset, _SAMPLED_ROWS)
    targets = dataset.targets[rows]
    count = dataset.X.shape[1]
    categorical = np.isin(np.arange(count), dataset.categorical)
    fewest = _FEWEST_CHANCES + np.log2(count)  # among many, some are lucky
    leaks: list[bool] = []
    for block in np.array_split(np.arange(count), 1 + count * len(rows) // _BLOCK_CELLS):
        features = dataset.X[np.ix_(rows, block)].T
        if dataset.regression:
            leaks += _correlates(features, targets, fewest).tolist()
        else:
            leaks += _separates(features, targets, fewest, categorical[block]).tolist()
    return np.flatnonzero(np.array(leaks) & ~(categorical & dataset.regression)).tolist()


def _sampled_rows(dataset: Dataset, most: int) -> Indices:
    """Shuffled, so that equal values are not left in an order that follows the target.

    Copies are left out: they agree in every column, which says nothing of any one.
    """
    rows = _shuffled(len(dataset.y))[:most]
    distinct = {(hash(dataset.X[row].tobytes()), dataset.targets[row]): row for row in rows}
    return np.array([*distinct.values()]) if len(distinct) >= _FEWEST_DISTINCT else rows


@lru_cache(maxsize=1)
def _shuffled(rows: int) -> Indices:
    return np.random.default_rng(0).permutation(rows)[:_SAMPLED_ROWS].copy()


def _separates(features: Floats, classes: Floats, fewest: float, categorical: Masks) -> Masks:
    """For each feature, whether rows next to each other in it nearly always share a class."""
    chance = 1 - np.sum((np.unique(classes, return_counts=True)[1] / len(classes)) ** 2)
    features = np.where(np.isnan(features), np.inf, features)
    order = np.argsort(features, kind="stable")
    values = np.take_along_axis(features, order, axis=1)
    tied, changed = values[:, 1:] == values[:, :-1], np.diff(classes[order]) != 0
    levels = categorical | (tied.mean(axis=1) > 0.5)
    chances = chance * np.where(levels, tied.sum(axis=1), tied.shape[1])
    mistakes = np.where(levels, (changed & tied).sum(axis=1), changed.sum(axis=1) - classes.max())
    return (chances >= fewest) & (mistakes <= _MOST_MISTAKES * chances)


def _correlates(features: Floats, targets: Floats, fewest: float) -> Masks:
    """For each feature, whether its rank correlation with the target is all but perfect."""
    gaps = np.isnan(features)
    own = _centred_ranks(features)
    # A feature with gaps is compared with the target's ranks among its own rows.
    other = _centred_ranks(np.where(gaps, np.nan, targets) if gaps.any() else targets[None])
    spread = np.sqrt((own**2).sum(axis=1) * (other**2).sum(axis=1))
    enough = (~gaps).sum(axis=1) >= max(fewest, len(targets) / 2)
    return enough & (spread > 0) & (abs((own * other).sum(axis=1)) >= _LEAK_CORRELATION * spread)


def _centred_ranks(table: Floats) -> Floats:
    """Along each row, less their mean. Equal values share their lowest rank, and a gap is 0."""
    order = np.argsort(table)
    values = np.take_along_axis(table, order, axis=1)
    present, rises = ~np.isnan(values), np.diff(values, prepend=np.nan) != 0
    ranks = np.maximum.accumulate(rises * np.arange(table.shape[1]), axis=1) * present
    means = ranks.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    centred = np.empty(table.shape)
    np.put_along_axis(centred, order, (ranks - means) * present, axis=1)
    return centred


def joint_leak(dataset: Dataset, besides: list[int]) -> list[int]:
    """Several features that spell out the target: a class's indicators, or a total's parts."""
    rows = _sampled_rows(dataset, _SAMPLED_ROWS // 5)
    features = np.delete(np.arange(dataset.X.shape[1]), besides)
    if len(rows) < _FEWEST_DISTINCT or len(features) < 2:
        return []
    if len(features) > 2 * _MOST_PARTS:  # such columns stand at an end of a wide table
        features = np.append(features[:_MOST_PARTS], features[-_MOST_PARTS:])
    table, targets = dataset.X[np.ix_(rows, features)], dataset.targets[rows]
    found = []
    if not dataset.regression:
        found = _class_indicators(table, targets) or _cause_flags(table, targets)
    if not found:
        amounts = np.asarray(dataset.y[rows], float) if dataset.y.dtype.kind in "iuf" else targets
        found = _summands(table, amounts)
        if not found and dataset.regression and amounts.min() > 0:  # a product or a ratio
            found = _summands(np.log(np.where(table > 0, table, np.nan)), np.log(amounts))
    return features[found].tolist() if len(found) > 1 else []


def _class_indicators(table: Floats, classes: Floats) -> list[int]:
    """The features that are the same throughout each class, if together they tell all apart."""
    labels, counts = np.unique(classes, return_counts=True)
    if not 2 < len(labels) <= _MOST_CLASSES or np.median(counts) < 5:
        return []
    table = np.where(np.isnan(table), np.inf, table)  # a blank may stand for "no"
    parts = [np.sort(table[classes == label], axis=0) for label in labels]
    usual = np.array([part[len(part) // 2] for part in parts])
    odd = np.array([(part != row).mean(axis=0) for part, row in zip(parts, usual, strict=True)])
    fixed = (counts @ odd <= _MOST_MISTAKES * len(classes)) & (odd.max(axis=0) <= 0.1)
    fixed &= (usual != usual[0]).any(axis=0)
    told_apart = fixed.any() and len(np.unique(usual[:, fixed], axis=0)) == len(labels)
    return np.flatnonzero(fixed).tolist() if told_apart else []


def _cause_flags(table: Floats, classes: Floats) -> list[int]:
    """Flags that one of two classes never raises and the other does, as kinds of failure are."""
    labels = np.unique(classes)
    table = np.where(np.isnan(table), np.inf, table)
    for label in labels if len(labels) == 2 else ():
        quiet, others = table[classes == label], table[classes != label]
        raised = (others != quiet[0]) & (quiet == quiet[0]).all(axis=0)
        flags = np.flatnonzero(raised.any(axis=0))
        telling = len(quiet) >= _FEWEST_DISTINCT and 5 * len(flags) <= min(len(others), 100)
        if telling and raised.any(axis=1).mean() >= 0.9:
            return flags.tolist()
    return []


def _summands(table: Floats, total: Floats) -> list[int]:
    """The features of which the total is a weighted sum, if it is one."""
    usable = np.flatnonzero(np.isnan(table).mean(axis=0) <= 0.1)
    table = table[:, usable]
    table = np.nan_to_num(table / np.fmax(np.fmax.reduce(abs(table)), 1e-300), nan=np.inf)
    total = total / max(abs(total).max(), 1e-300)
    gaps = abs(table) > 1
    table[gaps] = 0
    table -= table.mean(axis=0)
    table /= np.maximum(table.std(axis=0), 1e-300)
    strength = abs((total - total.mean()) @ table)
    best = np.sort(np.argsort(-strength, kind="stable")[: min(_MOST_PARTS, len(total) // 4)])
    complete = ~gaps[:, best].any(axis=1)
    if complete.sum() < max(_FEWEST_DISTINCT, 2 * len(best)) or not total[complete].std():
        return []
    table, total = table[np.ix_(complete, best)], total[complete]
    table, total = table - table.mean(axis=0), (total - total.mean()) / total.std()
    weights = np.linalg.lstsq(table, total, rcond=1e-9)[0]
    exact = np.mean((total - table @ weights) ** 2) <= _EXACT
    return usable[best[weights**2 > _EXACT]].tolist() if exact else []
