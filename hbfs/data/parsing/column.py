"""A column's values as numbers, whether it holds numbers, dates or a category."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from hbfs.arrays import Floats, Indices
from hbfs.data.parsing.levels import code_levels


@dataclass(frozen=True, eq=False)
class Column:
    kind: str  # "number", "date" or "category"
    values: Floats  # for a category, places in `levels`; NaN is missing
    levels: pa.Array | None = None
    remark: str = ""  # a choice the user should know of, worded to follow the column's name

    @cached_property
    def present(self) -> Floats:
        gaps = np.isnan(self.values)
        return self.values[~gaps] if gaps.any() else self.values

    @cached_property
    def distinct(self) -> int:
        return count_distinct(self.present)

    @cached_property
    def whole(self) -> bool:
        return self.kind == "number" and is_whole(self.present)

    def take(self, rows: Indices) -> "Column":
        """`rows` must ascend without repeats, so that a full count of them needs no copy."""
        return self if len(rows) == len(self.values) else replace(self, values=self.values[rows])

    def as_category(self, remark: str = "") -> "Column":
        if self.kind == "category":
            return self
        codes, levels = code_levels(pa.array(self.values + 0.0, from_pandas=True))  # -0.0 is 0.0
        return Column("category", codes, levels, remark)


def is_whole(values: Floats) -> bool:
    """A gap counts as whole. The first value settles most columns of measurements."""
    return not (len(values) and float(values[0]) % 1 > 0) and not (values > np.floor(values)).any()


def count_distinct(values: Floats | Indices) -> int:
    """By sorting: `np.unique` hashes integers, which is many times slower where they are many."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))
