import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hbfs.analysis.contrast import against, contrast
from hbfs.analysis.metrics import FITNESS, SIZE
from hbfs.analysis.statistics import bounded_mean


def runs(fitness):
    """From a dataset × run array."""
    cells = pd.DataFrame(fitness).rename_axis(index="dataset", columns="run")
    frame = cells.stack().rename("fitness").reset_index()
    return frame.assign(objective=frame["run"], size=1, fold=0, split="")


def test_a_contrast_is_scipys_paired_analysis_of_the_datasets_means():
    first, second = np.random.default_rng(0).random((2, 9, 4))
    first -= 0.3
    gaps = first.mean(axis=1) - second.mean(axis=1)
    pair = contrast(runs(first), runs(second), FITNESS)
    interval = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert pair.difference == pytest.approx((gaps.mean(), *interval))
    assert (pair.median, pair.p) == pytest.approx((np.median(gaps), stats.wilcoxon(gaps).pvalue))
    assert (pair.tally.wins, pair.winner) == ((gaps < 0).sum(), 1)


def test_only_shared_splits_count():
    pair = contrast(runs([[0.3, 9], [9, 9]]), runs([[0.1]]), FITNESS)
    assert (pair.datasets, pair.median, pair.p, pair.winner) == (1, pytest.approx(0.2), None, 0)
    assert contrast(runs([[0.3]]), runs([[0.1]]).assign(run=5), SIZE) is None


def test_fitness_alone_needs_the_same_objective():
    pair = runs([[0.3]]), runs([[0.1]]).assign(objective=7)
    assert contrast(*pair, FITNESS) is None
    assert contrast(*pair, SIZE).median == 0


def test_a_family_is_adjusted_by_holm():
    worse = runs(np.arange(1, 7)[:, None] / 10)
    searches = {"control": runs(np.zeros((6, 1))), "a": worse, "b": worse}
    assert against(searches, FITNESS, ["a"], "control")["a"].winner == -1
    family = against(searches, FITNESS, ["a", "b", "absent", "control"], "control")
    assert {name: (pair.p, pair.winner) for name, pair in family.items()} == {
        "a": (4 / 64, 0),
        "b": (4 / 64, 0),
    }


def test_an_interval_stays_within_what_is_possible():
    assert bounded_mean([0, 1], 0, 1) == (0.5, 0, 1)
