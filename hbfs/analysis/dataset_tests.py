"""Each algorithm against the control on each dataset, from their paired runs."""

import math

import numpy as np
import pandas as pd

from hbfs.analysis import statistics
from hbfs.analysis.metrics import Metric
from hbfs.analysis.summary import on_known_splits, protocol_of
from hbfs.analysis.ties import differences
from hbfs.arrays import Floats
from hbfs.spec.protocol import FILE, LOO
from hbfs.spec.scorings import SCORING_MEASURES
from hbfs.study.scores import ROW_MEASURES

BETTER, SAME, WORSE = "+", "=", "−"
_RESULTS = ["pairs", "corrected", "signed_rank", "p", "lean"]


def is_resampled(runs: pd.DataFrame, metric: Metric) -> bool:
    """Whether each split tests other rows of one table, so that their scores are correlated.

    A test file and the latest rows test every run on the very same rows. So does leave-one-out,
    unless one row defines the measure: then it is cross-validation with a fold for each row.
    """
    outer = protocol_of(runs).outer
    if outer == LOO:
        measure = metric.name.removeprefix("heldout_")
        if measure.startswith(("score", "error")):
            measure, _ = SCORING_MEASURES.get(runs["scoring"].iloc[0], ("", 1))
        return metric.heldout and measure.startswith(ROW_MEASURES)
    fixed = outer == FILE or (outer.forward and isinstance(outer.size, float))
    return metric.heldout and not fixed


def fewest_pairs(resampled: bool) -> int:
    """With fewer the test cannot be significant, so it is not made."""
    return 2 if resampled else statistics.pairs_needed(1)


def dataset_tests(runs: pd.DataFrame, metric: Metric, control: str) -> pd.DataFrame:
    """A row for each dataset and algorithm that has enough pairs with the control.

    `p` is the `corrected` t-test's where that applies, and otherwise the `signed_rank` test's.
    `holm` adjusts it for all the rows, and `lean` is 1 where the algorithm is ahead, or else −1.
    """
    resampled = is_resampled(runs, metric)
    runs = runs[on_known_splits(runs)]
    # Runs that repeat one split, as forward folds do, are averaged: they test no new rows.
    unit = ["split"] if resampled else ["run"] if metric.heldout else ["run", "fold", "split"]
    keys = [runs[key] for key in ("dataset", *unit, "algorithm")]
    merits = metric.oriented(metric.of(runs)).groupby(keys).mean().unstack()
    fractions = runs.groupby("dataset")["test_fraction"].mean()
    rows = []
    for dataset, merit in merits.groupby("dataset") if control in merits else ():
        columns = dict(zip(merit.columns, merit.to_numpy().T, strict=True))
        controls = columns.pop(control)
        for label, rivals in columns.items():
            pairs = np.column_stack([rivals, controls])
            pairs = pairs[~np.isnan(pairs).any(axis=1)]
            if len(pairs) >= fewest_pairs(resampled):
                fraction = float(fractions[dataset]) if resampled else None
                rows.append([dataset, label, *_test(pairs[:, 0], pairs[:, 1], fraction)])
    tests = pd.DataFrame(rows, columns=["dataset", "algorithm", *_RESULTS])
    return tests.assign(holm=statistics.holm(tests["p"]))


def dataset_marks(runs: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Dataset × algorithm: the algorithm's mark against the control, or "" for no test."""
    signs = np.select([~(tests["p"] < statistics.LEVEL), tests["lean"] > 0], [SAME, BETTER], WORSE)
    marks = tests.assign(mark=signs).pivot(index="dataset", columns="algorithm", values="mark")
    axes = {"index": runs["dataset"].unique(), "columns": runs["algorithm"].unique()}
    return marks.astype(object).reindex(**axes, fill_value="").fillna("")


def _test(rival: Floats, control: Floats, test_fraction: float | None) -> list[float]:
    plus, minus, signed_rank = statistics.wilcoxon(rival, control)
    if test_fraction is None:
        return [len(rival), math.nan, signed_rank, signed_rank, 1 if plus > minus else -1]
    corrected = statistics.nadeau_bengio(rival, control, test_fraction)
    ahead = differences(rival, control).mean() > 0
    return [len(rival), corrected, signed_rank, corrected, 1 if ahead else -1]
