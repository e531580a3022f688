"""Random streams, which no order of work or number of processes can change."""

from hashlib import sha256

import numpy as np


def stream(*labels: int | str) -> np.random.Generator:
    """A generator that depends on its labels alone."""
    digest = sha256("\0".join(map(str, labels)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
