import re

import numpy as np
import pandas as pd
import pytest

from hbfs import HbfsError
from hbfs.analysis.dataset_tests import dataset_marks, dataset_tests
from hbfs.analysis.metrics import FITNESS, HELDOUT_ACCURACY, SEARCH_ACCURACY, SIZE
from hbfs.analysis.summary import by_dataset, sample_curves
from hbfs.report.document import Figure, Passage, Table
from hbfs.report.render.markdown import render_markdown
from hbfs.report.sections.methods import references
from hbfs.report.sections.tables import dataset_table, format_p
from hbfs.report.study import study_document
from tests.report.support import drawn, table, texts


def test_cells_hold_mean_and_sample_deviation_with_the_best_by_direction(invent_runs):
    runs = invent_runs("ab", 2, 2).assign(fitness=[0.1, 0.3, 0.4, 0.4, 0.5, 0.7, 0.3, 0.1])
    result = dataset_table(runs, FITNESS, "t", "T")
    assert texts(result.rows[0][1:]) == ["0.2000", "0.4000"]
    deviations = dataset_table(runs, FITNESS, "t", "T", statistic="std")
    assert texts(deviations.rows[0][1:]) == ["0.1414", "0.0000"]
    assert texts(result.footer[0][1:]) == ["0.4000", "0.3000"]
    best = [[cell.best for cell in row[1:]] for row in (*result.rows, *result.footer)]
    assert best == [[True, False], [False, True], [False, True]]
    assert by_dataset(runs, FITNESS, "best").to_numpy().tolist() == [[0.1, 0.4], [0.5, 0.1]]
    spreads = dataset_table(
        runs.assign(search_accuracy=runs.fitness), SEARCH_ACCURACY, "t", "T", statistic="std"
    )
    assert [cell.best for cell in spreads.rows[0][1:]] == [False, True]


def test_means_equal_but_for_rounding_are_both_best(invent_runs):
    runs = invent_runs("ab", 1, 2).assign(fitness=[0.1, 0.2, 0.15, 0.15])
    assert [cell.best for cell in dataset_table(runs, FITNESS, "t", "T").rows[0][1:]] == [True] * 2


def test_a_printed_p_is_on_the_right_side_of_the_level():
    assert [format_p(p) for p in (0.049996, 0.0123456, 1, 3e-7)] == [
        "0.049996",
        "0.0123",
        "1.00",
        "3.00e-07",
    ]


def test_settings_are_never_averaged(invent_runs, as_study):
    frames = [invent_runs(setting=name, size=size) for name, size in (("small", 2), ("large", 9))]
    document = study_document(as_study(*frames))
    assert table(document, "summary-heldout").loc["a", "Subset size"].value == 2
    assert table(document, "summary-heldout-2").loc["a", "Subset size"].value == 9
    with pytest.raises(HbfsError, match="different settings"):
        by_dataset(pd.concat(frames, ignore_index=True), SIZE)


def test_only_runs_on_the_same_splits_are_compared(invent_runs, as_study):
    long, short = invent_runs("a", 1, 4).assign(size=[1, 1, 9, 9]), invent_runs("b", 1, 2)
    document = study_document(as_study(long, short))
    assert table(document, "summary-heldout").loc["a", "Subset size"].value == 1
    assert "Left out: 2 runs" in render_markdown(document)


def test_means_are_over_common_datasets(invent_runs, as_study):
    runs = invent_runs("ab", 3)
    runs.loc[runs.dataset == "d2", "size"] = 99
    document = study_document(as_study(runs[(runs.dataset != "d2") | (runs.algorithm == "a")]))
    assert texts(table(document, "summary-heldout")["Subset size"]) == ["3.00", "4.00"]
    sizes = table(document, "size-heldout")
    assert texts(sizes.loc["d2"]) == ["99.00 ± 0.00", "–"]
    assert texts(sizes.iloc[-1]) == ["3.00", "4.00"]


def test_a_newcomer_on_few_datasets_does_not_shrink_the_tests(invent_runs, as_study):
    study = as_study(invent_runs("abc", 8), invent_runs("n", 2))
    document = study_document(study)
    assert texts(table(document, "wilcoxon-control-heldout")["Wins"]) == ["8", "8"]
    assert "which leaves out n." in render_markdown(document)
    tests = table(study_document(study, control="N"), "wilcoxon-control-heldout")
    assert texts(tests.loc["c"])[:3] == ["2", "0", "0"]


def test_unequal_budgets_are_pointed_out(invent_runs, as_study):
    document = study_document(as_study(invent_runs("a"), invent_runs("b", budget=175)))
    assert "50 to 175 evaluations" in render_markdown(document)


