"""Splits of the sizes that a study's runs will meet, for checks and estimates."""

from statistics import fmean
from typing import NamedTuple

from hbfs.data.dataset import Dataset
from hbfs.run.splits import Split, outer_folds, protocol_split
from hbfs.run.streams import stream
from hbfs.spec.protocol import Protocol

_FOLDS_TRIED = 20  # outer folds whose inner splits are drawn, so that a refusal comes before work


class Typical(NamedTuple):
    split: Split  # of the first outer fold
    folds: int  # outer ones
    test_fraction: float
    tests_one_row: bool  # in some outer fold


class TypicalSplits:
    """Draws each once."""

    def __init__(self) -> None:
        self._drawn: dict[tuple[str, str], Typical] = {}

    def of(self, dataset: Dataset, protocol: str) -> Typical:
        if (key := (dataset.digest, protocol)) not in self._drawn:
            self._drawn[key] = _draw(dataset, Protocol.named(protocol))
        return self._drawn[key]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Another process gets none of them, since they can outweigh the data."""
        return TypicalSplits, ()


def _draw(dataset: Dataset, protocol: Protocol) -> Typical:
    folds = len(outer_folds(dataset, protocol, stream("plan"))) or 1
    tried = range(min(folds, _FOLDS_TRIED))
    splits = [protocol_split(dataset, protocol, stream("plan"), fold) for fold in tried]
    sizes = [(len(train), 0 if test is None else len(test)) for train, test, _ in splits]
    fraction = fmean(test / (test + train) for train, test in sizes)
    return Typical(splits[0], folds, fraction, any(test == 1 for _, test in sizes))
