"""Tables that mislead a careless selection, through the command and its defaults."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from hbfs import select_features
from hbfs.cli import main


@pytest.fixture
def select(tmp_path):
    def run(frame, *flags, text=False):
        frame.to_csv(tmp_path / "in.csv", index=False, float_format="%.3f")
        arguments = ["select", str(tmp_path / "in.csv"), *flags, *["--json"] * (not text)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return " ".join(result.stdout.split()) if text else json.loads(result.stdout)

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normal(rng, rows, names="a b c d"):
    return pd.DataFrame(rng.normal(size=(rows, len(names.split()))), columns=names.split())


@pytest.fixture
def tumours(rng):
    frame = normal(rng, 400, "age chol a b")
    ill = frame.age + frame.chol + rng.normal(0, 0.4, 400) > 0
    return frame.assign(outcome=np.where(ill, "malignant", "benign"))


def test_a_rare_class(select, rng):
    frame = normal(rng, 2000)
    facts = select(frame.assign(outcome=1 * (rng.logistic(size=2000) < 1.4 * frame.c - 4.5)))
    assert (facts["features"], facts["signal"]) == (["c"], True)
    assert facts["heldout_score"] > 0.68


def test_a_risk_that_never_reaches_a_half_under_a_named_model(select, rng):
    stage = rng.integers(4, size=2000)
    frame = normal(rng, 2000).assign(stage=np.array(list("ABCD"))[stage])
    frame["outcome"] = 1 * (rng.random(2000) < np.array([0.03, 0.08, 0.18, 0.35])[stage])
    facts = select(frame, "--estimator", "logistic")
    assert (facts["features"], facts["signal"]) == (["stage"], True)
    assert facts["heldout_score"] > 0.62


@pytest.mark.parametrize("estimator", ["logistic", "LogisticRegression"])
def test_a_named_model_weighs_classes_as_scikit_learn_does(table, rng, estimator):
    X = rng.normal(size=(300, 2))
    y = rng.logistic(size=300) < X[:, 0] - 2
    assessed = select_features(table(X, y), estimator=estimator, outer=0.5).assessment
    [(train, test)] = assessed.folds
    model = make_pipeline(MinMaxScaler(), LogisticRegression(class_weight="balanced"))
    expected = balanced_accuracy_score(y[test], model.fit(X[train], y[train]).predict(X[test]))
    assert assessed.all_features.score == pytest.approx(expected)


def test_a_category_of_hundreds_of_levels(select, rng):
    store = rng.integers(200, size=2000)
    outcome = (rng.random(200) < 0.5)[store] ^ (rng.random(2000) < 0.05)
    facts = select(normal(rng, 2000).assign(store=[f"S{s}" for s in store], outcome=1 * outcome))
    assert facts["features"] == ["store"]
    assert facts["heldout_score"] > 0.92


@pytest.mark.parametrize(("column", "value"), [("age", 1e9), ("outcome", "bengin")])
def test_a_few_wild_values_or_a_mistyped_label(select, tumours, column, value):
    clean = select(tumours)
    rows = [10, 20, 30] if column == "age" else tumours.index[tumours.outcome == "benign"][:1]
    tumours.loc[rows, column] = value
    facts = select(tumours)
    assert facts["features"] == clean["features"] == ["age", "chol"]
    assert facts["heldout_score"] == pytest.approx(clean["heldout_score"], abs=0.02)


def test_a_gap_mark_that_is_also_in_the_target(select, rng):
    frame = 10 + normal(rng, 200, "s1 s2 s3 spare")
    frame["target"] = frame.s1 + frame.s2 + rng.normal(0, 0.3, 200)
    frame.loc[rng.random(200) < 0.15] = -200
    facts, told = select(frame), select(frame, "--missing", "-200")
    assert facts["features"] == ["s1", "s2"]
    assert facts["heldout_score"] == told["heldout_score"]


@pytest.mark.parametrize("flags", [(), ("--drop", "date")])
def test_independent_random_walks(select, rng, flags):
    frame = normal(rng, 200, "a b c d target").cumsum()
    frame.insert(0, "date", pd.date_range("2020-01-01", periods=200))
    facts = select(frame, *flags)
    assert not facts["signal"]
    assert facts["heldout_score"] < 0
    assert "later rows are held out" in facts["verdict"][-1]


def test_repeated_visits(select, rng):
    patient = np.arange(480) // 8
    frame = normal(rng, 60).iloc[patient] + rng.normal(0, 0.1, (480, 4))
    frame.insert(0, "patient_id", [f"P{number}" for number in patient])
    facts = select(frame.assign(outcome=rng.integers(2, size=60)[patient]))
    assert (facts["signal"], facts["groups"]) == (False, 60)


def test_a_record_number_in_a_file_sorted_by_class(select, rng):
    frame = normal(rng, 300).assign(MRN=100_000 + rng.integers(1, 9, 300).cumsum())
    facts = select(frame.assign(outcome=np.repeat(["ill", "well"], 150)))
    assert "MRN" not in facts["ranking"]
    assert not facts["signal"]
    assert "'MRN'" in facts["verdict"][-1]


def test_a_short_label_in_two_cases(select, rng):
    outcome = np.resize(["ill", "well", "ILL", "well"], 60)
    frame = normal(rng, 60, "marker a").assign(outcome=outcome)
    assert select(frame.assign(marker=frame.marker + 9 * (outcome == "well")))["heldout_score"] == 1


def test_columns_that_spell_out_the_class_are_named_once_in_each_verdict(select, rng, tmp_path):
    label = np.resize(list("ABCD"), 60)
    frame = normal(rng, 60).assign(**{f"is_{one}": 1 * (label == one) for one in "ABCD"})
    frame, leak = frame.assign(outcome=label), "together spell out the class"
    text = select(frame, "--html", str(tmp_path / "page.html"), text=True)
    for verdict in (
        text,
        (tmp_path / "page.html").read_text("utf-8"),
        " ".join(select(frame)["verdict"]),
        "Signal found " + " ".join(select_features(frame).notes),
    ):
        assert verdict.count(leak) == 1
        assert verdict.index("Signal found") < verdict.index(leak)
    assert "'is_A', 'is_B', 'is_C', 'is_D' together" in text


def test_counts(select, rng):
    frame = normal(rng, 600)
    facts = select(frame.assign(visits=rng.poisson(np.exp(1 + frame.b / 2))), "--target", "visits")
    assert (facts["task"], facts["features"], facts["signal"]) == ("regression", ["b"], True)


def test_weights_choose_the_columns_and_weigh_the_score(select, rng):
    frame, heavy = normal(rng, 400), np.arange(400) % 4 == 0
    frame = frame.assign(w=np.where(heavy, 100, 1), target=np.where(heavy, frame.a, frame.b))
    facts = select(frame, "--weights", "w", "--max-features", "1")
    assert facts["features"] == ["a"]
    assert facts["heldout_score"] > 0.9
    assert select(frame, "--drop", "w", "--max-features", "1")["features"] == ["b"]


def test_the_page_lists_each_subset_whole(select, rng, tmp_path):
    frame = normal(rng, 100, "a b c d e f g h i")
    page = tmp_path / "page.html"
    facts = select(frame.assign(target=frame.sum(axis=1)), "--html", str(page))
    assert facts["front"][-1]["size"] == 9
    for point in facts["front"]:
        assert ", ".join(point["features"]) + "</td>" in page.read_text("utf-8")