def test_control_and_metric(invent_runs, as_study):
    study = as_study(invent_runs("abc", 8), invent_runs("abc", 8, protocol="paper"))
    titles = {table.name: table.title for table in study_document(study).find(Table)}
    assert "held-out accuracy" in titles["friedman-heldout"]
    assert "search accuracy" in titles["friedman-paper"]
    document = study_document(study, control="b", metric="Size")
    tests = table(document, "wilcoxon-control-paper")
    assert texts(tests.loc["a"]) == ["0", "0", "8", "0", "36", "0.00781", "0.0156", "0.00781", "a"]
    assert tests.loc["c", "Better"].text == "b"
    assert table(document, "effects-paper").iloc[0, 0].text == "+1.00 [+1.00, +1.00]"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "zz"}, "Unknown control"),
        ({"metric": "fitnes"}, "Did you mean 'fitness'"),
        ({"metric": "heldout-accuracy"}, "no held-out accuracy"),
    ],
)
def test_bad_choices_are_refused(invent_runs, as_study, options, message):
    with pytest.raises(HbfsError, match=message):
        study_document(as_study(invent_runs(protocol="paper")), **options)


def test_marks_on_heldout_rows_allow_for_overlapping_splits(invent_runs):
    # Ten wins give Wilcoxon's p = 0.002 and a paired t of 3.6, which the correction makes 1.9.
    lead = np.array([1, 1, 1, 1, 1, 2, 3, 6, 8, 9]) / 100
    scores = np.concatenate([np.full(10, 0.7), 0.7 + lead, 0.5 + lead])
    runs = invent_runs("abc", 1, 10).assign(search_accuracy=scores, heldout_accuracy=scores)
    runs = runs.assign(fitness=scores)
    for metric, marks in ((SEARCH_ACCURACY, "+−"), (HELDOUT_ACCURACY, "=−"), (FITNESS, "−+")):
        assert list(dataset_marks(runs, dataset_tests(runs, metric, "a")).iloc[0]) == ["", *marks]


@pytest.mark.parametrize(
    ("datasets", "warning"), [(6, "2 tests against the control"), (7, None), (2, "at least 7")]
)
def test_too_small_a_study_is_warned_of(invent_runs, as_study, datasets, warning):
    document = study_document(as_study(invent_runs("abc", datasets)))
    text = render_markdown(document)
    assert warning in text if warning else "too small" not in text
    winners = set(texts(table(document, "wilcoxon-control-heldout")["Better"]))
    assert winners == ({"neither"} if warning else {"a"})


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ({"algorithms": "a", "datasets": 1, "runs": 1}, "at least two algorithms"),
        ({"algorithms": "ab", "datasets": 1, "runs": 1}, "at least two that every"),
        ({"algorithms": "ab", "datasets": 2, "runs": 2, "step": 0}, "all tie"),
        ({"algorithms": "ab", "runs": 5, "protocol": "paper"}, "fewer than 6 paired runs"),
        ({"algorithms": "abc"}, "F is unbounded"),
    ],
)
def test_a_test_that_cannot_be_made_says_why(invent_runs, as_study, shape, reason):
    text = render_markdown(study_document(as_study(invent_runs(**shape))))
    assert reason in text
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)


@pytest.mark.parametrize("seed", range(6))
def test_any_part_of_a_study_reports(invent_runs, as_study, seed):
    whole = pd.concat([invent_runs(runs=2), invent_runs(runs=2, protocol="paper")])
    part = whole.sample(2 + 5 * seed, random_state=seed)
    text = render_markdown(study_document(as_study(part)))
    assert "Means o" in text
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)


def test_failures_reconstructions_and_other_scores_are_named(invent_runs, as_study):
    runs = invent_runs(scoring="r2", n_classes=0, reconstruction=lambda runs: runs.algorithm == "b")
    place = {"algorithm": "x", "dataset": "d0", "protocol": "heldout", "setting": "usual"}
    failure = place | {"run": 0, "error": "Traceback\nValueError: no\n"}
    document = study_document(as_study(runs, failures=[failure], missing=[place | {"run": 1}]))
    assert texts(table(document, "unfinished").loc["x"])[2:] == ["1", "1", "ValueError: no"]
    summary = table(document, "summary-heldout")
    assert list(summary.index) == ["a", "b†", "c"]
    assert list(summary.columns[:2]) == ["Held-out R²", "Search R²"]
    assert 0.89 < summary.iloc[0, 1].value < 0.9


def test_the_diagram_joins_the_pairs_that_the_table_does_not_part(invent_runs, as_study):
    runs = invent_runs("abcdef", 20, 1)
    noise = np.random.default_rng(1).normal(0, 0.04, len(runs))
    document = study_document(as_study(runs.assign(heldout_accuracy=runs.search_accuracy + noise)))
    order = list(table(document, "friedman-heldout").index)
    (axes,) = drawn(document, "critical-difference-heldout")
    stems = [line.get_xdata()[1] for line in axes.lines if line.get_gid() is None]
    assert [text.get_text()[0] for text in axes.texts] == order
    bars = [line.get_xdata() for line in axes.lines if line.get_gid() == "members"]
    groups = [{order[stems.index(x)] for x in bar} for bar in bars]
    pairs = table(document, "wilcoxon-pairs-heldout")
    alike = [row["Better"].text == "neither" for _, row in pairs.iterrows()]
    joined = [any({a, row["Against"].text} <= g for g in groups) for a, row in pairs.iterrows()]
    assert joined == alike
    assert set(alike) == {True, False}


