import math
import random

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from hbfs import HbfsError, Optimizer, load_dataset, load_results, run_study
from hbfs.data.dataset import Dataset
from hbfs.search.optimizers.bssa import BSSA
from hbfs.spec.settings import Settings
from hbfs.study.results import open_study
from tests.run.support import heldout_score, run_once
from tests.study.support import TINY, hbfs, outcomes


def test_a_stored_run_is_the_trial_that_its_settings_describe():
    settings = {"seed": 3, "scaling": "standard", "k": 3, "alpha": 0.9, "max_features": 4}
    options = TINY | settings | {"protocols": "nested", "scoring": "f1_macro"}
    run_study(algorithms="bssa", datasets="wine", out="s", **options)
    row = load_results("s").iloc[1]

    wine = load_dataset("wine")
    search = Settings(
        agents=6,
        iterations=4,
        scoring="f1_macro",
        k=3,
        scaling="standard",
        alpha=0.9,
        max_features=4,
    )
    trial = run_once(BSSA(), "bssa", wine, search, "nested", seed=3, number=1)
    assert row.features == list(np.array(wine.feature_names)[trial.mask])
    assert row.search_score == trial.search_score
    assert row.heldout_score == heldout_score(trial, wine, "nested", seed=3, number=1)
    assert row.fitness == pytest.approx(0.9 * (1 - row.search_score) + 0.1 * row["size"] / 13)
    assert (row.evaluations, row.budget, row.distinct) == (30, 30, trial.distinct)
    np.testing.assert_allclose(row.curve, trial.curve, atol=1e-8, rtol=0)
    assert row.curve[-1][2] == row.fitness
    assert (row.n_rows, row.n_features, row.n_classes) == (178, 13, 3)
    assert row.test_fraction == pytest.approx(0.2, abs=0.01)


def test_defaults_are_the_first_papers_under_two_protocols():
    runs = run_study(algorithms="all", datasets="zoo")
    assert runs.groupby("protocol").size().to_dict() == {"paper": 10, "heldout": 10}
    assert list(runs.heldout_accuracy.map(math.isnan)) == list(runs.protocol == "paper")
    assert set(runs.setting) == {"30 agents × 100 iterations, scaling none, seed 0"}
    assert outcomes(runs) == outcomes("results/adhoc")
    assert open_study("results/adhoc").versions["numpy"] == np.__version__


def test_order_and_company_change_nothing():
    run_study(algorithms="bssa,bgsa", datasets="zoo,wine", out="together", **TINY)
    for algorithm, dataset in [
        ("bgsa", "wine"),
        ("bssa", "wine"),
        ("bgsa", "zoo"),
        ("bssa", "zoo"),
    ]:
        run_study(algorithms=algorithm, datasets=dataset, out="apart", **TINY)
    assert outcomes("together") == outcomes("apart")


def test_global_random_state_is_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    run_study(algorithms="bssa", datasets="zoo", **TINY)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


def test_several_k_make_variants_that_share_a_setting_but_no_objective():
    runs = run_study(algorithms="bssa,bgsa", datasets="zoo", k=[1, 3], **TINY)
    assert dict(zip(runs.algorithm, runs.k, strict=True)) == {
        f"{name}:k={k}": k for name in ("bssa", "bgsa") for k in (1, 3)
    }
    assert runs.setting.nunique() == 1
    assert {frozenset(group.algorithm) for _, group in runs.groupby("objective")} == {
        frozenset({f"bssa:k={k}", f"bgsa:k={k}"}) for k in (1, 3)
    }
    assert runs.objective.nunique() == 4
    single = run_study(algorithms="bssa", datasets="zoo", k=3, out="single", **TINY)
    assert list(single.fitness) == list(runs[runs.algorithm == "bssa:k=3"].fitness)


def test_a_budget_is_the_same_for_optimizers_of_different_cost():
    runs = run_study(algorithms="bssa,bsfs", datasets="zoo", max_evaluations=77, **TINY)
    assert set(runs.evaluations) == {77}
    assert runs.iterations.nunique() == 2
    assert runs.setting.nunique() == 1


def test_classes_and_arrays_from_python_reach_workers():
    class Third(Optimizer):
        def search(self, problem, rng):
            yield np.eye(problem.features, dtype=bool)

    X = np.random.default_rng(0).normal(size=(60, 4))
    made = Dataset("made", X, X[:, 2] > 0, list("abcd"))
    runs = run_study(algorithms=Third, datasets=made, **TINY | {"jobs": 2})
    assert list(runs.features) == [["c"], ["c"]]
    assert set(runs.scaling) == {"minmax"}


def test_an_estimator_object_is_stored_as_text_where_that_rebuilds_it():
    options = {"algorithms": "all", "datasets": "wine", **TINY}
    runs = run_study(estimator=DecisionTreeClassifier(max_depth=1), **options)
    assert set(runs.estimator) == {"DecisionTreeClassifier(max_depth=1)"}
    assert runs.search_accuracy.max() < 0.8  # a stump cannot tell three classes apart
    assert "no difference" in hbfs("verify results/adhoc")


def test_a_failure_is_raised_after_the_other_runs_are_stored():
    class Broken(Optimizer):
        def search(self, problem, rng):
            yield 1 / 0

    with pytest.raises(HbfsError, match=r"(?s)2 of 4 runs failed.*ZeroDivisionError"):
        run_study(algorithms=[Broken, "bssa"], datasets="zoo", out="s", **TINY)
    study = open_study("s")
    assert list(study.runs.algorithm) == ["bssa", "bssa"]
    assert [failure["run"] for failure in study.failures] == [0, 1]
    assert study.missing == []


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(HbfsError, match="Did you mean 'iterations'"):
        run_study(algorithms="bssa", datasets="zoo", iteratons=3)
