"""Reports of real studies: under each protocol, with fronts, and with imported results."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from hbfs import load_results, load_split, run_study
from hbfs.cli import main
from hbfs.report.document import Figure, Table
from hbfs.report.render.markdown import render_markdown
from hbfs.report.study import study_document
from hbfs.study.results import open_study
from tests.report.support import drawn, passage, table, texts

SMALL = {"algorithms": ["bssa", "all"], "agents": 4, "iterations": 2, "jobs": 1, "out": "s"}


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 6)), columns=list("abcdef"))
    signal = frame.a + frame.b + rng.normal(size=90) / 2
    classes = frame.assign(y=np.where(signal > 0.4, "ill", "well"))
    classes[:40].to_csv("train.csv", index=False)
    classes[40:].to_csv("test.csv", index=False)
    frame.assign(day=range(90), y=signal).to_csv("timed.csv", index=False)


def report(**options):
    document = study_document(open_study("s"), **options)
    assert not re.search(r"\b(nan|inf)\b", render_markdown(document), re.IGNORECASE)
    return document


def named(document, subject):
    return table(document, next(t.name for t in document.find(Table) if t.name.startswith(subject)))


def gaps(runs, column, unit):
    means = runs.pivot_table(column, unit, "algorithm")
    return (means["all"] - means["bssa"]).round(12).to_numpy()


@pytest.mark.parametrize(
    ("options", "unit", "words"),
    [
        ({"outer": 0.3, "runs": 8}, "run", "[nadeau2003] on the paired runs"),
        ({"outer": 5, "inner": "loo", "runs": 2}, ["run", "fold"], "[bouckaert2004]"),
        ({"outer": "loo", "runs": 2}, "split", "on the held-out rows, each averaged"),
        (
            {"datasets": "timed.csv", "time": "day", "outer": 4, "inner": 0.3, "runs": 2},
            "fold",
            "the correction is approximate",
        ),
    ],
)
def test_the_corrected_test_follows_the_protocol(options, unit, words):
    runs = run_study(**SMALL, **{"datasets": "train.csv"} | options)
    splits = [load_split("s", run) for run in runs.drop_duplicates("split").itertuples()]
    share = np.mean([len(s.test) / (len(s.test) + len(s.train)) for s in splits])
    found = gaps(runs, "heldout_score", unit)
    t = stats.ttest_1samp(found, 0).statistic / np.sqrt(1 + len(found) * share / (1 - share))
    document = report()
    (cell,) = named(document, "p-values")["All features"]
    assert cell.details["pairs"] == len(found)
    assert cell.value == pytest.approx(2 * stats.t.sf(abs(t), len(found) - 1))
    assert words in passage(document, "methods")
    assert f"training rows was {share / (1 - share):.2g}." in passage(document, "methods")
    assert f"({cell.details['signed-rank p']:#.3g})" in cell.text


@pytest.mark.parametrize(
    ("options", "metric", "words"),
    [
        ({"test": "test.csv"}, "heldout_score", "speaks of these test rows alone"),
        ({"outer": "loo"}, "heldout_auc", "speaks of these test rows alone"),
        ({"outer": "none", "inner": 10}, "fitness", "speaks of these rows alone"),
    ],
)
def test_runs_on_the_same_test_rows_get_the_signed_rank_test_alone(options, metric, words):
    runs = run_study(**SMALL, datasets="train.csv", runs=7, **options)
    document = report(metric=metric)
    (cell,) = named(document, "p-values")["All features"]
    exact = stats.wilcoxon(
        gaps(runs, metric, "run"), zero_method="pratt", method=stats.PermutationMethod()
    )
    assert cell.value == pytest.approx(exact.pvalue)
    assert words in passage(document, "methods") and "nadeau" not in document.bibtex


def test_under_leave_one_out_the_spread_is_that_of_the_runs():
    runs = run_study(**SMALL, datasets="train.csv", outer="loo", runs=3).query("base == 'bssa'")
    document = report()
    (cell,) = named(document, "heldout-accuracy")["BSSA"]
    assert cell.details["sd"] == pytest.approx(100 * runs.groupby("run").heldout_score.mean().std())
    assert "Held-out hypervolume" not in named(document, "fronts")


def test_another_scoring_judges_and_a_prefilter_are_all_named():
    options = {"scoring": "balanced_accuracy", "judge": "lda", "prefilter": "anova:4"}
    runs = run_study(**SMALL, datasets="train.csv", protocols="heldout", runs=2, **options)
    means = 100 * runs.query("base == 'bssa'").select_dtypes("number").mean()
    document = report(metric="lda")
    summary = table(document, "summary-heldout").loc["BSSA"]
    for heading, column in (
        ("Held-out balanced accuracy (%)", "heldout_balanced_accuracy"),
        ("Held-out accuracy (%)", "heldout_accuracy"),
        ("Held-out balanced accuracy by lda (%)", "heldout_score_lda"),
    ):
        assert summary[heading].value == pytest.approx(means[column])
    assert table(document, "judges-heldout").loc["BSSA", "lda"].value == summary.iloc[3].value
    (cell,) = table(document, "heldout-accuracy-heldout")["BSSA"]
    assert cell.value == pytest.approx(means["heldout_score"])
    share = pd.read_csv("train.csv").y.value_counts(normalize=True).max()
    assert f"majority class has an accuracy of {share:.2%}" in render_markdown(document)
    assert "4 best features by the F statistic" in passage(document, "methods")


def test_a_format_1_study_shows_what_it_never_stored_as_absent():
    document = study_document(open_study(Path(__file__).parents[1] / "study/format1"))
    measures = table(document, "measures-heldout").iloc[0]
    assert texts(measures) == ["90.00", *"–" * 6]
    assert texts(table(document, "algorithms")["Parameters"])[1] == "defaults, fitness k = 5"
    assert not any("front" in section.title.lower() for section in document.sections)


def test_igd_is_measured_from_the_proven_front_even_where_that_is_not_shown():
    algorithms = ["random", "auto:objectives=2", "exhaustive"]
    runs = run_study(
        **SMALL | {"algorithms": algorithms}, datasets="wine", protocols="heldout", runs=2
    )

    def points(label):
        fronts = runs.front[runs.algorithm == label]
        return [np.array([(size / 13, error) for size, error, _ in front]) for front in fronts]

    distances = [
        np.linalg.norm(true[:, None] - found, axis=2).min(axis=1).mean()
        for true, found in zip(points("exhaustive"), points("random"), strict=True)
    ]
    document = report(algorithms=algorithms[:2])
    row = table(document, "fronts-heldout").loc["Random search"]
    assert row["IGD"].value == pytest.approx(np.mean(distances)) and row["IGD"].value > 0
    own = runs.query("algorithm == 'random'")
    assert row["Held-out hypervolume"].value == pytest.approx(own.heldout_hypervolume.mean())
    assert "which exhaustive search proved" in passage(document, "methods")
    assert "mean held-out hypervolume" in passage(document, "conclusion")
    assert "Fronts: heldout protocol" in [section.title for section in document.main]
    assert len(drawn(document, "fronts-heldout")[0].lines) == 3
    alone = report(algorithms="random,exhaustive")
    assert "Fronts: heldout protocol" in [section.title for section in alone.appendix]


def add(text, options=""):
    Path("r.csv").write_text(text, encoding="utf-8")
    result = CliRunner().invoke(main, f"import r.csv --out s {options}", catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture
def with_imports():
    run_study(**SMALL, datasets=["wine", "zoo"], protocols="heldout", runs=3)
    before = report()
    add("algorithm,dataset,accuracy,sd\nPaper,wine,0.955,0.012\nPaper,zoo,0.8,0.03\n")
    lines = (f"BSSA,{name},{run},0.{run + 6}" for name in ("wine", "zoo") for run in range(4))
    add("\n".join(["algorithm,dataset,run,accuracy", *lines]))
    lines = (f"Matlab,{name},{run},1 3 4" for name in ("wine", "zoo") for run in range(2))
    add("\n".join(["algorithm,dataset,run,selected", *lines]), "--numbered-from 1")
    return before


def test_imported_results_join_the_tables_and_only_the_tests_that_they_can(with_imports):
    document = report()
    scores, before = (table(each, "heldout-accuracy-heldout") for each in (document, with_imports))
    assert all(texts(scores[name]) == texts(before[name]) for name in before)
    assert texts(scores.loc["WineEW"])[2:4] == ["95.50 ± 1.20", "75.00 ± 12.91"]
    imported = ["Paper (imported means)", "BSSA (imported runs)", "Matlab (imported, rescored)"]
    assert list(table(document, "wilcoxon-control-heldout").index) == ["All features", *imported]
    tests = table(document, "p-values-heldout")
    assert list(tests.columns) == ["All features", imported[2]]
    assert [cell.details["pairs"] for cell in tests.loc["Zoo"]] == [3, 2]
    assert "are over only some of the splits" in render_markdown(document)
    assert "We ran BSSA [mirjalili2017] and All features on" in passage(document, "methods")
    assert "a difference, it is 87.75% for Paper" in passage(document, "conclusion")
    assert len(load_results("s")) == 12 + 2 + 8 + 4


def test_the_methods_name_only_tests_that_imported_results_entered(with_imports):
    opening = "Paper are published means, on other splits, and entered"
    assert f"{opening} only the tests over datasets." in passage(report(), "methods")
    assert f"{opening} no test." in passage(report(datasets="wine"), "methods")


def test_any_choice_among_imported_results_reports_and_draws(with_imports):
    for options in (
        {"control": "Paper"},
        {"metric": "fitness", "control": "Paper"},
        {"metric": "hypervolume"},
        {"algorithms": "Paper"},
        {"algorithms": "Paper,BSSA (imported),Matlab"},
    ):
        document = report(**options)
        assert all(drawn(document, figure.name) for figure in document.find(Figure))
