"""What a way of ordering the features is given, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.portfolio.table import Memoised, Table, descending_order


@dataclass
class TableFold(Memoised):
    """One fold of a table. Orderings are learnt from its training rows alone."""

    table: Table
    train: Indices
    test: Indices
    kept: Indices
    fewest: int  # features in the smallest candidate
    most: int

    @cached_property
    def mean(self) -> Floats:
        return self.table.mean(self.train)

    def ranking(self, curved: bool = False) -> Indices:
        """All features by their own association with the target, after the kept ones."""
        return self.once(TableFold._ranking, curved)

    def _ranking(self, curved: bool) -> Indices:
        return merge(self.kept, descending_order(self.table.association(self.train, curved)))


class Path(NamedTuple):
    order: Indices  # the leading features, the kept ones first
    # For each of some sizes, the test rows' predictions from that prefix: by variant of the model,
    # size, target and row.
    predict: Callable[[Indices], Floats]


def merge(*orders: Indices) -> Indices:
    """One order after another, each feature at its first mention."""
    joined = np.concatenate(orders)
    return joined[np.sort(np.unique(joined, return_index=True)[1])]
