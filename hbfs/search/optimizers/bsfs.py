"""Salimi 2015, doi:10.1016/j.knosys.2014.07.025, made binary as in P2."""

import math
from itertools import count
from typing import Literal

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import loops
from hbfs.search.moves.bests import Best, fittest_first
from hbfs.search.moves.swarm import RealSwarm, between, probability
from hbfs.search.optimizer import Problem, Search


class BSFS(RealSwarm):
    """Binary stochastic fractal search: diffusion, then two updates of the worse points."""

    title = "bSFS"
    min_agents = 2
    revision = 2

    # `auto` redraws real positions, as the author's program does, and clips bits.
    bounds: Literal["auto", "clip", "redraw"] = "auto"  # type: ignore[assignment]
    offspring: int = between(1, 1000, default=2)
    walk_rate: float = probability(default=1.0)  # of diffusing around the best, not the parent

    def cost_per_iteration(self, agents: int) -> float:
        """On average: the last stage moves a random number of points."""
        return (self.offspring + 1) * agents + (agents - 1) / 2

    def confine(self, moved: Floats, rng: np.random.Generator) -> Floats:
        """The compiled stages have done so."""
        return moved

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        fractal, accept = loops.fractal, loops.swarm.accept
        agents, features = problem.shape
        everyone = np.arange(agents)
        families, pairs = everyone.repeat(self.offspring), np.stack((everyone, everyone))
        chance_by_rank, walk_rate = everyone / agents, float(self.walk_rate)
        clip = self.positions == "bits" if self.bounds == "auto" else self.bounds == "clip"
        positions, fitness = yield from self.scatter(problem, rng)
        fitness, best = fitness.copy(), Best(positions, fitness)
        # Drawn into again and again: on wide data, fresh arrays cost more than the arithmetic.
        z, children = np.empty((len(families), features + 2)), np.empty((len(families), features))
        cells = np.empty((2, agents, features))
        for t in count(1):  # no schedule needs T, so it runs until the budget is spent
            start = positions.take(families, axis=0)
            walks, z = rng.random(len(start)), rng.standard_normal(out=z)
            moved, spread = rng.random(out=children), math.log(t) / t
            fractal.diffuse(start, best.position, spread, walks, walk_rate, z, clip, moved)
            offers, offered = yield from self.arrive(moved, start, rng)
            accept(positions, fitness, families, offers, offered, False)
            best.update(positions, fitness)

            partners, (u, moved) = rng.permuted(pairs, axis=1), rng.random(out=cells)
            fractal.update_coordinates(positions, fittest_first(fitness), partners, u, clip, moved)
            offers, offered = yield from self.arrive(moved, positions, rng)
            accept(positions, fitness, everyone, offers, offered, True)
            best.update(positions, fitness)

            movers = fittest_first(fitness)[rng.random(agents) < chance_by_rank]
            u, moved = rng.random((len(movers), 4)), rng.random((len(movers), features))
            while len(movers):
                ready = fractal.update_points(positions, best.position, movers, u, clip, moved)
                start = positions.take(movers[:ready], axis=0)
                offers, offered = yield from self.arrive(moved[:ready], start, rng)
                accept(positions, fitness, movers, offers, offered, False)
                movers, u, moved = movers[ready:], u[ready:], moved[ready:]
            best.update(positions, fitness)
