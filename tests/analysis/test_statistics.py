import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hbfs.analysis import comparison, statistics
from hbfs.analysis.metrics import FITNESS, SEARCH_ACCURACY
from hbfs.analysis.statistics import Tally, Untestable
from hbfs.analysis.ties import ranks

# Demšar 2006, Table 6: the AUC of four variants of C4.5 on 14 datasets.
DEMSAR = (
    np.array(
        [
            [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
            [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
            [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
            [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
        ]
    ).T
    / 1000
)


def test_demsar_wilcoxon():
    result = statistics.wilcoxon(DEMSAR[:, 1], DEMSAR[:, 0])
    assert (result.plus, result.minus) == (93, 12)
    assert result.p < 0.05


def test_demsar_friedman():
    ranked_as_he_did = DEMSAR.copy()
    ranked_as_he_did[12, 2] = 0.9751
    found = statistics.friedman(ranked_as_he_did)
    assert found.mean_ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    # His 9.28 is not corrected for ties.
    ties = np.mean([stats.tiecorrect(stats.rankdata(row)) for row in ranked_as_he_did])
    assert found.chi_square * ties == pytest.approx(9.28, abs=5e-3)
    assert found.f == pytest.approx(13 * 10.2283 / (42 - 10.2283), abs=5e-4)
    assert found.degrees == (3, 39)
    assert found.f_p == pytest.approx(stats.f.sf(found.f, 3, 39))


def test_ranks_the_sign_test_and_the_false_discovery_rate_agree_with_scipy():
    rng = np.random.default_rng(0)
    for size in range(1, 30):
        values, wins = rng.integers(1, 9, size) / 8, rng.integers(size + 1)
        assert ranks(values).tolist() == stats.rankdata(values).tolist()
        adjusted = stats.false_discovery_control(values**4)
        assert statistics.benjamini_hochberg(values**4) == pytest.approx(np.atleast_1d(adjusted))
        p = statistics.sign_test(Tally(wins, 2, size - wins))
        assert p == pytest.approx(stats.binomtest(wins, size).pvalue)
    assert statistics.sign_test(Tally(0, 3, 0)) == 1


def test_friedman_agrees_with_scipy():
    result = statistics.friedman(DEMSAR)
    assert (result.chi_square, result.p) == pytest.approx(stats.friedmanchisquare(*DEMSAR.T))


def test_demsar_holm_rejects_the_first_two():
    assert statistics.holm([0.607, 0.016, 0.019]) == pytest.approx([0.607, 0.048, 0.048])


def test_the_four_p_values_of_liu_and_ren():
    records = {"BDBO": (15, 1, 0), "BSSA": (15, 1, 0), "BGSA": (13, 2, 1), "BGWOPSO": (12, 2, 2)}
    scores = pd.DataFrame(
        {"HBCSSDBO": 0.9} | {name: np.repeat([0.8, 0.9, 1.0], n) for name, n in records.items()}
    )
    rows = comparison.against_control(scores, SEARCH_ACCURACY, "HBCSSDBO", test="friedman")
    assert [row.tally for row in rows] == list(records.values())
    assert [round(row.p, 9) for row in rows] == [0.000107511, 0.000107511, 0.001340641, 0.007526315]
    assert [row.benjamini_hochberg_threshold for row in rows] == pytest.approx(
        [0.0125, 0.025, 0.0375, 0.05]
    )
    assert [round(row.benjamini_hochberg, 6) for row in rows] == [215e-6, 215e-6, 1788e-6, 7526e-6]
    assert [round(row.holm, 6) for row in rows] == [430e-6, 430e-6, 2681e-6, 7526e-6]
    exact = [round(statistics.sign_test(row.tally), 6) for row in rows]
    assert exact == [61e-6, 61e-6, 1831e-6, 12939e-6]
    pair = statistics.friedman(scores[["HBCSSDBO", "BGSA"]])
    assert pair.p == pytest.approx(rows[2].p)


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_with_ties_and_zeros_equals_enumeration(seed):
    gaps = np.random.default_rng(seed).integers(-2, 5, 10)
    rank = stats.rankdata(abs(gaps)) * (gaps != 0)
    sums = np.array(list(itertools.product((-1, 1), repeat=10))) @ rank
    expected = (abs(sums) >= abs(np.sign(gaps) @ rank)).mean()
    assert statistics.wilcoxon(0.7 + gaps / 10, np.full(10, 0.7)).p == pytest.approx(expected)


@pytest.mark.parametrize(("count", "method"), [(25, "exact"), (300, "asymptotic")])
def test_wilcoxon_agrees_with_scipy(count, method):
    first, second = np.random.default_rng(0).normal(size=(2, count))
    expected = stats.wilcoxon(first, second, method=method).pvalue
    assert statistics.wilcoxon(first, second).p == pytest.approx(expected)


def test_intervals_agree_with_scipy():
    values = DEMSAR[:, 0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert statistics.mean_interval(values) == pytest.approx((values.mean(), *expected))
    assert statistics.mean_interval([3]) == (3, None, None)
    for wins in (0, 7, 10):
        expected = stats.binomtest(wins, 10).proportion_ci()
        assert statistics.superiority(Tally(wins, 0, 10 - wins)) == pytest.approx(
            (wins / 10, *expected)
        )
    assert statistics.superiority(Tally(3, 2, 3)).value == 0.5


def test_nadeau_bengio_shrinks_the_paired_t():
    first, second = DEMSAR[:, 1], DEMSAR[:, 0]
    t = stats.ttest_rel(first, second).statistic / math.sqrt(1 + 14 * 0.25)
    assert statistics.nadeau_bengio(first, second, 0.2) == pytest.approx(2 * stats.t.sf(t, 13))


def test_two_equal_differences_prove_nothing():
    assert statistics.nadeau_bengio([0.9, 0.8], [0.8, 0.7], 0.2) == 0.5
    assert statistics.nadeau_bengio([0.9, 0.8], [0.9, 0.8], 0.2) == 1


def test_rounding_noise_breaks_no_tie():
    boundary = 0.12345678905  # its neighbours round apart at ten decimals
    assert statistics.tally([0.1 + 0.2, boundary - 1e-16], [0.3, boundary + 1e-16]) == (0, 2, 0)
    assert ranks([0.1 + 0.2, 0.5, 0.3, 0.3 - 1e-7]).tolist() == [2.5, 4, 2.5, 1]


def test_one_order_on_every_dataset_has_an_exact_p():
    result = statistics.friedman([[3, 2, 1]] * 3)
    assert (result.f, result.f_p) == (math.inf, pytest.approx(1 / 36))


@pytest.mark.parametrize(
    ("scores", "reason"),
    [([[1], [2]], "two algorithms"), ([[1, 2]], "two datasets"), ([[1, 1], [2, 2]], "all tie")],
)
def test_friedman_says_why_it_cannot_be_made(scores, reason):
    with pytest.raises(Untestable, match=reason):
        statistics.friedman(scores)


@pytest.mark.parametrize("comparisons", [1, 5, 11, 190])
def test_pairs_needed_is_the_first_count_at_which_a_clean_sweep_is_significant(comparisons):
    def adjusted(count):
        return comparisons * statistics.wilcoxon(np.arange(1, count + 1), np.zeros(count)).p

    needed = statistics.pairs_needed(comparisons)
    assert adjusted(needed) < 0.05 <= adjusted(needed - 1)


def test_direction_comes_from_the_metric():
    scores = pd.DataFrame({"low": [0.1, 0.2, np.nan], "high": [0.3, 0.5, 0.0]})
    (row,) = comparison.against_control(scores, FITNESS, "low")
    assert (row.tally, row.difference.value) == ((2, 0, 0), pytest.approx(-0.25))
    assert comparison.mean_ranks(scores, FITNESS).to_dict() == {"low": 1, "high": 2}
    assert comparison.mean_ranks(scores, SEARCH_ACCURACY).to_dict() == {"low": 2, "high": 1}


@pytest.mark.parametrize("seed", range(6))
def test_groups_join_exactly_the_pairs_that_do_not_differ(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(20, 9)) * rng.uniform(0.1, 3, 9)
    scores = pd.DataFrame(noise + np.arange(9) / 2, columns=list("abcdefghi"))
    pairs = comparison.all_pairs(scores, FITNESS)
    groups = comparison.indistinct_groups(list(scores), pairs)
    assert {pair.significant for pair in pairs} == {True, False}
    for pair in pairs:
        joined = any(pair.first in group and pair.second in group for group in groups)
        assert joined != pair.significant
