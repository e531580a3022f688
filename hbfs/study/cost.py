"""A rough guess at a run's seconds. It orders the work and paces the progress bar."""

from dataclasses import replace

from hbfs.data.dataset import Dataset
from hbfs.run.limits import subset_seconds
from hbfs.run.splits import Split
from hbfs.scoring.traits import scorer_traits
from hbfs.spec.settings import prefilter_parts
from hbfs.study.cell import Cell

_PER_RUN = 2e-3
_PER_PROPOSAL, _PER_PROPOSED_BIT = 1e-6, 1e-8
_DISTINCT_SHARE = 0.5  # of the proposals; the others come from the memo
_JUDGED_WIDTH = 100  # columns, which a chosen subset seldom exceeds
_PER_SELECTOR, _PER_SELECTED_CELL = 0.1, 2e-6


def search_seconds(cell: Cell, dataset: Dataset, split: Split) -> float:
    if cell.selector:
        return _PER_SELECTOR + dataset.X.size * _PER_SELECTED_CELL
    settings, features = cell.effective.unpacked(), dataset.X.shape[1]
    if settings.prefilter:
        features = min(features, prefilter_parts(settings.prefilter)[1])
    traits = scorer_traits(dataset, settings)
    width = min(features / 2, settings.max_features or features) * float(traits.widths.mean())
    per_subset = subset_seconds(traits, split.inner, width) * _DISTINCT_SHARE
    per_proposal = _PER_PROPOSAL + features * _PER_PROPOSED_BIT + per_subset
    return _PER_RUN + _proposals(cell, features) * per_proposal


def judging_seconds(cell: Cell, dataset: Dataset, split: Split) -> float:
    seconds, folds = 0.0, [split.heldout] if split.heldout else []
    for judge in cell.judges:
        traits = scorer_traits(dataset, replace(cell.effective, estimator=judge).unpacked())
        width = min(float(traits.widths.sum()) / 2, _JUDGED_WIDTH)
        seconds += _PER_RUN + subset_seconds(traits, folds, width)
    return seconds


def _proposals(cell: Cell, features: int) -> int:
    if cell.proves_optimum:
        return 2 ** min(features, 20)
    # These stop by themselves, well within the budget.
    ranker = dict.fromkeys(("filter", "mrmr", "relieff"), features)
    needed = {"all": 1, "forward": 6 * features, **ranker}
    return min(cell.budget, needed.get(cell.algorithm.name, cell.budget))
