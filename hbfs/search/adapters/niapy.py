"""niapy's algorithms."""

from collections import Counter
from functools import cache
from typing import Any

from niapy.algorithms import Algorithm, basic, modified, other
from niapy.problems import Problem as NiaProblem
from niapy.task import Task

from hbfs.arrays import Floats
from hbfs.search.adapters.library import LibraryOptimizer, Objective, adapted
from hbfs.search.optimizer import Optimizer, Problem

# niapy declares no limits. With fewer agents than these it raises, or never returns.
MIN_AGENTS = {
    "AnarchicSocietyOptimization": 2,
    "ArtificialBeeColonyAlgorithm": 4,
    "BeesAlgorithm": 5,
    "ClonalSelectionAlgorithm": 10,
    "ComprehensiveLearningParticleSwarmOptimizer": 2,
    "CoralReefsOptimization": 2,
    "FlowerPollinationAlgorithm": 2,
    "GeneticAlgorithm": 5,
    "GreyWolfOptimizer": 3,
    "ImprovedLpsrSuccessHistoryAdaptiveDifferentialEvolution": 3,
    "LionOptimizationAlgorithm": 6,
    "LpsrSuccessHistoryAdaptiveDifferentialEvolution": 3,
    "MonarchButterflyOptimization": 4,
    "SuccessHistoryAdaptiveDifferentialEvolution": 3,
}


@cache
def catalogue() -> dict[str, Any]:
    return {
        name: cls
        for family in (basic, modified, other)
        for name, cls in sorted(vars(family).items())
        if isinstance(cls, type) and issubclass(cls, Algorithm)
    }


def short_names() -> dict[str, str]:
    """The abbreviations that only one algorithm claims."""
    claims = [(short, name) for name, cls in catalogue().items() for short in cls.Name[1:]]
    counts = Counter(short.casefold() for short, _ in claims)
    return {short: name for short, name in claims if counts[short.casefold()] == 1}


@cache
def adapt(name: str) -> type[Optimizer]:
    cls = adapted(Niapy, catalogue()[name], taken=("population_size",))
    cls.min_agents = MIN_AGENTS.get(name, 1)
    return cls


class Niapy(LibraryOptimizer):
    def construct(self, problem: Problem, seed: int) -> Any:
        fixed_size = self.original is modified.ParameterFreeBatAlgorithm
        size = {} if fixed_size else {"population_size": problem.agents}
        return self.original(seed=seed, **size, **self.changed())

    def minimise(self, objective: Objective, seed: int) -> None:
        # The steps of Algorithm.run, which outside the main process would swallow any error.
        solver = self.construct(objective.problem, seed)
        task = Task(_Box(objective), max_evals=objective.problem.budget)
        population, fitness, state = solver.init_population(task)
        best = solver.get_best(population, fitness)
        while not (objective.stalled or task.evals >= task.max_evals):
            task.max_iters = objective.begin_iteration()
            population, fitness, *best, state = solver.run_iteration(
                task, population, fitness, *best, **state
            )
            task.next_iter()


class _Box(NiaProblem):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective.problem.features, 0.0, 1.0)
        self.objective = objective

    def _evaluate(self, x: Floats) -> float:
        return self.objective(x)
