"""The selectors' benchmark judges fairly."""

import numpy as np
import pytest

from benchmarks.selection.judges import encode, judge
from benchmarks.selection.peers import PEERS
from benchmarks.selection.planted import plant
from hbfs.data.dataset import Dataset


def test_columns_are_learnt_from_the_training_rows():
    X = np.array([[1, 0], [3, 1], [np.nan, 2], [100, 3]])
    columns, feature = encode(Dataset("t", X, np.zeros(4), ["a", "b"], (1,)), np.arange(3))
    assert feature.tolist() == [0, 1, 1, 1]
    assert columns[:, 0] == pytest.approx(np.array([-1, 1, 0, 98]) / np.sqrt(2 / 3))


def test_true_columns_earn_what_was_planted_and_the_others_nothing():
    table, fold, truth = plant("wide", 0)
    assert judge("linear", table, fold, truth) == pytest.approx(100 * 10 / (10 + 1.8**2), abs=4)
    assert judge("linear", table, fold, np.roll(truth, 20)) < 5


@pytest.mark.parametrize("peer", ["LassoCV", "RFECV"])
def test_a_peer_finds_plain_columns(peer):
    table, _, truth = plant("faint", 0)
    assert PEERS[peer](table)[truth].all()
