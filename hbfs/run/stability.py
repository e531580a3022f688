"""How alike the subsets of several runs are."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Masks


class Stability(NamedTuple):
    nogueira: float  # 1 when every run picks the same subset, about 0 when they pick at random
    standard_error: float


def stability(masks: Masks) -> Stability | None:
    """Nogueira, Sechidis and Brown's index (JMLR 18, 2018) with its asymptotic standard error.

    It does not exist for a single run, nor when every run keeps every feature.
    """
    runs, features = masks.shape
    if runs < 2 or masks.all():
        return None
    picked, kept, share = masks.mean(axis=0), masks.mean(axis=1), masks.mean()
    chance = share * (1 - share)
    index = 1 - masks.var(axis=0, ddof=1).mean() / chance
    influence = (
        masks @ picked / features - kept * share + index / 2 * (2 * kept * share - kept - share + 1)
    ) / chance
    return Stability(float(index), float(2 * influence.std() / np.sqrt(runs)))


def stability_index(masks: Masks) -> float | None:
    """The index alone, and 1 where every run keeps every feature, since they agree."""
    found = stability(masks)
    return found.nogueira if found else 1.0 if len(masks) > 1 else None
