"""A rough guess at a run's seconds. It orders the work and paces the progress bar."""

from hbfs.run.splits import FOLDS
from hbfs.scoring.measures import MEASURES
from hbfs.study.cell import Cell

_PER_RUN = 2e-3
_PER_PROPOSAL = 2e-6
_PER_DISTANCE_TERM = 1e-11
_PER_FIT, _PER_FITTED_VALUE = 3e-3, 1e-7
_DISTINCT_SHARE = 0.5


def estimated_seconds(cell: Cell) -> float:
    features, settings = len(cell.dataset.feature_names), cell.settings
    rows = cell.dataset.rows * (1 - cell.test_fraction)
    if settings.estimator is None and settings.scoring in MEASURES:
        pairs = rows**2 * (FOLDS - 1) / FOLDS**2
        # Keeping the nearest costs about as much as two more columns.
        per_fold = pairs * (features / 2 + 2) * _PER_DISTANCE_TERM
    else:
        per_fold = _PER_FIT + rows * features * _PER_FITTED_VALUE
    per_subset = per_fold * (FOLDS if cell.protocol == "nested" else 1)
    return _PER_RUN + _proposals(cell, features) * (_PER_PROPOSAL + per_subset * _DISTINCT_SHARE)


def _proposals(cell: Cell, features: int) -> int:
    if cell.proves_optimum:
        return 2 ** min(features, 20)
    early = {"all": 1, "filter": features, "forward": 6 * features}
    return min(cell.budget, early.get(cell.algorithm.name, cell.budget))
