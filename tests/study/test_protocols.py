"""Each protocol and measure, against scikit-learn on the run's own rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hbfs import Optimizer, load_dataset, load_results, load_split, run_study
from tests.study.support import SMALL, TINY, hbfs, refusal, stored_lines

RUN = f"run --algo bssa --dataset t.csv --scaling none {SMALL} --out s"
NAMES = list("abcdef")


def table(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=NAMES)
    return frame.assign(y=(frame.a + frame.c + rng.normal(size=rows) > 0.5).astype(int))


@pytest.fixture(autouse=True)
def data(_in_an_empty_folder):
    table().to_csv("t.csv", index=False)
    return table()


def predicted(frame, features, train, test, model=None):
    X, y = frame[features].to_numpy(), frame.y.to_numpy()
    return (model or KNeighborsClassifier()).fit(X[train], y[train]).predict(X[test])


@pytest.mark.parametrize(
    ("options", "folds", "tested", "inner"),
    [
        ("--outer 0.3 --inner 5", 1, 27, 5),
        ("--outer 10 --inner loo", 10, 9, 81),
        ("--outer none --inner 10", 1, None, 10),
        ("--test u.csv", 1, 40, 1),
        ("--outer forward --inner forward", 5, 15, 5),
    ],
)
def test_both_scores_are_scikit_learns(data, options, folds, tested, inner):
    table(40, seed=1)[["y", *reversed(NAMES)]].to_csv("u.csv", index=False)
    data = pd.concat([data, table(40, seed=1)], ignore_index=True)
    hbfs(f"{RUN} {options} {'--protocol heldout' if '--test' in options else ''}")
    runs, y = load_results("s"), data.y.to_numpy()
    assert len(runs) == 2 * folds
    for run in runs.itertuples():
        train, test, searched = load_split("s", run)
        assert len(searched) == inner
        hits = [predicted(data, run.features, *fold) == y[fold.test] for fold in searched]
        assert run.search_accuracy == pytest.approx(np.concatenate(hits).mean())
        if tested is None:
            assert np.isnan(run.heldout_score)
            continue
        assert len(test) == tested
        assert not set(test) & {row for fold in searched for rows in fold for row in rows}
        hits = predicted(data, run.features, train, test) == y[test]
        assert run.heldout_accuracy == run.heldout_score == pytest.approx(hits.mean())


def test_outer_folds_test_every_row_once_and_all_algorithms_meet_them():
    hbfs(f"{RUN} --outer 10 --algo random")
    runs = load_results("s")
    assert (runs.groupby(["run", "fold"]).split.nunique() == 1).all()
    assert runs.split.nunique() == 20
    first = runs.query("algorithm == 'bssa' and run == 0")
    assert sorted(row for r in first.itertuples() for row in load_split("s", r).test) == [
        *range(90)
    ]


def test_a_time_column_orders_the_rows_as_time_series_split_does(data):
    order = np.random.default_rng(0).permutation(90)
    data.assign(day=order).to_csv("t.csv", index=False)
    hbfs(f"{RUN} --target y --time day --outer forward --runs 1")
    runs = load_results("s")
    for run, (early, late) in zip(runs.itertuples(), TimeSeriesSplit().split(order), strict=True):
        train, test, inner = load_split("s", run)
        assert (sorted(order[train]), sorted(order[test])) == (list(early), list(late))
        assert all(order[fold.train].max() < order[fold.test].min() for fold in inner)
    assert set(runs.n_features) == {6}


def test_every_measure_comes_from_the_one_search(data):
    hbfs(f"{RUN} --protocol nested --scoring balanced_accuracy")
    run = load_results("s").iloc[0]
    train, test, _ = load_split("s", run)
    X, y = data[run.features].to_numpy(), data.y.to_numpy()
    model = KNeighborsClassifier().fit(X[train], y[train])
    guesses, truth = model.predict(X[test]), y[test]
    expected = {
        "accuracy": metrics.accuracy_score(truth, guesses),
        "score": metrics.balanced_accuracy_score(truth, guesses),
        "f1": metrics.f1_score(truth, guesses),
        "auc": metrics.roc_auc_score(truth, model.predict_proba(X[test])[:, 1]),
        "mcc": metrics.matthews_corrcoef(truth, guesses),
        "sensitivity": metrics.recall_score(truth, guesses),
        "specificity": metrics.recall_score(truth, guesses, pos_label=0),
    }
    assert {name: run[f"heldout_{name}"] for name in expected} == pytest.approx(expected)
    assert np.isnan(run.heldout_r2)
    assert run.search_accuracy != run.search_score


def test_leave_one_out_pools_the_measures_that_one_row_cannot_define(data):
    data = data.assign(y=data.a + data.b)[:30]
    data.to_csv("t.csv", index=False)
    hbfs(f"{RUN} --outer loo --runs 1")
    runs = load_results("s")
    splits = [load_split("s", run) for run in runs.itertuples()]
    guesses = [
        predicted(data, features, split.train, split.test, KNeighborsRegressor())[0]
        for features, split in zip(runs.features, splits, strict=True)
    ]
    truth = data.y.to_numpy()[[split.test[0] for split in splits]]
    assert runs.heldout_score.tolist() == pytest.approx([metrics.r2_score(truth, guesses)] * 30)
    assert runs.heldout_mae.tolist() == pytest.approx(np.abs(truth - guesses))
    assert runs.heldout_accuracy.isna().all()
    assert "no difference" in hbfs("verify s")


def test_a_judge_added_later_searches_nothing_again(data, monkeypatch):
    hbfs(f"{RUN} --protocol nested")
    before = load_results("s")
    monkeypatch.delattr("hbfs.study.compute.run")
    output = hbfs(f"{RUN} --protocol nested --judge 'svm(C=2, gamma=0.5),tree'")
    assert "0 computed, 2 reused, 2 of them judged anew" in output
    runs = load_results("s")
    pd.testing.assert_frame_equal(runs[before.columns], before)
    for _, run in runs.iterrows():
        train, test, _ = load_split("s", run)
        guesses = predicted(data, run.features, train, test, SVC(C=2, gamma=0.5))
        assert run["heldout_accuracy_svm(C=2, gamma=0.5)"] == (guesses == data.y[test]).mean()
    assert runs.heldout_mcc_tree.notna().all()


def test_a_pipeline_a_scorer_and_a_selector_reach_workers_and_verify(data):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    scorer = metrics.make_scorer(metrics.fbeta_score, beta=2)
    options = TINY | {"protocols": "nested", "jobs": 2, "scaling": "none", "out": "s"}
    runs = run_study(
        algorithms=SelectKBest(k=2), datasets="t.csv", estimator=pipeline, scoring=scorer, **options
    )
    for run in runs.itertuples():
        train, test, _ = load_split("s", run)
        chosen = SelectKBest(k=2).fit(data[NAMES].iloc[train], data.y[train])
        assert run.features == list(chosen.get_feature_names_out())
        guesses = predicted(data, run.features, train, test, pipeline)
        assert run.heldout_score == pytest.approx(
            metrics.fbeta_score(data.y[test], guesses, beta=2)
        )
    assert "--run-stored-code" in refusal("verify s")
    assert "no difference" in hbfs("verify s --run-stored-code")
    assert "Pipeline" in hbfs("report s --format csv")


def test_a_prefilter_ranks_on_the_training_rows_alone(data):
    hbfs(f"{RUN} --algo all --protocol nested --prefilter anova:3 --runs 6")
    for run in load_results("s").query("algorithm == 'all'").itertuples():
        train = load_split("s", run).train
        best = np.argsort(-f_classif(data[NAMES].iloc[train], data.y[train])[0])[:3]
        assert run.selected == sorted(best)


def test_a_plug_in_reads_its_training_rows_and_the_filters_scores(data):
    seen = []

    class Reader(Optimizer):
        def search(self, problem, rng):
            seen.append((problem.training(), problem.scores("anova")))
            yield np.ones((1, problem.features), bool)

    options = TINY | {"protocols": "nested", "runs": 1, "out": "s"}
    run = run_study(algorithms=Reader, datasets="t.csv", **options).iloc[0]
    (rows, scores), train = seen[0], np.sort(load_split("s", run).train)
    np.testing.assert_allclose(rows.X, data[NAMES].iloc[train])
    assert scores == pytest.approx(f_classif(rows.X, rows.y)[0])


def test_of_equally_fit_subsets_the_smaller_is_kept():
    class Shrinking(Optimizer):
        def search(self, problem, rng):
            yield np.arange(problem.features) < np.array([[6], [2], [4]])

    dataset = table().assign(a=lambda frame: frame.a + 100 * frame.y)
    options = TINY | {"alpha": 1, "scaling": "none"}
    runs = run_study(algorithms=Shrinking, datasets=load_dataset(dataset), **options)
    assert runs[["fitness", "size"]].to_numpy().tolist() == [[0, 2], [0, 2]]


def test_a_front_holds_the_least_error_of_each_size_that_gains(data):
    hbfs(f"{RUN} --algo exhaustive --protocol heldout --runs 1")
    run = load_results("s").query("algorithm == 'exhaustive'").iloc[0]
    train, test, [fold] = load_split("s", run)

    def error(selected, train, test):
        return (predicted(data, [NAMES[f] for f in selected], train, test) != data.y[test]).mean()

    subsets = [[f for f in range(6) if code >> f & 1] for code in range(1, 64)]
    least = [min(error(s, *fold) for s in subsets if len(s) <= size) for size in range(1, 7)]
    assert [point[1] for point in run.front] == pytest.approx(sorted(set(least), reverse=True))
    assert run.hypervolume == pytest.approx(sum(1 - error for error in least[:5]) / 6)
    for _, heldout, selected in run.heldout_front:
        assert heldout == pytest.approx(error(selected, train, test))


def test_copies_stay_together_so_noise_scores_as_chance():
    noise = table(100).assign(y=np.arange(100) % 2)
    pd.concat([noise] * 5).to_csv("t.csv", index=False)
    output = hbfs(f"{RUN} --protocol heldout --runs 10")
    assert "Rows that repeat another (400)" in output
    assert load_results("s").heldout_accuracy.mean() == pytest.approx(0.5, abs=0.1)
    assert "no difference" in hbfs("verify s")


def test_the_majority_and_balanced_accuracy_stand_beside_accuracy():
    table(200).assign(y=(np.arange(200) % 20 == 0).astype(int)).to_csv("t.csv", index=False)
    output = hbfs(f"{RUN} --protocol heldout")
    assert "accuracy of 95.00% on t" in output
    assert "Balanced" in output and "50.00%" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outer 91", "too few rows to split 90 into 91 folds"),
        ("--outer 0.5 --inner 46", "into 46 folds"),
        ("--outer 10 --groups g", "need at least 10 groups; there are 6"),
        ("--outer 1.5", "a share between 0 and 1"),
        ("--outer 0", "a share between 0 and 1"),
        ("--inner none", "inner must be"),
        ("--outer 0.001", "too few rows to test on"),
        ("--test u.csv", "'f'"),
        ("--time a --inner loo", "leave-one-out would predict"),
        ("--outer loo --scoring neg_log_loss", "a fold has one row"),
        ("--prefilter 10", "FILTER:N"),
        ("--min-features 9", "at most 7"),
        ("--judge svn", "Did you mean"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(data, options, message):
    data = data.assign(g=np.arange(90) % 6)
    data.to_csv("t.csv", index=False)
    data.drop(columns="f").to_csv("u.csv", index=False)
    assert message in refusal(f"{RUN} --target y {options}")
    assert not Path("s").exists()


def test_a_stored_traceback_names_no_folder():
    class Reader(Optimizer):
        def search(self, problem, rng):
            yield Path("my data/absent.txt").resolve().read_text()

    with pytest.raises(ValueError, match="runs failed"):
        run_study(algorithms=Reader, datasets="t.csv", out="s", **TINY)
    error = stored_lines("s")[0]["error"]
    assert 'File "test_protocols.py"' in error
    assert error.endswith("No such file or directory: 'absent.txt'\n")
