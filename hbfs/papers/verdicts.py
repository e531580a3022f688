"""Whether a study's runs bear out a paper's claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from hbfs.analysis import comparison
from hbfs.analysis.metrics import METRICS, Metric
from hbfs.analysis.statistics import LEVEL, Estimate, Tally, Untestable
from hbfs.analysis.summary import paired
from hbfs.analysis.ties import TOLERANCE
from hbfs.arrays import Floats
from hbfs.data.catalogue import entry
from hbfs.papers.paper import Claim, Paper

RESAMPLES = 2000


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DEPENDS = "depends on the reading"
    UNCONFIRMED = "holds, but readings are missing"
    INCONCLUSIVE = "inconclusive"
    NOT_REPRODUCED = "not reproduced"
    NO_TARGET = "not a target"
    MISSING_RUNS = "none: runs missing"
    OTHER_SETTINGS = "none: other settings"


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: Verdict
    ours: Estimate | None = None  # None where a dataset or algorithm has no runs at all
    tally: Tally | None = None


def judge(paper: Paper, runs: pd.DataFrame) -> list[Finding]:
    """A finding for each claim, from runs of one setting and protocol.

    Only the paper's own algorithms and datasets count, on the splits that all of them met.
    """
    own = paired(on_benchmarks(runs[runs["algorithm"].isin(paper.algorithms)], paper.datasets))
    counts = own.groupby("dataset")["run"].nunique().reindex(paper.datasets, fill_value=0)
    departing = {name for name, its in own.groupby("algorithm") if paper.departures(its)}
    resampled = {
        (metric, summary): _resample(own, paper, METRICS[metric], summary)
        for metric, summary in {(claim.metric, claim.summary) for claim in paper.claims}
    }
    findings = []
    for claim in paper.claims:
        rows = [paper.datasets.index(name) for name in claim.datasets]
        columns = [paper.algorithms.index(name) for name in claim.algorithms]
        values = resampled[claim.metric, claim.summary][:, rows][:, :, columns]
        fewest = counts.iloc[rows].min()
        if np.isnan(values[0]).any():
            found = Finding(claim, Verdict.MISSING_RUNS)
        elif claim.measure in MEASURES:
            found = _measured(claim, values if fewest > 1 else values[:1])
        else:
            found = _tested(claim, pd.DataFrame(values[0], columns=claim.algorithms))
        withheld = (  # a verdict, where the study cannot give one
            (claim.no_target and Verdict.NO_TARGET)
            or (bool(departing & set(claim.algorithms)) and Verdict.OTHER_SETTINGS)
            or (fewest < paper.runs and Verdict.MISSING_RUNS)
        )
        findings.append(Finding(claim, withheld or found.verdict, found.ours, found.tally))
    return findings


def on_benchmarks(runs: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The runs on these bundled datasets, and not on a user's file that only shares a name."""
    shapes = {(name, entry(name).rows, entry(name).features) for name in names}
    found = zip(*(runs[key].tolist() for key in ("dataset", "n_rows", "n_features")), strict=True)
    return runs.loc[[shape in shapes for shape in found]]


def _resample(runs: pd.DataFrame, paper: Paper, metric: Metric, summary: str) -> Floats:
    """Resample × dataset × algorithm, NaN where there are no runs; the first is the study itself.

    Whole splits are drawn, each with the runs of every algorithm on it, so pairs stay paired.
    """
    best, worst = (np.max, np.min) if metric.higher_is_better else (np.min, np.max)
    summaries: dict[str, Callable[..., Floats]] = {"mean": np.mean, "best": best, "worst": worst}
    values = np.full((1 + RESAMPLES, len(paper.datasets), len(paper.algorithms)), np.nan)
    keys = [runs[key] for key in ("dataset", "run", "fold", "algorithm")]
    table = metric.of(runs).groupby(keys).first().unstack().reindex(columns=paper.algorithms)
    datasets = table.index.get_level_values(0)
    for row, dataset in enumerate(paper.datasets):
        scores = table.to_numpy()[datasets == dataset]
        count = len(scores)
        if count < (2 if summary == "sd" else 1):
            continue
        draws = np.random.default_rng(row).integers(count, size=(1 + RESAMPLES, count))
        draws[0] = np.arange(count)
        drawn = scores[draws]
        values[:, row] = drawn.std(1, ddof=1) if summary == "sd" else summaries[summary](drawn, 1)
    return values


def _margins(values: Floats, metric: Metric) -> Floats:
    """By how much the subject is better than each rival."""
    return metric.oriented(values[..., :1] - values[..., 1:])


def _datasets_behind(values: Floats, metric: Metric) -> Floats:
    return (_margins(values, metric).min(axis=2) < -TOLERANCE).sum(axis=1)


# Each takes resample × dataset × algorithm, the subject first, and gives a figure per resample.
MEASURES: dict[str, Callable[[Floats, Metric], Floats]] = {
    "mean": lambda values, _: values.mean(axis=(1, 2)),
    "lead": lambda values, metric: _margins(values, metric).mean(axis=(1, 2)),
    "saving": lambda values, _: 1 - values[..., 0].mean(axis=1) / values[..., 1].mean(axis=1),
    "place": lambda values, metric: 1 + (_margins(values.mean(1), metric) < -TOLERANCE).sum(1),
    "wins_on": lambda values, metric: (_margins(values, metric).min(axis=2) > TOLERANCE).sum(1),
    "best_on": lambda values, metric: values.shape[1] - _datasets_behind(values, metric),
    "behind_on": _datasets_behind,
}


def _measured(claim: Claim, values: Floats) -> Finding:
    figures = MEASURES[claim.measure](values, METRICS[claim.metric])
    value = float(figures[0])
    low, high = np.quantile(figures, [LEVEL / 2, 1 - LEVEL / 2], method="nearest").tolist()
    # Resampling shifts counts and extremes, so their percentiles can both lie to one side.
    low, high = min(low, value), max(high, value)
    if claim.met_between(value, value):
        verdict = Verdict.REPRODUCED
    elif claim.met_between(low, high):
        verdict = Verdict.INCONCLUSIVE
    else:
        verdict = Verdict.NOT_REPRODUCED
    ours = Estimate(value, low, high) if len(figures) > 1 else Estimate(value, None, None)
    return Finding(claim, verdict, ours)


def _tested(claim: Claim, scores: pd.DataFrame) -> Finding:
    metric, tally = METRICS[claim.metric], None
    if claim.measure == "friedman":
        try:
            p = comparison.friedman(scores, metric).p
        except Untestable:  # all tie everywhere, which is no evidence of a difference
            p = 1.0
        holds = p < LEVEL
    else:
        pairs = comparison.against_control(scores, metric, claim.subject, test="friedman")
        pair = next(pair for pair in pairs if pair.second == claim.against)
        p, tally = pair.p, pair.tally
        holds = pair.benjamini_hochberg < LEVEL and tally.wins > tally.losses
    verdict = Verdict.REPRODUCED if holds else Verdict.NOT_REPRODUCED
    return Finding(claim, verdict, Estimate(p, None, None), tally)
