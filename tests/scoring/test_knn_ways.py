"""Every way to find neighbours against docs/fitness.md's definition, to the last bit."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hbfs.scoring.knn.products import WIDTHS
from hbfs.scoring.knn.search import RANKING, TREE, Search

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
KINDS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "bits": lambda rng, n: rng.integers(2, size=n),
    "levels": lambda rng, n: rng.integers(5, size=n),
    "tenths": lambda rng, n: rng.integers(30, size=n) * 0.1,  # ties up to rounding
    "constant": lambda rng, n: np.full(n, 7),
    "sparse": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.1),
    "tails": lambda rng, n: rng.standard_cauchy(size=n),
    "ends": lambda rng, n: rng.choice([-3, 3], size=n) + rng.normal(size=n) / 100,
    "stamps": lambda rng, n: 1.7e9 + rng.integers(100, size=n),
    "sorted": lambda rng, n: np.linspace(0, 5, n),
    "tiny": lambda rng, n: rng.normal(size=n) * 1e-33,
    "huge": lambda rng, n: rng.normal(size=n) * 1e30,
}
kinds = st.lists(st.sampled_from([*KINDS, "normal", "normal"]), min_size=1, max_size=3)


def table(seed, rows, size, kinds):
    rng = np.random.default_rng(seed)
    return np.column_stack([KINDS[rng.choice(kinds)](rng, rows) for _ in range(size)]).astype(float)


def fused(gap, total):
    """gap² + total rounded once: float64 holds the square, and the sum is rounded to odd."""
    a, b = gap.astype(float) ** 2, total.astype(float)
    rough = a + b
    lost = np.minimum(a, b) - (rough - np.maximum(a, b))
    bits = rough.view(np.int64)
    return ((bits - (lost < 0)) | (lost != 0)).view(float).astype(np.float32)


def reference(train, test, k, manhattan=False, leave_out=False):
    sample = np.sort(train[:: -(-len(train) // 16)], axis=0)
    shifted = np.vstack([train, test]) - sample[(len(sample) - 1) // 2]
    values = np.ldexp(shifted, 48 - np.frexp(abs(shifted).max())[1]).astype(np.float32)
    total = np.zeros((len(test), len(train)), np.float32)
    for column in values.T:
        gap = column[len(train) :, None] - column[: len(train)]
        total = total + abs(gap) if manhattan else fused(gap, total)
    if leave_out:
        np.fill_diagonal(total, np.inf)
    return total.argsort(axis=1, kind="stable")[:, :k].ravel()


def search_of(train, test, k, manhattan=False):
    """The table has a further column, which `all_but_last` leaves out."""
    train, test = (np.column_stack([part, 1e40 * np.arange(len(part))]) for part in (train, test))
    targets = np.random.default_rng(0).integers(3, size=len(train)).astype(float)
    return Search(train, test, np.arange(train.shape[1]), targets, k, False, manhattan)


def all_but_last(size):
    return np.arange(size + 1) < size


@seeded
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([1, 2, 15, 17, 64, 130, 257, 700, 4200]),
    tested=st.sampled_from([1, 16, 37, 90]),
    size=st.integers(1, 7),
    kinds=kinds,
    k=st.sampled_from([1, 2, 5, 6, 8, 9, 40]),
    manhattan=st.booleans(),
)
def test_the_tree_the_ranking_and_the_scan_are_exact(seed, rows, tested, size, kinds, k, manhattan):
    X, k = table(seed, rows + tested, size, kinds), min(k, rows)
    search, mask = search_of(X[:rows], X[rows:], k, manhattan), all_but_last(size)
    expected = reference(X[:rows], X[rows:], k, manhattan)
    assert np.array_equal(search._find(mask, [TREE]), expected)
    assert np.array_equal(search._find(mask, [RANKING]), expected)
    assert np.array_equal(search.neighbours(mask[None]), expected)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_sieve_is_exact_or_gives_up(width):
    finished = []

    @seeded
    @given(
        seed=st.integers(0, 2**32),
        rows=st.integers(2500, 6000),
        tested=st.integers(1, 50),
        size=st.integers(1, 35),
        kinds=kinds,
        k=st.sampled_from([1, 2, 5, 9]),
    )
    def check(seed, rows, tested, size, kinds, k):
        X = table(seed, rows + tested, size, kinds)
        found = search_of(X[:rows], X[rows:], k)._find(all_but_last(size), [width])
        finished.append(found is not None)
        assert found is None or np.array_equal(found, reference(X[:rows], X[rows:], k))

    check()
    assert 0.4 < np.mean(finished) < 1


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_sieve_keeps_a_neighbour_that_the_grid_moves_away(width, size):
    # Rows so close that the grid alone would often put them in the wrong order.
    rng = np.random.default_rng(size)
    test, train = rng.uniform(-1, 1, (48, size)), rng.choice([-1.2, 1.2], (40_000, size))
    step = 1.2 / (127 if width == 8 else 2**14 / size**0.5)
    near = np.repeat(test, 4, axis=0) + rng.uniform(-2, 2, (192, size)) * step
    train[rng.choice(len(train), 192, replace=False)] = near
    found = search_of(train, test, 1)._find(all_but_last(size), [width])
    assert np.array_equal(found, reference(train, test, 1))


def votes(labels, neighbours, k):
    counts = (labels[neighbours.reshape(-1, k, 1)] == np.arange(labels.max() + 1)).sum(axis=1)
    return counts.argmax(axis=1)


def assert_exact(train, test, masks, k, leave_out, regression, manhattan=False, classes=3):
    rng = np.random.default_rng(0)
    y = rng.normal(size=len(train)) if regression else rng.integers(classes, size=len(train)) * 1.0
    search = Search(train, test, np.arange(train.shape[1]), y, k, regression, manhattan, leave_out)
    search.expect_search()
    lists = np.concatenate(
        [reference(train[:, mask], test[:, mask], k, manhattan, leave_out) for mask in masks]
    )
    expected = sum(y[lists.reshape(-1, k).T]) / k if regression else votes(y, lists, k)
    predictions = np.empty((len(masks), len(test)))
    search.predict(masks, predictions)
    assert np.array_equal(predictions.ravel(), expected)
    assert np.array_equal(search.neighbours(masks), lists)
    return search


@seeded
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([2, 7, 16, 33, 128, 310, 900]),
    size=st.integers(1, 20),
    kinds=kinds,
    k=st.sampled_from([1, 5, 6, 7, 8, 15, 17]),
    leave_out=st.booleans(),
    regression=st.booleans(),
)
def test_votes_and_means_are_exact(seed, rows, size, kinds, k, leave_out, regression):
    X = table(seed, rows + 50, size, kinds)
    masks = np.random.default_rng(seed).random((2, size)) < 0.6
    masks[:, 0] = True
    train, test = X[:rows], X[:rows] if leave_out else X[rows:]
    assert_exact(train, test, masks, min(k, rows - leave_out), leave_out, regression)


@pytest.mark.parametrize("regression", [False, True])
def test_distances_that_differ_only_where_a_key_holds_its_row(regression):
    train = 1 + np.random.default_rng(0).permutation(200)[:, None] * 2.0**-22
    assert_exact(train, np.array([[0.0], [3.0]]), np.ones((1, 1), bool), 5, False, regression)


@pytest.mark.parametrize("k", [5, 12])
@pytest.mark.parametrize("kind", ["normal", "tenths", "levels"])
def test_leaving_one_out_measures_each_pair_for_both_its_rows(kind, k):
    X, masks = table(0, 150, 40, [kind]), np.arange(40) < [[40], [3], [20]]
    X[:48] = X[0]  # these blocks have their neighbours early, but owe later ones their tiles
    assert_exact(X, X, masks, k, True, False)


@pytest.mark.parametrize("leave_out", [False, True])
@pytest.mark.parametrize(("classes", "k"), [(32, 1), (33, 1), (10, 7), (11, 7), (8, 15), (2, 3)])
def test_votes_that_fill_the_counters_or_exceed_them(classes, k, leave_out):
    X = table(0, 400, 4, ["bits", "levels"])
    assert_exact(X, X, np.tri(4, dtype=bool), k, leave_out, False, classes=classes)


@pytest.mark.parametrize("far", [0, 2000])
def test_whole_distances_that_a_key_cannot_hold(far):
    """Far away, distances that differ by one share a key's bits; nearby, all ties are true ones."""
    train = np.random.default_rng(0).integers(4, size=(500, 4)) * [0, 1, 1, 1.0]
    train[0, 0] = 2000
    test = train[1:41] + np.eye(4)[0] * -far
    assert_exact(train, test, np.ones((1, 4), bool), 5, False, False)


