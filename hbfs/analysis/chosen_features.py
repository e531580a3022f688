"""Which features runs chose: how alike their subsets are, and whether they are the right ones."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from hbfs.arrays import Masks
from hbfs.run.stability import Stability, stability


def subset_masks(subsets: Iterable[Sequence[int]], features: int) -> Masks:
    """A row for each subset of feature indices."""
    chosen = list(subsets)
    masks = np.zeros((len(chosen), features), dtype=np.bool_)
    for mask, subset in zip(masks, chosen, strict=True):
        mask[list(subset)] = True
    return masks


def stability_of(runs: pd.DataFrame) -> Stability | None:
    """Of one algorithm's runs on one dataset."""
    return stability(subset_masks(runs["selected"], int(runs["n_features"].iloc[0])))


def recovery(subset: Collection[str], relevant: Collection[str]) -> tuple[bool, float, int]:
    """Whether the subset is exactly the relevant features, its share of them, and its extras."""
    chosen, wanted = set(subset), set(relevant)
    return chosen == wanted, len(chosen & wanted) / len(wanted), len(chosen - wanted)
