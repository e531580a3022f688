"""The salps' moves (P1 Eqs. 8, 10, 13 and 14)."""

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, random, standard_normal


@drawing
def fly(tape: Tape, x: Floats, scales: Floats, deviation: float, exponent: float) -> None:
    """Fills `x` with Lévy flights (Eq. 14), each times its coordinate's scale."""
    for i in range(len(x)):
        for d in range(len(scales)):
            x[i, d] = deviation * standard_normal(tape)
    for i in range(len(x)):
        for d in range(len(scales)):
            v = abs(standard_normal(tape))
            x[i, d] = x[i, d] / v ** (1 / exponent) * scales[d] if scales[d] else 0.0


@drawing
def step(tape: Tape, x: Floats, stride: float, both_ways: bool) -> None:
    """Adds ±c₁·c₂ of Eqs. 8 and 13. A fair sign times a uniform is one uniform on (−1, 1)."""
    for i in range(len(x)):
        for d in range(x.shape[1]):
            u = random(tape)
            x[i, d] += (u - 0.5) * (2 * stride) if both_ways else u * -stride


@compiled_entry
def follow_chain(positions: Floats, leaders: int, cuts: Floats, to_bits: bool) -> None:
    """In place. With `to_bits`, each salp follows the bits that `cuts` give the one ahead."""
    for i in range(leaders, len(positions)):
        for d in range(positions.shape[1]):
            ahead = positions[i - 1, d]
            if to_bits:
                ahead = 1.0 if ahead >= cuts[i - 1, d] else 0.0
            positions[i, d] = (positions[i, d] + ahead) / 2
