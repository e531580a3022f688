"""The base of the built-in swarms: checked parameters, and positions that become masks."""

from collections.abc import Generator
from dataclasses import field, fields
from typing import Any, Literal, TypeAlias, get_args, get_origin

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.errors import HbfsError
from hbfs.search.moves import loops
from hbfs.search.moves.bounds import Bounds, redraw
from hbfs.search.optimizer import Optimizer, Problem
from hbfs.search.transfer import Transfer, draw_cuts

# For `positions, fitness = yield from ...`
Visit: TypeAlias = Generator[Masks, Floats, tuple[Floats, Floats]]


def between(low: float, high: float, *, default: float) -> Any:
    """A numeric parameter that is refused outside [low, high]."""
    return field(default=default, metadata={"range": (low, high)})


def probability(*, default: float) -> Any:
    return between(0, 1, default=default)


def weight(*, default: float) -> Any:
    """A coefficient; the limit is far above any in use, and keeps the arithmetic finite."""
    return between(0, 1000, default=default)


def fair_bits(problem: Problem, rng: np.random.Generator) -> Visit:
    """Evaluate a first population of coin tosses; like `BitSwarm.scatter`, never an empty one."""
    masks = np.zeros(problem.shape, dtype=np.bool_)
    while not masks[0].any():
        masks = rng.random(problem.shape) < 0.5
    fitness = yield masks
    return masks.astype(np.float64), fitness


class Swarm(Optimizer):
    """A built-in population method. It refuses a parameter outside its choices or its range."""

    def __post_init__(self) -> None:
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            if get_origin(parameter.type) is Literal:
                choices = get_args(parameter.type)
                valid, wanted = value in choices, f"one of {', '.join(choices)}"
            elif "range" in parameter.metadata:
                low, high = parameter.metadata["range"]
                valid = isinstance(value, int | float | np.number) and low <= value <= high
                wanted = f"from {low} to {high}"
            else:
                continue
            if not valid:
                raise HbfsError(f"{self.title}'s {parameter.name} must be {wanted}, not {value!r}.")


class BitSwarm(Swarm):
    """P1's convention: Eq. 11 draws each mask, and the mask replaces the position."""

    transfer: Transfer = "s2"
    positions: Literal["bits", "real"] = "bits"
    bounds: Bounds = "clip"

    def scatter(self, problem: Problem, rng: np.random.Generator) -> Visit:
        """Evaluate a first population, drawn again until its first agent selects something.

        Otherwise a small swarm on a narrow table could end without any subset to return.
        """
        start = np.empty(problem.shape)  # compiled moves overwrite it, and trust its type and shape
        while True:
            start[:] = self.first_positions(problem, rng)
            cuts = draw_cuts(self.transfer, start, rng)
            if (start[0] >= cuts[0]).any():
                return self.visit(start, cuts)

    def first_positions(self, problem: Problem, rng: np.random.Generator) -> Floats:
        return rng.random(problem.shape)

    def confine(self, moved: Floats, rng: np.random.Generator) -> Floats:
        """Bring positions back into [0, 1], in place."""
        if self.bounds == "redraw":
            return redraw(moved, rng)
        loops.swarm.clip(moved)
        return moved

    def arrive(self, moved: Floats, start: Floats, rng: np.random.Generator) -> Visit:
        """Confine and evaluate agents that have moved from `start`."""
        return self.visit(self.confine(moved, rng), draw_cuts(self.transfer, start, rng))

    def visit(self, moved: Floats, cuts: Floats) -> Visit:
        return moved, (yield self.binarise(moved, cuts))

    def binarise(self, moved: Floats, cuts: Floats) -> Masks:
        """The agents' masks. Where positions are bits, those replace `moved`, in place."""
        masks = np.empty(moved.shape, np.bool_)
        loops.swarm.binarise(moved, cuts, self.positions == "bits", masks)
        return masks


class RealSwarm(BitSwarm):
    """P2's convention: positions stay real, and Eq. 14 reads them at 0.5."""

    transfer: Transfer = "threshold"
    positions: Literal["bits", "real"] = "real"
