"""Time, weights and test files, as the user names them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from hbfs import load_dataset
from hbfs.data.encode import encode_frame
from hbfs.data.leaks.copies import group_copies
from hbfs.data.load import read_source
from hbfs.errors import HbfsError

FIRST = [
    "id,day,dose,ward,flat,w,class",
    "a,25/01/2024,1.5,north,1,1,yes",
    "b,03/01/2024,2.5,south,1,2,no",
    "c,04/01/2024,0.5,north,1,1,yes",
    "d,01/01/2024,4.5,south,1,3,no",
    "e,02/01/2024,3.5,north,1,1,",
    "f,09/01/2024,3.0,north,1,1,no",
]


@pytest.fixture
def second(tmp_path):
    def second(*lines):
        (tmp_path / "test.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "test.csv"

    return second


def test_time_and_weights_are_not_features_and_rows_keep_their_order(read):
    dataset = read(FIRST, time="day", weights="w").dataset
    assert dataset.feature_names == ["dose", "ward"]
    assert (dataset.time - dataset.time.min()).tolist() == [24, 2, 3, 0, 8]
    assert dataset.weights.tolist() == [1, 2, 1, 3, 1]
    assert dataset.X[:, 0].tolist() == [1.5, 2.5, 0.5, 4.5, 3]
    assert read(FIRST, time="rows").dataset.time.tolist() == [0, 1, 2, 3, 5]


@pytest.mark.parametrize(
    ("options", "old", "new", "message"),
    [
        ({"time": "ward"}, "", "", "must be a date or a number"),
        ({"time": "flat"}, "", "", "every row has this time"),
        ({"time": "day"}, "04/01/2024", "", "line 4: the time is missing"),
        ({"weights": "w"}, ",3,no", ",-3,no", "line 5: a weight cannot be negative"),
        ({"weights": "w"}, ",3,no", ",,no", "line 5: the weight is missing"),
        ({"weights": "class", "target": "class"}, "", "", "cannot also be"),
    ],
)
def test_unusable_time_or_weights_are_refused(refusal, options, old, new, message):
    assert message in refusal([line.replace(old, new) for line in FIRST], **options)


def test_a_test_file_is_read_as_the_first_one_decides(read, second):
    test = second(
        "class,w,flat,ward,dose,day", "NO,1,7,east,9,02/03/2024", "yes,1,8,SOUTH,8,01/02/2024"
    )
    alone, dataset = read(FIRST).dataset, read(FIRST, test=test).dataset
    assert dataset.feature_names == alone.feature_names == ["day", "dose", "ward", "w"]
    assert dataset.given_test.tolist() == [False] * 5 + [True] * 2
    assert np.array_equal(dataset.X[:5], alone.X)
    march, february = (np.datetime64(day).astype(int) for day in ("2024-03-02", "2024-02-01"))
    assert dataset.X[5:].tolist() == [[march, 9, 2, 1], [february, 8, 1, 1]]
    assert dataset.y[5:].tolist() == ["no", "yes"]


def test_test_rows_may_be_a_frame_with_types_of_its_own(read):
    day = pd.to_datetime(["2024-02-01", "2024-02-02"])
    ward = pd.Categorical(["south", "west"])
    frame = pd.DataFrame({"day": day, "dose": [1, 2], "ward": ward, "w": 2, "class": ["no", "?"]})
    dataset = read(FIRST, test=frame, time="day", weights="w").dataset
    assert dataset.X[5:].tolist() == [[1, 1]]
    assert dataset.time[5] - dataset.time[0] == 7
    assert dataset.weights[5] == 2


def test_a_test_file_may_be_written_in_another_style(read, second):
    test = second(
        "Day;Dose;Ward;W;Class", "2024-01-26;1,25;north;1;no", "2024-01-27;2,5;south;1;no"
    )
    dataset = read(FIRST, test=test).dataset
    assert (dataset.X[5:, 0] - dataset.X[0, 0]).tolist() == [1, 2]
    assert dataset.X[5:, 1].tolist() == [1.25, 2.5]


def test_a_test_file_that_does_not_fit_names_the_cause(refusal, second):
    other = second("day,mass,ward,w,class", "02/03/2024,1,east,1,no")
    assert "lacks 'dose' and has 'mass'" in refusal(FIRST, test=other)
    word = second("day,dose,ward,w,class", "02/03/2024,high,east,1,no")
    assert "'dose', the test file's line 2: 'high' is not a number" in refusal(FIRST, test=word)


def test_a_dataset_takes_a_time_and_test_rows():
    wine = load_dataset("WineEW")
    assert load_dataset(wine) is wine
    timed = load_dataset(wine, time=wine.feature_names[1])
    assert np.array_equal(timed.time, wine.X[:, 1])
    assert np.array_equal(timed.X, np.delete(wine.X, 1, axis=1))
    both = load_dataset(wine.take(np.arange(150)), test=wine.take(np.arange(150, 178)))
    assert np.array_equal(both.X, wine.X)
    assert np.array_equal(both.y, wine.y)
    assert both.given_test.sum() == 28
    with pytest.raises(HbfsError, match="only time and test"):
        load_dataset(wine, drop=1)
    with pytest.raises(HbfsError, match="has a time order"):
        load_dataset(timed, test=timed)


def test_equal_rows_of_a_bundled_set_are_separate_observations():
    for dataset in (load_dataset("Zoo"), read_source("Zoo", drop=1).dataset):
        assert group_copies(dataset) == (dataset, 0)


def test_any_arrow_frame_keeps_its_names():
    arrow = pa.table({"x3": [1.5, 2, 3, 1, 7, 2], "x1": list("aabbab"), "class": [0, 1] * 3})
    assert load_dataset(arrow).feature_names == ["x3", "x1"]
    dataset = encode_frame(arrow.drop("class"), arrow["class"], time="x3", weights=[1, 2] * 3)
    assert (dataset.feature_names, dataset.categorical) == (["x3", "x1"], (1,))
    assert dataset.time.tolist() == [1.5, 2, 3, 1, 7, 2]
    assert dataset.weights.tolist() == [1, 2] * 3


def test_a_huge_sparse_matrix_is_refused_before_it_is_made_dense():
    with pytest.raises(HbfsError, match="more than 100,000,000 cells"):
        encode_frame(sparse.coo_array((1_000_000, 90_000)), np.zeros(1_000_000))
    small = sparse.eye_array(6, format="csr")
    assert np.array_equal(encode_frame(small, [0, 1] * 3).X, np.eye(6))


def test_a_mark_for_a_gap_in_the_inferred_time_is_no_late_date():
    rng = np.random.default_rng(0)
    days = [str(day) for day in np.datetime64("2020-01-01") + np.arange(300)]
    days[5:100:5] = ["9999-12-31"] * 19
    frame = pd.DataFrame({"date": days, "x": rng.normal(size=300).cumsum()})
    y = rng.normal(size=300).cumsum()
    expected = 18262 + np.arange(300)  # days since 1970, with each gap between its neighbours
    assert load_dataset(frame.assign(target=y)).time.tolist() == pytest.approx(expected)
    assert encode_frame(frame, y).time.tolist() == pytest.approx(expected)


def test_a_bundled_sets_time_is_no_feature_however_it_is_given():
    whole = load_dataset("wine")
    for time in (2, whole.feature_names[1].upper()):
        dataset = load_dataset("wine", time=time)
        assert dataset.time.tolist() == whole.X[:, 1].tolist()
        assert dataset.X.tolist() == np.delete(whole.X, 1, axis=1).tolist()


def test_a_numpy_number_names_a_column():
    names = load_dataset("wine").feature_names
    assert load_dataset("wine", drop=np.int64(1)).feature_names == names[1:]
