"""The promises that a study relies on, as a check that an author can run on their optimizer."""

import copy
import math
import pickle
import random
import warnings
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.errors import HbfsError
from hbfs.search.driver import drive, fitness_of
from hbfs.search.optimizer import Optimizer, Problem
from hbfs.search.plugins import is_optimizer, plugin_errors

AGENTS, ITERATIONS, FEATURES = 10, 20, 12
LONG_RUN, COST_SEEDS = 100, 5  # the iterations and runs over which a cost is measured
COST_TOLERANCE = 0.03
ENDLESS = 50  # budgets; a search still going after so many waits for the driver to stop it

Errors = Callable[[Masks], Floats]


def check_optimizer(optimizer: Optimizer | type[Optimizer]) -> list[str]:
    """Run an optimizer, class or instance, on small made-up problems.

    Returns the promises that it keeps, or raises HbfsError for the first that it breaks. The
    driver keeps two more on its behalf: the budget, and that a result is the mask that earned it.
    """
    if isinstance(optimizer, Optimizer):
        name = type(optimizer).__name__
    elif is_optimizer(optimizer):
        name = optimizer.__name__
        with plugin_errors(f"{name} cannot be set up"):
            optimizer = optimizer()
    else:
        raise HbfsError(f"An optimizer is a subclass of hbfs.Optimizer, not {optimizer!r}.")
    promises = dict(_PROMISES)
    if optimizer.proves_optimum:
        promises["finds the optimum that it claims to prove"] = _finds_the_optimum
    for promise, verify in promises.items():
        try:
            with plugin_errors("It stopped"), warnings.catch_warnings():
                warnings.simplefilter("error", RuntimeWarning)  # NumPy's overflows and NaNs
                verify(copy.deepcopy(optimizer))
        except HbfsError as error:
            raise HbfsError(f'{name} fails the check "{promise}". {error}') from error
    return list(promises)


def _pose(
    optimizer: Optimizer,
    features: int = FEATURES,
    agents: int = AGENTS,
    iterations: int = ITERATIONS,
) -> Problem:
    agents = max(agents, optimizer.min_agents)
    budget = agents + math.ceil(iterations * optimizer.cost_per_iteration(agents))
    problem = Problem(
        features, agents, iterations, budget, 0.99, features, lambda: np.arange(features)
    )
    optimizer.check(problem)
    return problem


def _mismatch(masks: Masks) -> Floats:
    """The share of features that differ from a target: every other one."""
    return (masks != (np.arange(masks.shape[1]) % 2 == 0)).mean(axis=1)


def _scored(optimizer: Optimizer, problem: Problem, errors: Errors = _mismatch) -> Masks:
    """The distinct subsets of one run, in order."""
    batches = []

    def recording(masks: Masks) -> Floats:
        batches.append(masks.copy())
        return errors(masks)

    drive(optimizer, problem, recording, np.random.default_rng(0))
    return np.concatenate(batches)


def _yields_masks(optimizer: Optimizer) -> None:
    _scored(optimizer, _pose(optimizer))


def _takes_narrow_tables(optimizer: Optimizer) -> None:
    for features in (1, 2, 3):
        _scored(optimizer, _pose(optimizer, features))


def _takes_few_agents(optimizer: Optimizer) -> None:
    for agents in (optimizer.min_agents, optimizer.min_agents + 1):
        try:
            with plugin_errors("It stopped"):
                _scored(optimizer, _pose(optimizer, agents=agents))
        except HbfsError as error:
            raise HbfsError(f"{error} That was with {agents}; set min_agents higher.") from error


def _takes_ties(optimizer: Optimizer) -> None:
    problem = replace(_pose(optimizer), alpha=1.0)
    _scored(optimizer, problem, lambda masks: np.zeros(len(masks)))


def _leaves_global_state(optimizer: Optimizer) -> None:
    def state() -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    # A search that seeds a global generator leaves it where its last run did, so move both on.
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        random.random(), np.random.random()  # noqa: NPY002
        before = state()
        _scored(optimizer, _pose(optimizer))
        touched = state() != before
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
    if touched:
        raise HbfsError("It uses `random` or `np.random`; draw from the `rng` that it is given.")


