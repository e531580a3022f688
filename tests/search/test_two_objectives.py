"""The searches for a whole front, against plain Python."""

import math
from itertools import combinations

import numpy as np
import pytest

from hbfs.errors import HbfsError
from hbfs.search import evolution
from hbfs.search.driver import drive
from hbfs.search.moves.loops.sparse import cross_and_mutate
from hbfs.search.moves.pareto import crowded_order, gaps, tournaments
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.auto import Auto
from hbfs.search.optimizers.exhaustive import Exhaustive
from hbfs.search.optimizers.nsga2 import NSGA2
from hbfs.search.optimizers.sparseea import SparseEA


def problem_of(features, budget=3030, cap=None, agents=30):
    order = np.random.default_rng(0).permutation(features)
    return Problem(
        features, agents, 100, budget, 0.99, min(cap or features, features), lambda: order
    )


def rugged(features, levels):
    keys = np.random.default_rng(1).integers(2**40, size=features)
    return lambda masks: (masks @ keys) % 1009 % levels / levels


def dominates(a, b):
    return a[0] <= b[0] and a[1] <= b[1] and a != b


def front(points):
    return sorted({a for a in points if not any(dominates(b, a) for b in points)})


def front_found(optimizer, problem, errors, seed=0):
    driver = drive(optimizer, problem, errors, np.random.default_rng(seed))
    return front([(error, size) for size, (_, error) in driver.best.items()])


def true_front(features, errors, cap):
    points = set()
    for size in range(1, cap + 1):
        masks = [
            [d in subset for d in range(features)] for subset in combinations(range(features), size)
        ]
        points.add((errors(np.array(masks)).min(), size))
    return front(points)


@pytest.mark.parametrize("seed", range(10))
def test_the_crowded_order_is_debs(seed):
    rng = np.random.default_rng(seed)
    points = list({(int(e) / 20, float(s)) for e, s in rng.integers(20, size=(50, 2))})
    left, keys = set(points), {}
    while left:
        members, rank = front(left), len(keys)
        for place, point in enumerate(members):
            crowding = math.inf
            if 0 < place < len(members) - 1:
                before, after, first, last = (members[i] for i in (place - 1, place + 1, 0, -1))
                crowding = sum(abs(after[m] - before[m]) / abs(last[m] - first[m]) for m in (0, 1))
            keys[point] = rank, -round(crowding, 9)
        left -= set(members)
    assert [keys[points[i]] for i in crowded_order(np.array(points), rng)] == sorted(keys.values())


def test_equal_points_share_a_front():
    points = np.array([[0.3, 3], [0.2, 2], [0.2, 2], [0.2, 2], [0.1, 5]])
    assert crowded_order(points, np.random.default_rng(0))[-1] == 0


def test_a_tournament_goes_to_the_earlier_of_two():
    shares = np.bincount(tournaments(4, 100_000, np.random.default_rng(0))) / 100_000
    assert shares == pytest.approx([7 / 16, 5 / 16, 3 / 16, 1 / 16], abs=0.005)


def test_a_gap_is_measured_from_the_best_of_no_more_features():
    points = np.array([[0.5, 1], [0.25, 3], [0.75, 2], [0.375, 7], [0.5, 3]])
    assert gaps(points).tolist() == [0, 0, 0.25, 0.125, 0.25]


@pytest.mark.parametrize(
    ("crossover", "cuts"), [("one-point", 1), ("two-point", 2), ("uniform", 19)]
)
def test_nsga2_crosses_parents_without_losing_a_bit(crossover, cuts):
    parents = np.array([[False] * 20, [True] * 20])
    breeder = NSGA2(crossover=crossover, crossover_rate=1, mutations=0)
    children = breeder.breed(parents, 500, np.random.default_rng(0))
    assert (np.ptp(children.reshape(500, 2, 20).sum(axis=1), axis=1) == 0).all()
    assert min(cuts, 14) <= np.diff(children, axis=1).sum(axis=1).max() <= cuts


