"""hbfs's own search, which picks its method by the size of the problem.

Tried and left out: a plain GA without repeats misses the optimum more often, and keeps more
features on wide tables. A fitted model of the fitness (linear, quadratic, a Gaussian process)
picks little better than the votes. Beyond 20 features, votes cost several times as much for no
clear gain. Restarts and islands do no better than one pool that shrinks.
"""

from typing import Literal

import numpy as np

from hbfs.arrays import Indices
from hbfs.search.evolution import Breeder, FrontBreeder, evolve
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.search.subsets import count_subsets, encode, enumerate_subsets
from hbfs.search.voting import MOST_FEATURES, follow_votes

BATCH = 32  # a time limit can stop a search only between batches
PREFIXES = 24
# A ranking has seen the rows that cross-validation scores on, so a long prefix can score well on
# lucky noise alone. The ranking by interactions is fitted to their very neighbours.
LONGEST_BY_INFORMATION = 128
LONGEST_BY_INTERACTION = 24


class Auto(Optimizer):
    """Enumeration, neighbours' votes or evolution, as the problem's size suits.

    It scores no subset twice, and none whose size alone rules it out. If it stops short of its
    budget, nothing is left that could be better, so its answer is the optimum, or the true front.
    """

    title = "Auto"

    objectives: Literal[1, 2] = 1  # 2 searches for the whole front of error and size

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        if count_subsets(problem.features, problem.max_features) <= problem.budget:
            return enumerate_subsets(problem, BATCH, problem.max_features)
        starts = _starts(problem)
        if self.objectives == 2:
            starts = list(dict.fromkeys(starts + _smallest(problem)))
        if problem.features <= MOST_FEATURES:
            return follow_votes(problem, starts, BATCH, rng)
        breeder = (Breeder if self.objectives == 1 else FrontBreeder)(problem, rng)
        return evolve(breeder, starts, BATCH)


def _smallest(problem: Problem) -> list[int]:
    """The best-ranked features alone: a front starts at one of them."""
    return [1 << feature for feature in problem.ranking()[: problem.budget // 50].tolist()]


def _starts(problem: Problem) -> list[int]:
    """Each ranking's leading features, in fewer sizes on a small budget; and all features."""

    def prefixes(ranking: Indices, longest: int) -> list[int]:
        count = min(PREFIXES, 1 + problem.budget // 8)
        sizes = np.geomspace(min(longest, problem.max_features), 1, count).round()
        return encode(np.argsort(ranking) < sizes[:, None])

    codes = prefixes(problem.ranking(), LONGEST_BY_INFORMATION)
    if problem.interactions:
        codes += prefixes(problem.interactions(), LONGEST_BY_INTERACTION)
    if problem.max_features == problem.features:
        codes.append((1 << problem.features) - 1)
    return sorted(set(codes), key=lambda code: (code.bit_count(), code))
