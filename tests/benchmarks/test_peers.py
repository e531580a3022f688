"""A race means nothing unless all runners do the same job."""

import numpy as np
import pytest

from benchmarks.bench import Bench, synthetic
from benchmarks.kernels import at_least_each, half_masks
from benchmarks.peak import CHAINS, LANES, multiply_add
from benchmarks.peers import Task, methods
from hbfs import knn_error


@pytest.mark.parametrize("k", [1, 5, 15])
@pytest.mark.parametrize("peer", ["scikit-learn", "SciPy", "NumPy", "faiss"])
def test_each_peer_finds_the_kernels_errors_on_tie_free_data(peer, k):
    if peer == "faiss":
        pytest.importorskip("faiss")
    task, masks = Task.of(synthetic(300, 12)), half_masks(12, 4)
    assert masks.sum(axis=1).tolist() == [6] * 4
    for method in methods(task, k)[peer]:
        assert [method(mask) for mask in masks] == pytest.approx(knn_error(*task, masks, k))


def test_the_peak_loop_does_every_multiply_add_that_is_counted():
    values = np.full((CHAINS + 2) * LANES, 2, np.float32)
    multiply_add(values, 10)
    assert values[: CHAINS * LANES].tolist() == [2 + 10 * 4] * (CHAINS * LANES)


def test_a_missed_target_is_reported(capsys):
    bench = Bench(quick=True, mafese=None)
    at_least_each(bench, "Speed", {"a": 5.0, "b": 2.5}, 3)
    bench.at_most("Time", 1.0, 2, " s")
    bench.conclude()
    summary = capsys.readouterr().out.partition("## 1 of 2 targets met")[2]
    assert summary.strip() == "- **Missed**. Speed, 1 of 2 short; worst (b): 2.50×, target ≥ 3×"
