"""Two algorithms on the splits that both met, so that a third's missing runs cost them nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from hbfs.analysis import statistics
from hbfs.analysis.metrics import FITNESS, Metric
from hbfs.analysis.statistics import LEVEL, Estimate, Tally
from hbfs.analysis.summary import PAIRING
from hbfs.analysis.ties import differences

Key = TypeVar("Key")


@dataclass(frozen=True)
class Contrast:
    datasets: int
    difference: Estimate  # first − second in the metric's own sign, as a mean over datasets
    median: float
    tally: Tally  # of the first
    p: float | None  # Wilcoxon's over datasets, so None for one dataset
    lean: int  # +1 if the signed ranks favour the first, −1 the second

    @property
    def winner(self) -> int:
        """`lean` if it is significant, and otherwise 0."""
        return self.lean if self.p is not None and self.p < LEVEL else 0


def contrast(first: pd.DataFrame, second: pd.DataFrame, metric: Metric) -> Contrast | None:
    """Each frame holds one algorithm's runs in one setting. None if they share no split.

    Fitness under another k or α is another quantity, so for fitness they must share the objective.
    """
    keys = [*PAIRING, *["objective"] * (metric.name == FITNESS.name)]
    ours, theirs = (_by_split(runs, keys, metric) for runs in (first, second))
    shared = [key for key in ours if key in theirs]
    values = pd.DataFrame([(ours[key], theirs[key]) for key in shared])
    means = values.groupby(np.array([dataset for dataset, *_ in shared])).mean().to_numpy().T
    if not means.size:
        return None
    gaps, merits = differences(*means), metric.oriented(means)
    ranks = statistics.wilcoxon(*merits)
    return Contrast(
        datasets=len(gaps),
        difference=statistics.mean_interval(gaps),
        median=float(np.median(gaps)),
        tally=statistics.tally(*merits),
        p=ranks.p if len(gaps) > 1 else None,
        lean=int(np.sign(ranks.plus - ranks.minus)),
    )


def _by_split(runs: pd.DataFrame, keys: list[str], metric: Metric) -> dict[tuple[str, ...], float]:
    """Dictionaries pair a few hundred runs several times faster than `pd.merge`."""
    splits = zip(*(runs[key].tolist() for key in keys), strict=True)
    return dict(zip(splits, metric.of(runs).tolist(), strict=True))


def holm_adjusted(family: Mapping[Key, Contrast | None]) -> dict[Key, Contrast]:
    """The contrasts that exist, their p-values adjusted for one another."""
    made = {key: pair for key, pair in family.items() if pair}
    tested = {key: pair.p for key, pair in made.items() if pair.p is not None}
    adjusted = dict(zip(tested, statistics.holm(list(tested.values())).tolist(), strict=True))
    return {key: replace(pair, p=adjusted.get(key)) for key, pair in made.items()}


def against(
    runs: Mapping[str, pd.DataFrame], metric: Metric, labels: Iterable[str], control: str
) -> dict[str, Contrast]:
    """Each of `labels` that has runs against the control, as one Holm family."""
    if control not in runs:
        return {}
    others = [label for label in labels if label in runs and label != control]
    return holm_adjusted({label: contrast(runs[label], runs[control], metric) for label in others})
