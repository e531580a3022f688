"""The folds that `SwarmSelector`'s `cv` asks for: hbfs's own, or a scikit-learn splitter's."""

from collections.abc import Sequence
from copy import copy
from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from hbfs.data.dataset import Dataset
from hbfs.data.leaks.copies import group_copies
from hbfs.errors import HbfsError
from hbfs.run.splits import Split
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.select.procedure import Procedure, searched_rows
from hbfs.select.sampling import stratified_sample
from hbfs.spec.protocol import FOLDS, SPLITTINGS, Splitting


def is_splitter(cv: Any) -> bool:
    """A list of splits counts as one."""
    return not (cv is None or isinstance(cv, Real | str))


def plan_fit(
    dataset: Dataset, algorithm: Any, given: dict[str, Any], cv: Any, X: Any, groups: Any
) -> tuple[Procedure, Split]:
    """A splitter gets `X` and `groups` as the user gave them."""
    if not is_splitter(cv):
        # The default may give way to a slow estimator, as it does in `hbfs select`.
        inner = None if cv in (None, FOLDS) else SPLITTINGS["inner"].read("cv", cv)
        procedure = Procedure.of(group_copies(dataset)[0], algorithm, given, inner)
        return procedure, procedure.split()
    rng = stream("splitter", given["seed"])
    folds = _splitter_folds(cv, X, groups, dataset, rng)
    procedure = Procedure.of(dataset, algorithm, given, Splitting(max(2, len(folds))))
    sampled = _sampled_folds(folds, dataset, procedure.budget.rows, rng)
    return procedure, Split(searched_rows(sampled), None, sampled)


def _splitter_folds(
    cv: Any, X: Any, groups: Any, dataset: Dataset, rng: np.random.Generator
) -> list[Fold]:
    splitter = copy(check_cv(cv))
    if getattr(splitter, "random_state", 0) is None:  # or it would use NumPy's global state
        splitter.random_state = int(rng.integers(2**32))
    rows = np.arange(len(dataset.y))
    return [Fold(rows[train], rows[test]) for train, test in splitter.split(X, dataset.y, groups)]


def _sampled_folds(
    folds: Sequence[Fold], dataset: Dataset, most_rows: int, rng: np.random.Generator
) -> Sequence[Fold]:
    """Cut to the sample of a tall table, and pooled unless they are periods."""
    rows = np.arange(len(dataset.y))
    sampled = np.isin(rows, stratified_sample(dataset, rows, most_rows, rng))
    # Ties between neighbours go by training row, so rows sorted by class would favour one.
    cut = [
        Fold(rng.permutation(train[sampled[train]]), test[sampled[test]]) for train, test in folds
    ]
    if not (cut := [fold for fold in cut if len(fold.train) and len(fold.test)]):
        raise HbfsError("cv gives no split with both training and test rows.")
    # Where a fold's test rows are still to come for another fold, they are periods in time.
    ends = (cut[0], cut[-1]), (cut[-1], cut[0])
    periods = any(not np.isin(one.test, np.concatenate(other)).any() for one, other in ends)
    return SeparateFolds(cut) if periods else cut
