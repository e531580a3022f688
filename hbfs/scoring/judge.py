"""Predictions that are made once and scored on many choices of rows."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.measures import MEASURES

# judge(rows, answers) scores the targets of `rows` against the predictions made for `answers`.
# Both number the folds' n test rows, concatenated; n + i is a flawless prediction for row i.
Judge: TypeAlias = Callable[[Indices, Indices], float]


def measure_judge(measure: str, truth: Floats, predictions: Floats) -> Judge:
    table = np.concatenate([predictions, truth])
    return lambda rows, answers: float(MEASURES[measure](truth[rows], table[None, answers])[0])
