"""mealpy's algorithms."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

import mealpy
import numpy as np
from scipy.stats import cauchy, qmc

from hbfs.search.adapters.library import LibraryOptimizer, Objective, adapted
from hbfs.search.optimizer import Optimizer, Problem


@cache
def catalogue() -> dict[str, type]:
    return dict(sorted(mealpy.get_all_optimizers(verbose=False).items()))


def short_names() -> dict[str, str]:
    return {name.removeprefix("Original"): name for name in catalogue()}


@cache
def adapt(name: str) -> type[Optimizer]:
    return adapted(Mealpy, catalogue()[name], taken=("epoch", "pop_size"))


class Mealpy(LibraryOptimizer):
    def construct(self, problem: Problem, seed: int) -> Any:
        return self.original(epoch=problem.iterations, pop_size=problem.agents, **self.changed())

    def minimise(self, objective: Objective, seed: int) -> None:
        # Some fix their schedules before they start, so one epoch on a stand-in gives its cost.
        problem = objective.problem
        pilot = Objective(problem, lambda position: float(np.mean(position)))
        self._solve(pilot, problem.iterations, seed, finished=lambda: True)
        self._solve(objective, pilot.begin_iteration(), seed, finished=lambda: objective.stalled)

    def _solve(
        self, objective: Objective, epochs: int, seed: int, finished: Callable[[], bool]
    ) -> None:
        solver = self.construct(objective.problem, seed)
        _seed_scipy(solver)
        prepare, evolve = solver.before_main_loop, solver.evolve

        def prepare_endless_loop() -> None:
            prepare()
            solver.epoch = sys.maxsize

        def evolve_as_planned(epoch: int) -> None:
            solver.epoch = objective.begin_iteration()
            evolve(epoch)

        solver.epoch = epochs
        solver.before_main_loop, solver.evolve = prepare_endless_loop, evolve_as_planned
        solver.check_termination = lambda *_: finished()
        features = objective.problem.features
        box = mealpy.FloatVar(np.zeros(features), np.ones(features))
        solver.solve({"bounds": box, "obj_func": objective, "log_to": None}, seed=seed)


def _seed_scipy(solver: Any) -> None:
    """JADE, SHADE and PSS sample through SciPy without a generator, which ignores the seed.

    This solver alone gets copies of its methods that see seeded samplers under those names.
    """
    seeded = {
        "cauchy": SimpleNamespace(rvs=lambda *at: cauchy.rvs(*at, random_state=solver.generator)),
        "qmc": SimpleNamespace(
            LatinHypercube=lambda d: qmc.LatinHypercube(d, rng=solver.generator)
        ),
    }
    for name, method in inspect.getmembers(type(solver), inspect.isfunction):
        if seeded.keys() & method.__code__.co_names:
            scope = method.__globals__ | seeded
            copy = FunctionType(
                method.__code__, scope, name, method.__defaults__, method.__closure__
            )
            setattr(solver, name, MethodType(copy, solver))
