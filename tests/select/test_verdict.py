import numpy as np
import pytest
from scipy.stats import mannwhitneyu, spearmanr

from hbfs import SwarmSelector, select_features
from hbfs.errors import HbfsError
from hbfs.report.select.verdict import verdict
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.scoring.metric import MeasureMetric
from hbfs.scoring.predictions import Predictions, join
from hbfs.scoring.targets import Targets
from hbfs.select.heldout import HeldOut
from hbfs.select.procedure import Procedure
from hbfs.select.signal import signal_test


@pytest.fixture
def tested(table):
    """The test of given scores, as if so many folds had predicted them."""

    def test(scores, truth, count=1, **facts):
        rows, regression = np.arange(len(truth)), truth.dtype == float
        dataset = table(scores[:, None], truth, regression=regression, **facts)
        folds = [Fold(rows, test) for test in np.array_split(rows, count)]
        folds = SeparateFolds(folds) if "time" in facts else folds
        answers = {"predict": scores}
        if not regression:
            answers = {"predict": 1.0 * (scores > 0), "decision_function": np.c_[-scores, scores]}
        metric = MeasureMetric("r2" if regression else "accuracy", 1)
        parts = [
            Predictions(
                Targets.of(dataset, [f]), {m: a[f.test] for m, a in answers.items()}, metric
            )
            for f in folds
        ]
        return signal_test(parts, join(parts, "time" in facts), HeldOut(dataset, folds))

    return test


def test_on_one_share_it_is_mann_and_whitneys_test_or_spearmans(tested):
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=(2, 400))
    scores, ill = 0.12 * truth + noise, truth > 0
    expected = mannwhitneyu(scores[ill], scores[~ill], alternative="greater")
    found = tested(scores, ill)
    assert found.score == pytest.approx(expected.statistic / ill.sum() / (~ill).sum(), abs=1e-6)
    assert found.p_value == pytest.approx(expected.pvalue, rel=0.1)
    expected = spearmanr(scores, truth, alternative="greater")
    assert tested(scores, truth)[1:] == pytest.approx(tuple(expected), rel=0.25)


def null_case(kind, rng):
    group = np.arange(400) // 20
    shared = rng.normal(size=(2, 20))[:, group] + 0.3 * rng.normal(size=(2, 400))
    walks = (rng.normal(size=(2, 400)) + 0.3).cumsum(axis=1)
    return {
        "groups": (shared[0], shared[1] > 0, {"groups": group}),
        "walks": (*walks, {"time": np.arange(400.0), "count": 5}),
        "one period": (*walks, {"time": np.arange(400.0)}),
        "rare": (1.0 * (rng.random(400) < 0.02), rng.permutation(400) < 6, {}),
        "weights": (*rng.normal(size=(2, 400)), {"weights": rng.lognormal(0, 2, 400)}),
    }[kind]


@pytest.mark.parametrize("kind", ["groups", "walks", "one period", "rare", "weights"])
def test_rows_that_depend_on_each_other_give_few_false_signals(tested, kind):
    cases = (null_case(kind, np.random.default_rng(seed)) for seed in range(200))
    assert sum(tested(scores, truth, **facts).found for scores, truth, facts in cases) <= 10


@pytest.mark.parametrize("count", [1, 5])
def test_a_walks_own_last_value_is_a_signal(tested, count):
    walk = np.random.default_rng(0).normal(size=401).cumsum()
    assert tested(walk[:-1], walk[1:], count, time=np.arange(400.0)).found


def test_five_groups_that_hold_both_classes_can_show_a_signal(tested):
    truth, noise = np.random.default_rng(0).normal(size=(2, 500))
    assert tested(truth + 2 * noise, truth > 0, 5, groups=np.arange(500) // 100).found


def test_a_relation_in_a_series_is_found_and_scored_on_later_rows(table):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4)).cumsum(axis=0)
    y = X[:, 2] + rng.normal(size=300)
    selection = select_features(table(X, y, regression=True), time="rows")
    assert (selection.features, selection.signal) == (["f2"], True)
    assert all(train.max() < test.min() for train, test in selection.assessment.folds)


