"""The kernel's neighbours themselves, for those who want more than its vote."""

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn.search import Search


def nearest_rows(train: Floats, test: Floats, masks: Masks, k: int) -> Indices:
    """By mask of the columns, test row and rank. Of equally near rows, the earlier comes first."""
    tables = np.ascontiguousarray(train), np.ascontiguousarray(test)
    search = Search(*tables, np.arange(train.shape[1]), np.zeros(len(train)), k, False, False)
    found = search.neighbours(masks)
    return found.reshape(len(masks), len(test), k).astype(np.intp)
