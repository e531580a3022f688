import numpy as np
import pytest
from scipy.stats import binomtest

from hbfs.scoring.folds import Fold
from hbfs.select.heldout import HeldOut
from hbfs.select.interval import compare


def accuracy_judge(truth, predictions):
    table = np.concatenate([predictions, truth])
    return lambda rows, answers: np.mean(truth[rows] == table[answers])


@pytest.fixture
def intervals(table):
    """Of two models that get the given rows of two equal classes wrong."""

    def of(first, second, groups=None, folds=2, time=None):
        rows = np.arange(len(first))
        truth = (rows >= len(rows) / 2).astype(float)
        judges = [accuracy_judge(truth, abs(truth - wrong)) for wrong in (first, second)]
        dataset = table(truth[:, None], truth, groups=groups, time=time)
        heldout = HeldOut(dataset, [Fold(rows, test) for test in np.array_split(rows, folds)])
        return compare(*judges, heldout, np.random.default_rng(0))

    return of


@pytest.mark.parametrize(("rows", "every"), [(2000, 5), (200, 10), (100, 1000)])
def test_accuracy_gets_about_the_exact_interval_of_half_the_rows(intervals, rows, every):
    wrong = np.arange(1, rows + 1) % every == 0
    estimate = intervals(wrong, wrong)[0]
    exact = binomtest((~wrong).sum() // 2, rows // 2).proportion_ci()
    assert estimate.score == (~wrong).mean()
    assert estimate[1:] == pytest.approx(exact, abs=(exact.high - exact.low) / 5)


def test_a_single_heldout_share_gets_the_exact_interval_of_all_its_rows(intervals):
    wrong = np.arange(1000) % 5 == 0
    estimate = intervals(wrong, wrong, folds=1)[0]
    assert estimate[1:] == pytest.approx(binomtest(800, 1000).proportion_ci(), abs=0.005)


def test_rows_that_fail_in_spells_are_resampled_in_stretches_of_time(intervals):
    wrong = np.arange(1000) // 100 % 5 == 0
    apart, spells = (intervals(wrong, wrong, folds=1, time=t)[0] for t in (None, np.arange(1000.0)))
    assert spells.high - spells.low > 4 * (apart.high - apart.low)


def test_rows_that_fail_by_the_group_count_as_one(intervals):
    groups = np.arange(1000) // 25
    wrong = groups % 5 == 0
    by_row, by_group = intervals(wrong, wrong)[0], intervals(wrong, wrong, groups)[0]
    assert by_row.high - by_row.low < 0.1
    assert by_group[1:] == pytest.approx(binomtest(16, 20).proportion_ci(), abs=0.07)


def test_the_gain_is_paired(intervals):
    rows = np.arange(1000)
    first, second, gain = intervals(rows % 100 < 30, rows % 100 < 33)
    assert first.low < second.high
    assert 0 < gain.low < gain.score == pytest.approx(0.03)


@pytest.mark.parametrize("count", [5, 8])
def test_a_few_groups_that_hold_both_classes_can_show_a_signal(intervals, count):
    rows = np.arange(1200)
    good, guessing = intervals(rows % 11 == 0, rows // count % 2 == 0, rows % count)[:2]
    assert 0.55 < good.low < 0.85
    assert guessing.low < 0.5
