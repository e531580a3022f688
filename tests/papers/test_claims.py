import math
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hbfs.analysis.metrics import METRICS
from hbfs.data.catalogue import entry
from hbfs.papers.liu2024 import dimension
from hbfs.papers.paper import Claim, load_paper
from hbfs.papers.verdicts import MEASURES, Verdict, judge
from hbfs.resources import bundled
from tests.papers.support import LIU, study


def finding(runs, says):
    (claim,) = [claim for claim in LIU.claims if claim.says == says]
    return judge(replace(LIU, claims=[claim]), runs)[0]


def custom(runs, measure, **keys):
    usual = {"subject": "hbcssdbo", "rivals": LIU.rivals, "datasets": LIU.datasets, "at_least": 0}
    claim = Claim("", "", measure, **{"metric": "search_accuracy", **usual, **keys})
    return judge(replace(LIU, claims=[claim]), runs)[0]


@pytest.mark.parametrize("name", ["liu2024", "khafaga2023"])
def test_the_claims_are_well_formed_and_their_config_runs_what_they_need(name):
    paper = load_paper(name)
    config = tomllib.loads((bundled("configs") / f"{name}.toml").read_text(encoding="utf-8"))
    assert sorted(config["datasets"]) == sorted(paper.datasets)
    assert all(algorithm in config["algorithms"] for algorithm in paper.algorithms)
    assert config["runs"] == paper.runs
    assert config["protocols"] == [paper.settings["protocol"]]
    assert all(config[key] == paper.settings[key] for key in ("agents", "iterations"))
    for claim in paper.claims:
        assert [claim.about, claim.at_least, claim.at_most].count(None) == 2
        assert claim.measure in (*MEASURES, "friedman", "sign_test")
        assert claim.metric in METRICS
        assert claim.no_target in ("", *paper.reasons)


def test_claims_on_a_figure_name_the_datasets_that_it_shows():
    groups = {"Fig. 5": "high", "Fig. 6": "medium", "Fig. 7": "low"}
    shown = {
        where: [name for name in LIU.datasets if dimension(entry(name).features) == group]
        for where, group in groups.items()
    }
    claimed = [(claim.where, claim.datasets) for claim in LIU.claims if claim.where in groups]
    assert claimed == [(f"Fig. {n}", shown[f"Fig. {n}"]) for n in (5, 5, 6, 6, 7)]


def test_the_arithmetic_against_the_second_papers_figures():
    paper = load_paper("khafaga2023")
    error, fitness, _ = (claim.published for claim in paper.claims if claim.no_target)
    highest_fitness = math.ceil(1000 * (0.99 * error + 0.01)) / 1000
    highest_alpha = math.ceil(100 * (1 - fitness) / (1 - error)) / 100
    highest_sd = math.ceil(1000 * math.sqrt(fitness * (1 - fitness) * 30 / 29)) / 1000
    assert f"cannot pass {highest_fitness}," in paper.reasons["contradictory"]
    assert f"α ≤ {highest_alpha}." in paper.reasons["contradictory"]
    assert f"at most {highest_sd}," in paper.reasons["extreme"]


@pytest.mark.parametrize(
    ("mean", "noise", "verdict"),
    [
        (0.9461, 0.0, Verdict.REPRODUCED),
        (0.9361, 0.0, Verdict.REPRODUCED),
        (0.95613, 0.0, Verdict.REPRODUCED),
        (0.95616, 0.0, Verdict.NOT_REPRODUCED),
        (0.935, 0.0, Verdict.NOT_REPRODUCED),
        (0.935, 0.03, Verdict.INCONCLUSIVE),
        (0.957, 0.03, Verdict.INCONCLUSIVE),
        (0.969, 0.03, Verdict.NOT_REPRODUCED),
    ],
)
def test_the_rule(mean, noise, verdict):
    found = finding(study(mean + noise * np.tile([-1, 1], 5)), "Mean accuracy")
    assert (found.ours.value, found.verdict) == (pytest.approx(mean), verdict)


def test_the_interval_is_that_of_a_stratified_mean():
    accuracy = np.random.default_rng(0).normal(0.9, 0.02, (16, 5, 10))
    _, low, high = finding(study(accuracy), "Mean accuracy").ours
    error = math.sqrt(accuracy[:, 0].var(axis=1).sum() / 10) / 16
    assert high - low == pytest.approx(2 * stats.norm.ppf(0.975) * error, rel=0.06)


def test_a_lead_is_paired_so_the_splits_noise_cancels():
    splits = np.random.default_rng(0).normal(0.8, 0.05, (16, 1, 10))
    found = finding(study(splits + np.c_[[0.01, 0, 0, 0, 0]]), "Lead in accuracy over BDBO")
    assert found.ours == pytest.approx((0.01, 0.01, 0.01))
    assert found.verdict == Verdict.NOT_REPRODUCED


