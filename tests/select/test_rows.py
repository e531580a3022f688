import numpy as np
import pytest

from hbfs.data.leaks.copies import group_copies
from hbfs.select.procedure import Procedure
from hbfs.select.sampling import stratified_sample


def sample_of(dataset, size):
    return stratified_sample(dataset, np.arange(len(dataset.y)), size, np.random.default_rng(0))


def test_a_sample_keeps_rare_classes_and_the_shares_of_the_others(table):
    y = np.repeat([0, 1, 2, 3], [15_000, 5000, 300, 7])
    sample = sample_of(table(np.zeros((len(y), 1)), y), 2107)
    assert len(set(sample)) == len(sample)
    assert np.bincount(y[sample]) == pytest.approx([1500, 500, 100, 7], rel=0.005)


def test_groups_too_large_to_take_whole_are_all_thinned(table):
    rows = np.arange(60_000)
    sample = sample_of(table(np.zeros((60_000, 1)), rows % 2, groups=rows // 10_000), 3000)
    assert np.bincount(sample // 10_000) == pytest.approx([500] * 6, rel=0.2)


def test_copies_share_a_group_even_with_gaps(table):
    X = np.random.default_rng(0).normal(size=(30, 4))
    X[::3, 1] = np.nan
    originals = np.r_[0:30, 0, 3, 3]
    dataset, copies = group_copies(table(X[originals], originals % 2))
    assert copies == 3
    assert (
        np.equal.outer(dataset.groups, dataset.groups) == np.equal.outer(originals, originals)
    ).all()


def test_copies_join_the_users_groups(table):
    X = np.random.default_rng(0).normal(size=(40, 4))
    X[39] = X[1]
    groups = group_copies(table(X, np.arange(40) % 2, groups=np.arange(40) // 2))[0].groups
    assert np.flatnonzero(groups == groups[0]).tolist() == [0, 1, 38, 39]
    assert len(set(groups)) == 19


def test_rows_that_are_equal_by_coincidence_are_not_copies(table):
    X = np.random.default_rng(0).integers(2, size=(300, 4)).astype(float)
    dataset, copies = group_copies(table(X, X[:, 0] != X[:, 1]))
    assert (dataset.groups, copies) == (None, 0)


def test_a_slower_model_gets_a_smaller_budget(planted):
    knn, svm, forest = (
        Procedure.of(planted, "auto", {"estimator": name}, None).budget
        for name in ("knn", "svm", "forest")
    )
    assert knn.evaluations > svm.evaluations > forest.evaluations
    asked = {"estimator": "forest", "max_evaluations": 500}
    assert Procedure.of(planted, "auto", asked, None).budget.evaluations == 500
