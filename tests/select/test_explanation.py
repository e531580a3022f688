import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency, rankdata, spearmanr
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression, LogisticRegression

from hbfs import SwarmSelector, select_features
from hbfs.run.stability import stability
from hbfs.search.filters.ranks import ranks
from hbfs.select.stand_ins import stand_ins


@pytest.fixture(scope="module")
def houses():
    """`rooms` says much the same as `area`."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 5)), columns=["idle", "age", "area", "bend", "spare"])
    X["town"] = rng.choice(["Ayr", "Hull", "York"], 600)
    X["rooms"] = np.exp(X.area + rng.normal(0, 0.3, 600))
    price = 3 * X.area - 2 * X.age + X.bend**2 + 3 * (X.town == "Hull") + rng.normal(size=600)
    return X, price


@pytest.mark.parametrize("algorithm", ["portfolio", "exhaustive"])
def test_importance_direction_and_stand_ins_are_those_planted(houses, algorithm):
    estimator = None if algorithm == "portfolio" else "additive"
    selector = SwarmSelector(algorithm, estimator, max_features=4).fit(*houses)
    assert selector.get_feature_names_out().tolist() == ["age", "area", "bend", "town"]
    # Shuffling a term adds twice its variance to the squared error.
    X, price = houses
    terms = np.c_[0 * X.idle, 2 * X.age, 3 * X.area, X.bend**2, 0 * X.idle, 3 * (X.town == "Hull")]
    expected = [*2 * terms.var(axis=0) / price.var(), 0]
    assert selector.feature_importances_ == pytest.approx(expected, rel=0.15)
    assert selector.directions_.tolist() == [0, -1, 1, 0, 0, 0, 0]
    assert selector.effects_["bend"].direction == "mixed"
    town = selector.effects_["town"]
    means = dict(zip(town.values, town.predicted[""], strict=True))
    assert means["Hull"] - means["Ayr"] == pytest.approx(3, abs=0.3)
    like = round(spearmanr(houses[0].area, houses[0].rooms)[0], 3)
    assert selector.stand_ins_ == {"age": {}, "area": {"rooms": like}, "bend": {}, "town": {}}
    assert ((selector.ranking_ == 1) == selector.support_).all()
    assert sorted(selector.ranking_) == [1, 1, 1, 1, 2, 3, 4]
    assert selector.stability_ == 1


def test_an_effect_is_the_partial_dependence_of_true_probabilities():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 2))
    y = np.where(rng.logistic(size=800) < -2 - X[:, 0] + 0.3 * X[:, 1], "ill", "well")
    effect = SwarmSelector(estimator="robust-linear", keep=[0, 1]).fit(X, y).effects_["x0"]
    model = LogisticRegression().fit(X, y == "ill")
    expected = partial_dependence(model, X, [0], custom_values={0: effect.values}).average[0]
    assert (effect.direction, effect.towards) == ("down", "ill")
    assert effect.predicted["ill"] == pytest.approx(expected, abs=0.02)


def test_columns_that_act_only_together_have_no_direction(planted):
    selection = select_features(planted, outer="none")
    assert {c.name: c.effect.direction for c in selection.columns} == {"f1": "mixed", "f4": "mixed"}
    assert min(column.importance for column in selection.columns) > 0.3


def test_of_several_classes_the_direction_names_the_one_that_rises(table):
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = np.array(["small", "middling", "big"])[np.digitize(X[:, 1], [-0.5, 0.5])]
    [column] = select_features(table(X, y), outer="none").columns
    assert (column.name, column.effect.direction, column.effect.towards) == ("f1", "up", "big")


def test_categories_stand_in_by_cramers_v_and_not_by_chance(table):
    rng = np.random.default_rng(0)
    town = rng.integers(4, size=2000)
    twin = np.where(rng.random(2000) < 0.1, rng.integers(4, size=2000), (town + 1) % 4)
    X = np.column_stack([town, twin, rng.integers(60, size=2000)]).astype(float)
    found = stand_ins(table(X, town, categorical=(0, 1, 2)), np.array([0]), np.arange(3) == 0)
    expected = contingency.association(contingency.crosstab(town, twin).count)
    assert dict(found[0]) == {"f1": pytest.approx(expected, abs=0.002)}
    wide = table(rng.normal(size=(12, 3000)), np.arange(12) % 2)
    assert stand_ins(wide, np.array([0]), np.arange(3000) == 0) == {0: []}


def test_ranks_are_scipys():
    table = np.random.default_rng(0).integers(6, size=(40, 5)).astype(float)
    assert ranks(table) == pytest.approx((rankdata(table, axis=0) - 0.5) / 40)


def test_the_command_ranks_every_column_and_gives_its_folds_stability(houses):
    facts = select_features(houses[0].assign(price=houses[1]), target="price", min_features=5)
    assert facts.ranking[:2] == ["area", "age"]
    assert sorted(facts.ranking) == sorted(houses[0])
    assert min(len(facts.features), *facts.fold_masks.sum(axis=1), facts.front[0].size) == 5
    assert facts.to_json()["stability"] == stability(facts.fold_masks).nogueira < 1


def test_the_ranking_reaches_past_a_prefilter(houses):
    selector = SwarmSelector(prefilter="anova:2", max_features=1).fit(*houses)
    ranked = houses[0].columns[np.argsort(selector.ranking_)].tolist()
    assert ranked[:3] == ["area", "rooms", "age"]


@pytest.mark.parametrize("algorithm", ["portfolio", "auto"])
@pytest.mark.parametrize(("tolerance", "size"), [(0.02, 3), (0.1, 2), (0.4, 1)])
def test_a_tolerance_gives_the_smallest_subset_within_it(algorithm, tolerance, size):
    X = np.random.default_rng(0).normal(size=(500, 6))
    y = X[:, :4] @ np.sqrt([0.7, 0.24, 0.05, 0.01])
    selector = SwarmSelector(algorithm, "linear", tolerance=tolerance).fit(X, y)
    assert selector.get_support(indices=True).tolist() == list(range(size))
    expected = LinearRegression().fit(X[:, :size], y).score(X[:, :size], y)
    assert selector.search_score_ == pytest.approx(expected, abs=0.01)


def test_a_pickle_holds_the_findings_but_no_training_row(houses):
    selector = SwarmSelector().fit(*houses)
    data = pickle.dumps(selector)
    assert sum(value.tobytes() in data for value in houses[0].area.to_numpy()) == 0
    loaded = pickle.loads(pickle.dumps(pickle.loads(data)))
    assert loaded.feature_importances_.tolist() == selector.feature_importances_.tolist()
    assert loaded.front_.equals(selector.front_)
    assert loaded.stability_ == selector.stability_
    with pytest.raises(AttributeError, match="before pickling"):
        _ = pickle.loads(pickle.dumps(SwarmSelector("filter").fit(*houses))).stability_


def test_a_second_fit_forgets_the_first(houses):
    X, price = houses
    selector = SwarmSelector(max_features=1)
    assert list(selector.fit(X, price).effects_) == ["area"]
    assert list(selector.fit(X, X.idle > 0).effects_) == ["idle"]
