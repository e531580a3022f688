"""Scores of features that need no model. Higher is better."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.names import match_name
from hbfs.search.filters.anova import f_statistic
from hbfs.search.filters.information import MOST_ROWS, mutual_information, sample_rows
from hbfs.search.filters.relieff import relieff
from hbfs.spec.settings import FILTERS

_LEADING = 200


def filter_scores(name: str, dataset: Dataset, rows: Indices, leading: int = _LEADING) -> Floats:
    """Judged on `rows` alone. mRMR puts only the `leading` features in their exact order."""
    sample = sample_rows(rows, MOST_ROWS)
    match match_name(name, FILTERS, "filter"):
        case "information":
            return mutual_information(dataset, sample)
        case "anova":
            return f_statistic(dataset, sample)
        case "relieff":
            return relieff(dataset, sample)
        case "mrmr":
            from hbfs.search.filters.mrmr import mrmr_order  # loads Numba

            order = mrmr_order(dataset, sample, leading)
        case _:
            from hbfs.search.filters.interactions import rank_interactions  # loads Numba

            order = rank_interactions(dataset, rows)
    return 1 - np.argsort(order) / len(order)  # these two give only an order
