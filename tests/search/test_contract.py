import random
import re
from itertools import count

import numpy as np
import pytest

from hbfs import check_optimizer
from hbfs.errors import HbfsError
from hbfs.search.optimizer import Optimizer
from hbfs.search.optimizers.exhaustive import Exhaustive
from hbfs.search.selector import Choice, Selector


class Climber(Optimizer):
    rate: float = 0.1

    def search(self, problem, rng):
        masks = rng.random(problem.shape) < 0.5
        for _ in range(problem.iterations + 1):
            fitness = yield masks
            masks = masks[self.pick(fitness)] ^ (self.draw(problem.shape, rng) < self.rate)

    def pick(self, fitness):
        return fitness.argmin()

    def draw(self, shape, rng):
        return rng.random(shape)


class Raises(Climber):
    def pick(self, fitness):
        raise KeyError("leader")


class YieldsOneRow(Optimizer):
    def search(self, problem, rng):
        yield np.ones(problem.features, dtype=bool)


class YieldsPositions(Optimizer):
    def search(self, problem, rng):
        yield rng.random(problem.shape)


class ReturnsInsteadOfYielding(Optimizer):
    def search(self, problem, rng):
        return rng.random(problem.shape) < 0.5


class Overflows(Climber):
    def draw(self, shape, rng):
        return np.exp(1000 * rng.random(shape))


class UsesNumpysState(Climber):
    def draw(self, shape, rng):
        return np.random.random(shape)  # noqa: NPY002


class SeedsPythonsState(Climber):
    def draw(self, shape, rng):
        random.seed(0)
        return rng.random(shape)


class MakesItsOwnGenerator(Climber):
    def draw(self, shape, rng):
        return np.random.default_rng().random(shape)


class KeepsState(Climber):
    def draw(self, shape, rng):
        self.rate *= 1.02
        return rng.random(shape)


class NeedsTwoFeatures(Climber):
    def draw(self, shape, rng):
        rng.integers(1, shape[1])
        return rng.random(shape)


class NeedsThreeAgents(Climber):
    def pick(self, fitness):
        return fitness.argsort()[2]


class DividesByTheSpread(Climber):
    def pick(self, fitness):
        return (fitness / (fitness.max() or fitness.std())).argmin()


class Maximises(Climber):
    def pick(self, fitness):
        return fitness.argmax()


class EvaluatesTwice(Optimizer):
    def search(self, problem, rng):
        for _ in range(2 * problem.iterations + 1):
            yield rng.random(problem.shape) < 0.5


class AddsAFifth(Optimizer):
    def search(self, problem, rng):
        yield rng.random(problem.shape) < 0.5
        for _ in problem.steps:
            yield rng.random((problem.agents + self.extra(problem, rng), problem.features)) < 0.5

    def extra(self, problem, rng):
        return problem.agents // 5


class AddsOneInLargeSwarms(AddsAFifth):
    def extra(self, problem, rng):
        return problem.agents // 25


class AddsAtRandom(AddsAFifth):
    def extra(self, problem, rng):
        return problem.agents * (rng.random() < 0.2)


class DeclaresItsMeanCost(AddsAtRandom):
    def cost_per_iteration(self, agents):
        return 1.2 * agents


class OverstatesItsCost(Climber):
    def cost_per_iteration(self, agents):
        return 2 * agents


class ClaimsTheOptimum(Climber):
    proves_optimum = True


class RunsUntilStopped(Optimizer):
    def search(self, problem, rng):
        for turn in count():
            yield rng.random((1 + turn % 3, problem.features)) < 0.5


class DeclaresItsCost(EvaluatesTwice):
    def cost_per_iteration(self, agents):
        return 2 * agents


class DeclaresItsAgents(NeedsThreeAgents):
    min_agents = 3


class ReadsTheData(Climber):
    def search(self, problem, rng):
        assert len(problem.scores("relieff")) == problem.training().X.shape[1]
        return super().search(problem, rng)


class HasTwoObjectives(Climber):
    objectives = 2

    def pick(self, points):
        return points[:, 0].argmin()


class MaximisesTheError(HasTwoObjectives):
    def pick(self, points):
        return points[:, 0].argmax()


class HasThreeObjectives(Climber):
    objectives = 3


class ClaimsTheFront(Exhaustive):
    def search(self, problem, rng):
        masks = np.arange(1, 2**problem.features)[:, None] >> np.arange(problem.features) & 1
        yield masks[masks.sum(axis=1) > (problem.features == 8)]


class TakesTheWidest(Selector):
    def select(self, task, rng):
        spread = self.table(task).std(axis=0)
        return Choice(spread == spread.max(), [spread > np.median(spread)])

    def table(self, task):
        return task.dataset.X[task.rows]


class Peeks(TakesTheWidest):
    def table(self, task):
        return task.dataset.X


class ChoosesNumbers(Selector):
    def select(self, task, rng):
        return Choice(np.array([0, 5]))


@pytest.mark.parametrize(
    "optimizer",
    [
        Climber,
        Climber(rate=0.3),
        RunsUntilStopped,
        DeclaresItsCost,
        DeclaresItsMeanCost,
        DeclaresItsAgents,
        ReadsTheData,
        HasTwoObjectives,
        TakesTheWidest,
    ],
)
def test_a_sound_class_or_instance_passes(optimizer):
    assert "gives one result for one seed" in check_optimizer(optimizer)


@pytest.mark.parametrize(
    ("optimizer", "words"),
    [
        (Optimizer, "needs a search"),
        (Raises, f"KeyError: 'leader' ({__file__}, line"),
        (YieldsOneRow, "masks of shape"),
        (YieldsPositions, "binarise"),
        (ReturnsInsteadOfYielding, "`yield`"),
        (Overflows, "overflow"),
        (UsesNumpysState, "global random state"),
        (SeedsPythonsState, "global random state"),
        (MakesItsOwnGenerator, "from one seed differ"),
        (KeepsState, "from one seed differ"),
        (NeedsTwoFeatures, "1, 2 and 3 features"),
        (NeedsThreeAgents, "min_agents"),
        (DividesByTheSpread, "all subsets tie"),
        (Maximises, "lower fitness is better"),
        (EvaluatesTwice, "takes 20 evaluations, not 10"),
        (AddsAFifth, "takes 12 evaluations, not 10"),
        (AddsOneInLargeSwarms, "takes 31 evaluations, not 30"),
        (AddsAtRandom, "evaluations, not 10"),
        (OverstatesItsCost, "takes 10 evaluations, not 20"),
        (ClaimsTheOptimum, "the optimum is"),
        (MaximisesTheError, "heads for the worst"),
        (HasThreeObjectives, "objectives must be 1"),
        (ClaimsTheFront, "front lacks the best subset of up to 1"),
        (Peeks, "depends on held-out rows"),
        (ChoosesNumbers, "Boolean mask of all 12"),
        ("hbcssdbo", "subclass of hbfs.Optimizer"),
    ],
)
def test_a_broken_optimizer_is_told_why(optimizer, words):
    for _ in range(2):  # a first check must not hide the fault from a second
        with pytest.raises(HbfsError, match=re.escape(words)):
            check_optimizer(optimizer)


def test_the_check_changes_neither_the_instance_nor_global_state():
    optimizer, state = KeepsState(), random.getstate()
    with pytest.raises(HbfsError):
        check_optimizer(optimizer)
    assert optimizer.rate == 0.1
    assert random.getstate() == state
