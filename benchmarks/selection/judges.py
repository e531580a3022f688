"""What a subset is worth to three ordinary models, none of them hbfs's own."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import ensemble, linear_model, metrics, model_selection, neighbors

from hbfs import load_dataset
from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold

JUDGES = ("neighbours", "linear", "trees")
MOST_ROWS = 2000


def read_table(path: Path, seed: int) -> Dataset:
    """The target is last. A taller table is sampled."""
    table = load_dataset(path) if path.suffix == ".mat" else load_dataset(path, "last")
    return table.take(np.sort(np.random.default_rng(seed).permutation(len(table.y))[:MOST_ROWS]))


def outer_folds(table: Dataset, seed: int) -> Iterator[Fold]:
    kind = model_selection.KFold if table.regression else model_selection.StratifiedKFold
    for train, test in kind(5, shuffle=True, random_state=seed).split(table.X, table.targets):
        yield Fold(train, test)


def encode(table: Dataset, train: Indices) -> tuple[Floats, Indices]:
    """All rows as standardised, one-hot columns, and the feature of each column."""
    parts = []
    for feature, values in enumerate(table.X.T):
        if feature in table.categorical:
            codes = np.nan_to_num(values, nan=-1)
            levels = np.unique(codes[train])
            parts.append(codes[:, None] == (levels[1:] if len(levels) == 2 else levels))
        else:
            gaps = np.isnan(values)
            filled = np.where(gaps, np.nanmedian(values[train]), values) if gaps.any() else values
            parts.append(filled[:, None])
    columns = np.hstack(parts, dtype=float)
    spread = columns[train].std(axis=0)
    columns = (columns - columns[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
    return columns, np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])


def judge(name: str, table: Dataset, fold: Fold, mask: Masks) -> float:
    """Points of AUC or R² on the fold's test rows."""
    columns, _ = encode(table.take_features(np.flatnonzero(mask)), fold.train)
    model = _model(name, table, len(fold.train)).fit(columns[fold.train], table.targets[fold.train])
    truth = table.targets[fold.test]
    if table.regression:
        return 100 * metrics.r2_score(truth, model.predict(columns[fold.test]))
    chances = model.predict_proba(columns[fold.test])
    areas = [
        metrics.roc_auc_score(truth == label, chance)
        for label, chance in zip(model.classes_, chances.T, strict=True)
        if label in truth
    ]
    return 100 * float(np.mean(areas))


def _model(name: str, table: Dataset, rows: int):
    if name == "neighbours":
        kinds = neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor
        return kinds[table.regression](5)
    if name == "linear":
        if table.regression:
            return linear_model.RidgeCV(np.logspace(-3, 3, 13))
        return linear_model.LogisticRegression(max_iter=1000)
    if rows < 500 or table.X.shape[1] >= 500:
        kinds = ensemble.RandomForestClassifier, ensemble.RandomForestRegressor
        return kinds[table.regression](100, random_state=0)
    kinds = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
    return kinds[table.regression](random_state=0)
