"""A paper's experiment and what its prose claims, read from configs/claims/."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from hbfs.analysis.metrics import METRICS, Metric
from hbfs.analysis.ties import TOLERANCE
from hbfs.resources import bundled


@dataclass(frozen=True)
class Claim:
    where: str  # the table or figure that the prose speaks of
    says: str
    measure: str  # a key of verdicts.MEASURES, "friedman" or "sign_test"
    metric: str
    # These three default to the paper's proposed method, its rivals and its datasets.
    subject: str
    rivals: Sequence[str]
    datasets: Sequence[str]
    summary: str = "mean"  # of a dataset's runs; or best, worst, sd
    # The published figure is one of these three: a level with its tolerance, or a bound.
    about: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    within: float = 0.0
    against: str = ""  # the rival of a sign test, whose p is adjusted over all the rivals
    no_target: str = ""  # a key of the paper's reasons why no run could confirm the figure

    @property
    def published(self) -> float:
        return next(x for x in (self.about, self.at_least, self.at_most) if x is not None)

    @property
    def bounds(self) -> tuple[float, float]:
        """Of the values that meet it."""
        low = -math.inf if self.at_most is not None else self.published - self.within
        high = math.inf if self.at_least is not None else self.published + self.within
        return low, high

    @property
    def unit(self) -> Metric:
        """How its figures are printed."""
        metric = METRICS[self.metric]
        if self.measure in ("mean", "lead"):
            return metric
        if self.measure == "saving":
            return replace(metric, decimals=1, unit="%")
        return replace(metric, decimals=0, unit="")

    def met_between(self, low: float, high: float) -> bool:
        """As printed: the paper's figures are rounded, and a verdict must agree with its row."""
        least, most = (self.unit.shown(bound) for bound in self.bounds)
        low, high = (float(self.unit.format(end)) for end in (low, high))
        return low <= most + TOLERANCE and high >= least - TOLERANCE

    @property
    def algorithms(self) -> list[str]:
        return [self.subject] if self.measure == "mean" else [self.subject, *self.rivals]


@dataclass(frozen=True)
class Paper:
    proposed: str
    rivals: Sequence[str]
    datasets: Sequence[str]
    runs: int
    settings: dict[str, Any]  # columns of the runs, with the values that the paper states
    reasons: dict[str, str]
    claims: Sequence[Claim]
    stand_ins: bool = False  # the datasets are not the paper's own

    @property
    def algorithms(self) -> list[str]:
        return [self.proposed, *self.rivals]

    def departures(self, runs: pd.DataFrame) -> list[str]:
        """Where the runs of the paper's own algorithms were not made as it states."""
        own = runs[runs["algorithm"].isin(self.algorithms)]
        changed = [
            f"{name} {value} instead of {stated}"
            for name, stated in self.settings.items()
            for value in own[name].unique()
            if value != stated
        ]
        if own["max_features"].notna().any():
            changed.append("a cap on the size of a subset")
        return changed + [
            f"{run.algorithm} with {name} = {value}"
            for run in own.drop_duplicates("algorithm").itertuples()
            for name, value in run.parameters.items()
        ]


def load_paper(name: str) -> Paper:
    path = bundled("configs") / "claims" / f"{name}.toml"
    paper = tomllib.loads(path.read_text(encoding="utf-8"))
    usual = {"subject": paper["proposed"], "rivals": paper["rivals"], "datasets": paper["datasets"]}
    claims = [Claim(**usual | claim) for claim in paper.pop("claims")]
    return Paper(claims=claims, **paper)
