"""The promises that a study relies on, as a check that an author can run on their optimizer."""

import copy
import math
import pickle
import random
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.search.driver import Driver, drive, fitness_of
from hbfs.search.optimizer import Optimizer, Problem, objectives_of
from hbfs.search.plugins import is_optimizer, plugin_errors
from hbfs.search.problem import make_problem
from hbfs.search.selector import Choice, Selector, Task
from hbfs.spec.protocol import FOLDS
from hbfs.spec.settings import Settings

AGENTS, ITERATIONS, FEATURES, ROWS = 10, 20, 12, 80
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
    if objectives_of(optimizer) not in (1, 2):
        raise HbfsError(f"{name}'s objectives must be 1, for the fitness, or 2, for (error, size).")
    promises = _OF_ALL | (_OF_SELECTORS if isinstance(optimizer, Selector) else _OF_SEARCHES)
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


def _table(features: int) -> Dataset:
    """Two classes, which the first two features tell apart."""
    X = np.random.default_rng(0).standard_normal((ROWS, features))
    return Dataset("made-up", X, X[:, :2].sum(axis=1) > 0, [f"x{i}" for i in range(features)])


def _folds(rows: Indices, rng: np.random.Generator) -> Sequence[Fold]:
    tests = np.array_split(rng.permutation(rows), FOLDS)
    return [Fold(np.setdiff1d(rows, test), test) for test in tests]


def _problem(
    optimizer: Optimizer,
    features: int = FEATURES,
    agents: int = AGENTS,
    iterations: int = ITERATIONS,
) -> Problem:
    settings = Settings(agents=max(agents, optimizer.min_agents), iterations=iterations)
    folds = _folds(np.arange(ROWS), np.random.default_rng(0))
    return make_problem(optimizer, _table(features), folds, settings)


