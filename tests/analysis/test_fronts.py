import numpy as np
import pandas as pd
import pytest

from hbfs.analysis.fronts import median_attainment, with_fronts


def test_the_reference_is_the_best_of_all_fronts_on_the_same_objective():
    fronts = [[(1, 0.5), (4, 0.1)], [(1, 0.6), (2, 0.3), (5, 0.1)], [(1, 0.0)], None]
    runs = pd.DataFrame({"front": fronts, "objective": list("xxyx")}).assign(
        n_features=10, proves_optimum=False, objectives=1, protocol="paper", heldout_hypervolume=0.5
    )
    measured = with_fronts(runs)
    assert measured.reference_front[0] == [(1, 0.5), (2, 0.3), (4, 0.1)]
    expected = [np.hypot(0.1, 0.2) / 3, (0.1 + 0.1) / 3, np.nan, np.nan]
    assert measured.igd.tolist() == pytest.approx(expected, nan_ok=True)
    assert not measured.front_proven.any()
    # A search for the optimum alone stops early, so it proves no front.
    assert not with_fronts(runs.assign(proves_optimum=True)).front_proven.any()
    assert with_fronts(runs.assign(proves_optimum=True, objectives=2)).front_proven.all()


def test_the_median_front_starts_where_most_fronts_do():
    sizes, errors = median_attainment([[(1, 0.5), (4, 0.1)], [(2, 0.3)], [(3, 0.2), (4, 0.15)]])
    assert (sizes.tolist(), errors.tolist()) == ([2, 3, 4], [0.5, 0.3, 0.15])
