"""The four baselines and exhaustive search, against plain Python."""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pytest

from hbfs.data.load import load_dataset
from hbfs.errors import HbfsError
from hbfs.search.driver import drive
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.all import AllFeatures
from hbfs.search.optimizers.exhaustive import Exhaustive
from hbfs.search.optimizers.filter import Filter
from hbfs.search.optimizers.forward import Forward
from hbfs.search.optimizers.random import RandomSearch
from hbfs.search.registry import algorithm_names, resolve_algorithms
from hbfs.search.subsets import count_subsets, decode, encode
from hbfs.spec.settings import Settings
from tests.run.support import run_once


def problem_of(features, cap=None, alpha=0.99, budget=3030):
    backwards = np.arange(features)[::-1]
    return Problem(features, 4, 100, budget, alpha, cap or features, lambda: backwards)


def run(optimizer, problem, error_of):
    """`error_of` takes a tuple of features. Gives the outcome and the tuples that were scored."""
    scored = []

    def errors(masks):
        subsets = [tuple(np.flatnonzero(mask).tolist()) for mask in masks]
        scored.extend(subsets)
        return np.array([error_of(subset) for subset in subsets], dtype=float)

    return drive(optimizer, problem, errors, np.random.default_rng(0)), scored


def chosen(outcome):
    return np.flatnonzero(outcome.mask).tolist()


def test_all_scores_every_feature_once():
    outcome, scored = run(AllFeatures(), problem_of(3), lambda subset: 0.5)
    assert scored == [(0, 1, 2)]
    assert outcome.fitness == pytest.approx(0.99 * 0.5 + 0.01)


@pytest.mark.parametrize(("cap", "share"), [(None, 0.5), (4, 0.1)])
def test_random_spends_the_budget_and_favours_no_feature(cap, share):
    outcome, scored = run(RandomSearch(), problem_of(40, cap), lambda subset: 0.5)
    assert outcome.evaluations == 3030
    assert np.bincount(np.concatenate(scored)) / len(scored) == pytest.approx(share, abs=0.035)


def test_filter_takes_the_best_prefix_of_the_ranking():
    outcome, scored = run(Filter(), problem_of(7, cap=6), lambda subset: abs(len(subset) - 3) / 9)
    assert scored == [tuple(range(7 - size, 7)) for size in range(1, 7)]
    assert chosen(outcome) == [4, 5, 6]


def test_forward_is_greedy_and_stops_when_nothing_helps():
    errors = {(1,): 0.4, (1, 4): 0.3, (1, 2): 0.35, (1, 4, 5): 0.2, (0, 3): 0.0}
    outcome, _ = run(Forward(), problem_of(6), lambda subset: errors.get(subset, 0.5))
    assert chosen(outcome) == [1, 4, 5]
    assert outcome.evaluations == 6 + 5 + 4 + 3


def test_forward_tries_the_best_ranked_when_the_budget_ends_within_a_step():
    _, scored = run(Forward(), problem_of(100, budget=103), lambda subset: 0.5)
    assert scored[100:] == [(98, 99), (97, 99), (96, 99)]


def test_forward_refuses_a_budget_that_ends_within_its_first_step():
    Forward().check(problem_of(3030))
    Forward(cut_short=True).check(problem_of(3031))
    with pytest.raises(HbfsError, match=r"first step.*3,031 features.*3,030.*--max-evaluations"):
        Forward().check(problem_of(3031))


@pytest.mark.parametrize("alpha", [0.0, 0.5, 0.99, 1.0])
@pytest.mark.parametrize("cap", [1, 4, 9])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("objectives", [1, 2])
def test_exhaustive_equals_unpruned_enumeration(alpha, cap, seed, objectives):
    rng = np.random.default_rng(seed)
    subsets = [subset for size in range(1, cap + 1) for subset in combinations(range(9), size)]
    errors = {subset: rng.integers(40 * 3**seed) / (40 * 3**seed) for subset in subsets}
    optimum = min(alpha * errors[subset] + (1 - alpha) * len(subset) / 9 for subset in subsets)
    outcome, scored = run(
        Exhaustive(objectives=objectives), problem_of(9, cap, alpha, budget=5), errors.__getitem__
    )
    assert outcome.fitness == pytest.approx(optimum, abs=1e-12)
    assert len(set(scored)) == len(scored)


def test_exhaustive_stops_where_size_alone_loses():
    outcome, _ = run(
        Exhaustive(objectives=1), problem_of(22), lambda subset: float(subset != (20, 21))
    )
    assert chosen(outcome) == [20, 21]
    assert outcome.evaluations == 22 + comb(22, 2)


def test_exhaustive_is_limited_by_the_number_of_subsets():
    Exhaustive().check(problem_of(22))
    Exhaustive().check(problem_of(100, cap=4))
    with pytest.raises(HbfsError, match=r"at most 22 .* 8\.4e\+6 subsets: about 83 seconds"):
        Exhaustive().check(problem_of(23))
    with pytest.raises(HbfsError, match=r"7\.9e\+7 subsets: about 13 minutes"):
        Exhaustive().check(problem_of(100, cap=5))
    with pytest.raises(HbfsError, match=r"3\.2e\+15051 subsets: about 1\.0e\+15039 years"):
        Exhaustive().check(problem_of(50_000))


@pytest.mark.parametrize(("name", "protocol"), [("WineEW", "paper"), ("Zoo", "nested")])
def test_no_optimizer_scores_below_exhaustive(name, protocol):
    dataset = replace(load_dataset(name), scaling="minmax")
    settings = Settings(max_evaluations=600)
    fitness = {
        algorithm.name: run_once(
            algorithm.build(), algorithm.name, dataset, settings, protocol, seed=0, number=0
        ).fitness
        for algorithm in resolve_algorithms(list(algorithm_names()))
    }
    assert fitness["exhaustive"] == min(fitness.values()) < fitness["all"]


def test_subsets_are_counted_and_coded():
    for largest in range(10):
        assert count_subsets(8, largest) == sum(comb(8, size) for size in range(1, largest + 1))
    masks = np.random.default_rng(0).random((5, 70)) < 0.5
    codes = [sum(2 ** int(feature) for feature in np.flatnonzero(mask)) for mask in masks]
    assert encode(masks) == codes
    assert np.array_equal(decode(codes, 70), masks)
