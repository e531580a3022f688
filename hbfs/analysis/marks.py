"""Each algorithm against the control on each dataset, from their paired runs."""

import numpy as np
import pandas as pd

from hbfs.analysis import statistics
from hbfs.analysis.metrics import Metric
from hbfs.analysis.ties import differences
from hbfs.arrays import Floats
from hbfs.spec.protocol import FILE, LOO, Protocol

BETTER, SAME, WORSE = "+", "=", "−"


def is_resampled(runs: pd.DataFrame, metric: Metric) -> bool:
    """Whether held-out scores come from several splits of the same rows, and so are correlated.

    A test file, the latest rows and leave-one-out test every run on the very same rows.
    """
    outer = Protocol.named(runs["protocol"].iloc[0]).outer
    fixed = outer in (FILE, LOO) or (outer.forward and isinstance(outer.size, float))
    return metric.heldout and not fixed


def fewest_runs(resampled: bool) -> int:
    """With fewer paired runs the test cannot be significant, so nothing is marked."""
    return 2 if resampled else statistics.pairs_needed(1)


def dataset_marks(runs: pd.DataFrame, metric: Metric, control: str) -> pd.DataFrame:
    """Dataset × algorithm: the algorithm's mark against the control, or "" for no test."""
    datasets, names = runs["dataset"].unique(), list(runs["algorithm"].unique())
    resampled = is_resampled(runs, metric)
    # Repeats of one split, as forward folds are, show no more of new rows than it does once.
    keys = [runs[key] for key in ("dataset", "split" if resampled else "run", "algorithm")]
    merits = metric.oriented(metric.of(runs)).groupby(keys).mean().unstack()[names]
    fractions = runs.groupby("dataset")["test_fraction"].mean()
    at = names.index(control)
    marks = np.full((len(datasets), len(names)), "")
    for row, dataset in enumerate(datasets):
        merit = merits.loc[dataset].to_numpy()
        for column in set(range(len(names))) - {at}:
            pairs = merit[~np.isnan(merit[:, [column, at]]).any(axis=1)]
            if len(pairs) >= fewest_runs(resampled):
                fraction = float(fractions[dataset]) if resampled else None
                marks[row, column] = _mark(pairs[:, column], pairs[:, at], fraction)
    return pd.DataFrame(marks, datasets, names)


def _mark(rival: Floats, control: Floats, test_fraction: float | None) -> str:
    if test_fraction is None:
        plus, minus, p = statistics.wilcoxon(rival, control)
        ahead = plus > minus
    else:
        p = statistics.nadeau_bengio(rival, control, test_fraction)
        ahead = differences(rival, control).mean() > 0
    return SAME if p >= statistics.LEVEL else BETTER if ahead else WORSE
