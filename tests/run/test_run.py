from dataclasses import replace

import numpy as np
import pytest

from hbfs import load_dataset
from hbfs.run.splits import protocol_split
from hbfs.scoring.scorer import make_scorer
from hbfs.search.optimizers.hbcssdbo import HBCSSDBO
from hbfs.spec.protocol import PRESETS
from hbfs.spec.settings import Settings
from tests.run.support import heldout_score, run_once


def test_hbcssdbo_finds_the_six_features_of_m_of_n():
    dataset = load_dataset("M-of-n")
    trial = run_once(HBCSSDBO(), "hbcssdbo", dataset, Settings(), "paper", 0, 0)
    names = np.array(dataset.feature_names)[trial.mask]
    assert (names.tolist(), trial.search_score) == (["f1", "f3", "f5", "f7", "f9", "f11"], 1)


def test_a_dataset_sorted_by_class_scores_like_a_shuffled_one():
    dataset, masks = load_dataset("CongressEW"), np.eye(16, dtype=bool)

    def mean_error(rows):
        table, rngs = dataset.take(rows), map(np.random.default_rng, range(20))
        splits = (protocol_split(table, PRESETS["paper"], rng) for rng in rngs)
        return np.mean(
            [
                make_scorer(table, split.inner, Settings().for_dataset(table)).errors(masks)
                for split in splits
            ]
        )

    shuffled = np.random.default_rng(0).permutation(len(dataset.y))
    assert mean_error(np.argsort(dataset.y)) == pytest.approx(mean_error(shuffled), abs=0.03)


@pytest.mark.parametrize("protocol", ["heldout", "nested"])
def test_held_out_accuracy_on_noise_is_chance_while_search_accuracy_is_not(protocol):
    rng, sonar = np.random.default_rng(0), load_dataset("Sonar")
    settings, trials, heldout = Settings(iterations=10), [], []
    for run in range(20):
        noise = replace(sonar, y=rng.integers(2, size=len(sonar.y)))
        trials.append(run_once(HBCSSDBO(), "hbcssdbo", noise, settings, protocol, 0, run))
        heldout.append(heldout_score(trials[-1], noise, protocol, 0, run))
    assert np.mean([trial.search_score for trial in trials]) > 0.57
    assert np.mean(heldout) == pytest.approx(0.5, abs=0.05)
