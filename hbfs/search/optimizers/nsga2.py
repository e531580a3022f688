"""Deb, Pratap, Agarwal & Meyarivan 2002, doi:10.1109/4235.996017, on bits.

The paper crosses at one point. Features have no order, so the default is uniform crossover, as
in PlatEMO. As in pymoo, a child that repeats a parent or a sibling is bred again.
"""

from typing import ClassVar, Literal

import numpy as np

from hbfs.arrays import Masks
from hbfs.search.moves.pareto import crowded_order, tournaments
from hbfs.search.moves.swarm import Swarm, fair_bits, probability, weight
from hbfs.search.optimizer import Problem, Search

TRIES = 10  # broods; a narrow table may have too few subsets for all to differ


class NSGA2(Swarm):
    """NSGA-II, for error and size at once: the best fronts survive, the least crowded first."""

    title = "NSGA-II"
    objectives: ClassVar[int] = 2

    crossover: Literal["one-point", "two-point", "uniform"] = "uniform"
    crossover_rate: float = probability(default=0.9)
    mutations: float = weight(default=1.0)  # bits that flip in a child, on average

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        bits, points = yield from fair_bits(problem, rng)
        masks = bits == 1
        for _ in problem.steps:
            kept = crowded_order(points, rng)[: problem.agents]
            parents = masks.take(kept, axis=0)
            children = self.new_children(parents, rng)
            points = np.concatenate((points.take(kept, axis=0), (yield children)))
            masks = np.concatenate((parents, children))

    def new_children(self, parents: Masks, rng: np.random.Generator) -> Masks:
        agents, pool = len(parents), parents
        for _ in range(TRIES):
            pool = np.concatenate((pool, self.breed(parents, agents, rng)))
            packed = np.packbits(pool, axis=1)
            firsts: dict[bytes, int] = {}
            for row, key in enumerate(packed.view((np.void, packed.shape[1])).ravel().tolist()):
                firsts.setdefault(key, row)
            if len(new := [row for row in firsts.values() if row >= agents]) >= agents:
                break
        return pool.take([*new, *range(agents, 2 * agents)][:agents], axis=0)

    def breed(self, parents: Masks, pairs: int, rng: np.random.Generator) -> Masks:
        """Two children for each pair, side by side."""
        features = parents.shape[1]
        couples = parents.take(tournaments(len(parents), 2 * pairs, rng).reshape(-1, 2), axis=0)
        u = rng.random((3, pairs, 1))
        if self.crossover == "uniform":
            swapped = rng.integers(2, size=(pairs, features), dtype=np.bool_)
        else:
            after = np.arange(features) > (u[1:] * (features - 1)).astype(np.intp)
            swapped = after[0] if self.crossover == "one-point" else after[0] ^ after[1]
        swapped &= (couples[:, 0] ^ couples[:, 1]) & (u[0] < self.crossover_rate)
        couples ^= swapped[:, np.newaxis]
        flips = rng.binomial(couples.size, min(self.mutations / features, 0.5))
        couples.ravel()[rng.choice(couples.size, flips, replace=False, shuffle=False)] ^= True
        return couples.reshape(-1, features)
