"""Algorithms compared over datasets, from a dataset × algorithm frame of mean scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from hbfs.analysis import statistics
from hbfs.analysis.metrics import Metric
from hbfs.analysis.statistics import LEVEL, Estimate, SignedRanks, Tally, Untestable
from hbfs.analysis.ties import differences


@dataclass(frozen=True)
class Comparison:
    """`first` against `second`. Adjustments are over the list that this came in."""

    first: str
    second: str
    tally: Tally
    difference: Estimate  # first − second in the metric's own sign, as a mean over datasets
    superiority: Estimate  # the chance that first is the better on a dataset
    signed_ranks: SignedRanks
    p: float
    holm: float
    benjamini_hochberg: float
    benjamini_hochberg_threshold: float

    @property
    def ahead(self) -> str:
        """The one that the signed ranks favour."""
        return self.first if self.signed_ranks.plus > self.signed_ranks.minus else self.second

    @property
    def significant(self) -> bool:
        return self.holm < LEVEL


def against_control(
    scores: pd.DataFrame, metric: Metric, control: str, test: str = "wilcoxon"
) -> list[Comparison]:
    """The control against each other column; `test="friedman"` is Liu & Ren's post-hoc test."""
    return _compare(scores, metric, [(control, name) for name in scores if name != control], test)


def all_pairs(scores: pd.DataFrame, metric: Metric) -> list[Comparison]:
    return _compare(scores, metric, list(combinations(scores, 2)), "wilcoxon")


def mean_ranks(scores: pd.DataFrame, metric: Metric) -> pd.Series:
    """Over the datasets that every algorithm ran; 1 is the best."""
    common = scores.dropna()
    if common.empty:
        raise Untestable("No dataset has runs of every algorithm.")
    return pd.Series(statistics.mean_ranks(metric.oriented(common)), scores.columns)


def friedman(scores: pd.DataFrame, metric: Metric) -> statistics.Friedman:
    return statistics.friedman(metric.oriented(scores.dropna()))


def indistinct_groups(order: Sequence[str], pairs: Iterable[Comparison]) -> list[list[str]]:
    """Groups in which no pair differs significantly, covering every pair that does not.

    Pairwise verdicts need not follow the order of mean ranks, so a group may skip an algorithm.
    """
    alike = {frozenset((pair.first, pair.second)) for pair in pairs if not pair.significant}
    uncovered, groups = set(alike), []
    for seed in combinations(order, 2):
        if frozenset(seed) not in uncovered:
            continue
        members = set(seed)
        start = order.index(seed[0])
        for name in [*order[start:], *reversed(order[:start])]:
            if all(frozenset((name, member)) in alike for member in members):
                members.add(name)
        uncovered -= {frozenset(pair) for pair in combinations(members, 2)}
        groups.append([name for name in order if name in members])
    return groups


def _compare(
    scores: pd.DataFrame, metric: Metric, pairs: Sequence[tuple[str, str]], test: str
) -> list[Comparison]:
    common = scores.dropna()
    if not pairs:
        raise Untestable("A comparison needs at least two algorithms.")
    if len(common) < 2:
        raise Untestable("A test over datasets needs at least two that every algorithm ran.")
    raw = {name: common[name].to_numpy() for name in common}
    oriented = [(metric.oriented(raw[a]), metric.oriented(raw[b])) for a, b in pairs]
    tallies = [statistics.tally(*pair) for pair in oriented]
    signed_ranks = [statistics.wilcoxon(*pair) for pair in oriented]
    p_values = {
        "wilcoxon": [result.p for result in signed_ranks],
        "friedman": [statistics.pair_friedman(record)[1] for record in tallies],
    }[test]
    adjustments = zip(
        p_values,
        statistics.holm(p_values).tolist(),
        statistics.benjamini_hochberg(p_values).tolist(),
        statistics.benjamini_hochberg_thresholds(p_values).tolist(),
        strict=True,
    )
    return [
        Comparison(
            a,
            b,
            record,
            statistics.mean_interval(differences(raw[a], raw[b])),
            statistics.superiority(record),
            signed,
            *adjusted,
        )
        for (a, b), record, signed, adjusted in zip(
            pairs, tallies, signed_ranks, adjustments, strict=True
        )
    ]