def _chosen(selector: Selector, dataset: Dataset) -> Masks:
    """Its subsets, the choice first, when it may use the first three quarters of the rows."""
    rows, features, rng = np.arange(3 * ROWS // 4), dataset.X.shape[1], np.random.default_rng(0)
    limits = np.zeros(features, dtype=np.bool_), 1, features
    task = Task(dataset, rows, _folds(rows, rng), Settings().for_dataset(dataset), *limits, _folds)
    if not isinstance(choice := selector.select(task, rng), Choice):
        raise HbfsError(f"select must return a Choice, not a {type(choice).__name__}.")
    masks = np.array([choice.mask, *choice.candidates])
    if masks.shape[1:] != (features,) or not np.isin(masks, (0, 1)).all():
        raise HbfsError(f"A choice must be a Boolean mask of all {features} features.")
    return masks


def _mismatch(masks: Masks) -> Floats:
    """The share of features that differ from a target: every other one."""
    return (masks != (np.arange(masks.shape[1]) % 2 == 0)).mean(axis=1)


def _scored(optimizer: Optimizer, problem: Problem, errors: Errors = _mismatch) -> Masks:
    """The distinct subsets of one run, in order."""
    if isinstance(optimizer, Selector):
        return _chosen(optimizer, problem.training())
    batches = []

    def recording(masks: Masks) -> Floats:
        batches.append(masks.copy())
        return errors(masks)

    drive(optimizer, problem, recording, np.random.default_rng(0))
    return np.concatenate(batches)


def _yields_masks(optimizer: Optimizer) -> None:
    _scored(optimizer, _problem(optimizer))


def _takes_narrow_tables(optimizer: Optimizer) -> None:
    for features in (1, 2, 3):
        _scored(optimizer, _problem(optimizer, features))


def _takes_few_agents(optimizer: Optimizer) -> None:
    for agents in (optimizer.min_agents, optimizer.min_agents + 1):
        try:
            with plugin_errors("It stopped"):
                _scored(optimizer, _problem(optimizer, agents=agents))
        except HbfsError as error:
            raise HbfsError(f"{error} That was with {agents}; set min_agents higher.") from error


def _takes_ties(optimizer: Optimizer) -> None:
    problem = replace(_problem(optimizer), alpha=1.0)
    _scored(optimizer, problem, lambda masks: np.zeros(len(masks)))


def _leaves_global_state(optimizer: Optimizer) -> None:
    def state() -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    # A search that seeds a global generator leaves it where its last run did, so move both on.
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        random.random(), np.random.random()  # noqa: NPY002
        before = state()
        _scored(optimizer, _problem(optimizer))
        touched = state() != before
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
    if touched:
        raise HbfsError("It uses `random` or `np.random`; draw from the `rng` that it is given.")


def _repeats(optimizer: Optimizer) -> None:
    problem = _problem(optimizer)
    if not np.array_equal(_scored(optimizer, problem), _scored(optimizer, problem)):
        raise HbfsError(
            "Two runs from one seed differ; draw only from `rng`, and keep no state on `self`."
        )


def _heeds_its_rows(selector: Any) -> None:
    dataset = _table(FEATURES)
    X = dataset.X.copy()
    X[3 * ROWS // 4 :] = 100 * X[3 * ROWS // 4 :, ::-1]  # there, other features give the class
    if not np.array_equal(_chosen(selector, dataset), _chosen(selector, replace(dataset, X=X))):
        raise HbfsError("Its choice depends on held-out rows; use only those in `task.rows`.")


def _minimises(optimizer: Optimizer) -> None:
    # A search that ignores fitness averages exactly 0.5 over a problem and its mirror image.
    late_errors = []
    for errors in (_mismatch, lambda masks: 1 - _mismatch(masks)):
        subsets = _scored(optimizer, _problem(optimizer, features=14), errors)
        late_errors.append(errors(subsets[len(subsets) // 2 :]).mean())
    if np.mean(late_errors) > 0.6:
        raise HbfsError("It heads for the worst subsets; lower fitness is better.")


def _declares_its_cost(optimizer: Optimizer) -> None:
    problem = _problem(optimizer)
    short, long = (_spent(optimizer, replace(problem, iterations=n * ITERATIONS)) for n in (1, 2))
    if short == long:  # it does not count iterations
        return
    for agents in (AGENTS, 3 * AGENTS):
        problem = _problem(optimizer, agents=agents, iterations=LONG_RUN)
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
    driver, both = Driver(problem, _mismatch), objectives_of(optimizer) == 2
    with closing(optimizer.search(problem, np.random.default_rng(seed))) as search:
        try:
            masks = next(search)
            while driver.evaluations < ENDLESS * problem.budget:
                masks = search.send(driver.evaluate(np.array(masks, np.bool_, order="C"), both))
        except StopIteration:
            return driver.evaluations
    return ENDLESS * problem.budget


def _finds_the_optimum(optimizer: Optimizer) -> None:
    problem = _problem(optimizer, features=8)
    subsets = np.unpackbits(np.arange(1, 256, dtype=np.uint8)[:, np.newaxis], axis=1) == 1
    for seed in range(5):
        table = np.random.default_rng(seed).random(256)

        def errors(masks: Masks, table: Floats = table) -> Floats:
            return table[np.packbits(masks, axis=1)[:, 0]]

        optimum = fitness_of(errors(subsets), subsets.sum(axis=1), problem).min()
        driver = drive(optimizer, problem, errors, np.random.default_rng(seed))
        if not math.isclose(found := driver.fitness, optimum):
            raise HbfsError(f"It ends at a fitness of {found:.4g}; the optimum is {optimum:.4g}.")
        for size in range(1, 9) if objectives_of(optimizer) == 2 else ():
            least = errors(subsets[subsets.sum(axis=1) <= size]).min()
            if not any(error == least for _, error in driver.best.values()):
                raise HbfsError(f"Its front lacks the best subset of up to {size} features.")


_OF_ALL: dict[str, Callable[[Optimizer], None]] = {
    "yields Boolean masks, with no error or NumPy warning": _yields_masks,
    "leaves global random state alone": _leaves_global_state,
    "gives one result for one seed": _repeats,
    "works with 1, 2 and 3 features": _takes_narrow_tables,
}
_OF_SELECTORS = {"looks only at the rows that it is given": _heeds_its_rows}
_OF_SEARCHES = {
    "works with the fewest agents that it accepts": _takes_few_agents,
    "works when all subsets tie": _takes_ties,
    "treats lower fitness as better": _minimises,
    "spends the evaluations that it declares": _declares_its_cost,
}
