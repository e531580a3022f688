"""The kernel's neighbours themselves, for those who want more than its vote."""

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.packing import pack


def nearest_rows(train: Floats, test: Floats, masks: Masks, k: int) -> Indices:
    """By mask of the columns, test row and rank. Of equally near rows, the earlier comes first."""
    packed = pack(np.ascontiguousarray(train), np.ascontiguousarray(test), manhattan=False)
    found = np.empty(len(masks) * len(test) * k, np.uint32)
    fold = *packed, np.arange(train.shape[1]), np.zeros(len(train)), k, False, None
    kernel.predict(*fold, masks, np.empty((1, 1)), found, 0, len(test))
    return found.reshape(len(masks), len(test), k).astype(np.intp)
