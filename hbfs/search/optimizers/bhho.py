"""Heidari et al. 2019, doi:10.1016/j.future.2019.02.028.

All hawks move from the positions at the start of a round, as the equations have it, and a dive
is judged against the hawk's stored fitness. The authors' program moves them in turn, and
evaluates that position again.
"""

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import Best
from hbfs.search.moves.salp import levy
from hbfs.search.moves.swarm import RealSwarm, weight
from hbfs.search.optimizer import Problem, Search


class BHHO(RealSwarm):
    """Binary Harris hawks: perch, besiege or dive, as the rabbit tires."""

    title = "bHHO"

    levy_scale: float = weight(default=1.0)  # the program's

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        rabbit = Best(positions, fitness)
        # Second dives make a round's cost vary, so the rabbit tires with the evaluations.
        spent, total = 0, problem.agents * problem.iterations
        while spent < total:
            moved, u = np.empty(problem.shape), rng.random((problem.agents, 5))
            dived = loops.hawk.chase_rabbit(
                positions, rabbit.position, 2 * (1 - spent / total), u, moved
            )
            offers, offered = yield from self.arrive(moved.copy(), positions, rng)
            failed = (dived & (offered >= fitness)).nonzero()[0]
            if len(failed):
                shape, start = (len(failed), problem.features), positions.take(failed, axis=0)
                zigzag = rng.random(shape) * levy(shape, self.levy_scale, rng)
                zigzag += moved.take(failed, axis=0)
                again, value = yield from self.arrive(zigzag, start, rng)
                offers[failed] = np.where((value < fitness[failed])[:, np.newaxis], again, start)
                offered[failed] = np.minimum(value, fitness[failed])
            positions, fitness = offers, offered
            rabbit.update(positions, fitness)
            spent += problem.agents + len(failed)
