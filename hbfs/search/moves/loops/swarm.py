"""What every swarm does in each iteration."""

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.elementary import log
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, fill_random


@drawing
def draw_logistic(tape: Tape, scale: float, centre: float, levels: Floats) -> None:
    """Fills a flat array with centre + scale · ln(u / (1 − u))."""
    fill_random(tape, levels)
    for at in range(len(levels)):  # apart from the draws, so that it runs on vectors
        levels[at] = centre + scale * log(levels[at] / (1 - levels[at]))


@compiled_entry
def clip(positions: Floats) -> None:
    cells = positions.flat  # one long loop, since rows may be shorter than a vector
    for at in range(positions.size):
        cells[at] = 0.0 if cells[at] < 0 else 1.0 if cells[at] > 1 else cells[at]


@compiled_entry
def binarise(positions: Floats, cuts: Floats, to_bits: bool, masks: Masks) -> None:
    """Fills `masks`. With `to_bits`, they also replace the positions."""
    cells, levels, bits = positions.flat, cuts.flat, masks.flat
    for at in range(positions.size):
        bits[at] = bit = cells[at] >= levels[at]
        if to_bits:
            cells[at] = bit


@compiled_entry
def accept(
    positions: Floats, fitness: Floats, rows: Indices, offers: Floats, offered: Floats, ties: bool
) -> None:
    """Each offer replaces the position in its row if it is better, or with `ties` no worse."""
    for turn in range(len(offers)):
        i = rows[turn]
        if offered[turn] < fitness[i] or (ties and offered[turn] == fitness[i]):
            fitness[i] = offered[turn]
            for d in range(positions.shape[1]):
                positions[i, d] = offers[turn, d]
