"""The Bernoulli map (P1 Eq. 12)."""

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import loops

CONTROL = 0.479


def bernoulli_sequence(length: int, rng: np.random.Generator, control: float = CONTROL) -> Floats:
    """One orbit from a uniform seed, reseeded if it falls on a fixed point, 0 or 1."""
    terms, done = np.empty(length), 0
    while done < length:
        terms[done] = rng.random()
        done += loops.chaos.follow_orbit(terms[done:], float(control))
    return terms