def test_a_signal_is_found_where_no_rare_row_is_ever_predicted(table):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 4)), np.arange(1000) % 25 == 0
    X[y, 1] += 1
    selection = select_features(table(X, y), estimator="logistic", class_weight="none")
    assert selection.heldout.score == pytest.approx(0.5, abs=0.001)
    assert verdict(selection)[0].startswith("Signal found")
    assert "With a logistic model" in verdict(selection)[0]
    assert "order of its predictions" in verdict(selection)[0]


@pytest.mark.parametrize("cap", [None, 3])
def test_where_every_column_counts_the_advice_is_to_keep_all(table, cap):
    X = np.random.default_rng(0).normal(size=(200, 8))
    selection = select_features(table(X, X.sum(axis=1), regression=True), max_features=cap)
    assert selection.keep_all
    assert "keep all" in verdict(selection)[1]


def test_a_selection_that_helps_only_neighbours_is_not_said_to_help(table):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 30))
    y = 4 * X[:, 0] + 0.4 * X[:, 1:].sum(axis=1)
    selection = select_features(table(X, y, regression=True), algorithm="forward", max_features=3)
    assert selection.assessment.gain.low > 0
    assert (selection.assessment.effect, selection.keep_all) == ("worse", True)
    assert "all columns reach 1.000 with a linear model" in verdict(selection)[1]


def test_a_class_of_one_row_is_named_and_the_score_is_given_without_it(table):
    X = np.random.default_rng(0).normal(size=(120, 5))
    y = np.where(X[:, 0] > 0, "cat", "dog").astype("U4")
    y[5] = "bird"
    selection = select_features(table(X, y))
    classes, rows, score = selection.assessment.unlearnt
    assert (classes, rows) == (["bird"], 1)
    assert score == pytest.approx(selection.heldout.score * 3 / 2)
    assert score > 0.95
    assert f"On the other rows, balanced accuracy is {score:.1%}" in verdict(selection)[2]
    assert "Only one row has the class 'bird'" in selection.notes[-1]


def test_a_class_of_one_row_brings_in_no_column(table):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 12))
    y = np.where(X[:, 0] + X[:, 1] + rng.normal(size=200) > 0, "cat", "dog").astype("U4")
    y[5], X[5, 7] = "bird", 4
    selector = SwarmSelector().fit(X, y)
    without = SwarmSelector().fit(np.delete(X, 5, axis=0), np.delete(y, 5))
    assert selector.support_.tolist() == without.support_.tolist()
    assert "'bird'" in selector.notes_[-1]


def test_a_signal_that_the_limits_shut_out_is_not_denied(table):
    X = np.random.default_rng(0).normal(size=(120, 5))
    selection = select_features(table(X, X[:, 0] > 0), keep=["f3"], max_features=1)
    assert (selection.signal, selection.keep_all) == (False, True)
    assert "all columns together have one" in verdict(selection)[0]
    assert "keep all" in verdict(selection)[1]


def test_weights_that_leave_one_class_are_refused():
    X = np.random.default_rng(0).normal(size=(60, 3))
    with pytest.raises(HbfsError, match="nothing to predict"):
        SwarmSelector().fit(X, X[:, 0] > 0, sample_weight=1.0 * (X[:, 0] > 0))


def test_a_fold_that_is_left_one_row_of_a_class_searches_without_it(table):
    X = np.random.default_rng(0).normal(size=(100, 3))
    y = np.where(np.arange(100) < 2, 2, X[:, 0] > 0)
    procedure = Procedure.of(table(X, y), None, {}, None)
    assert procedure.split(Fold(np.arange(1, 100), np.arange(1))).train.tolist() == [*range(2, 100)]
    assert (len(procedure.split().train), procedure.notes) == (100, ())


def test_where_all_are_kept_a_smaller_size_that_does_as_well_is_named(table):
    X = np.random.default_rng(0).normal(size=(200, 3))
    selection = select_features(table(X, X @ [1, 1, 0.15], regression=True))
    assert selection.mask.all()
    assert not selection.keep_all
    assert "2 columns scored about as well" in verdict(selection)[1]