@pytest.mark.parametrize("regression", [False, True])
def test_very_many_neighbours(regression):
    X, masks = table(0, 610, 3, ["tenths"]), np.ones((1, 3), bool)
    search = assert_exact(X, X, masks, 609 if regression else 100, True, regression)
    assert search._plan(masks[0]) == [RANKING]


def test_leaving_one_out_among_many_rows_and_their_copies():
    X = table(0, 1600, 6, ["normal"])
    X[100:109] = X[0]
    search = assert_exact(X, X, np.ones((1, 6), bool), 5, True, False)
    assert search._plan(np.ones(6, bool)) or not WIDTHS
    tree = search._find(np.ones(6, bool), [TREE])
    assert np.array_equal(tree, search.neighbours(np.ones((1, 6), bool)))


@settings(seeded, max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([2, 6, 17, 40]),
    kinds=kinds,
    k=st.sampled_from([1, 5, 8]),
    leave_out=st.booleans(),
    regression=st.booleans(),
)
def test_wide_tables_are_exact_along_a_search(seed, rows, kinds, k, leave_out, regression):
    """Subsets drift, so their sums are inherited; a dominant column comes and goes."""
    rng, X = np.random.default_rng(seed), table(seed, rows + 11, 2001, kinds)
    X[:, 0] = rng.normal(size=len(X)) * 1e4
    changes = rng.random((70, 2001)) < np.r_[0.02, np.full(69, 0.001)][:, None]
    changes[:, 0] = rng.random(70) < 0.1
    masks = np.logical_xor.accumulate(changes)
    train, test = X[:rows], X[:rows] if leave_out else X[rows:]
    assert_exact(train, test, masks, min(k, rows - leave_out), leave_out, regression)


