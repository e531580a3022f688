"""Karaboga & Basturk 2007, as modified in Akay & Karaboga 2012, doi:10.1016/j.ins.2010.07.015.

The first form moves one coordinate, which seldom changes a bit, and then refuses the tie.
The bees of a phase set out together, where the authors' program sends one after another.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.search.moves.bests import PersonalBests
from hbfs.search.moves.genetic import roulette
from hbfs.search.moves.swarm import RealSwarm, between, probability
from hbfs.search.optimizer import Problem, Search


class BABC(RealSwarm):
    """Binary artificial bee colony: bees try the neighbourhood of food sources, or scout."""

    title = "bABC"
    min_agents = 4

    limit: int = between(1, 10**6, default=100)  # failures before a source is abandoned
    modification_rate: float = probability(default=0.4)  # MR; one coordinate always moves

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        sources = problem.agents // 2  # half the colony is employed, and the rest look on
        food = PersonalBests(*(yield from self.scatter(replace(problem, agents=sources), rng)))
        failures = [0] * sources
        while True:  # no schedule needs T, so it runs until the budget is spent
            yield from self.forage(food, np.arange(sources), failures, rng)
            admired = roulette(food.fitness, problem.agents - sources, rng)
            yield from self.forage(food, admired, failures, rng)
            if max(failures) > self.limit:
                i, spot = failures.index(max(failures)), rng.random((1, problem.features))
                [food.positions[i]], [food.fitness[i]] = yield from self.arrive(spot, spot, rng)
                failures[i] = 0

    def forage(
        self, food: PersonalBests, visited: Indices, failures: list[int], rng: np.random.Generator
    ) -> Generator[Masks, Floats, None]:
        """v = x + φ(x − a neighbour), with φ uniform on [−1, 1); it replaces x if it is better."""
        (sources, features), u = food.positions.shape, rng.random((2, len(visited)))
        start = food.positions.take(visited, axis=0)
        neighbours = (visited + 1 + (u[0] * (sources - 1)).astype(np.intp)) % sources
        moves = rng.random(start.shape) < self.modification_rate
        moves[np.arange(len(visited)), (u[1] * features).astype(np.intp)] = True
        moved = start - food.positions.take(neighbours, axis=0)
        moved *= rng.uniform(-1, 1, start.shape)
        moved *= moves
        moved += start
        offers, offered = yield from self.arrive(moved, start, rng)
        for turn, (i, value) in enumerate(zip(visited.tolist(), offered.tolist(), strict=True)):
            failures[i] += 1
            if value < food.fitness[i]:
                food.positions[i], food.fitness[i], failures[i] = offers[turn], value, 0
