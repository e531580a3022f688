"""Runs of one setting and protocol become dataset × algorithm frames."""

from typing import Any

import numpy as np
import pandas as pd

from hbfs.analysis.metrics import HELDOUT_MEASURES, Metric
from hbfs.arrays import Floats
from hbfs.errors import HbfsError
from hbfs.spec.protocol import LOO, Protocol

PAIRING = ["dataset", "run", "fold", "split"]  # equal for runs that met the same rows


def protocol_of(runs: pd.DataFrame) -> Protocol:
    return Protocol.named(runs["protocol"].iloc[0])


def by_algorithm(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(iter(runs.groupby("algorithm", sort=False)))


def searched_here(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["imported"] == ""]


def on_known_splits(runs: pd.DataFrame) -> pd.Series:
    """All but imported runs and means; imported subsets were rescored on the study's splits."""
    return ~runs["imported"].isin(["runs", "means"])


def parameter_values(run: pd.Series) -> dict[str, Any]:
    """As they were when the run was made. Store format 1 kept only those that were set."""
    return (run["defaults"] if isinstance(run["defaults"], dict) else {}) | run["parameters"]


def observations(runs: pd.DataFrame, metric: Metric) -> pd.Series:
    """The values whose spread is shown, indexed by dataset and algorithm.

    They are the folds' own, but under leave-one-out a held-out score is that of a whole run.
    """
    values, keys = metric.of(runs), [runs["dataset"], runs["algorithm"]]
    if metric.heldout and protocol_of(runs).outer == LOO:
        return values.groupby([*keys, runs["run"].fillna(0)]).mean().droplevel(2)
    return values.set_axis(pd.MultiIndex.from_arrays(keys))


def by_dataset(runs: pd.DataFrame, metric: Metric, statistic: str = "mean") -> pd.DataFrame:
    """`statistic` is mean, std, median, best or worst. Both axes keep the order of the runs."""
    if runs["setting"].nunique() > 1 or runs["protocol"].nunique() > 1:
        raise HbfsError("Runs of different settings or protocols cannot be summarised together.")
    extremes = ("max", "min") if metric.higher_is_better else ("min", "max")
    reduction = {"best": extremes[0], "worst": extremes[1]}.get(statistic, statistic)
    cells = observations(runs, metric).groupby(level=[0, 1]).agg(reduction)
    if statistic != "mean":  # a published mean says nothing else of its runs, but for its sd
        for _, row in runs[runs["imported"] == "means"].iterrows():
            given = _published_sd(row, metric) if statistic == "std" else np.nan
            cells[row["dataset"], row["algorithm"]] = given
    return cells.unstack().reindex(
        index=runs["dataset"].unique(), columns=runs["algorithm"].unique()
    )


def _published_sd(row: pd.Series, metric: Metric) -> float:
    """An imported sd belongs to the row's first measure, and to the score if that is the same."""
    names = [*(each.name for each in HELDOUT_MEASURES), "heldout_score"]
    first = row[[*names, "search_accuracy", "search_score"]].first_valid_index()
    score = f"{str(first).partition('_')[0]}_score"
    own = metric.name == first or (metric.name == score and metric.sign * row[score] == row[first])
    return row["sd"] if own else np.nan


def paired(runs: pd.DataFrame) -> pd.DataFrame:
    """On each dataset, the runs whose split was met by every algorithm that hbfs ran on it.

    Splits differ in difficulty, so means over different run numbers would not be comparable.
    Imported results cost no other run its place, and those on unknown splits all stay.
    """
    own = runs["algorithm"].where(runs["imported"] == "")
    entrants = own.groupby(runs["dataset"]).transform("nunique")
    present = own.groupby([runs[key] for key in PAIRING]).transform("nunique")
    return runs[(present == entrants) | ~on_known_splits(runs)]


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
