"""Runs an optimizer: the budget, the memo, the best subset of each size and the curve."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.errors import HbfsError
from hbfs.search.moves import loops
from hbfs.search.moves.swarm import Swarm
from hbfs.search.optimizer import Optimizer, Problem, Search, objectives_of

REVISION = 1  # of the driver and the filters; raised whenever they change a result


class Improvement(NamedTuple):
    evaluations: int
    distinct: int
    fitness: float


class Driver:
    """`errors` sees each subset once, and never an empty one or one outside the limits on size."""

    def __init__(self, problem: Problem, errors: Callable[[Masks], Floats]) -> None:
        from hbfs.search.memo import Memo  # deferred, since listing the optimizers needs no Numba

        self.problem, self.errors = problem, errors
        self.evaluations = self.distinct = 0
        self.best: dict[int, tuple[Masks, float]] = {}  # each size's least error, and its subset
        self.mask = np.zeros(problem.features, dtype=np.bool_)  # of equally fit ones, the smallest
        self.fitness, self.size, self.first_size = math.inf, 0, 0
        self.curve: list[Improvement] = []  # every fall of the best fitness, so a step function
        weights = float(problem.alpha), fitness_of(0.0, 1, problem)  # of error, and of size
        self._memo = Memo(problem.features, problem.budget, weights)
        self._least_errors = np.full(problem.features + 1, np.inf)

    def drive(
        self,
        optimizer: Optimizer,
        rng: np.random.Generator,
        should_stop: Callable[[], bool] | None = None,
    ) -> None:
        budget = math.inf if optimizer.proves_optimum else self.problem.budget
        evaluate = self._evaluate_unremembered if optimizer.proves_optimum else self.evaluate
        both = objectives_of(optimizer) == 2
        answer: Any = None
        with _search(optimizer, self.problem, rng) as search:
            while self.evaluations < budget and not (self.curve and should_stop and should_stop()):
                try:
                    masks = _checked(search.send(answer), self.problem.features)
                except StopIteration:
                    break
                if self.evaluations + len(masks) > budget:
                    masks = masks[: self.problem.budget - self.evaluations]
                answer = evaluate(within_limits(masks, self.problem), both)
        if not self.curve:
            raise HbfsError(f"{type(optimizer).__name__} proposed no subset with a feature in it.")

    def evaluate(self, masks: Masks, both: bool = False) -> Floats:
        """Each subset's fitness or, with `both`, its error and size."""
        memo, spent = self._memo, self.evaluations
        latest = memo.count - 1  # the number of the last subset that it knew
        fitness, improving = memo.evaluate(masks, self.errors, self._least_errors)
        for row in improving:
            number = memo.numbers.item(row)
            distinct = self.distinct + number - latest
            self.record(masks[row], memo.errors.item(number), spent + row + 1, distinct)
        self.evaluations += len(masks)
        self.distinct += memo.count - 1 - latest
        if both:
            numbers = memo.numbers[: len(masks)]
            sizes = np.where(numbers, memo.sizes(numbers), self.problem.features)
            return np.column_stack([memo.errors[numbers], sizes])
        return fitness

    def _evaluate_unremembered(self, masks: Masks, both: bool) -> Floats:
        """For an enumeration, whose millions of subsets never come again."""
        errors, sizes = self.errors(masks), masks.sum(axis=1)
        for row in np.flatnonzero(errors < self._least_errors[sizes]).tolist():
            if errors[row] < self._least_errors[sizes[row]]:
                spent = self.evaluations + row + 1
                self.record(masks[row], float(errors[row]), spent, spent)
        self.distinct = self.evaluations = self.evaluations + len(masks)
        return np.column_stack([errors, sizes]) if both else fitness_of(errors, sizes, self.problem)

    def record(self, mask: Masks, error: float, evaluations: int, distinct: int) -> None:
        """Notes the best subset so far of its size."""
        mask, size = mask.copy(), int(np.count_nonzero(mask))
        self.best[size], self._least_errors[size] = (mask, error), error
        fitness = fitness_of(error, size, self.problem)
        if fitness < self.fitness:
            self.curve.append(Improvement(evaluations, distinct, fitness))
            self.first_size = size
        if (fitness, size) < (self.fitness, self.size):
            self.mask, self.fitness, self.size = mask, fitness, size

    def settle(self, mask: Masks) -> None:
        """Makes a selector's own choice the result, even if another subset is fitter."""
        self.fitness, self.curve = math.inf, []
        self.evaluations, self.distinct = self.evaluations + 1, self.distinct + 1
        self.record(mask, float(self.errors(mask[None])[0]), self.evaluations, self.distinct)


def drive(
    optimizer: Optimizer,
    problem: Problem,
    errors: Callable[[Masks], Floats],
    rng: np.random.Generator,
    should_stop: Callable[[], bool] | None = None,
) -> Driver:
    """The driver after a whole search."""
    driver = Driver(problem, errors)
    driver.drive(optimizer, rng, should_stop)
    return driver


@contextmanager
def _search(optimizer: Optimizer, problem: Problem, rng: np.random.Generator) -> Iterator[Search]:
    """A built-in swarm draws from a tape. Any other, even its subclass, gets NumPy's generator."""
    taped = isinstance(optimizer, Swarm) and type(optimizer).__module__.startswith("hbfs.search.")
    with loops.stream.reading_ahead(rng) if taped else nullcontext(rng) as draws:
        search = optimizer.search(problem, draws)
        if not isinstance(search, Generator):
            raise HbfsError("An optimizer's search must `yield` masks, not return them.")
        with closing(search):
            yield search


def fitness_of(error: Any, size: Any, problem: Problem) -> Any:
    """P1 Eq. 17 and P2 Eq. 13, for numbers or arrays."""
    return problem.alpha * error + (1 - problem.alpha) / max(1, problem.features) * size


def within_limits(masks: Masks, problem: Problem, fewest: int = 0) -> Masks:
    """A mask that is too large loses its worst-ranked features, and one too small gains the best.

    An empty mask stays empty, unless `fewest` or the problem asks for more.
    """
    fewest = problem.min_features if problem.min_features > 1 else fewest
    if not fewest and problem.max_features >= problem.features:
        return masks
    sizes = masks.sum(axis=1, keepdims=True)
    if fewest <= sizes.min() and sizes.max() <= problem.max_features:
        return masks
    ranking = problem.ranking()
    ranked = masks[:, ranking]
    added = (~ranked).cumsum(axis=1) <= fewest - sizes
    limited = np.empty_like(masks)
    limited[:, ranking] = np.where(ranked, ranked.cumsum(axis=1) <= problem.max_features, added)
    return limited


def _checked(proposal: Any, features: int) -> Masks:
    masks = np.asarray(proposal, order="C")
    if masks.ndim != 2 or masks.shape[1] != features or not len(masks):
        raise HbfsError(
            f"An optimizer must yield masks of shape (1 or more, {features}), not {masks.shape}."
        )
    if masks.dtype.kind == "b":
        return masks
    if not np.isin(masks, (0, 1)).all():
        raise HbfsError("An optimizer must yield Boolean masks; binarise its positions first.")
    return masks.astype(np.bool_)
