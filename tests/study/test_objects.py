"""Selectors and tables that are handed over from Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import FunctionTransformer

from hbfs import HbfsError, load_results, run_study
from hbfs.spec.description import describe
from tests.study.support import TINY


def table(seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x")
    return frame.assign(label=(frame.x0 > 0).astype(int))


def run(algorithms, datasets, out="s", **options):
    return run_study(algorithms=algorithms, datasets=datasets, out=out, **TINY | options)


def test_a_selector_that_draws_from_global_state_repeats_and_leaves_it_alone():
    selector = SelectKBest(lambda X, y: np.random.random(X.shape[1]), k=4)  # noqa: NPY002
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (run(selector, table(), out, runs=4).selected.tolist() for out in "ab")
    assert first == second
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002


def test_a_selector_gets_the_groups_and_the_order_in_time():
    grouped = table().assign(g=np.arange(60) // 4)
    selector = RFECV(LogisticRegression(), cv=GroupKFold(3))
    assert "x0" in run(selector, grouped, groups="g", target="label").features[0]
    rising = SelectKBest(lambda X, y: (np.diff(X, axis=0) > 0).all(axis=0) * 1.0, k=1)
    timed = table().assign(t=lambda frame: frame.x3)
    assert run(rising, timed, time="t", target="label").features[0] == ["x3"]


def test_a_selectors_k_is_not_taken_for_the_neighbours():
    with pytest.raises(HbfsError, match="Give k to SelectKBest itself"):
        run({"name": SelectKBest(), "k": [1, 2]}, table())


def test_a_ufunc_is_described_by_its_name():
    assert describe(FunctionTransformer(np.tanh)) == "FunctionTransformer(func=tanh)"


def test_one_table_does_not_supersede_another():
    for dataset in (table(0), table(1), {"path": table(2), "name": "third"}):
        run("random", dataset)
    assert list(load_results("s").dataset.unique()) == ["data", "data (2)", "third"]


def test_a_category_of_many_levels_does_not_part_a_table_from_the_others():
    many = pd.concat(map(table, range(8))).assign(x1=[f"k{n % 80}" for n in range(480)])
    runs = run("random", [{"path": many, "name": "many"}, table()])
    assert (runs.dataset.nunique(), runs.setting.nunique()) == (2, 1)


def test_one_row_gives_no_r2_and_no_heldout_front():
    numbers = table().drop(columns="label")[:20]
    with pytest.raises(HbfsError, match="--outer loo"):
        run("random", numbers, target="x7", outer=15)
    runs = run("random", numbers, target="x7", outer="loo", runs=1)
    assert runs.heldout_r2.notna().all()
    assert runs.heldout_hypervolume.isna().all()