def test_counts_places_and_savings():
    accuracy = np.full((16, 5, 1), 0.5)
    accuracy[:3, 0], accuracy[3:5, 2] = 0.6, 0.9  # wins 3, loses 2 to BSSA, ties 11
    runs = study(accuracy)
    runs.loc[runs["algorithm"] == "bdbo", "size"] = 8
    figures = {
        measure: custom(runs, measure).ours.value
        for measure in ("wins_on", "best_on", "behind_on", "place")
    }
    assert figures == {"wins_on": 3, "best_on": 14, "behind_on": 2, "place": 2}
    assert custom(runs, "wins_on", metric="fitness").ours.value == 3
    assert finding(runs, "Share of BDBO's features saved").ours.value == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("summary", "expected"),
    [("best", 0.1), ("worst", 0.4), ("sd", np.std([4, 3, 1] * 2, ddof=1) / 10)],
)
def test_summaries_of_fitness(summary, expected):
    runs = study(np.array([0.6, 0.7, 0.9] * 2), runs=6)
    assert custom(runs, "mean", metric="fitness", summary=summary).ours.value == pytest.approx(
        expected
    )


def test_the_papers_own_tallies_reproduce_its_tests_and_their_mirror_does_not():
    signs = np.zeros((16, 5, 1))
    for column, (wins, losses) in enumerate([(15, 0), (15, 0), (12, 2), (13, 1)], 1):
        signs[:wins, column], signs[wins : wins + losses, column] = -1, 1
    tests = replace(LIU, claims=[claim for claim in LIU.claims if claim.measure == "sign_test"])
    for direction, verdict in ((1, Verdict.REPRODUCED), (-1, Verdict.NOT_REPRODUCED)):
        findings = judge(tests, study(0.5 + direction * 0.1 * signs))
        assert [found.verdict for found in findings] == [verdict] * 4
        for found in findings:
            assert found.ours.value == pytest.approx(found.claim.published, abs=5e-10)


def test_optimizers_that_always_tie_reproduce_no_test():
    findings = [found for found in judge(LIU, study(0.9)) if found.claim.measure not in MEASURES]
    assert {(found.ours.value, found.verdict) for found in findings} == {
        (1, Verdict.NOT_REPRODUCED)
    }


def test_an_outsider_changes_no_finding():
    runs = study(np.random.default_rng(0).uniform(0.8, 1, (16, 5, 10)))
    outsider = runs[(runs["algorithm"] == "bssa") & (runs["run"] < 2)]
    outsider = outsider.assign(algorithm="mine", search_accuracy=1.0, k=3)
    assert judge(LIU, pd.concat([runs, outsider])) == judge(LIU, runs)


@pytest.mark.parametrize(
    "lost",
    [
        "dataset == 'Vote'",
        "dataset == 'Vote' and run == 9 and algorithm == 'bssa'",
        "dataset == 'Vote' and algorithm == 'bssa'",
        "algorithm == 'bssa'",
    ],
)
def test_a_claim_gets_no_verdict_without_its_own_runs(lost):
    runs = study(1.0).query(f"not ({lost})")
    assert finding(runs, "Lead in accuracy over BSSA").verdict == Verdict.MISSING_RUNS
    assert finding(runs, "Accuracy on Zoo").verdict == Verdict.REPRODUCED


def test_a_users_file_of_the_same_name_is_not_the_benchmark():
    runs = study(1.0).assign(n_rows=7)
    assert finding(runs, "Accuracy on Zoo").verdict == Verdict.MISSING_RUNS


@pytest.mark.parametrize(
    "change", [{"protocol": "nested"}, {"agents": 10}, {"k": 3}, {"max_features": 4}]
)
def test_other_settings_get_a_figure_but_no_verdict(change):
    found = finding(study(1.0, **change), "Accuracy on Zoo")
    assert (found.ours.value, found.verdict) == (1, Verdict.OTHER_SETTINGS)


def test_an_optimizer_with_other_parameters_costs_only_its_own_claims():
    runs = study(1.0)
    runs["parameters"] = [{"bounds": "redraw"} if a == "bgsa" else {} for a in runs["algorithm"]]
    assert LIU.departures(runs) == ["bgsa with bounds = redraw"]
    assert finding(runs, "Lead in accuracy over BGSA").verdict == Verdict.OTHER_SETTINGS
    assert finding(runs, "Lead in accuracy over BSSA").verdict == Verdict.NOT_REPRODUCED
