"""The subsets of repeated runs as masks, and whether they hold the features that matter."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from hbfs.arrays import Masks


def subset_masks(subsets: Iterable[Sequence[int]], features: int) -> Masks:
    """A row for each subset of feature indices."""
    chosen = list(subsets)
    masks = np.zeros((len(chosen), features), dtype=np.bool_)
    for mask, subset in zip(masks, chosen, strict=True):
        mask[list(subset)] = True
    return masks


def recovery(subset: Collection[str], relevant: Collection[str]) -> tuple[bool, float, int]:
    """Whether the subset is exactly the relevant features, its share of them, and its extras."""
    chosen, wanted = set(subset), set(relevant)
    return chosen == wanted, len(chosen & wanted) / len(wanted), len(chosen - wanted)
