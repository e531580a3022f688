"""A cell of a study's grid as the store describes it: plain data, whose reading runs no code."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import product
from typing import Any

from hbfs.errors import HbfsError
from hbfs.search.algorithm import Algorithm
from hbfs.spec.settings import SETTINGS, Settings
from hbfs.study.record import RunId


@dataclass(frozen=True)
class DatasetInfo:
    name: str
    digest: str
    rows: int
    classes: int  # 0 for a regression
    feature_names: list[str]
    source: str | None  # a bundled name, an address or an absolute path; None if from Python
    options: dict[str, Any]  # how the file is read
    majority: float | None = None  # the largest class's share of the rows
    positive: int = 0  # the code of the positive class, where there are two
    notes: list[str] = field(default_factory=list)  # what qualifies any score on it


@dataclass(frozen=True)
class Cell:
    """Each fold of runs 0 to `runs` − 1 of one algorithm on one dataset, protocol and setting."""

    key: str  # what its runs are stored under
    algorithm: Algorithm
    dataset: DatasetInfo
    protocol: str
    settings: Settings
    revisions: dict[str, str]  # of the scorer, the splitter and the driver
    runs: int
    folds: int
    iterations: int
    budget: int
    test_fraction: float
    proves_optimum: bool
    judges: list[Any]  # further estimators that score each chosen subset
    selector: bool = False  # it chooses by a rule of its own, not by the fitness
    objectives: int = 1
    judge_revisions: dict[str, str] = field(default_factory=dict)  # by their names

    def keyed(self) -> "Cell":
        """Labels, file names, judges and the number of runs decide no search, so are left out."""
        parts = self.algorithm.identity, self.dataset.digest, self.protocol, self.settings.changes
        return replace(self, key=checksum(*parts, self.revisions))

    @property
    def run_ids(self) -> Iterator[RunId]:
        return product([self.key], range(self.runs), range(self.folds))

    @property
    def place(self) -> tuple[str, str, str, str]:
        """A study holds one cell in each place."""
        return self.algorithm.label, self.dataset.name, self.protocol, self.settings.label

    @property
    def table(self) -> str:
        """Shared by the cells that stand in one row of a report's tables."""
        return checksum(self.dataset.digest, self.protocol, self.settings.label)

    @property
    def effective(self) -> Settings:
        """With the k and α of the algorithm's variant."""
        overrides = self.algorithm.overrides
        return replace(self.settings, **overrides) if overrides else self.settings

    @property
    def objective(self) -> str:
        """With a run's split, this decides the fitness of every subset."""
        changes = self.effective.changes
        settings = {name: changes[name] for name in changes if not SETTINGS[name].effort}
        return checksum(self.dataset.digest, self.protocol, settings, self.scored_by)

    @property
    def scored_by(self) -> str:
        """Runs that differ in this are never compared."""
        return f"scorer {self.revisions['scorer']}, splitter {self.revisions['splitter']}"

    def judge_key(self, judge: Any) -> str:
        """What a record holds its scores under, so that a revised judge scores again."""
        revision = self.judge_revisions.get(str(judge))
        return f"{judge}; {revision}" if revision else str(judge)

    def with_judges_of(self, other: "Cell") -> "Cell":
        judges = list(dict.fromkeys([*other.judges, *self.judges]))
        revisions = other.judge_revisions | self.judge_revisions
        return replace(self, judges=judges, judge_revisions=revisions)

    def describe(self, run: int, fold: int = 0) -> str:
        which = f"run {run}, fold {fold}" if self.folds > 1 else f"run {run}"
        return f"{self.algorithm.label} on {self.dataset.name}, {self.protocol}, {which}"

    def names_of(self, selected: list[int]) -> list[str]:
        names = self.dataset.feature_names
        if max(selected) >= len(names):
            raise HbfsError(
                f"The store is damaged: a run of {self.algorithm.label} on {self.dataset.name} "
                "selects a feature that the dataset does not have."
            )
        return [names[index] for index in selected]


def checksum(*values: Any) -> str:
    return sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]