@pytest.mark.parametrize("regression", [False, True])
def test_wide_rows_that_differ_by_rounding_alone(regression):
    rng = np.random.default_rng(0)
    train = rng.permuted(np.tile(rng.normal(size=2000), (30, 1)), axis=1)
    masks = np.ones((2, 2000), bool)
    assert assert_exact(train, np.zeros((2, 2000)), masks, 5, False, regression)._wide


def test_wide_columns_far_below_the_largest_still_count():
    X, masks = table(0, 30, 2000, ["tiny"]), np.arange(2000)[None] > 0
    X[:, 0] = 1e30 * np.arange(30)
    assert_exact(X[:20], X[20:], masks, 3, False, True)


def test_a_wide_category_spans_its_columns():
    X, feature = table(0, 30, 2002, ["normal"]), np.r_[0, 0, np.arange(2000)]
    masks = np.random.default_rng(0).random((4, 2000)) < 0.01
    masks[:2, 0] = True
    search = Search(X[:20], X[20:], feature, np.zeros(20), 3, False, False)
    expected = [reference(X[:20, mask[feature]], X[20:, mask[feature]], 3) for mask in masks]
    search.expect_search()
    assert search._wide
    assert np.array_equal(search.neighbours(masks), np.concatenate(expected))


def test_a_batch_whose_subsets_take_different_ways():
    kinds = ["normal"] * 6 + ["bits"] * 2 + ["huge"]
    X = np.hstack([table(seed, 5200, 1, [kind]) for seed, kind in enumerate(kinds)])
    train, test, labels = X[:4300], X[4300:], np.arange(4300.0) % 3
    masks = np.array([np.isin(range(9), c) for c in ([0], range(6), [6, 7], [*range(6), 8])])
    search = Search(train, test, np.arange(9), labels, 5, False, False)
    assert [search._plan(mask) for mask in masks[:3]] == [
        [TREE],
        [*WIDTHS, TREE] if WIDTHS else [],
        [],
    ]
    expected = np.array([reference(train[:, mask], test[:, mask], 5) for mask in masks])
    assert np.array_equal(search.neighbours(masks), expected.ravel())
    predictions = np.zeros((4, 901))
    search.predict(masks, predictions, 1)
    assert np.array_equal(predictions[:, 1:].ravel(), votes(labels, expected, 5))


@pytest.mark.skipif(8 not in WIDTHS, reason="this CPU's own ways are the narrow ones")
def test_avx2_gives_the_same_answers():
    chosen = "not avx2"
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen],
        env=os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"},
        cwd=Path(__file__).parents[2],
        check=True,
    )