def _repeats(optimizer: Optimizer) -> None:
    problem = _pose(optimizer)
    if not np.array_equal(_scored(optimizer, problem), _scored(optimizer, problem)):
        raise HbfsError(
            "Two runs from one seed differ; draw only from `rng`, and keep no state on `self`."
        )


def _minimises(optimizer: Optimizer) -> None:
    # A search that ignores fitness averages exactly 0.5 over a problem and its mirror image.
    late_errors = []
    for errors in (_mismatch, lambda masks: 1 - _mismatch(masks)):
        subsets = _scored(optimizer, _pose(optimizer, features=14), errors)
        late_errors.append(errors(subsets[len(subsets) // 2 :]).mean())
    if np.mean(late_errors) > 0.6:
        raise HbfsError("It heads for the worst subsets; lower fitness is better.")


def _declares_its_cost(optimizer: Optimizer) -> None:
    problem = _pose(optimizer)
    short, long = (_spent(optimizer, replace(problem, iterations=n * ITERATIONS)) for n in (1, 2))
    if short == long:  # it does not count iterations
        return
    for agents in (AGENTS, 3 * AGENTS):
        problem = _pose(optimizer, agents=agents, iterations=LONG_RUN)
        spent = np.array([_spent(optimizer, problem, seed) for seed in range(COST_SEEDS)])
        costs = (spent - problem.agents) / LONG_RUN
        declared = optimizer.cost_per_iteration(problem.agents)
        chance = 2 * costs.std(ddof=1) / math.sqrt(COST_SEEDS)  # where the cost is random
        if abs(costs.mean() - declared) > COST_TOLERANCE * declared + chance:
            raise HbfsError(
                f"With {problem.agents} agents an iteration takes {costs.mean():.4g} evaluations, "
                f"not {declared:.4g}, so its run and its budget would not end together. Return "
                "the true number from a cost_per_iteration(self, agents) method."
            )


def _spent(optimizer: Optimizer, problem: Problem, seed: int = 0) -> int:
    """The evaluations of a search that ends by itself, or ENDLESS budgets."""
    spent = 0
    with closing(optimizer.search(problem, np.random.default_rng(seed))) as search:
        try:
            masks = np.asarray(next(search), dtype=np.bool_)
            while (spent := spent + len(masks)) < ENDLESS * problem.budget:
                fitness = fitness_of(_mismatch(masks), masks.sum(axis=1), problem)
                masks = np.asarray(search.send(fitness), dtype=np.bool_)
        except StopIteration:
            return spent
    return ENDLESS * problem.budget


def _finds_the_optimum(optimizer: Optimizer) -> None:
    problem = _pose(optimizer, features=8)
    subsets = np.unpackbits(np.arange(1, 256, dtype=np.uint8)[:, np.newaxis], axis=1) == 1
    for seed in range(5):
        table = np.random.default_rng(seed).random(256)

        def errors(masks: Masks, table: Floats = table) -> Floats:
            return table[np.packbits(masks, axis=1)[:, 0]]

        optimum = fitness_of(errors(subsets), subsets.sum(axis=1), problem).min()
        found = drive(optimizer, problem, errors, np.random.default_rng(seed)).fitness
        if not math.isclose(found, optimum):
            raise HbfsError(f"It ends at a fitness of {found:.4g}; the optimum is {optimum:.4g}.")


_PROMISES: dict[str, Callable[[Optimizer], None]] = {
    "yields Boolean masks, with no error or NumPy warning": _yields_masks,
    "leaves global random state alone": _leaves_global_state,
    "gives one result for one seed": _repeats,
    "works with 1, 2 and 3 features": _takes_narrow_tables,
    "works with the fewest agents that it accepts": _takes_few_agents,
    "works when all subsets tie": _takes_ties,
    "treats lower fitness as better": _minimises,
    "spends the evaluations that it declares": _declares_its_cost,
}
