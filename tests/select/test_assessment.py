import time
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from hbfs import select_features
from hbfs.errors import HbfsError
from hbfs.report.select.verdict import verdict
from hbfs.select import api, budget
from hbfs.select.procedure import Procedure


@pytest.fixture
def splits(monkeypatch):
    """The folds of every search by its label, and the outer ones."""
    seen = {}
    search, assess = Procedure.search, api.assess

    def spy_search(procedure, split, label, limits):
        seen[label] = split.inner
        return search(procedure, split, label, limits)

    def spy_assess(procedure, folds, *rest):
        seen["outer"] = folds
        return assess(procedure, folds, *rest)

    monkeypatch.setattr(Procedure, "search", spy_search)
    monkeypatch.setattr(api, "assess", spy_assess)
    return seen


def test_planted_features_are_found_and_said_to_help(planted):
    selection = select_features(planted, algorithm="auto")
    assert selection.features == ["f1", "f4"]
    assert selection.picks == {"f1": 5, "f4": 5}
    assert (selection.signal, selection.assessment.effect, selection.assessment.chance) == (
        True,
        "better",
        0.5,
    )
    assert verdict(selection)[1].startswith("Selection helps")
    assert max(selection.front, key=lambda point: point.heldout_score).size == 2


def test_heldout_scores_are_those_of_each_folds_own_subset(table, splits):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(120, 12))
    y = X[:, 0] + rng.normal(size=120) > 0.7
    selection = select_features(table(X, y), algorithm="auto", max_evaluations=100)

    def reference(masks):
        predicted = np.empty_like(y)
        for (train, test), mask in zip(splits["outer"], masks, strict=True):
            model = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
            predicted[test] = model.fit(X[train][:, mask], y[train]).predict(X[test][:, mask])
        return balanced_accuracy_score(y, predicted)

    assert len(np.unique(selection.fold_masks, axis=0)) > 1
    assert selection.heldout.score == pytest.approx(reference(selection.fold_masks))
    assert selection.assessment.all_features.score == pytest.approx(
        reference(np.ones((5, 12), bool))
    )


def noise(kind, table, rng):
    X, y = rng.normal(size=(100, 50)), rng.integers(2, size=100)
    twenty = np.arange(100) // 5
    return {
        "balanced": table(X, y),
        "rare class": table(X[:, :8], np.arange(100) < 6),
        "tiny": table(X[:12, :5], np.arange(12) % 2),
        "copies": table(X[twenty], twenty % 2),
        "groups": table(X[twenty] + X / 10, twenty % 2, groups=twenty),
        "regression": table(X, rng.normal(size=100), regression=True),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["balanced", "rare class", "tiny", "copies", "groups", "regression"]
)
def test_noise_scores_as_chance_however_good_the_search_looks(kind, table):
    selections = [
        select_features(noise(kind, table, np.random.default_rng(seed))) for seed in range(8)
    ]
    heldout = np.mean([selection.heldout.score for selection in selections])
    searched = np.mean([max(point.search_score for point in s.front) for s in selections])
    assert sum(selection.signal for selection in selections) <= 1
    assert heldout < 0 if kind == "regression" else heldout == pytest.approx(0.5, abs=0.12)
    assert searched > heldout
    said = verdict(next(selection for selection in selections if not selection.signal))
    assert said[0].startswith("No signal")
    assert said[1].startswith("Selection does not help")


def test_the_default_measure_finds_the_feature_of_a_rare_class(table):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 6)), np.arange(600) % 2
    X[:, 0] += 9 * y
    y[:8], X[:8, 5] = 2, 9 + X[:8, 5]
    selection = select_features(table(X, y))
    assert selection.features == ["f0", "f5"]
    assert selection.assessment.featureless == pytest.approx(1 / 3)


def test_a_very_wide_table_does_not_get_the_many_features_that_rank_well_by_luck(table):
    X = np.random.default_rng(0).normal(size=(120, 5000))
    selection = select_features(table(X, X[:, 7] + X[:, 9] > 0), max_evaluations=300)
    assert {"f7", "f9"} <= set(selection.features)
    assert selection.fold_masks.sum(axis=1).max() < 200


@pytest.mark.parametrize("blank", [0, np.nan])
def test_rows_where_nothing_happened_are_not_hidden_as_copies(table, blank):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.exponential(size=(500, 3)), rng.integers(2, size=500)])
    y = X[:, 0] > 1
    X[:200, :3], y[:200] = blank, True
    X[-7:], y[-7:] = X[300:307], y[300:307]
    selection = select_features(table(X, y, categorical=(3,)))
    assert selection.copies == 7
    assert selection.heldout.low > 0.85


