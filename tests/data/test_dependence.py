"""Time order and groups that nobody named: each kind of table, and its innocent look-alikes."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from hbfs import load_dataset
from hbfs.data.encode import encode_frame
from hbfs.errors import HbfsError

SEEDS = range(3)


def noise(rng, rows=240):
    return pd.DataFrame(rng.normal(size=(rows, 5)), columns=["a", "b", "c", "d", "target"])


def walks(rng, rows=240):
    return noise(rng, rows).cumsum()


def related(rng, rows=240):
    """Independent rows whose features all go with the target."""
    return noise(rng, rows) * 0.3 + rng.normal(size=(rows, 1))


def dated(frame, name="date"):
    return frame.assign(**{name: pd.date_range("2020-01-01", periods=len(frame))})


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def classes(frame, count=2):
    return frame.assign(target=pd.qcut(frame["target"], count, labels=False))


def drifting(rng, memory):
    return noise(rng, 400).apply(lambda column: lfilter([1], [1, -memory], column))


def panel(make, rng, name="region", count=4, rows=80):
    return pd.concat(dated(make(rng, rows)).assign(**{name: f"s{i}"}) for i in range(count))


def visits(rng, name="patient_id", people=60, each=6, label="P{}".format):
    person = noise(rng, people).loc[np.repeat(range(people), each)]
    frame = person + 0.1 * rng.normal(size=person.shape)
    frame["target"] = (person["target"] > 0).astype(int)
    frame.insert(0, name, [label(i) for i in person.index])
    return frame.reset_index(drop=True)


def grid(rng):
    settings = itertools.product(range(6), range(5), np.linspace(0, 3, 14))
    frame = pd.DataFrame(settings, columns=["a", "b", "c"])
    return frame.assign(target=np.exp(frame["c"]) + np.sin(frame["a"] * frame["b"]) * 5)


def batches(rng):
    level = noise(rng, 100).loc[np.repeat(range(100), 3)].reset_index(drop=True)
    return level + 0.05 * noise(rng, 300) + np.outer(rng.normal(size=300), [0, 0, 0, 0, 1])


def by_store(rng):
    store = np.repeat(range(30), 10)
    level = noise(rng, 30).loc[store].reset_index(drop=True)
    return (level + 0.3 * noise(rng, 300)).assign(
        target=level["target"] + rng.normal(size=300) / 2, store=[f"S{i}" for i in store]
    )


IN_ROW_ORDER = {
    "walks": walks,
    "short walks": lambda rng: walks(rng, 60),
    "long walks": lambda rng: walks(rng, 8000),
    "whole steps": lambda rng: np.sign(noise(rng)).cumsum().assign(target=walks(rng)["a"]),
    "coarse readings": lambda rng: (walks(rng, 600) / 3).round().add([0, 0, 0, 0, 0.5]),
    "series that take turns": lambda rng: (
        panel(walks, rng).sort_values(["date", "region"]).drop(columns="date")
    ),
    "noisy walks": lambda rng: walks(rng, 400) + 3 * noise(rng, 400),
    "prices": lambda rng: np.exp(0.05 * walks(rng)),
    "with drift": lambda rng: (noise(rng) + 0.5).cumsum(),
    "running totals": lambda rng: abs(noise(rng)).cumsum(),
    "fading memory": lambda rng: drifting(rng, 0.8),
    "one walk among noise": lambda rng: noise(rng).assign(**walks(rng)[["a", "target"]]),
    "real signal beside a walk": lambda rng: (
        walks(rng).assign(d=rng.normal(size=240)).eval("target = target + 8 * d")
    ),
    "regimes": lambda rng: classes(drifting(rng, 0.97)),
    "three regimes": lambda rng: classes(drifting(rng, 0.97), 3),
    "gaps": lambda rng: walks(rng).mask((rng.random((240, 5)) < 0.1) & (np.arange(5) < 4)),
    "beside a sorted column": lambda rng: walks(rng).assign(mileage=np.sort(rng.random(240))),
    "many walks": lambda rng: pd.DataFrame(rng.normal(size=(100, 400)).cumsum(0)).rename(
        columns={0: "target"}
    ),
}
BY_DATE = {
    "walks": lambda rng: dated(walks(rng)),
    "newest first": lambda rng: dated(walks(rng))[::-1],
    "shuffled": lambda rng: shuffled(dated(walks(rng))),
    "sorted by target": lambda rng: dated(walks(rng)).sort_values("target"),
    "only the target wanders": lambda rng: shuffled(
        dated(noise(rng).assign(target=walks(rng)["a"]))
    ),
    "seasons": lambda rng: dated(
        noise(rng) + np.outer(np.sin(np.arange(240) / 5), [0, 0, 0, 0, 2])
    ),
    "trend": lambda rng: dated(noise(rng) + np.arange(240)[:, None] / 40),
    "regimes": lambda rng: shuffled(dated(classes(drifting(rng, 0.97)))),
    "stacked series": lambda rng: panel(walks, rng),
    "interleaved series": lambda rng: panel(walks, rng).sort_values("date"),
    "a few series with IDs": lambda rng: shuffled(panel(walks, rng, "sensor_id")),
}
INDEPENDENT = {
    "noise": noise,
    "few rows": lambda rng: noise(rng, 30),
    "an idle date": lambda rng: dated(related(rng)),
    "an idle date, shuffled": lambda rng: shuffled(dated(classes(related(rng)))),
    "sorted by target": lambda rng: related(rng).sort_values("target"),
    "sorted by an exact target": lambda rng: (
        noise(rng).eval("target = a + b").sort_values("target")
    ),
    "sorted by class": lambda rng: classes(related(rng), 3).sort_values("target", kind="stable"),
    "sorted by class, with an idle date": lambda rng: classes(dated(related(rng))).sort_values(
        "target", kind="stable"
    ),
    "sorted by class and a feature": lambda rng: classes(related(rng)).sort_values(["target", "a"]),
    "sorted twice": lambda rng: pd.concat([related(rng).sort_values("target") for _ in "ab"]),
    "sorted by a feature": lambda rng: related(rng).sort_values("a"),
    "classes sorted by a feature": lambda rng: classes(related(rng)).sort_values("a"),
    "sorted by a rounded feature": lambda rng: related(rng).round({"a": 0}).sort_values("a"),
    "sorted by store": by_store,
    "gathered in batches": batches,
    "a designed experiment": grid,
    "dates of birth": lambda rng: shuffled(dated(related(rng).sort_values("a"), "birth_date")),
    "a duration": lambda rng: related(rng).rename(columns={"a": "time"}),
    "only the features wander": lambda rng: dated(walks(rng).assign(target=rng.normal(size=240))),
    "copies in a row": lambda rng: noise(rng, 100).loc[np.repeat(range(100), 3)],
    "a setting in even steps": lambda rng: shuffled(
        related(rng).sort_values("a").assign(a=np.linspace(0, 1, 240))
    ),
    "a whole measurement that all follows": lambda rng: related(rng, 120).eval("a = (a * 6) // 1"),
    "three divisions and blanks": lambda rng: noise(rng).assign(
        division_id=rng.choice(["E", "W", "C", None], 240)
    ),
    "the size of a household": lambda rng: noise(rng).assign(household=rng.integers(1, 9, 240)),
    "an idle panel": lambda rng: panel(
        lambda rng, rows: noise(rng, rows) + rng.normal(size=5) * 2, rng
    ),
}


def tables(make):
    return (make(np.random.default_rng(seed)) for seed in SEEDS)


@pytest.mark.parametrize("kind", IN_ROW_ORDER)
def test_rows_that_follow_each_other_are_in_time_order(kind):
    for frame in tables(IN_ROW_ORDER[kind]):
        dataset = load_dataset(frame, "target")
        assert np.array_equal(dataset.time, np.arange(len(frame)))
        assert "--time none" in " ".join(dataset.notes)


@pytest.mark.parametrize("kind", BY_DATE)
def test_a_date_that_the_target_follows_is_the_time(kind):
    for frame in tables(BY_DATE[kind]):
        dataset = load_dataset(frame, "target")
        assert np.array_equal(dataset.time, frame["date"].to_numpy("M8[D]").astype(int))
        assert "date" not in dataset.feature_names
        assert dataset.groups is None


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_rows_are_read_as_they_stand(kind):
    for frame in tables(INDEPENDENT[kind]):
        literal = load_dataset(frame, "target", time="none", groups="none", as_is="all")
        assert load_dataset(frame, "target").digest == literal.digest


@pytest.mark.parametrize("name", ["date", "timestamp", "id", "Unnamed: 0"])
def test_a_shuffled_series_is_put_in_order_even_by_a_column_that_is_dropped(name):
    frame = shuffled(walks(np.random.default_rng(0)).assign(**{name: np.arange(240) + 1000}))
    assert np.array_equal(load_dataset(frame, "target", drop=name).time, frame[name])


def test_a_shuffled_series_is_put_in_order_by_a_feature_in_even_steps():
    frame = shuffled(walks(np.random.default_rng(0)).assign(elapsed=np.arange(240) / 2))
    assert np.array_equal(load_dataset(frame, "target").time, frame["elapsed"])


def test_a_missing_date_lies_between_its_neighbours():
    frame = dated(walks(np.random.default_rng(0)))
    frame.loc[7, "date"] = pd.NaT
    assert (np.diff(load_dataset(frame, "target").time) == 1).all()


def test_a_series_whose_class_changes_once_cannot_be_tested():
    frame = walks(np.random.default_rng(0)).assign(target=np.arange(240) // 120)
    with pytest.raises(HbfsError, match="class changes only once"):
        load_dataset(frame, "target")
    assert load_dataset(frame, "target", time="none").time is None


def same_groups(groups, values):
    return np.array_equal(pd.factorize(groups)[0], pd.factorize(values)[0])


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("patient_id", "P{}".format),
        ("ID", lambda i: 7 * i),
        ("Subject", int),
        ("MRN", "{:06}".format),
        ("who", "name {}".format),
        ("column1", lambda i: 50_000 + 13 * i),
    ],
)
def test_an_id_that_repeats_keeps_its_rows_together(name, label):
    for frame in tables(lambda rng: visits(rng, name, label=label)):
        for rows in (frame, shuffled(frame)):
            dataset = load_dataset(rows, "target")
            assert same_groups(dataset.groups, rows[name])
            assert dataset.feature_names == ["a", "b", "c", "d"]
            assert dataset.time is None
            assert "--groups none" in " ".join(dataset.notes)


def test_the_user_has_the_last_word_on_groups():
    frame = visits(np.random.default_rng(0))
    for options in ({"groups": "none"}, {"keep": "patient_id"}):
        dataset = load_dataset(frame, "target", **options)
        assert (dataset.groups, dataset.time) == (None, None)
    assert load_dataset(frame, "target", drop="patient_id").groups.max() == 59


def test_of_several_ids_the_one_whose_rows_are_alike_groups_them():
    frame = visits(np.random.default_rng(0), each=8).assign(visit_id=[*range(8)] * 60)
    assert same_groups(load_dataset(frame.iloc[:, ::-1], "target").groups, frame["patient_id"])


def test_a_few_groups_are_heeded_if_they_decide_the_target():
    frame = visits(np.random.default_rng(0), people=6, each=40)
    assert load_dataset(frame.assign(target=frame.index // 40 % 2)).groups.max() == 5
    assert load_dataset(frame.assign(target=frame.index % 2)).groups is None


def test_too_few_subjects_that_decide_the_target_are_refused():
    frame = visits(np.random.default_rng(0), people=4, each=40)
    frame["target"] = frame.index // 40 % 2
    with pytest.raises(HbfsError, match="'patient_id', whose 4 groups are too few"):
        load_dataset(frame)
    assert load_dataset(frame, groups="none").groups is None
    assert load_dataset(frame.assign(target=frame.index // 40)).groups is None


@pytest.mark.parametrize("label", [int, "C{}".format])
def test_individuals_are_known_by_their_alike_rows(label):
    rng = np.random.default_rng(0)
    frame = visits(rng, "cow", label=label).iloc[:, [1, 0, 2, 3, 4]]
    frame["target"] = rng.normal(size=60).repeat(6) + 0.6 * rng.normal(size=360)
    assert same_groups(load_dataset(shuffled(frame)).groups, shuffled(frame)["cow"])


def test_a_row_without_an_id_is_a_group_of_its_own():
    frame = visits(np.random.default_rng(0))
    frame.loc[[0, 100], "patient_id"] = None
    assert load_dataset(frame, "target").groups.max() + 1 == 62


def test_other_columns_that_repeat_are_no_groups():
    rng = np.random.default_rng(0)
    store = rng.integers(40, size=240)
    frame = noise(rng).assign(
        store=[f"S{i}" for i in store],
        subject=rng.choice(list("abcdefgh"), 240),
        index=[*range(120)] * 2,
        site_id=rng.integers(3, size=240),
        target=store % 2,
    )
    dataset = load_dataset(frame, "target")
    assert dataset.groups is None
    assert dataset.feature_names[4:] == ["store", "subject"]
    assert "'site_id', but its groups are too few" in " ".join(dataset.notes)


def test_a_panel_holds_out_whichever_would_leak_more():
    rng = np.random.default_rng(0)
    apart = load_dataset(panel(walks, rng, "firm_id", 20, 40), "target")
    assert (apart.groups.max(), apart.time) == (19, None)
    market = walks(rng, 40)
    together = panel(lambda rng, rows: market + noise(rng, rows), rng, "firm_id", 20, 40)
    dataset = load_dataset(together, "target")
    assert dataset.groups is None
    assert len(np.unique(dataset.time)) == 40
    forward = load_dataset(panel(walks, rng, "firm_id", 20, 40), "target", time="date")
    assert forward.groups is None
    assert "too good for new ones" in " ".join(forward.notes)


def test_brief_groups_in_a_long_series_are_heeded_with_it():
    frame = dated(walks(np.random.default_rng(0), 400)).assign(batch_id=np.arange(400) // 4)
    dataset = load_dataset(frame, "target")
    assert dataset.groups.max() == 99
    assert (np.diff(dataset.time) == 1).all()


def test_a_frame_for_the_selector_follows_the_same_rules():
    frame = shuffled(dated(walks(np.random.default_rng(0))))
    y = frame.pop("target")
    dataset = encode_frame(frame, y)
    assert np.array_equal(dataset.time, dataset.X[:, 4])
    assert encode_frame(frame, y, time="none").time is None
    frame = visits(np.random.default_rng(0))
    y = frame.pop("target")
    assert same_groups(encode_frame(frame, y).groups, frame["patient_id"])
    assert not encode_frame(frame, y).X[:, 0].any()
    assert encode_frame(frame, y, groups="none").groups is None
