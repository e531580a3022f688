"""The Bernoulli map's orbit (P1 Eq. 12)."""

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry


@compiled_entry
def follow_orbit(terms: Floats, control: float) -> int:
    """Fills `terms` from its first, and says how many it filled before falling on 0 or 1."""
    term, knee = terms[0], 1 - control
    for at in range(len(terms)):
        if not 0 < term < 1:
            return at
        terms[at] = term
        term = term / knee if term <= knee else (term - 1 + control) / control
    return len(terms)