def test_nsga2_flips_one_bit_a_child_and_repeats_no_parent_or_sibling():
    rng, parents = np.random.default_rng(0), np.zeros((10, 40), dtype=bool)
    assert NSGA2().breed(parents, 5000, rng).sum() / 10_000 == pytest.approx(1, abs=0.03)
    children = NSGA2().new_children(parents, rng)
    assert len({mask.tobytes() for mask in (*children, parents[0])}) == 11


def test_sparseeas_operators_follow_the_paper():
    rng = np.random.default_rng(0)
    (children, mates), scores = rng.random((2, 300, 6)) < 0.5, rng.integers(4, size=6) / 4
    u, expected = rng.random((300, 2, 3)), []
    for child, mate, draws in zip(children, mates, u, strict=True):
        ones = set(np.flatnonzero(child))
        for others, (coin, *picks) in zip(([*mate], None), draws, strict=True):
            if coin < 0.5:
                if among := [d for d in sorted(ones) if not (others and others[d])]:
                    ones.remove(max((among[int(p * len(among))] for p in picks), key=scores.item))
            elif among := [d for d in range(6) if d not in ones and (not others or others[d])]:
                ones.add(min((among[int(p * len(among))] for p in picks), key=scores.item))
        expected.append([d in ones for d in range(6)])
    cross_and_mutate(children, mates, scores, u)
    assert children.tolist() == expected


def test_sparseea_needs_a_budget_for_every_feature_alone_unless_it_ranks():
    with pytest.raises(HbfsError, match=r"5,000 features.*3,030.*scores=ranking"):
        SparseEA().check(problem_of(5000))
    SparseEA(scores="ranking").check(problem_of(5000))
    search = SparseEA().search(problem_of(7), np.random.default_rng(0))
    assert np.array_equal(next(search), np.eye(7))


@pytest.mark.parametrize("features", [18, 40])
@pytest.mark.parametrize(
    "optimizer", [NSGA2(), SparseEA(), SparseEA(scores="ranking"), Auto(objectives=2)], ids=repr
)
def test_each_search_finds_a_planted_front(optimizer, features):
    worth = np.zeros(features)
    worth[[3, 17, 8, 11]] = [1 / 2, 1 / 4, 1 / 8, 1 / 16]
    found = front_found(optimizer, problem_of(features), lambda masks: 1 - masks @ worth)
    assert found == [(1 / 16, 4), (1 / 8, 3), (1 / 4, 2), (1 / 2, 1)]


@pytest.mark.parametrize("cap", [2, 9])
@pytest.mark.parametrize("levels", [40, 300, 1009])
@pytest.mark.parametrize("optimizer", [Exhaustive(), Auto(objectives=2)], ids=repr)
def test_enumeration_gives_the_true_front(optimizer, levels, cap):
    errors = rugged(9, levels)
    assert front_found(optimizer, problem_of(9, cap=cap), errors) == true_front(9, errors, cap)


def test_exhaustive_proves_a_point_that_the_fitness_would_prune():
    def errors(masks):
        return 0.001 * (masks.sum(axis=1) < 7)

    assert front_found(Exhaustive(), problem_of(8), errors) == [(0, 7), (0.001, 1)]
    assert front_found(Exhaustive(objectives=1), problem_of(8), errors) == [(0.001, 1)]


@pytest.mark.parametrize("features", [14, 21, 900])
@pytest.mark.parametrize("budget", [1, 50, 600])
@pytest.mark.parametrize("cap", [None, 2])
@pytest.mark.parametrize("levels", [1, 20, 1009])
def test_auto_proposes_only_new_subsets_and_stops_only_with_the_true_front(
    features, budget, cap, levels, monkeypatch
):
    monkeypatch.setattr(evolution, "MOST_RANKED", 200)
    problem, errors = problem_of(features, budget, cap), rugged(features, levels)
    driver = drive(Auto(objectives=2), problem, errors, np.random.default_rng(0))
    assert driver.evaluations == driver.distinct
    if driver.evaluations < budget:
        found = front([(error, size) for size, (_, error) in driver.best.items()])
        largest = problem.max_features if found[0][0] else found[0][1]
        assert found == true_front(features, errors, largest)
