"""The opening sentences, and a report that is narrowed."""

from dataclasses import replace

import numpy as np
import pytest

from hbfs import HbfsError
from hbfs.report.document import Table
from hbfs.report.study import study_document
from tests.report.support import passage, table


def conclusion(study, **options):
    document = study_document(study, **options)
    assert document.main[0].title == "Conclusion"
    return passage(document, "conclusion")


def test_it_names_the_leader_and_what_the_tests_show(invent_runs, as_study):
    runs = invent_runs("abc", 8)
    text = conclusion(as_study(runs), control="b")
    mean = runs.query("algorithm == 'a'").heldout_accuracy.mean()
    assert f"a has the best mean held-out accuracy, {mean:.2%} with 3.0 features" in text
    assert "b is significantly better than c, and worse than a." in text
    assert "the lead of a is significant over all the others" in text
    assert "c is significantly worse than a and b." in conclusion(
        as_study(runs), control="c", metric="size"
    )


def test_a_lead_that_one_dataset_makes_is_not_called_significant(invent_runs, as_study):
    runs = invent_runs("ab", 8, step=0)
    runs.loc[(runs.algorithm == "b") & (runs.dataset == "d0"), "heldout_accuracy"] = 1
    text = conclusion(as_study(runs))
    assert "b has the best mean" in text and "a is not shown to differ from b" in text
    assert "significantly" not in text


def test_with_few_datasets_it_rests_on_adjusted_tests_of_each(invent_runs, as_study):
    # Nadeau and Bengio's p is 0.03 on d0, which two tests make 0.06.
    lead = np.tile([0.005, 0.035], 5) + 0.004
    scores = np.concatenate([0.7 + lead, np.full(30, 0.7)])
    study = as_study(invent_runs("ab", 2, 10).assign(heldout_accuracy=scores))
    document = study_document(study)
    assert table(document, "heldout-accuracy-heldout").loc["d0", "b"].text.endswith("−")
    assert "not shown to differ in either comparison" in conclusion(study)
    assert "fewer than 6 of them" in conclusion(study)
    assert "a is significantly better than b." in conclusion(study, datasets="d0")


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"protocol": "paper"}, "No rows were held out"),
        ({"protocol": "paper", "runs": 6}, "would need at least 8 paired runs"),
        ({"majority": 0.8}, "On d0, d1 and d2, no algorithm's held-out accuracy beats always"),
    ],
)
def test_it_says_what_limits_it(invent_runs, as_study, columns, words):
    assert words in conclusion(as_study(invent_runs(**columns)))
    assert words not in conclusion(as_study(invent_runs()))


def test_leaks_and_another_scorer_reach_it(invent_runs, as_study):
    study = as_study(invent_runs("ab"), invent_runs("c", setting="usual, scorer knn 2, splitter 1"))
    study = replace(study, notes={"d1": ["Possible leak: 'x' gives the target away."]})
    assert "A possible leak in d1" in conclusion(study)
    assert "runs of setting 2 were scored or split by other code" in conclusion(study)
    assert list(table(study_document(study), "summary-heldout").index) == ["a", "b"]
    assert "leak" not in conclusion(study, datasets="d0")


def test_narrowing_picks_and_orders_rows_and_columns(invent_runs, as_study):
    study = as_study(
        invent_runs(["bssa", "auto:k=3", "auto:k=7", "x"], ["WineEW", "mine", "colon"])
    )
    document = study_document(study, algorithms="AUTO, ssa", datasets=["asu:colon", "wine"])
    sizes = table(document, "size-heldout")
    assert list(sizes.columns) == ["auto:k=3", "auto:k=7", "bssa"]
    assert list(sizes.index) == ["colon", "WineEW", "Mean"]
    assert "3 of the study's 4 algorithms and 2 of its 3" in passage(document, "conclusion")
    assert not any("x" in row for found in document.find(Table) for row in found.rows)
    assert "On mine," in conclusion(study, datasets="data/mine.csv")


def test_an_algorithm_that_is_not_shown_costs_no_runs_and_still_sets_the_best(
    invent_runs, as_study
):
    study = as_study(invent_runs("a", 1, 2, fitness=0.1), invent_runs("bc", 1, 4, fitness=0.3))
    document = study_document(study, algorithms="b,c")
    assert "4 runs each" in passage(document, "methods")
    assert table(document, "best-known").loc["b", "Mean distance"].value == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithms": "a,zz"}, "Unknown algorithm 'zz'"),
        ({"datasets": "d9"}, "Unknown dataset 'd9'"),
        ({"algorithms": "n", "datasets": "d2"}, "no run of those algorithms on those datasets"),
        ({"algorithms": "a,b", "control": "c"}, "Unknown control"),
        ({"metric": "igd"}, "no IGD"),
    ],
)
def test_what_is_not_there_is_refused(invent_runs, as_study, options, message):
    with pytest.raises(HbfsError, match=message):
        study_document(as_study(invent_runs(), invent_runs("n", 1)), **options)
