"""Results from elsewhere, and splits for other programs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn.neighbors import KNeighborsClassifier

from hbfs import load_dataset, load_results, load_split
from tests.study.support import SMALL, hbfs, refusal, snapshot

RUN = f"run --algo bssa --dataset wine,sonar --protocol nested {SMALL} --out s"


def imported(text, options=""):
    Path("r.csv").write_text(text, encoding="utf-8")
    hbfs(f"import r.csv --out s {options}")
    runs = load_results("s")
    return runs[runs.imported != ""]


@pytest.fixture(autouse=True)
def study(_in_an_empty_folder):
    hbfs(RUN)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("algorithm,dataset,accuracy,sd\nTheirs,wine,0.955,0.012\nTheirs,SonarEW,0.8,0.03\n", ""),
        ("Method;Data set;Acc (%);Std\nTheirs;WINE;95,5;1,2\n\nTheirs;sonar;80;3\n", ""),
        ("Dataset,Theirs\nWine,95.5 ± 1.2\nSonar,80% (3)\n", "--metric accuracy"),
    ],
)
def test_published_means_as_people_type_them(text, options):
    rows = imported(text, options)
    assert rows[["algorithm", "dataset", "imported"]].to_numpy().tolist() == [
        ["Theirs", "WineEW", "means"],
        ["Theirs", "SonarEW", "means"],
    ]
    expected = [[0.955, 0.955, 0.012], [0.8, 0.8, 0.03]]
    np.testing.assert_allclose(rows[["heldout_accuracy", "heldout_score", "sd"]], expected)
    assert rows.fitness.isna().all()


def test_imported_runs_share_no_split_and_outlast_new_runs():
    rows = imported("algorithm,dataset,run,accuracy\nBSSA,wine,0,0.9\nBSSA,wine,1,0.8\n")
    assert set(rows.algorithm) == {"BSSA (imported)"}
    hbfs(f"{RUN} --algo bgwo")
    runs = load_results("s")
    assert len(runs) == 4 + 4 + 2
    assert not set(rows.split) & set(runs[runs.imported == ""].split)
    assert "no difference" in hbfs("verify s")
    assert imported("algorithm,dataset,run,accuracy\nBSSA,wine,0,0.7\n").heldout_score.tolist() == [
        0.7
    ]


def test_a_matlab_program_meets_the_same_rows_and_is_rescored():
    hbfs("splits s")
    stored = loadmat("s/splits/WineEW-nested-seed0.mat", squeeze_me=True)
    own = load_results("s").query("dataset == 'WineEW'")
    listed = pd.read_csv("s/splits/WineEW-nested-seed0-splits.csv")
    np.testing.assert_array_equal(stored["X"], load_dataset("wine").X)
    lines, expected = ["algorithm,dataset,run,selected"], []
    for split, run in zip(stored["splits"], own.itertuples(), strict=True):
        train, test = (split[side].astype(int) - 1 for side in ("train", "test"))
        assert test.tolist() == load_split("s", run).test.tolist()
        assert (train + 1).tolist() == listed.query(
            f"run == {run.run} & inner == 0 & side == 'train'"
        ).row.tolist()
        assert len(split["inner"]) == 5
        X, y = stored["X"][:, [0, 6, 9]], stored["Y"]
        expected.append(KNeighborsClassifier().fit(X[train], y[train]).score(X[test], y[test]))
        lines.append(f"Theirs,wine,{split['run']},1 7 10")
    Path("r.csv").write_text("\n".join(lines))
    assert "--numbered-from" in refusal("import r.csv --out s")
    rows = imported("\n".join(lines), "--numbered-from 1")
    assert rows.heldout_accuracy.tolist() == pytest.approx(expected)
    assert rows.split.tolist() == own.split.tolist()
    assert rows.objective.tolist() == own.objective.tolist()


def test_a_runs_own_subset_rescores_to_its_own_fitness():
    own = load_results("s")
    rows = imported(own[["dataset", "run", "features"]].assign(algorithm="x").to_csv(index=False))
    assert rows.fitness.tolist() == own.fitness.tolist()


def test_several_subsets_of_a_run_are_its_front():
    masks = "0000001000000", "1000001001000", "0010000000000"
    (row,) = imported(
        "algorithm,dataset,run,mask\n" + "".join(f"x,wine,0,{m}\n" for m in masks)
    ).itertuples()
    assert [selected for _, _, selected in row.front] == [[6], [0, 6, 9]]
    assert row.selected == [0, 6, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,A\nwine,0.9\n", "--metric accuracy"),
        ("algorithm,dataset,colour\nA,wine,red\n", "no column of results"),
        ("algorithm,dataset,accuracy\nA,zoo,0.9\n", "line 2: Unknown dataset 'zoo'"),
        ("algorithm,dataset,accuracy\nA,wine,high\n", "must be a number"),
        ("algorithm,dataset,accuracy\nA,wine,950\n", "cannot be 950"),
        ("algorithm,dataset,accuracy\nA,wine,0.9\nA,wine,0.8\n", "line 3 repeats A"),
        ("algorithm,dataset,score\nA,wine,95\n", "cannot be 95. For per cent"),
        ("algorithm,dataset,mask\nA,wine,1010101010101\n", "only with a column run"),
        ("algorithm,dataset,run,mask\nA,wine,0,101\n", "13 zeros and ones"),
        ("algorithm,dataset,run,mask\nA,wine,2,1010101010101\n", "runs 0 to 1"),
    ],
)
def test_a_bad_file_changes_nothing(text, message):
    Path("r.csv").write_text(text)
    before = snapshot("s")
    assert message in refusal("import r.csv --out s")
    assert snapshot("s") == before


def test_a_choice_of_protocol_is_asked_for():
    hbfs(f"{RUN} --protocol paper")
    Path("r.csv").write_text(text := "algorithm,dataset,accuracy\nA,wine,0.9\n")
    assert "--protocol" in refusal("import r.csv --out s")
    (row,) = imported(text, "--protocol paper").itertuples()
    assert row.search_accuracy == 0.9
    assert np.isnan(row.heldout_accuracy)


def test_an_export_repeats_but_overwrites_nothing_else():
    hbfs("splits s")
    hbfs("splits s")
    Path("s/splits/WineEW-nested-seed0-data.csv").write_text("mine")
    assert "holds something else" in refusal("splits s")


def test_subsets_with_scores_of_their_own_are_rescored_only_on_request():
    text = "algorithm,dataset,run,accuracy,mask\nx,wine,0,0.99,0010000000000\n"
    Path("r.csv").write_text(text)
    assert "--no-rescore" in refusal("import r.csv --out s")
    (taken,) = imported(text, "--no-rescore").itertuples()
    assert (taken.imported, taken.heldout_accuracy) == ("runs", 0.99)
    (rescored,) = imported(text, "--rescore").itertuples()
    assert (rescored.imported, rescored.selected) == ("rescored", [2])


def test_numbers_under_features_are_sizes():
    rows = imported("algorithm,dataset,run,accuracy,features\nx,wine,0,90,5\nx,wine,1,91,4\n")
    assert rows["size"].tolist() == [5, 4]