def test_chance_for_f1_is_above_the_majority_class(planted):
    selection = select_features(planted, scoring="f1_macro")
    assert selection.assessment.featureless < 0.37
    assert selection.assessment.chance == pytest.approx(0.5, abs=0.02)


def test_no_split_divides_a_group_even_in_a_sample(table, splits, monkeypatch):
    monkeypatch.setattr(budget, "SEARCH_SECONDS", 1e-6)
    rng = np.random.default_rng(0)
    groups = rng.integers(500, size=4000)
    dataset = table(rng.normal(size=(4000, 2)), rng.integers(2, size=4000), groups=groups)
    selection = select_features(dataset, algorithm="auto")
    assert selection.searched_rows < 3100
    assert len(splits) == 7
    for folds in splits.values():
        for train, test in folds:
            assert not set(groups[train]) & set(groups[test])
            assert np.isin(groups, groups[test]).sum() == len(test)
    for turn, outer in enumerate(splits["outer"]):
        assert not set(outer.test) & set(np.concatenate(splits[turn][0]))


def test_results_depend_on_the_seed_but_not_on_the_cores(table):
    rng = np.random.default_rng(0)
    dataset = table(rng.normal(size=(320, 14)), rng.integers(2, size=320))
    one, three, other = (
        select_features(dataset, jobs=jobs, seed=seed, max_evaluations=90).to_json()
        for jobs, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert one == three
    assert one["fold_features"] != other["fold_features"]


@pytest.mark.parametrize("algorithm", ["portfolio", "auto", "hbcssdbo", "forward", "exhaustive"])
def test_kept_features_count_towards_the_cap(planted, algorithm):
    selection = select_features(planted, algorithm=algorithm, keep=["f4", "F7"], max_features=3)
    assert selection.features == ["f1", "f4", "f7"]
    assert [point.features for point in selection.front] == [["f4", "f7"], ["f1", "f4", "f7"]]


@pytest.mark.parametrize("cap", [2, None])
def test_the_kept_features_alone_can_be_the_answer(planted, cap):
    assert select_features(planted, keep=["f1", "f4"], max_features=cap).features == ["f1", "f4"]


def test_the_front_fills_the_sizes_below_the_selection(table):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 25))
    selection = select_features(table(X, X[:, :6].sum(axis=1), regression=True))
    size = len(selection.features)
    assert size >= 5
    assert [point.size for point in selection.front[:size]] == list(range(1, size + 1))
    assert selection.front[size - 1].features == selection.features
    assert set(selection.front[2].features) <= {f"f{i}" for i in range(6)}


@pytest.mark.parametrize(
    "model",
    [
        {},
        {"scoring": "mae"},
        {"estimator": Ridge(), "scoring": lambda model, X, y: -np.abs(model.predict(X) - y).mean()},
    ],
)
def test_regression_in_any_units(table, model):
    X = np.random.default_rng(0).normal(size=(100, 3))
    selection = select_features(table(X, 1e-6 * (X[:, 0] - X[:, 2]), regression=True), **model)
    assert selection.features == ["f0", "f2"]
    assert selection.signal