def test_curves_are_step_functions(invent_runs, as_study):
    runs = invent_runs("a", 1, 2).assign(curve=[[(2, 1, 0.8), (9, 4, 0.2)], [(1, 1, 0.6)]])
    expected = [[np.nan, 0.8, 0.8, 0.2, 0.2], [0.6] * 5]
    np.testing.assert_equal(sample_curves(runs, np.array([1, 2, 8, 9, 50])), expected)
    assert sample_curves(runs, np.array([3, 4]), "distinct")[0].tolist() == [0.8, 0.2]
    (axes,) = drawn(study_document(as_study(runs)), "convergence-heldout")
    curve = dict(zip(*axes.lines[0].get_data(), strict=True))
    assert (curve[8], curve[9], curve[50]) == pytest.approx((0.7, 0.4, 0.4))


def test_every_citation_has_its_entry(invent_runs, as_study):
    from hbfs.search.registry import algorithm_names

    document = study_document(as_study(invent_runs(algorithm_names(), 2, 2)))
    (paragraph,) = next(p for p in document.find(Passage) if p.name == "methods").paragraphs
    cited = set(re.findall(r"\[(\w+)\]", paragraph))
    assert cited >= {"liu2024", "tibshirani1996", "nadeau2003"}
    assert set(re.findall(r"@\w+\{(\w+),", document.bibtex)) == cited
    assert "_" not in document.bibtex  # in a DOI, it stops Elsevier's styles
    assert list(references("[liu2024] [mine]")) == ["liu2024"]


def test_the_list_of_algorithms_gives_every_value_and_a_k_that_a_label_hides(invent_runs, as_study):
    variant = invent_runs("b", k=7, parameters=[{"rate": 1}] * 12, defaults=[{"step": 2}] * 12)
    found = table(study_document(as_study(invent_runs("a"), variant)), "algorithms")
    assert texts(found["Parameters"]) == [
        "defaults, fitness k = 5",
        "step = 2, rate = 1, fitness k = 7",
    ]


def test_best_and_worst_fitness(invent_runs, as_study):
    runs = invent_runs("ab", 1, 3).assign(fitness=[0.3, 0.1, 0.5, 0.2, 0.4, 0.2])
    document = study_document(as_study(runs))
    assert texts(table(document, "fitness-best-heldout").loc["d0"]) == ["0.1000", "0.2000"]
    assert texts(table(document, "fitness-worst-heldout").loc["d0"]) == ["0.5000", "0.4000"]


def test_the_features_chosen_most_often_and_their_stability(invent_runs, as_study):
    subsets = [[0, 1], [0, 2], [0, 1], [0, 1]]
    names = [["xyzw"[feature] for feature in subset] for subset in subsets]
    runs = invent_runs("a", 1, 4, n_features=4, size=2, selected=subsets, features=names)
    row = table(study_document(as_study(runs)), "features-heldout").loc["d0"]
    assert row["Features"].text == "x (100%), y (75%), z (25%)"
    # For subsets of one size the index is Kuncheva's: three pairs of 1 and three of 0.
    assert row["Stability"].value == pytest.approx(0.5)


def test_the_main_tables_come_before_the_appendix(invent_runs, as_study):
    text = render_markdown(study_document(as_study(invent_runs(), invent_runs(protocol="paper"))))
    order = ["## Conclusion", "## Summary: heldout", "## Summary: paper", "## Appendix"]
    order += ["### Methods", "Effect sizes of", "## References"]
    assert sorted(order, key=text.index) == order


def test_crowded_convergence_is_also_drawn_an_algorithm_to_a_panel(invent_runs, as_study):
    document = study_document(as_study(invent_runs("abcdefg", 11, 2)))
    panels = drawn(document, "convergence-overall-heldout")
    ends = [axes.lines[-1].get_ydata()[-1] for axes in panels]
    assert [axes.get_title() for axes in panels] == list("abcdefg")
    assert ends[0] == 0 and ends == sorted(set(ends))
    pages = [drawn(document, f"convergence-heldout{page}") for page in ("", "-page2")]
    assert [axes.get_title() for page in pages for axes in page] == [f"d{n}" for n in range(11)]
    assert len({line.get_marker() for line in pages[0][0].lines}) == 7
    assert all(
        width <= 7 and height <= 9 for width, height in (f.size for f in document.find(Figure))
    )
