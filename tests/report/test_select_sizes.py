"""What a selection's report says and draws of the score at each size."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas

from hbfs import select_features
from hbfs.report.select.plots import front_figure
from hbfs.report.select.score_format import ScoreFormat
from hbfs.report.select.verdict import verdict


@pytest.fixture(scope="module")
def selection():
    X = np.random.default_rng(0).normal(size=(200, 6))
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(y=X[:, :3].sum(axis=1) > 0)
    found = select_features(frame, target="y")
    assert found.features == ["a", "b", "c"]
    return found


def assessed_as(selection, **facts):
    return replace(selection, assessment=replace(selection.assessment, **facts))


def remarks(selection, sizes, by_size):
    masks = np.arange(6) < np.c_[sizes]
    return verdict(assessed_as(selection, fold_masks=masks, by_size=by_size))[2:]


@pytest.mark.parametrize(
    ("sizes", "way", "kept"), [([4, 6, 5], "more", "4 to 6"), ([2, 2], "fewer", "2")]
)
def test_a_score_of_other_sizes_than_the_answer_is_said_to_be_so(selection, sizes, way, kept):
    (said,) = remarks(selection, sizes, {2: 0.7, 3: 0.875})
    assert f"describes {way} columns than the 3 selected" in said
    assert said.endswith(f"kept {kept}. With 3 columns, the held-out score is 87.5%.")


@pytest.mark.parametrize("by_size", [{}, {3: None}, {3: np.nan}])
def test_a_size_without_a_score_is_given_none(selection, by_size):
    assert remarks(selection, [4, 5], by_size)[0].endswith("kept 4 to 5.")


@pytest.mark.parametrize("sizes", [[3, 3], [3, 6], [1, 3], [2, 4]])
def test_an_answer_within_the_folds_sizes_needs_no_remark(selection, sizes):
    assert remarks(selection, sizes, {3: 0.875}) == []


@pytest.mark.parametrize(("chance", "drawn"), [(0.05, False), (0.6, True), (1.0, True)])
def test_chance_is_drawn_only_near_the_curves(selection, chance, drawn):
    selection = assessed_as(selection, chance=chance)
    figure, canvas = front_figure(selection, ScoreFormat.of(selection)), Canvas()
    figure.draw(canvas)
    low, high = canvas.axes[0].get_ylim()
    assert (low < chance < high) == drawn
    assert ("Chance" in [text.get_text() for text in canvas.legends[0].get_texts()]) == drawn
    assert figure.notes == ([] if drawn else ["Chance is 5.0%, which is off the scale."])


def test_the_selection_is_ringed_at_its_heldout_score(selection):
    selection, canvas = assessed_as(selection, by_size={3: 0.875}), Canvas()
    front_figure(selection, ScoreFormat.of(selection)).draw(canvas)
    (ring,) = [line for line in canvas.axes[0].lines if line.get_fillstyle() == "none"]
    assert ring.get_xydata().tolist() == [[3, 0.875]]
