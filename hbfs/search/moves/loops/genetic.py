"""One-point crossover and mutation."""

from hbfs.arrays import Floats
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, random


@drawing
def cross(tape: Tape, x: Floats, cuts: Floats, chance: float) -> None:
    """By chance, a row of the first half swaps with one of the second all that follows its cut."""
    pairs = len(cuts)
    for i in range(pairs):
        if random(tape) < chance:
            for d in range(int(cuts[i]) + 1, x.shape[1]):
                x[i, d], x[pairs + i, d] = x[pairs + i, d], x[i, d]


@drawing
def invert(tape: Tape, x: Floats, chance: float, whole: bool) -> None:
    """By chance, 1 − x replaces each coordinate, or with `whole` each row."""
    for i in range(len(x)):
        if not whole:
            for d in range(x.shape[1]):
                if random(tape) < chance:
                    x[i, d] = 1 - x[i, d]
        elif random(tape) < chance:
            for d in range(x.shape[1]):
                x[i, d] = 1 - x[i, d]