def test_a_time_limit_ends_a_search_that_has_no_other_end(table, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    rng = np.random.default_rng(0)
    dataset = table(rng.normal(size=(50, 60)), rng.integers(2, size=50))
    selection = select_features(dataset, algorithm="random", max_evaluations=10**9, time_limit=200)
    assert selection.timed_out
    assert 0 < selection.result.distinct < 1000


def test_a_time_limit_bounds_the_work_of_scoring_too(table, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    X = np.random.default_rng(0).normal(size=(6000, 40))
    hurried, ample = (
        select_features(
            table(X, X[:, 0] > 0), algorithm="auto", max_evaluations=3, time_limit=limit
        )
        for limit in (0.01, 1000)
    )
    assert (hurried.assessment.rows, ample.assessment.rows) == pytest.approx((2000, 6000), abs=2)
    assert all(point.heldout_score is None for point in hurried.front)
    assert ample.front[0].heldout_score is not None


@pytest.mark.parametrize("columns", [3, 6, 12])
def test_a_tall_table_of_few_columns_gets_a_small_share_of_the_allowance(table, columns):
    dataset = table(np.zeros((50_000, columns)), np.arange(50_000) % 2)
    plan = Procedure.of(dataset, "auto", {}, None).budget
    subsets = min(plan.evaluations, 2**columns - 1)
    assert subsets >= min(2**columns - 1, 500)
    assert plan.rows > 5000
    assert (
        subsets * budget._seconds(plan.traits, plan.rows, columns / 2) < budget.SEARCH_SECONDS / 4
    )


def test_progress_rises_to_near_its_total(planted):
    shares = []
    select_features(planted, progress=lambda done, total: shares.append(done / total))
    assert shares == sorted(shares)
    assert 0.85 < shares[-1] <= 1


@pytest.mark.parametrize("scoring", [None, "neg_log_loss"])
def test_ten_rows_with_classes_of_one_row(table, scoring):
    X = np.random.default_rng(0).normal(size=(10, 2))
    assert not select_features(table(X, list("aaaaaaaabc")), scoring=scoring).signal


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d.take(np.arange(9)), {}, "Too few rows: 9"),
        (lambda d: d.take(np.arange(60) % 4), {}, "copies of only 4"),
        (lambda d: replace(d, y=np.zeros(200)), {}, "one class"),
        (lambda d: replace(d, groups=np.arange(200) % 3), {}, "5 groups"),
        (None, {"keep": ["f1", "f2"], "max_features": 1}, "at most 1"),
        (None, {"keep": "f11"}, "Unknown feature"),
        (None, {"algorithm": "bpso,bga"}, "one algorithm"),
        (None, {"max_features": 0}, "max_features"),
        (None, {"time_limit": float("nan")}, "time_limit"),
        (None, {"scoring": "r2"}, "classification"),
        (None, {"algorithm": "bpso", "estimator": "auto"}, "needs a named estimator"),
        (None, {"tolerance": -0.1}, "positive number or 0"),
        (None, {"min_features": 9}, "at most 8"),
        (None, {"outer": 1.5}, "share between 0 and 1"),
        (None, {"outer": 201}, "too few rows"),
        (None, {"inner": 190}, "too few rows"),
        (None, {"inner": "none"}, "inner must be"),
        (None, {"outer": "loo", "time": "rows"}, "later ones"),
        (None, {"judge": "auto"}, "named model"),
        (None, {"judge": "SVR"}, "predicts numbers"),
        (None, {"judge": "svm(C=-1)"}, "'C' parameter"),
        (None, {"judge": "linear", "outer": "none"}, "held-out rows"),
        (None, {"prefilter": "anova"}, "FILTER:N"),
        (None, {"prefilter": "anova:2", "min_features": 3}, "at most 2"),
        (None, {"jobs": 0}, "jobs"),
        (lambda d: replace(d, y=np.arange(200) < 20), {"time": "rows"}, "all have the class"),
        (lambda d: replace(d, given_test=np.arange(200) > 150), {"outer": 5}, "no outer split"),
        (
            lambda d: replace(d.take(np.arange(1200) % 200), bundled=True),
            {"outer": "loo"},
            "too many",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_any_search(planted, splits, change, options, message):
    with pytest.raises(HbfsError, match=message):
        select_features(change(planted) if change else planted, **options)
    assert not splits


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "auto", "scaling": "standard"},
        {"prefilter": "anova:5", "tolerance": 0.02},
        {"algorithm": "filter", "keep": "f2"},
        {"algorithm": "bpso", "max_features": 3},
        {"estimator": "naive-bayes", "scoring": "auc", "max_evaluations": 12},
    ],
)
def test_a_folds_search_is_blind_to_its_heldout_rows(table, splits, monkeypatch, options):
    fronts, search = [], Procedure.search

    def spy(procedure, split, label, limits):
        found = search(procedure, split, label, limits)
        if label == 0:
            fronts.append([(mask.tolist(), score) for mask, _, score in found.best.values()])
        return found

    monkeypatch.setattr(Procedure, "search", spy)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 25)), np.arange(100) % 2
    X[:, 0] = rng.integers(4, size=100)
    X[rng.random(X.shape) < 0.1] = np.nan
    options = {"max_evaluations": 60} | options
    select_features(table(X, y, categorical=(0,)), **options)
    hidden = splits["outer"][0].test
    X[hidden] = 100 * y[hidden, None] + rng.normal(size=(len(hidden), 25))
    select_features(table(X, y, categorical=(0,)), **options)
    assert fronts[0] == fronts[1]
