"""Stores of each released format. Every later version must pass; no fixture is regenerated."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hbfs import load_results, load_split
from hbfs.run import splits
from hbfs.scoring import traits
from tests.study.support import SMALL, hbfs, snapshot

HERE = Path(__file__).parent


@pytest.fixture
def released():
    """A study by hbfs 0.1.0, and what `load_results` gave there."""
    shutil.copytree(HERE / "format1-released", ".", dirs_exist_ok=True)
    return pd.read_json("loaded.json", lines=True, precise_float=True)


def test_format_1_opens_whole(released):
    runs = load_results("study").assign(curve=lambda r: [np.array(c).tolist() for c in r.curve])
    scores = {"search_accuracy": "search_score", "heldout_accuracy": "heldout_score"}
    expected = released.rename(columns=scores).drop(columns=["parameters", "curve"])
    expected = expected.astype(dict.fromkeys(["max_evaluations", "max_features"], float))
    pd.testing.assert_frame_equal(runs[expected.columns].astype(expected.dtypes), expected)
    for now, then in zip(runs.curve, released.curve, strict=True):
        np.testing.assert_allclose(now, then)


def test_format_1_has_only_the_measures_that_it_stored(released):
    runs = load_results("study").set_index("scoring").query("protocol != 'paper'")
    assert runs.loc["r2"].heldout_r2.tolist() == runs.loc["r2"].heldout_score.tolist()
    losses = runs.loc["neg_mean_absolute_error"]
    assert losses.heldout_mae.tolist() == (-losses.heldout_score).tolist()
    assert runs.heldout_accuracy.notna().tolist() == (runs.index == "accuracy").tolist()
    assert runs[["heldout_mcc", "front", "hypervolume"]].isna().all(axis=None)


def test_format_1_verifies_and_reports_and_stays_as_it_is(released):
    before = snapshot("study")
    assert "all 20 runs in study: no difference" in hbfs("verify study --jobs 1")
    assert "BGSA" in hbfs("report study --format csv --out report")
    assert snapshot("study") == before
    assert len(load_split("study", load_results("study").iloc[-1]).test) == 12


def test_format_1_takes_new_runs_and_pairs_them_with_its_own(released):
    output = hbfs(f"run --algo bssa,bgwo,bgsa --dataset wine --protocol nested {SMALL} --out study")
    assert "4 computed, 2 reused" in output  # BGSA has changed since
    nested = load_results("study").query("protocol == 'nested'")
    assert set(nested.algorithm) == {"bssa", "bgwo", "bgsa", "exhaustive"}
    assert (nested.setting.nunique(), nested.split.nunique(), nested.objective.nunique()) == (
        1,
        2,
        2,
    )
    assert "no difference" in hbfs("verify study --jobs 1")


def test_format_2_opens():
    runs = load_results(HERE / "format2")
    expected = pd.read_json(HERE / "format2" / "loaded.json", lines=True, precise_float=True)
    numbers = expected.select_dtypes("number").columns
    np.testing.assert_allclose(runs[numbers].astype(float), expected[numbers])
    names = ["algorithm", "protocol", "split", "features", "imported"]
    assert runs[names].to_json() == expected[names].to_json()


@pytest.mark.parametrize("part", ["scorer", "splitter"])
def test_runs_across_a_change_of_scorer_or_splitter_are_never_compared(monkeypatch, part):
    run = f"run --dataset wine --protocol heldout {SMALL} --out s --algo"
    hbfs(f"{run} bssa")
    if part == "scorer":
        monkeypatch.setitem(traits.MODELS, "knn", traits.MODELS["knn"]._replace(revision=99))
    else:
        monkeypatch.setattr(splits, "REVISION", 99)
    hbfs(f"{run} bgwo")
    assert load_results("s").groupby("setting").algorithm.nunique().tolist() == [1, 1]
    hbfs("report s --format csv")
    assert not list(Path("s/report/tables").glob("wilcoxon*"))
    assert "2 computed" in hbfs(f"{run} bssa")
    assert load_results("s").setting.nunique() == 1


def test_format_1_verifies_on_files_that_are_read_otherwise_today_and_at_alpha_1():
    """Time order, groups, a gap mark, counts and a record number; and ties between subsets."""
    shutil.copytree(HERE / "format1-files", ".", dirs_exist_ok=True)
    assert "all 22 runs in study: no difference" in hbfs("verify study --jobs 1")
