from itertools import combinations

import numpy as np
import pytest

from hbfs.analysis.chosen_features import recovery, subset_masks
from hbfs.run.stability import stability


def test_identical_subsets_are_perfectly_stable():
    assert stability(subset_masks([[0, 2]] * 5, 6)) == pytest.approx((1, 0))


def test_subsets_of_one_size_score_their_mean_kuncheva_index():
    rng = np.random.default_rng(0)
    features, size = 12, 4
    subsets = [rng.choice(7, size, replace=False).tolist() for _ in range(9)]
    kuncheva = [
        (len(set(a) & set(b)) * features - size**2) / (size * (features - size))
        for a, b in combinations(subsets, 2)
    ]
    assert stability(subset_masks(subsets, features)).nogueira == pytest.approx(np.mean(kuncheva))


def test_the_standard_error_is_the_spread_over_repeated_studies():
    rng = np.random.default_rng(0)
    chances = np.linspace(0.02, 0.95, 15) ** 2
    indices, errors = np.transpose([stability(rng.random((100, 15)) < chances) for _ in range(800)])
    assert errors.mean() == pytest.approx(indices.std(), rel=0.08)


@pytest.mark.parametrize("subsets", [[[0, 1]], [[0, 1, 2]] * 4])
def test_one_run_or_all_features_have_no_index(subsets):
    assert stability(subset_masks(subsets, 3)) is None


def test_recovery_counts_found_and_extra_features():
    assert recovery(["a", "b"], ["b", "a"]) == (True, 1, 0)
    assert recovery(["a", "x", "y"], ["a", "b", "c", "d"]) == (False, 0.25, 2)
