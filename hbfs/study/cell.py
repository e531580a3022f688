"""A cell of a study's grid as the store describes it: plain data, whose reading runs no code."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from hbfs import __version__
from hbfs.errors import HbfsError
from hbfs.resources import source_digest
from hbfs.search.algorithm import Algorithm
from hbfs.study.journal import Record
from hbfs.study.settings import Settings


@dataclass(frozen=True)
class DatasetInfo:
    name: str
    digest: str
    rows: int
    classes: int  # 0 for a regression
    feature_names: list[str]
    source: str | None  # a bundled name, an address or an absolute path; None if from Python
    options: dict[str, Any]  # how the file is read


@dataclass(frozen=True)
class Cell:
    """Runs 0 to `runs` − 1 of one algorithm on one dataset, protocol and setting."""

    key: str  # what its runs are stored under
    algorithm: Algorithm
    dataset: DatasetInfo
    protocol: str
    settings: Settings
    source: str
    runs: int
    iterations: int
    budget: int
    test_fraction: float
    proves_optimum: bool

    @property
    def place(self) -> tuple[str, str, str, str]:
        """A study holds one cell in each place."""
        return self.algorithm.label, self.dataset.name, self.protocol, self.settings.label

    @property
    def objective(self) -> str:
        """With a run's number, this decides the fitness of every subset."""
        settings = asdict(self.settings.varied(self.algorithm.overrides))
        for effort in ("agents", "iterations", "max_evaluations"):
            del settings[effort]
        return checksum(self.dataset.digest, self.protocol, settings, self.source)

    def describe(self, run: int) -> str:
        return f"{self.algorithm.label} on {self.dataset.name}, {self.protocol}, run {run}"

    def selected_names(self, record: Record) -> list[str]:
        names = self.dataset.feature_names
        if max(record.selected) >= len(names):
            raise HbfsError(
                f"The store is damaged: {self.describe(record.run)} selects a feature that "
                "the dataset does not have."
            )
        return [names[index] for index in record.selected]


def identity(algorithm: Algorithm) -> list[Any]:
    return [algorithm.name, algorithm.parameters, algorithm.overrides, algorithm.digest]


def deciding_source() -> str:
    """A checksum of the code that decides a run's result."""
    return source_digest("search/**/*.py", "scoring/**/*.py")


def release() -> str:
    """What a worker must share with its coordinator; two checkouts of a version may differ."""
    return f"hbfs {__version__} (source {deciding_source()})"


def cell_key(algorithm: Algorithm, dataset: DatasetInfo, protocol: str, settings: Settings) -> str:
    """Labels, file names and the number of runs decide no result, so they are left out."""
    return checksum(
        identity(algorithm), dataset.digest, protocol, asdict(settings), deciding_source()
    )


def checksum(*values: Any) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
