"""The moves of the dung beetles that do not roll (P1 Eqs. 3–7)."""

from hbfs.arrays import Floats
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, fill_random, random, standard_normal


@drawing
def breed_forage_steal(
    tape: Tape,
    memory: Floats,
    brood: int,
    foragers: int,
    local: Floats,
    best: Floats,
    reach: float,
    theft: float,
    per_coordinate: bool,
    moved: Floats,
) -> None:
    """Fills `moved` from `memory`, the beetles' best positions: brood, foragers, then thieves."""
    beetles, features = memory.shape
    first_thief = brood + foragers
    for i in range(first_thief):  # b₁ of Eq. 4 and C₂ of Eq. 6 wait where their results will go
        fill_random(tape, moved[i])
    for i in range(brood):
        for d in range(features):
            p, b1, b2 = memory[i, d], moved[i, d], random(tape)
            low, high = (1 - reach) * local[d], min((1 + reach) * local[d], 1.0)  # Eq. 3
            moved[i, d] = min(max(local[d] + b1 * (p - low) + b2 * (p - high), low), high)  # Eq. 4
    for i in range(first_thief, beetles):
        for d in range(features):
            moved[i, d] = standard_normal(tape)
        for d in range(features):
            p, g = memory[i, d], moved[i, d]
            moved[i, d] = best[d] + theft * g * (abs(p - local[d]) + abs(p - best[d]))  # Eq. 7
    for i in range(brood, first_thief):
        c1, shared = standard_normal(tape), moved[i, 0]
        for d in range(features):
            p, c2 = memory[i, d], moved[i, d] if per_coordinate else shared
            low, high = (1 - reach) * best[d], min((1 + reach) * best[d], 1.0)  # Eq. 5
            moved[i, d] = p + c1 * (p - low) + c2 * (p - high)  # Eq. 6
