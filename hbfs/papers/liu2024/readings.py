"""The paper names no scaling, nor says whether positions become bits: claims meet all four ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from hbfs.analysis.summary import PAIRING
from hbfs.papers.paper import Paper
from hbfs.papers.verdicts import Finding, Verdict, judge
from hbfs.resources import PACKAGE
from hbfs.study.results import load_results
from hbfs.study.store import Store

SHIPPED = "results/reference/liu2024"  # in a checkout
JUDGED = (Verdict.REPRODUCED, Verdict.INCONCLUSIVE, Verdict.NOT_REPRODUCED)
_SCALINGS = {"none": "unscaled", "minmax": "min-max"}
_WITH_REAL_POSITIONS = {
    "hbcssdbo:positions=real": "hbcssdbo",
    "bdbo:positions=real": "bdbo",
    "bssa:positions=real": "bssa",
    "bgwopso:form=continuous:positions=real": "bgwopso",
    "bgsa:positions=real": "bgsa",
}


class Reading(NamedTuple):
    scaling: str
    positions: str

    def __str__(self) -> str:
        return f"{_SCALINGS.get(self.scaling, self.scaling)}, {self.positions}"


READINGS = [Reading(*each) for each in product(_SCALINGS, ("bits", "real"))]


@dataclass(frozen=True)
class Readings:
    paper: Paper
    # The tabulated reading comes first. In each, the optimizers have their plain names.
    runs: dict[Reading, pd.DataFrame]
    shipped: bool = False  # all but the first are the checkout's reference runs

    @property
    def main(self) -> Reading:
        return next(iter(self.runs))

    @cached_property
    def findings(self) -> list[dict[Reading, Finding]]:
        """Of each claim."""
        columns = [judge(self.paper, runs) for runs in self.runs.values()]
        return [dict(zip(self.runs, row, strict=True)) for row in zip(*columns, strict=True)]


def readings_of(paper: Paper, whole: pd.DataFrame, tabulated: pd.DataFrame) -> Readings:
    """The runs that differ from the tabulated ones in nothing but the reading.

    The other readings cost more than twice the main one. So a study that lacks them takes the
    shipped ones, provided that it has itself computed exactly the shipped main reading.
    """
    runs = _by_reading(whole, tabulated)
    store = Store(PACKAGE.parent / SHIPPED)
    if list(runs) == READINGS[:1] and not paper.departures(tabulated) and store.exists():
        shipped = _by_reading(load_results(store.directory), tabulated)
        if len(shipped) > 1 and _results(paper, shipped[READINGS[0]]) == _results(paper, tabulated):
            return Readings(paper, shipped | runs, shipped=True)
    return Readings(paper, runs)


def featured(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the runs that are there only as another reading; a user's own variant stays."""
    real = runs["algorithm"].isin(list(_WITH_REAL_POSITIONS))
    variants = runs["algorithm"].where(real).groupby(runs["setting"]).transform("nunique")
    twofold = variants == len(_WITH_REAL_POSITIONS)
    unscaled = runs["scaling"] == "none"
    aside = twofold & (real | (~unscaled & unscaled.any()))
    return runs if aside.all() else runs[~aside]


def combined(findings: dict[Reading, Finding]) -> Verdict:
    """One claim's verdict over the readings."""
    verdicts = _judged(findings)
    if not verdicts:
        return next(iter(findings.values())).verdict
    kinds = set(verdicts.values())
    if kinds == {Verdict.REPRODUCED}:
        return Verdict.REPRODUCED if set(READINGS) <= set(verdicts) else Verdict.UNCONFIRMED
    if Verdict.REPRODUCED in kinds:
        return Verdict.DEPENDS
    return Verdict.INCONCLUSIVE if Verdict.INCONCLUSIVE in kinds else Verdict.NOT_REPRODUCED


def deciding(findings: dict[Reading, Finding]) -> Sequence[str]:
    """Which of scaling and positions can, changed alone, decide whether a claim holds."""
    verdicts = _judged(findings)
    changes = [
        [name for name, one, other in zip(Reading._fields, a, b, strict=True) if one != other]
        for a, b in combinations(verdicts, 2)
        if (verdicts[a] == Verdict.REPRODUCED) != (verdicts[b] == Verdict.REPRODUCED)
    ]
    return [name for name in Reading._fields if [name] in changes] or Reading._fields


def _judged(findings: dict[Reading, Finding]) -> dict[Reading, Verdict]:
    return {key: found.verdict for key, found in findings.items() if found.verdict in JUDGED}


def _by_reading(whole: pd.DataFrame, tabulated: pd.DataFrame) -> dict[Reading, pd.DataFrame]:
    setting, protocol, own = tabulated.iloc[0][["setting", "protocol", "scaling"]]
    found = {}
    for scaling in dict.fromkeys([own, *_SCALINGS]):
        label = setting.replace(f"scaling {own}", f"scaling {scaling}")
        runs = whole[(whole["setting"] == label) & (whole["protocol"] == protocol)]
        runs = runs[runs["scaling"] == scaling]
        real = runs["algorithm"].isin(list(_WITH_REAL_POSITIONS))
        if scaling == own or not real.all():
            found[Reading(scaling, "bits")] = runs[~real]
        if real.any():
            plain = runs.loc[real, "algorithm"].map(_WITH_REAL_POSITIONS)
            found[Reading(scaling, "real")] = runs[real].assign(
                algorithm=plain, parameters=[{}] * len(plain)
            )
    return found


def _results(paper: Paper, runs: pd.DataFrame) -> list[list[object]]:
    own = runs[runs["algorithm"].isin(paper.algorithms) & runs["dataset"].isin(paper.datasets)]
    return sorted(own[["algorithm", *PAIRING, "selected", "fitness"]].to_numpy().tolist())
