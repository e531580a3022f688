"""The reports of the two papers, of regret and of the audit, on small real studies."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas
from scipy import stats

from hbfs.papers import audit, khafaga2023, liu2024
from hbfs.papers.paper import load_paper
from hbfs.report.document import Document, Figure, Table
from hbfs.report.render.markdown import render_markdown
from hbfs.report.sections import optimum
from hbfs.report.study import report_study, study_document
from hbfs.study.import_results import import_results
from hbfs.study.results import open_study
from hbfs.study.run_study import run_study
from hbfs.study.runner import prepare_study
from tests.papers.support import cells, numbers
from tests.report.support import drawn, table

PLUGIN = """
from hbfs.search.optimizer import Optimizer

class Mine(Optimizer):
    def search(self, problem, rng):
        while True:
            yield rng.random(problem.shape) < 0.3
"""
REPORTS = {
    "liu2024": liu2024,
    "liu2024-readings": liu2024,
    "khafaga2023": khafaga2023,
    "audit": audit,
}


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    (folder / "mine.py").write_text(PLUGIN)
    options = {
        "liu2024": {"datasets": "WineEW,Zoo,SonarEW", "iterations": 3},
        "liu2024-readings": {"datasets": "WineEW,Zoo,SonarEW", "iterations": 3},
        "khafaga2023": {"datasets": "WineEW,Zoo", "iterations": 3},
        "audit": {
            "datasets": "WineEW,M-of-n,SonarEW",
            "max_evaluations": 120,
            "add": f"{folder / 'mine.py'}:Mine",
        },
    }
    for name, flags in options.items():
        run_study(name, runs=3, jobs=1, out=folder / name, **flags)
    return {name: open_study(folder / name) for name in options}


@pytest.fixture(scope="module")
def documents(studies):
    return {name: Document("", REPORTS[name].sections(study)) for name, study in studies.items()}


def audited(studies, runs):
    return Document("", audit.sections(replace(studies["audit"], runs=runs)))


def grid(runs, column, reduce="mean"):
    return runs.pivot_table(column, "dataset", "algorithm", reduce, sort=False).to_numpy()


def test_the_papers_numbers_are_all_there(documents):
    def names(paper, kind):
        return [block.name for block in documents[paper].find(kind)]

    assert names("liu2024", Table) == [
        *(f"table{number:02}" for number in range(1, 13)),
        *("table11-supplement", "table12-supplement", "claims"),
    ]
    panels = [f"figure{number}{letter}" for number in "567" for letter in "ab"]
    assert names("liu2024", Figure) == ["figure2", *panels, "convergence"]
    assert {f"table0{number}" for number in range(1, 10)} < set(names("khafaga2023", Table))
    assert names("khafaga2023", Figure) == ["figure2", "figure3"]


@pytest.mark.parametrize(
    ("paper", "table", "expression", "reduce"),
    [
        ("liu2024", "table04", "100 * search_accuracy", "mean"),
        ("liu2024", "table05", "size", "mean"),
        ("liu2024", "table06", "fitness", "mean"),
        ("liu2024", "table07", "fitness", "min"),
        ("liu2024", "table08", "fitness", "max"),
        ("liu2024", "table09", "fitness", "std"),
        ("liu2024", "table10", "seconds", "mean"),
        ("khafaga2023", "table04", "1 - heldout_accuracy", "mean"),
        ("khafaga2023", "table05", "size / n_features", "mean"),
        ("khafaga2023", "table06", "fitness", "mean"),
        ("khafaga2023", "table07", "fitness", "min"),
        ("khafaga2023", "table08", "fitness", "max"),
        ("khafaga2023", "table09", "fitness", "std"),
    ],
)
def test_each_table_holds_its_metric(studies, documents, paper, table, expression, reduce):
    runs = studies[paper].runs
    runs = runs[~runs["algorithm"].str.endswith("=s2")]
    expected = grid(runs.assign(shown=runs.eval(expression)), "shown", reduce)
    np.testing.assert_allclose(numbers(documents[paper], table).to_numpy(float), expected)


def test_table_11_ranks_the_papers_five_and_its_supplement_all_six(studies, documents):
    accuracy = grid(studies["liu2024"].runs, "search_accuracy").round(10)
    for name, count in (("table11", 5), ("table11-supplement", 6)):
        ranks = stats.rankdata(-accuracy[:, :count], axis=1).mean(axis=0)
        np.testing.assert_allclose(numbers(documents["liu2024"], name)["Mean rank"], ranks)


def test_table_12_sets_thresholds_beside_adjusted_p_values(documents):
    table = numbers(documents["liu2024"], "table12")
    assert sorted(table.index) == ["BDBO", "BGSA", "BGWOPSO", "BSSA"]
    assert table["Threshold"].tolist() == pytest.approx([0.0125, 0.025, 0.0375, 0.05])
    np.testing.assert_allclose(table["Adjusted p"], stats.false_discovery_control(table["p"]))


def test_the_three_schemes_are_marked_and_placed_among_the_comparators(studies, documents):
    table = cells(documents["khafaga2023"], "schemes")
    assert [cell.text for cell in table["Scheme"]] == ["alternate", "replace-swim", "split"]
    assert all(name.endswith("†") for name in table.index)
    means = grid(studies["khafaga2023"].runs, "fitness").mean(axis=0).round(10)
    places = [1 + (means[4:15] < own).sum() for own in means[:3]]  # the fourth is DTO alone
    assert [cell.value for cell in table["Place by fitness"]] == places


def test_other_readings_change_none_of_the_first_papers_tables(documents):
    for number in (4, 5, 6, 7, 8, 9, 11, 12):
        alone, beside = (
            cells(documents[name], f"table{number:02}") for name in ("liu2024", "liu2024-readings")
        )
        assert alone.equals(beside)


def test_each_reading_is_the_mean_of_its_own_runs(studies, documents):
    table = numbers(documents["liu2024-readings"], "readings")
    means = studies["liu2024-readings"].runs.groupby(["scaling", "algorithm"])["search_accuracy"]
    means = 100 * means.mean()
    real = "bgwopso:form=continuous:positions=real"
    expected = [means[s, label] for s in ("none", "minmax") for label in ("bgwopso", real)]
    assert table["BGWOPSO"].tolist() == pytest.approx(expected)


def test_random_search_and_the_sigmoid_stand_beside_the_second_papers_twelve(studies, documents):
    runs, document = studies["khafaga2023"].runs, documents["khafaga2023"]
    means = runs.groupby("algorithm")[["fitness", "distinct"]].mean()
    row = numbers(document, "distinct").loc["bSBO"]
    for suffix, label in (("", "bsbo"), (", s2", "bsbo:transfer=s2")):
        assert row[f"Distinct subsets{suffix}"] == pytest.approx(means["distinct"][label])
        deficit = means["fitness"][label] - means["fitness"]["random"]
        assert row[f"Fitness − random's{suffix}"] == pytest.approx(deficit)
    twelve = [*means.index[means.index.str.endswith("=s2")], "bgwo", "bgwopso", "bpso", "bga"]
    place = means["fitness"][twelve].round(10).rank(method="min")["bsbo:transfer=s2"]
    assert cells(document, "ranking-s2").loc["bSBO", "Fitness, s2"].details == {"place": place}
    assert len(cells(document, "table06").columns) == 16
    assert "Random search" in cells(document, "table06")


def test_the_sigmoid_is_tried_on_all_that_use_the_threshold():
    cells = prepare_study("khafaga2023", datasets="zoo").cells
    transfers = {c.algorithm.label: getattr(c.algorithm.build(), "transfer", "") for c in cells}
    for label in load_paper("khafaga2023").algorithms:
        assert (transfers[label] == "threshold") == (f"{label}:transfer=s2" in transfers)


@pytest.mark.parametrize("name", REPORTS)
def test_the_methods_paragraph_names_only_statistics_that_are_printed(studies, name):
    sections = study_document(studies[name]).sections
    methods, rest = (
        render_markdown(Document("", [s for s in sections if s.title.startswith("Methods") == own]))
        for own in (True, False)
    )
    for statistic in ("Friedman", "Iman–Davenport", "Wilcoxon", "Holm", "Benjamini"):
        assert statistic in methods
        assert statistic in rest


def test_a_selector_is_judged_on_held_out_rows_and_never_by_the_fitness(studies):
    runs = studies["audit"].runs.query("protocol == 'nested'")
    shown = {
        table.name: {*table.header, *(row[0].text for row in table.cells(table.rows))}
        for table in audited(studies, runs).find(Table)
    }
    for name in ("gain-nested", "baselines-heldout-nested", "optimism-nested", "stability"):
        assert {"Portfolio", "LASSO", "mRMR", "ReliefF"} <= shown[name]
    for name in ("fitness-rank", "baselines-fitness-nested", "best-known", "effort"):
        assert shown[name] & {"Portfolio", "LASSO", "mRMR"} == {"mRMR"}


def test_a_small_study_gets_no_verdicts(documents):
    for paper in ("liu2024", "khafaga2023"):
        verdicts = {cell.text[:12] for cell in cells(documents[paper], "claims")["Verdict"]}
        assert verdicts == {"none: other ", "not a target"}


def test_regret_is_against_exhaustive_search_or_else_the_best_known(studies):
    runs = studies["audit"].runs.query("protocol == 'paper'")
    fitness = runs.pivot(index=["dataset", "run"], columns="algorithm", values="fitness")
    proven, wide = fitness.drop("SonarEW"), fitness.loc["SonarEW"]
    document = Document("", optimum.sections(runs))
    row = numbers(document, "regret").loc["BSSA"]
    gaps = proven["bssa"] - proven["exhaustive"]
    assert (row["Runs"], row["Mean regret"]) == (6, pytest.approx(gaps.mean()))
    assert row["Hit the optimum (%)"] == pytest.approx(100 * (gaps < 1e-12).mean())
    distance = numbers(document, "best-known").loc["BSSA", "Mean distance"]
    assert distance == pytest.approx((wide["bssa"] - wide.min(axis=1)).mean())


def test_the_audit_gives_the_sets_of_up_to_18_features_their_own_regret(studies):
    runs = studies["audit"].runs.query("protocol == 'paper'").copy()
    runs["n_features"] = runs["dataset"].map({"WineEW": 18, "M-of-n": 19, "SonarEW": 60})
    table = numbers(audited(studies, runs), "regret-small")
    means = runs[runs["dataset"] == "WineEW"].groupby("title")["fitness"].mean()
    regrets = means[table.index.str.rstrip("†")] - means["exhaustive"]
    np.testing.assert_allclose(table["Mean regret"], regrets, atol=1e-12)
    np.testing.assert_allclose(table["÷ HBCSSDBO's"], regrets / regrets["HBCSSDBO"], atol=1e-9)


def test_regret_has_nothing_to_say_of_a_lone_algorithm(studies):
    runs = studies["audit"].runs
    for label in ("bssa", "exhaustive", "nobody"):
        assert optimum.sections(runs[runs["algorithm"] == label]) == []


def test_a_run_below_the_optimum_raises_a_warning(studies):
    runs = studies["audit"].runs.query("protocol == 'paper' and dataset == 'WineEW'").copy()
    runs.loc[runs["algorithm"] == "bssa", "fitness"] = -1
    assert "3 runs scored below" in render_markdown(Document("", optimum.sections(runs)))


def test_the_audits_gain_and_optimism(studies, documents):
    nested = studies["audit"].runs.query("protocol == 'nested'")
    auto, every = (
        nested[nested["algorithm"] == label].groupby("dataset").mean(numeric_only=True)
        for label in ("auto", "all")
    )
    gains = 100 * (auto["heldout_accuracy"] - every["heldout_accuracy"])
    row = cells(documents["audit"], "gain-nested").loc["Auto"]
    interval = stats.ttest_1samp(gains, 0).confidence_interval()
    assert row["Mean gain"].value == pytest.approx(gains.mean())
    assert tuple(row["Mean gain"].details.values()) == pytest.approx(tuple(interval))
    assert row["Median gain"].value == pytest.approx(gains.median())
    kept = 100 * (auto["size"] / every["size"]).mean()
    assert row["Features kept (%)"].value == pytest.approx(kept)
    optimism = numbers(documents["audit"], "optimism-nested").loc["Auto", "Search − held-out"]
    assert optimism == pytest.approx(100 * auto.eval("search_accuracy - heldout_accuracy").mean())


def test_recovery_and_picks_count_the_stored_subsets(studies, documents):
    runs = studies["audit"].runs.query("protocol == 'paper' and dataset == 'M-of-n'")
    subsets = [set(names) for names in runs.loc[runs["algorithm"] == "bssa", "features"]]
    relevant = {"f1", "f3", "f5", "f7", "f9", "f11"}
    table = cells(documents["audit"], "recovery-paper")
    rows = {row["Optimizer"].text: row for _, row in table.iterrows()}
    assert rows["exhaustive"]["Exactly those (%)"].value == 100
    extras = np.mean([len(subset - relevant) for subset in subsets])
    assert rows["BSSA"]["Others kept"].value == pytest.approx(extras)
    picks = cells(documents["audit"], "picks").loc["M-of-n"]
    shares = [
        100 * np.mean([cell.text in subset for subset in subsets]) for cell in picks["Feature"]
    ]
    assert [cell.value for cell in picks["BSSA"]] == pytest.approx(shares)


@pytest.mark.parametrize(
    ("early_fitness", "verdict"), [(0.1, "Auto"), (0.9, "neither shown")], ids=["both", "budget"]
)
def test_a_search_is_better_only_by_both_counts(studies, early_fitness, verdict):
    run = studies["audit"].runs.iloc[0].to_dict()
    curves = {"auto": [(1, 1, early_fitness), (90, 90, 0.05)], "bssa": [(1, 1, 0.5)]}
    rows = [
        run
        | {"algorithm": label, "base": label, "title": label.title(), "curve": curve}
        | {"dataset": f"d{number}", "objective": number, "fitness": curve[-1][2]}
        | {"distinct": 100 if label == "auto" else 20}
        for label, curve in curves.items()
        for number in range(7)
    ]
    document = audited(studies, pd.DataFrame(rows))
    assert cells(document, "effort-auto").loc["Bssa", "Better search"].text == verdict
    row = numbers(document, "fitness-rank").loc["Bssa"]
    assert (row["Mean rank"], row["Holm p"]) == (2, 2 / 2**7)


def test_variants_stand_against_their_optimizer_alone(studies, documents):
    ablations = numbers(documents["audit"], "ablations-paper")
    off = [f"HBCSSDBO ({name}=false)" for name in ("chaos", "salp_chain", "mutation")]
    assert list(ablations.index) == [*off, "BDBO"]
    means = (
        studies["audit"]
        .runs.query("protocol == 'paper'")
        .pivot_table("fitness", "dataset", "title")
    )
    means = means[[*ablations.index, "HBCSSDBO"]].dropna().mean()
    np.testing.assert_allclose(ablations["Fitness"], means.iloc[:-1] - means["HBCSSDBO"])
    assert "HBCSSDBO (positions=real)" in cells(documents["audit"], "readings-paper").index
    assert not set(off) & set(cells(documents["audit"], "fitness-rank").index)


def test_fitness_under_another_alpha_is_not_ranked(studies):
    runs = studies["audit"].runs.query("protocol == 'paper' and dataset == 'WineEW'").copy()
    runs.loc[runs["algorithm"] == "bssa", "alpha"] = 0.5
    ranked = cells(audited(studies, runs), "fitness-rank").index
    assert ("BDBO" in ranked, "BSSA" in ranked) == (True, False)


def test_a_plug_in_is_in_every_table_of_the_audit_but_the_variants(documents):
    without = [
        table.name
        for table in documents["audit"].find(Table)
        if "Mine" not in {*table.header, *(c.text for row in table.cells(table.rows) for c in row)}
    ]
    assert without == ["ablations-paper", "readings-paper"]


CUTS = {
    "whole": lambda runs: runs,
    "one run": lambda runs: runs.head(1),
    "first runs": lambda runs: runs[runs["run"] == 0],
    "one dataset": lambda runs: runs[runs["dataset"] == "WineEW"],
    "no proposed method": lambda runs: runs[
        ~runs["algorithm"].isin(["hbcssdbo", "bdto-gw", "auto"])
    ],
    "last algorithm": lambda runs: runs[runs["algorithm"] == runs["algorithm"].iloc[-1]],
    "interrupted": lambda runs: runs.sample(frac=0.8, random_state=0).sort_index(),
    "barely begun": lambda runs: runs.sample(8, random_state=1).sort_index(),
    "no shared split": lambda runs: runs.assign(run=runs.index, objective=runs.index),
    "two settings": lambda runs: pd.concat(
        [runs, runs.head(20).assign(setting="other", agents=7)], ignore_index=True
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("store", "cut"),
    [
        *product(("liu2024", "khafaga2023", "audit"), CUTS),
        *product(["liu2024-readings"], ("no proposed method", "last algorithm", "interrupted")),
    ],
)
def test_any_part_of_a_study_reports_without_nan(studies, store, cut):
    study = replace(studies[store], runs=CUTS[cut](studies[store].runs))
    document = Document("", REPORTS[store].sections(study))
    assert not re.search(r"\b(nan|inf|None)\b", render_markdown(document))
    assert all(section.blocks for section in document.sections)
    tables = list(document.find(Table))
    assert len({table.name for table in tables}) == len(tables)
    assert all(len(row) == len(table.header) for table in tables for row in table.rows)
    for figure in document.find(Figure):
        figure.draw(Canvas(figure.size))


@pytest.mark.parametrize(
    ("outer", "inner", "stems"),
    [
        ("forward:2", 0.3, {"optimism-outer-forward-2-inner-0-3"}),
        ("none", 3, set()),
    ],
)
def test_the_audit_reports_under_any_protocol(tmp_path, outer, inner, stems):
    grid = {"algorithms": ["bssa", "all"], "datasets": "m-of-n", "agents": 4, "iterations": 2}
    run_study("audit", outer=outer, inner=inner, runs=2, jobs=1, out=tmp_path, **grid)
    written = {path.stem for path in report_study(tmp_path, formats="csv")}
    assert {stem for stem in written if stem.startswith("optimism")} == stems


@pytest.mark.parametrize("protocol", ["paper", "heldout"])
def test_the_audit_leaves_published_means_to_the_general_sections(tmp_path, protocol):
    grid = {"algorithms": ["bssa", "random"], "datasets": "wine", "agents": 4, "iterations": 2}
    run_study("audit", protocols=protocol, runs=2, jobs=1, out=tmp_path, **grid)
    before = render_markdown(Document("", audit.sections(open_study(tmp_path))))
    (tmp_path / "means.csv").write_text("algorithm,dataset,accuracy\nTheirs,wine,0.9\n")
    import_results(tmp_path / "means.csv", tmp_path)
    study = open_study(tmp_path)
    assert render_markdown(Document("", audit.sections(study))) == before
    for shown in (None, "Theirs"):
        assert "Theirs (imported means)" in render_markdown(study_document(study, algorithms=shown))


def test_the_audit_ranks_imported_subsets_but_not_their_effort(tmp_path):
    grid = {"algorithms": ["bssa", "random"], "datasets": "wine", "agents": 4, "iterations": 2}
    run_study("audit", protocols="paper", runs=2, jobs=1, out=tmp_path, **grid)
    (tmp_path / "t.csv").write_text("algorithm,dataset,run,selected\nT,wine,0,0 2\nT,wine,1,0 6\n")
    import_results(tmp_path / "t.csv", tmp_path)
    document = Document("", audit.sections(open_study(tmp_path)))
    assert "T (imported, rescored)" in table(document, "fitness-rank").index
    assert list(table(document, "effort").index) == ["BSSA", "Random search"]
    assert len(drawn(document, "effort-curves")) == 2
