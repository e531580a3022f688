"""The grey wolves' moves (P2 Eqs. 7–11). Steps go by leader, wolf and coordinate."""

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, fill_random, random


@drawing
def draw_distances(tape: Tape, leaders: Floats, x: Floats, distances: Floats) -> None:
    """Fills `distances` with C·leader − x, where C = 2u (Eqs. 8 and 9)."""
    for rank in range(len(distances)):
        for i in range(len(x)):
            u = distances[rank, i]
            fill_random(tape, u)
            for d in range(len(u)):
                u[d] = u[d] * (2 * leaders[rank, 0, d]) - x[i, d]


@drawing
def scale_steps(tape: Tape, distances: Floats, a: float) -> None:
    """Turns each of a flat array into −A·|distance|, with A = a(2u − 1) (Eq. 7)."""
    for at in range(len(distances)):
        distances[at] = (random(tape) - 0.5) * (-2 * a) * abs(distances[at])


@compiled_entry
def close_in(leaders: Floats, steps: Floats, moved: Floats) -> None:
    """Fills `moved` with the mean of three targets, each a leader and a step (Eqs. 10 and 11)."""
    for i in range(len(moved)):
        for d in range(moved.shape[1]):
            total = 0.0
            for rank in range(3):
                total += steps[rank, i, d] + leaders[rank, 0, d]
            moved[i, d] = total / 3


@compiled_entry
def accelerate(
    targets: Floats, x: Floats, u: Floats, pull: float, inertia: float, velocities: Floats
) -> None:
    """BGWOPSO's v ← w·(v + C·Σ u·(target − x)), in place. Binary targets are Booleans."""
    for i in range(len(x)):
        for d in range(x.shape[1]):
            total = 0.0
            for rank in range(3):
                total += (targets[rank, i, d] - x[i, d]) * u[rank, i, d]
            velocities[i, d] = (velocities[i, d] + pull * total) * inertia
