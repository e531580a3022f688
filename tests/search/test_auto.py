"""What auto promises on any objective, and what it finds on known ones."""

import math

import numpy as np
import pytest

from hbfs.data.dataset import Dataset
from hbfs.data.load import load_dataset
from hbfs.search.driver import drive
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.auto import BATCH, Auto
from hbfs.search.optimizers.exhaustive import Exhaustive
from hbfs.search.voting import _Ballot
from hbfs.spec.settings import Settings
from tests.run.support import run_once

SETTINGS = Settings(scaling="minmax")


def problem_of(features, budget, cap=None, alpha=0.99):
    order = np.random.default_rng(0).permutation(features)
    cap = min(cap or features, features)
    return Problem(features, 30, 100, budget, alpha, cap, lambda: order, lambda: order[::-1])


def rugged(features, levels):
    """Errors that are a hash of the subset; with few levels, many tie and some are 0."""
    keys = np.random.default_rng(1).integers(2**40, size=features)
    return lambda masks: (masks @ keys) % 1009 % levels / levels


@pytest.mark.parametrize("features", [1, 2, 3, 7, 14, 20, 21, 70, 900])
@pytest.mark.parametrize("budget", [1, 6, 50, 400])
@pytest.mark.parametrize("cap", [None, 1, 2, 5])
@pytest.mark.parametrize(("alpha", "levels"), [(0.99, 1009), (0.99, 20), (1.0, 1), (0.5, 1009)])
def test_every_proposal_is_new_within_the_cap_and_able_to_win(features, budget, cap, alpha, levels):
    problem, errors = problem_of(features, budget, cap, alpha), rugged(features, levels)
    search = Auto().search(problem, np.random.default_rng(0))
    seen, best, fitness = set(), math.inf, None
    while len(seen) < budget:
        try:
            masks = search.send(fitness)
        except StopIteration:
            assert best == pytest.approx(optimum(problem, errors, best))
            return
        sizes = masks.sum(axis=1)
        assert 1 <= len(masks) <= BATCH
        assert 1 <= sizes.min() <= sizes.max() <= problem.max_features
        size_terms = (1 - alpha) / features * sizes
        assert size_terms.max() < best
        before = len(seen)
        seen.update(mask.tobytes() for mask in masks)
        assert len(seen) == before + len(masks)
        fitness = alpha * errors(masks) + size_terms
        best = min(best, fitness.min())


def optimum(problem, errors, claimed):
    return 0 if claimed == 0 else drive(Exhaustive(objectives=1), problem, errors, None).fitness


@pytest.mark.parametrize(("features", "cap"), [(11, None), (20, 3), (60, 2)])
def test_a_budget_that_covers_the_space_gives_the_optimum_with_no_ranking(features, cap):
    problem = Problem(features, 30, 100, 3030, 0.99, cap or features, ranking=None)
    errors = rugged(features, 1009)
    assert drive(Auto(), problem, errors, None).fitness == optimum(problem, errors, None)


@pytest.mark.parametrize("features", [18, 50])
def test_it_stops_once_every_smaller_subset_is_ruled_out(features):
    def errors(masks):
        return 1 - masks[:, [3, 11, 17]].mean(axis=1)

    outcome = drive(Auto(), problem_of(features, 3030), errors, np.random.default_rng(0))
    assert np.flatnonzero(outcome.mask).tolist() == [3, 11, 17]
    assert features + math.comb(features, 2) < outcome.evaluations < 3030


def test_it_finds_a_planted_subset_that_the_rankings_know_nothing_of():
    planted = np.arange(100) % 9 == 0

    def errors(masks):
        return 0.1 + (masks != planted).mean(axis=1)

    outcome = drive(Auto(), problem_of(100, 3030), errors, np.random.default_rng(0))
    assert np.array_equal(outcome.mask, planted)


def test_it_finds_three_features_that_matter_only_together():
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 60))
    dataset = Dataset("xor", X, X[:, [7, 30, 52]].prod(axis=1) > 0, [])
    settings = Settings(max_evaluations=200)
    trial = run_once(Auto(), "auto", dataset, settings, "heldout", seed=0, number=0)
    assert np.flatnonzero(trial.mask).tolist() == [7, 30, 52]


def test_hundreds_of_lucky_noise_features_do_not_beat_two_real_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 20_000))
    dataset = Dataset("wide", X, X[:, 5] + X[:, 9] + rng.normal(0, 0.7, 200) > 0, [])
    settings = Settings(max_evaluations=300)
    mask = run_once(Auto(), "auto", dataset, settings, "nested", seed=0, number=0).mask
    assert mask[[5, 9]].all()
    assert mask.sum() < 150


def test_all_features_are_among_the_starts():
    def errors(masks):
        return 1.0 - masks.all(axis=1)

    assert drive(Auto(), problem_of(500, 50), errors, np.random.default_rng(0)).mask.all()


@pytest.mark.parametrize("name", ["Exactly", "HeartEW", "WineEW", "Zoo"])
def test_it_meets_the_proven_optimum_on_small_sets(name):
    for run in range(3):
        found, proven = (
            run_once(optimizer, "auto", load_dataset(name), SETTINGS, "paper", 0, run)
            for optimizer in (Auto(), Exhaustive())
        )
        assert found.fitness == proven.fitness
        assert found.evaluations == found.distinct <= 3030


@pytest.mark.parametrize("count", [5, 40, 2000])
def test_the_ballot_elects_the_highest_mean_votes(count):
    rng = np.random.default_rng(0)
    ballot = _Ballot(problem_of(11, 100))
    codes = rng.choice(np.arange(1, 2048), 90, replace=False)
    fitness = 0.1 + rng.integers(30, size=90) / 100
    for part in np.split(np.arange(90), 3):
        ballot.record(codes[part], fitness[part])
        elected = ballot.elect(count, rng).tolist()

    def grade(value, peers):
        return sum(sum(peers <= value) <= len(peers) / 2**halvings for halvings in range(1, 9))

    sizes = np.bitwise_count(codes)
    votes = [
        round(5 * math.sqrt(grade(value, fitness) + grade(value, fitness[sizes == size])))
        for value, size in zip(fitness, sizes, strict=True)
    ]
    means = {}
    for code in set(range(1, 2048)) - set(codes.tolist()):
        weights = [{1: 8, 2: 1}.get((code ^ voter).bit_count(), 0) for voter in codes.tolist()]
        means[code] = np.dot(weights, votes) / (sum(weights) + 3)
    assert [means[code] for code in elected] == sorted(means.values(), reverse=True)[:count]
