"""Runs of one setting and protocol become dataset × algorithm frames."""

import numpy as np
import pandas as pd

from hbfs.analysis.metrics import Metric
from hbfs.arrays import Floats
from hbfs.errors import HbfsError

PAIRING = ["dataset", "run", "fold", "split"]  # equal for runs that met the same rows


def by_dataset(runs: pd.DataFrame, metric: Metric, statistic: str = "mean") -> pd.DataFrame:
    """`statistic` is mean, std, median, best or worst. Both axes keep the order of the runs."""
    if runs["setting"].nunique() > 1 or runs["protocol"].nunique() > 1:
        raise HbfsError("Runs of different settings or protocols cannot be summarised together.")
    extremes = ("max", "min") if metric.higher_is_better else ("min", "max")
    reduction = {"best": extremes[0], "worst": extremes[1]}.get(statistic, statistic)
    cells = metric.of(runs).groupby([runs["dataset"], runs["algorithm"]]).agg(reduction).unstack()
    return cells.reindex(index=runs["dataset"].unique(), columns=runs["algorithm"].unique())


def paired(runs: pd.DataFrame) -> pd.DataFrame:
    """On each dataset, the runs whose split was met by every algorithm that ran on it.

    Splits differ in difficulty, so means over different run numbers would not be comparable.
    """
    entrants = runs.groupby("dataset")["algorithm"].transform("nunique")
    present = runs.groupby(PAIRING)["algorithm"].transform("nunique")
    return runs[present == entrants]


def common_datasets(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs on the datasets that every algorithm ran."""
    entrants = runs.groupby("dataset")["algorithm"].transform("nunique")
    return runs[entrants == runs["algorithm"].nunique()]


def sample_curves(runs: pd.DataFrame, counts: Floats, axis: str = "evaluations") -> Floats:
    """Each run's best fitness (rows) after so many `evaluations` or `distinct` subsets (columns).

    A run keeps its last value after it ends, and is NaN before its first scored subset.
    """
    column = ("evaluations", "distinct").index(axis)
    sampled = np.empty((len(runs), len(counts)))
    for row, curve in enumerate(runs["curve"]):
        steps = np.array([(0, 0, np.nan), *curve])
        sampled[row] = steps[steps[:, column].searchsorted(counts, "right") - 1, 2]
    return sampled


def widest_block(runs: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """The runs of algorithms that all ran the same datasets, holding `control` if it is given.

    That is every algorithm on the common datasets, unless one that ran few of them (exhaustive
    search, or a newcomer) would cost the comparison more cells than it brings.
    """
    ran = {name: frozenset(sets) for name, sets in runs.groupby("algorithm", sort=False)["dataset"]}
    coverages = list(dict.fromkeys(ran.values()))
    choices = [frozenset.intersection(*coverages), *(a & b for a in coverages for b in coverages)]
    blocks = [([name for name in ran if sets <= ran[name]], sets) for sets in choices if sets]
    names, datasets = max(
        (block for block in blocks if control is None or control in block[0]),
        key=lambda block: (len(block[0]) > 1, len(block[1]) > 1, len(block[0]) * len(block[1])),
    )
    return runs[runs["algorithm"].isin(names) & runs["dataset"].isin(datasets)]
