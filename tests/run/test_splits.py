import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hbfs import HbfsError
from hbfs.data.dataset import Dataset
from hbfs.run.splits import make_folds, protocol_split
from hbfs.spec.protocol import PRESETS

seeded = settings(derandomize=True, deadline=None, max_examples=50, database=None)


def labelled(y, **extras):
    return Dataset("made", np.zeros((len(y), 1)), np.asarray(y), ["x"], **extras)


def folds_of(dataset, seed=0):
    return make_folds(dataset, np.arange(len(dataset.y)), np.random.default_rng(seed))


@seeded
@given(st.lists(st.integers(0, 6), min_size=5, max_size=80), st.integers(0, 99))
def test_folds_part_the_rows_and_spread_every_class(y, seed):
    folds = folds_of(labelled(y), seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(y)))
    assert all(sorted([*fold.train, *fold.test]) == list(range(len(y))) for fold in folds)
    counts = np.array([np.bincount(np.array(y)[fold.test], minlength=7) for fold in folds])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@seeded
@given(st.integers(5, 30), st.integers(0, 99))
def test_no_group_is_on_both_sides(count, seed):
    rng = np.random.default_rng(seed)
    groups = np.concatenate([np.arange(count), rng.integers(count, size=60)])
    for train, test in folds_of(labelled(rng.integers(3, size=len(groups)), groups=groups), seed):
        assert len(test)
        assert not set(groups[train]) & set(groups[test])


def test_training_rows_of_a_sorted_table_are_shuffled():
    y = np.repeat([0, 1], 500)
    train = folds_of(labelled(y))[0].train
    assert 0.35 < y[train[:100]].mean() < 0.65


def test_every_fold_of_a_regression_covers_its_range():
    y = np.arange(100.0)
    for fold in folds_of(labelled(y, regression=True)):
        assert np.bincount(fold.test // 10).tolist() == [2] * 10


@pytest.mark.parametrize(("protocol", "searched"), [("heldout", 1), ("nested", 5)])
def test_the_search_never_meets_held_out_rows(protocol, searched):
    split = protocol_split(labelled([0, 1] * 50), PRESETS[protocol], np.random.default_rng(0))
    assert (len(split.inner), len(split.heldout.test)) == (searched, 20)
    for fold in split.inner:
        assert {*fold.train, *fold.test} == set(range(100)) - set(split.heldout.test)


def test_the_paper_protocol_searches_a_fifth_and_holds_nothing_out():
    split = protocol_split(labelled([0, 1] * 50), PRESETS["paper"], np.random.default_rng(0))
    assert split.heldout is None
    assert [(len(train), len(test)) for train, test in split.inner] == [(80, 20)]


def test_too_few_rows_or_groups_are_refused():
    with pytest.raises(HbfsError, match="too few rows"):
        folds_of(labelled([0, 1, 0, 1]))
    with pytest.raises(HbfsError, match="there are 4"):
        folds_of(labelled([0, 1] * 10, groups=np.arange(20) % 4))
