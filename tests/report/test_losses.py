"""A loss is stored negated, as scikit-learn scores it, but is shown as the positive error."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hbfs import load_dataset, load_results, select_features
from hbfs.analysis.metrics import scoring_metric
from hbfs.report.select.answer import selection_document
from hbfs.report.study import study_document
from hbfs.study.results import open_study
from tests.report.support import drawn, passage, table
from tests.study.support import hbfs

RUN = "run --algo bssa,all --dataset t.csv --scoring mae --agents 4 --iterations 3 -j 1 --out s"


@pytest.fixture(autouse=True)
def a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 6)), columns=list("abcdef"))
    frame["y"] = 30 * frame.a + 5 * rng.normal(size=60)
    frame.to_csv("t.csv", index=False)


@pytest.mark.parametrize(
    ("scoring", "title", "unit", "sign"),
    [
        ("f1", "F1", "%", 1),
        ("roc_auc", "AUC", "", 1),
        ("neg_log_loss", "log loss", "", -1),
        ("neg_median_absolute_error", "median absolute error", "", -1),
    ],
)
def test_how_a_scoring_is_shown(scoring, title, unit, sign):
    metric = scoring_metric(scoring)
    assert (metric.title, metric.unit, metric.sign) == (title, unit, sign)
    assert metric.higher_is_better == (sign > 0)


def test_select_says_a_positive_error_in_its_verdict():
    output = hbfs("select t.csv --scoring mae --algo forward --estimator knn --json")
    facts = json.loads(output[output.index("{") :])
    error, everything = facts["heldout_measures"]["mae"], -facts["all_features_score"]
    verdict = " ".join(facts["verdict"])
    said = re.search(r"held-out MAE is (\S+) \(95% interval (\S+) to (\S+)\)", verdict).groups()
    assert float(said[1]) < float(said[0]) == pytest.approx(error, abs=0.01)
    assert float(said[2]) > error
    change, low, high = map(
        float, re.search(r"\((\S+), interval (\S+) to (\S+)\)", verdict).groups()
    )
    assert low < change == pytest.approx(error - everything, abs=0.01)
    assert change < high


def test_selects_tables_and_figures_hold_positive_errors():
    options = {"scoring": "mae", "algorithm": "forward", "estimator": "knn", "jobs": 1}
    selection = select_features(load_dataset("t.csv"), **options)
    document, error = selection_document(selection), selection.assessment.measures["mae"]
    assert table(document, "scores").loc["Selection", "MAE"].value == pytest.approx(error)
    assert all(cell.value > 0 for cell in table(document, "front")["Search"])
    assert all(min(line.get_ydata()) > 0 for line in drawn(document, "front")[0].lines)
    assert all(min(line.get_xdata()) > 0 for line in drawn(document, "scores")[0].lines)


@pytest.mark.parametrize("metric", [None, "heldout_error", "mae"])
def test_a_study_prints_and_ranks_positive_errors(metric):
    printed = hbfs(f"{RUN} --protocol heldout --runs 3")
    errors = load_results("s").groupby("title").heldout_mae.mean()
    assert all(f" {error:.4f}" in printed for error in errors)
    document = study_document(open_study("s"), metric=metric)
    shown = table(document, "summary-heldout")["Held-out MAE"]
    assert {name: cell.value for name, cell in shown.items()} == pytest.approx(dict(errors))
    assert [name for name, cell in shown.items() if cell.best] == [errors.idxmin()]
    assert f"best mean held-out MAE, {errors.min():.4f}" in passage(document, "conclusion")


def test_under_leave_one_out_the_score_is_tested_as_the_mae_that_it_is():
    hbfs(f"{RUN} --outer loo --inner 0.3 --runs 1")
    documents = [study_document(open_study("s"), metric=name) for name in (None, "mae")]
    conclusions = [passage(document, "conclusion") for document in documents]
    assert conclusions[0] == conclusions[1]
    assert "corrected t-test" in conclusions[0]


@pytest.mark.parametrize("score", [3.5, -3.5])
def test_an_imported_loss_may_have_either_sign(score):
    hbfs(f"{RUN} --protocol heldout --runs 1")
    Path("theirs.csv").write_text(f"algorithm,dataset,score\nTheirs,t,{score}\n")
    hbfs("import theirs.csv --out s")
    assert load_results("s").set_index("algorithm").heldout_mae["Theirs"] == 3.5
