"""Values that mislead: each is read as in the clean table, and its look-alikes as they stand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from hbfs import load_dataset
from hbfs.data.dataset import Dataset
from hbfs.data.encode import encode_frame
from hbfs.data.leaks.giveaways import leaking_features
from hbfs.data.mending.outliers import usual_range
from hbfs.errors import HbfsError

ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def clean(rng):
    age, z = rng.uniform(18, 90, ROWS).round(), rng.normal(size=ROWS)
    return pd.DataFrame(
        {
            "age": age,
            "z": z,
            "income": rng.lognormal(10, 0.7, ROWS).round(),
            "rating": rng.integers(1, 6, ROWS).astype(float),
            "target": age / 10 + z + rng.normal(size=ROWS),
        }
    )


def labelled(frame, **counts):
    return frame.assign(target=np.repeat(list(counts), list(counts.values())))


def changed(frame, column, values):
    frame = frame.copy()
    frame.loc[10 : 9 + len(values), column] = values
    return frame


def stands(frame):
    dataset = load_dataset(frame, "target")
    return dataset.digest == load_dataset(frame, "target", as_is="all").digest


@pytest.mark.parametrize(
    ("column", "marks"),
    [
        ("age", [-200] * 20),
        ("age", [-1] * 20),
        ("age", [999]),
        ("age", [-999, -888, 9999] * 5),
        ("age", [5555] * 30),
        ("age", [-555] * 30),
        ("z", [-9999] * 250),
        ("z", [-1e30] * 250),
        ("z", [-99.9] * 2),
        ("z", [-999.25] * 9),
        ("z", [-32768] * 9),
        ("z", [1e30] * 30),
        ("income", [-9] * 10),
        ("income", [9999999] * 10),
        ("rating", [99] * 10),
        ("rating", [-9, -8] * 10),
        ("target", [-9999] * 10),
        ("target", [-200] * 10),
    ],
)
def test_a_gap_mark_is_a_gap(clean, column, marks):
    marked = changed(clean, column, marks)
    dataset = load_dataset(marked, "target")
    gaps = changed(clean, column, [np.nan] * len(marks))
    assert dataset.digest == load_dataset(gaps, "target").digest
    assert "mark for a gap" in " ".join(dataset.notes)
    assert marks[0] in np.append((kept := load_dataset(marked, "target", as_is=column)).X, kept.y)


def test_a_clear_mark_settles_a_doubtful_one_also_in_a_test_file(clean):
    doubtful = changed(clean, "income", [-200] * 5)
    assert stands(doubtful)
    both = changed(doubtful, "age", [-200])
    test = changed(clean, "z", [-200])
    dataset = load_dataset(changed(both, "age", [-200] * 3), "target", test=test)
    assert np.isnan(dataset.X).sum(axis=0).tolist() == [3, 1, 5, 0]


def test_a_date_that_stands_for_never_is_a_gap(clean, rng):
    days = np.datetime64("2020-01-01") + rng.integers(900, size=ROWS)
    dataset = load_dataset(changed(clean.assign(end=days.astype(str)), "end", ["9999-12-31"] * 40))
    assert np.isnan(dataset.X[:, -1]).sum() == 40
    assert "'9999-12-31' as a mark" in dataset.notes[0]


def test_a_mark_among_classes_is_no_class(clean):
    frame = changed(clean.assign(target=(clean["z"] > 0) * 1), "target", [-999] * 12)
    assert np.bincount(load_dataset(frame, "target").y).sum() == ROWS - 12
    with pytest.raises(HbfsError, match="-999, which marks a gap, in row 11"):
        encode_frame(frame[["z"]], frame["target"])


ORDINARY = {
    "ages up to 99": lambda rng: np.minimum(rng.integers(18, 110, ROWS), 99),
    "a top code": lambda rng: np.minimum(rng.lognormal(6, 1, ROWS).round(), 999),
    "prices": lambda rng: rng.choice([9, 19, 99], ROWS),
    "doses": lambda rng: rng.choice([0, 1, 10, 100, 1000], ROWS),
    "signs": lambda rng: rng.integers(-1, 2, ROWS),
    "depths": lambda rng: np.maximum(rng.normal(-100, 70, ROWS).round(), -200),
    "lost stakes": lambda rng: np.where(rng.random(ROWS) < 0.4, -100, rng.uniform(5, 400, ROWS)),
    "never": lambda rng: np.where(rng.random(ROWS) < 0.9, 999, rng.integers(0, 25, ROWS)),
    "mostly zero": lambda rng: (rng.random(ROWS) < 0.1) * rng.lognormal(8, 1.5, ROWS),
    "a long tail": lambda rng: rng.lognormal(0, 2.5, ROWS),
    "two tails": lambda rng: rng.standard_t(2, ROWS),
    "prices that end in nine": lambda rng: rng.choice([*range(149, 600, 50), 999], ROWS),
    "and with cents": lambda rng: rng.choice([*(np.arange(5, 50, 5) - 0.01), 99.99], ROWS),
    "round depths": lambda rng: rng.choice([*range(0, -90, -10), -200], ROWS),
    "a rare top dose": lambda rng: rng.choice([0, 1, 2, 5, 10, 20, 50, 100] * 6 + [1000], ROWS),
    "often switched off": lambda rng: (rng.random(ROWS) > 0.2) * rng.normal(230, 1, ROWS),
    "seldom switched off": lambda rng: (rng.random(ROWS) > 0.02) * rng.normal(230, 1, ROWS),
    "a city among states": lambda rng: rng.uniform(0, 1, ROWS) + 15 * (np.arange(ROWS) < 9),
    "a time-out": lambda rng: np.where(rng.random(ROWS) < 0.1, 30_000, rng.gamma(3, 40, ROWS)),
    "two scales": lambda rng: rng.normal(size=ROWS) + 1000 * (rng.random(ROWS) < 0.2),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_extremes_stand(clean, rng, kind):
    assert stands(clean.assign(x=ORDINARY[kind](rng)))
    assert stands(clean.assign(target=ORDINARY[kind](rng)))


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("age", [1e9] * 3),
        ("age", [5100, 730]),
        ("z", [-1e6, 3e4, 1e300]),
        ("income", [4e9]),
        ("rating", [1e6]),
    ],
)
def test_a_few_huge_values_are_capped(clean, column, values):
    frame = changed(clean, column, values)
    others = frame[column].drop(range(10, 10 + len(values)))
    dataset = load_dataset(frame, "target")
    expected = frame[column].clip(others.min(), others.max())
    assert np.array_equal(dataset.X[:, dataset.feature_names.index(column)], expected)
    assert np.array_equal(encode_frame(frame.drop(columns="target"), frame["target"]).X, dataset.X)


def test_a_huge_target_leaves_its_row_out(clean):
    dataset = load_dataset(changed(clean, "target", [1e7, -3e5]), "target")
    assert np.array_equal(dataset.y, clean["target"].drop([10, 11]))
    assert "10000000 in row 11" in dataset.notes[0]


def test_huge_values_that_tell_a_rare_class_stand(clean):
    fraud = changed(clean.assign(target=0), "target", [1] * 5)
    assert stands(changed(fraud, "z", [900, 1000, 1200, 950, 800]))


@pytest.mark.parametrize("rows", [40, 300])
def test_heavy_tails_stand(rng, rows):
    columns = [rng.pareto(power, rows) for power in (1, 1.5, 2) for _ in range(200)]
    assert sum(usual_range(values) is not None for values in columns) <= 3


def test_huge_targets_that_a_feature_explains_stand(clean, rng):
    area = np.where(np.arange(ROWS) % 50, 100, 20_000) * rng.uniform(0.5, 1.5, ROWS)
    assert stands(clean.assign(area=area, target=area * rng.uniform(900, 1500, ROWS)))
    spoiled = changed(changed(clean, "age", [1e9] * 3), "target", [1e9] * 3)
    assert len(load_dataset(spoiled, "target").y) == ROWS - 3


def test_a_mark_that_only_the_test_file_has_is_a_gap(clean):
    test = changed(clean, "z", [-9999] * 5)
    test.loc[:2, "target"] = -9999
    dataset = load_dataset(clean, "target", test=test)
    assert (len(dataset.y), np.isnan(dataset.X).sum()) == (2 * ROWS - 3, 5)


def with_labels(clean, labels, strays):
    frame = clean.assign(target=np.resize(labels, ROWS))
    return frame.drop(columns="target").assign(target=[*strays, *frame["target"][len(strays) :]])


@pytest.mark.parametrize(
    ("labels", "strays"),
    [
        (["benign", "malignant"], ["bengin"]),
        (["benign", "malignant"], ["benig", "maligannt", "Benign!", "malignnat"]),
        (["yes", "no"], ["yse", "noo"]),
        (["no event", "event"], ["no-event"]),
        (["Iris-setosa", "Iris-virginica"], ["Iris-setsa"]),
        (["type 1", "type 2"], ["tpye 1", "type2"]),
        (["ill", "well"], ["ILL", "well"] * 70),
        (["M", "B"], ["m", "b"]),
        (["up", "down"], ["Up", "DOwn"]),
    ],
)
def test_a_mistyped_label_is_the_class_that_was_meant(clean, labels, strays):
    dataset = load_dataset(with_labels(clean, labels, strays), "target")
    assert dataset.y.tolist() == np.resize(labels, ROWS).tolist()


@pytest.mark.parametrize(
    ("labels", "strays"),
    [([0, 1], [11]), (["0", "1"], ["O"]), (["yes", "no"], ["NA"] * 30), (["yes", "no"], ["mo"])],
)
def test_a_label_that_is_no_class_leaves_its_row_out(clean, labels, strays):
    frame = with_labels(clean, labels, strays)
    dataset = load_dataset(frame, "target")
    assert len(dataset.y) == ROWS - len(strays)
    assert f"'{strays[0]}' (row 1" in dataset.notes[0]
    assert len(np.unique(load_dataset(frame, "target", as_is="target").y)) == 3


@pytest.mark.parametrize(
    ("labels", "strays"),
    [
        (["stage I", "stage II"], ["stage III"]),
        (["grade_a", "grade_b"], ["grade_c"]),
        (["type1", "type2"], ["type3"]),
        (["typical", "none"], ["atypical"]),
        (["male", "other"], ["female"]),
        (["hypertension", "normal"], ["hypotension"]),
        (["cat", "dog"], ["bat"]),
        (["cp", "im"], ["imL", "imL", "imS"]),
        (["LumA", "Basal"], ["LumB"]),
        (["KIRC", "BRCA"], ["KIRP"]),
        (["stage IIa", "stage I"], ["stage IIb"]),
        (["gradeI", "gradeII"], ["gradeIII"]),
        (["ethanol", "water"], ["methanol"]),
        (["nitrate", "none"], ["nitrite"] * 2),
        (["Australia", "Peru"], ["Austria"] * 2),
        (["B-ALL", "AML"], ["T-ALL"]),
        (["AA", "Aa"], ["aa"] * 9),
        (["AA+", "BBB"], ["AA-"]),
        (["a", "A", "b", "B"], []),
        (["house", "horse", "mouse"], []),
        (["EU", "AS", "NA"], []),
        ([0, 1], [2]),
    ],
)
def test_classes_that_only_look_mistyped_stand(clean, labels, strays):
    dataset = load_dataset(with_labels(clean, labels, strays), "target")
    assert set(dataset.y.tolist()) == {*labels, *strays}


@pytest.mark.parametrize(("name", "mean"), [("visits", -1), ("n_kids", -1), ("y", 0), ("y", 2)])
def test_counts_are_amounts(clean, rng, name, mean):
    counts = rng.poisson(np.exp(mean + 0.3 * clean["z"]))
    frame = clean.drop(columns="target").assign(**{name: counts})
    assert load_dataset(frame, name).regression
    assert not load_dataset(frame, name, task="classification").regression


def test_numbered_classes_are_not_counts(clean, rng):
    shares = 0.6 ** np.arange(8)
    ranked = rng.choice(8, ROWS, p=shares / shares.sum())
    for frame in (
        clean.assign(y=rng.integers(10, size=ROWS)),
        clean.assign(y=3 + rng.binomial(5, 0.5, ROWS)),
        clean.assign(y=ranked, z=clean["z"] + 3 * (ranked % 2)),
    ):
        assert not load_dataset(frame, "y").regression
    assert not load_dataset(clean.assign(label=ranked), "label").regression


def record_numbers(rng):
    rising = 100_000 + rng.integers(1, 40, ROWS).cumsum()
    return {
        "rising": rising,
        "falling": rising[::-1],
        "a range for each class": np.append(1001 + np.arange(150), 5001 + np.arange(150)),
        "dates": pd.date_range("2020-01-01", periods=ROWS),
    }


@pytest.mark.parametrize("kind", record_numbers(np.random.default_rng(0)))
@pytest.mark.parametrize("regression", [False, True])
def test_record_numbers_of_a_sorted_table_are_left_out(clean, rng, kind, regression):
    frame = clean.sort_values("target") if regression else labelled(clean, ill=150, well=150)
    frame = frame.assign(ref=record_numbers(rng)[kind])
    dataset = load_dataset(frame, "target")
    assert "ref" not in dataset.feature_names
    assert "Left out 'ref'" in " ".join(dataset.notes)
    assert "ref" in load_dataset(frame, "target", keep="ref").feature_names


@pytest.mark.parametrize("name", ["MRN", "first"])
def test_record_numbers_are_left_out_of_a_shuffled_table_too(clean, rng, name):
    frame = labelled(clean, ill=100, well=200)
    frame.insert(0, name, record_numbers(rng)["rising"])
    assert name not in load_dataset(frame.sample(frac=1, random_state=0), "target").feature_names


def test_a_selector_cannot_gain_by_a_record_number(clean, rng):
    frame = labelled(clean, ill=100, well=200).assign(MRN=record_numbers(rng)["rising"])
    y = frame.pop("target")
    assert not encode_frame(frame, y).X[:, -1].any()
    assert encode_frame(frame, y, as_is="MRN").X[:, -1].all()


def test_a_measurement_that_decides_the_class_is_no_record_number(clean):
    frame = clean.sort_values("income").assign(target=np.arange(ROWS) // 150)
    assert "income" in load_dataset(frame, "target").feature_names


def test_columns_that_together_spell_out_the_target_are_named(clean, rng):
    kind = rng.integers(4, size=ROWS)
    flags = {f"is_{i}": (kind == i) * 1 for i in range(4)}
    worn, hot = rng.random((2, ROWS)) < 0.3
    cases = {
        "'is_0', 'is_1', 'is_2', 'is_3'": clean.assign(**flags, target=kind),
        "'is_1', 'is_2', 'is_3'": clean.assign(**flags, target=kind).drop(columns="is_0"),
        "'low', 'high'": clean.assign(low=kind % 2, high=np.where(kind > 1, "y", "n"), target=kind),
        "'is_0', 'is_1'": clean.assign(**flags, target=kind < 2).drop(columns=["is_2", "is_3"]),
        "'worn', 'hot'": clean.assign(worn=worn * 1, hot=hot * 1, target=worn | hot),
        "'age', 'z'": clean.assign(target=(clean["age"] + 9 * clean["z"]).round(2)),
        "'age', 'rating'": clean.assign(target=clean["age"] * clean["rating"]),
    }
    for names, frame in cases.items():
        (note,) = load_dataset(frame, "target").notes
        assert note.startswith(f"Possible leak: {names} together spell out")
    assert not load_dataset(clean.assign(**flags), "target").notes
    assert not load_dataset(clean.assign(is_0=flags["is_0"], target=kind), "target").notes


def test_a_regressions_leaks_are_the_columns_that_spearman_finds():
    rng = np.random.default_rng(0)
    y = rng.normal(size=200)
    X = np.exp(y[:, None] + rng.normal(size=(200, 60)) * np.linspace(0, 0.15, 60)) * np.tile(
        [1, -1], 30
    )
    X[:, ::3] = np.where(rng.random((200, 20)) < 0.2, np.nan, X[:, ::3])
    strong = [abs(spearmanr(x, y, nan_policy="omit").statistic) >= 0.995 for x in X.T]
    assert 10 < sum(strong) < 50
    dataset = Dataset("t", X, y, [""] * 60, regression=True)
    assert leaking_features(dataset) == np.flatnonzero(strong).tolist()
