"""The subsets of repeated runs as masks, and whether they hold the features that matter."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from hbfs.arrays import Masks


def subset_masks(subsets: Iterable[Sequence[int]], features: int) -> Masks:
    """A row for each subset of feature indices."""
    return np.array([np.isin(np.arange(features), subset) for subset in subsets], dtype=np.bool_)


def recovery(subset: Collection[str], relevant: Collection[str]) -> tuple[bool, float, int]:
    """Whether the subset is exactly the relevant features, its share of them, and its extras."""
    chosen, wanted = set(subset), set(relevant)
    return chosen == wanted, len(chosen & wanted) / len(wanted), len(chosen - wanted)
